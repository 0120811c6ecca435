"""The reading of one word out of context: listed, spelt out, built from parts or guessed."""

import re
import unicodedata
from functools import cache, lru_cache

from huamei.text.english.derive import SURELY_PINYIN, derive, from_pinyin, weakened, with_ed, with_s
from huamei.text.english.lexicon import additions, listed, lookup, spelling

LONGEST = 40  # letters; anything longer is not a word, and is read in pieces
LONGEST_DERIVED = 24
_UNDECOMPOSED = str.maketrans(
    {"ß": "ss", "æ": "ae", "Æ": "Ae", "œ": "oe", "Œ": "Oe", "þ": "th", "Þ": "Th", "ð": "th"}
    | dict(zip("øØłŁđĐÐıħĦ’ʼ", "oOlLdDDihH''", strict=True))
)
_PARTS = re.compile("[A-Z]{2,}s(?![a-z])|[A-Z]+(?![a-z])|[A-Z]?[a-z]+")
_DRAWN_OUT = re.compile(r"(.)\1{2,}")
_CLITICS = {"ll": "AH0 L", "re": "ER0", "ve": "AH0 V", "m": "AH0 M"}


def plain(word: str) -> str:
    """`word` in ASCII, without its accents."""
    if word.isascii():
        return word
    decomposed = unicodedata.normalize("NFKD", word).translate(_UNDECOMPOSED)
    return decomposed.encode("ascii", "ignore").decode()


def spell(word: str) -> str:
    """The names of the letters, with the main stress on the last."""
    names = [spelling()["letters"][letter] for letter in word.lower() if letter != "'"]
    return " ".join([*map(weakened, names[:-1]), *names[-1:]])


@cache
def _sayable() -> re.Pattern[str]:
    onset, coda = spelling()["onset"], spelling()["coda"]
    between = "[^aeiouy]{1,3}|[^aeiouy]{4}(?=.{3})"
    return re.compile(f"(?:{onset})[aeiouy]++(?:(?:{between})[aeiouy]++)*(?:{coda})")


def _unlisted(word: str) -> str:
    """A lower-case word that the lexicon lacks."""
    if _DRAWN_OUT.search(word) and len(set(word)) > 1:  # nooo, goood
        double, single = (lookup(_DRAWN_OUT.sub(kept, word)) for kept in (r"\1\1", r"\1"))
        if phones := double.phones if double.is_common else single.phones or double.phones:
            return phones
    if len(word) <= LONGEST_DERIVED and (phones := derive(word) or from_pinyin(word)):
        return phones
    if len(word) < 3 or not re.search("[aeiouy]", word):
        return spell(word)
    if len(word) < 6 and not _sayable().fullmatch(word):
        return spell(word)
    from huamei.text.english.guess import guess

    phones = guess(word)
    is_whole = re.search("[012]", phones) and 3 * len(phones.split()) >= len(word)
    return phones if is_whole else spell(word)


def _is_initialism(word: str, shouted: bool) -> bool:
    """Whether a word in capitals is said letter by letter."""
    lower = word.lower()
    entry = lookup(lower)
    if shouted and (entry.is_common or (entry.phones and len(word) > 2)):
        return word in listed("capitals") and not entry.is_common
    if word in listed("capitals"):
        return True
    if len(word) == 2:
        return lower not in listed("short")
    if lower in additions():
        return False
    if len(word) == 3:
        return not entry.is_common
    if not entry.phones and re.fullmatch("[AEIOU][^AEIOUY]{2}.", word):  # UCLA, USDA
        return True
    return not (entry.phones or len(word) > 6 or _sayable().fullmatch(lower))


def _letters(word: str, shouted: bool) -> str:
    """A word of ASCII letters."""
    lower = word.lower()
    if phones := additions().get(word):
        return phones
    if len(word) == 1 or lower in listed("always"):
        return spell(word)
    parts = _PARTS.findall(word)
    if word.isupper():
        if _is_initialism(word, shouted):
            return spell(word)
    elif word[-1] == "s" and len(word) > 2 and word[:-1].isupper() and lower not in additions():
        return with_s(_letters(word[:-1], False))
    elif len(parts) > 1 and lower not in additions():
        whole = lookup(lower).phones
        if not whole or (len(word) < 5 and any(part.isupper() for part in parts)):
            return " ".join(_letters(part, False) for part in parts)
    elif lower[-1] == "s" and lower[:-1] in listed("always") and not lookup(lower).is_common:
        return additions().get(lower) or with_s(spell(lower[:-1]))
    if SURELY_PINYIN.search(lower) and lower not in additions() and (phones := from_pinyin(lower)):
        return phones
    return lookup(lower).phones or _unlisted(lower)


@lru_cache(16384)
def _word(typed: str, shouted: bool) -> str:
    if not typed.isascii():
        typed = unicodedata.normalize("NFC", typed)
        if phones := additions().get(typed.lower()):
            return phones
    word = plain(typed)
    stem, apostrophe, ending = word.rpartition("'")
    if not apostrophe:
        if typed.endswith("é") and len(word) > 3 and not lookup(word.lower()).phones:
            return weakened(_letters(word[:-1], shouted)) + " EY1"
        return _letters(word, shouted)
    phones = lookup(word.lower()).phones
    is_acronym = stem.isupper() and len(stem) > 1 and ending.islower()
    if phones and not is_acronym and not (ending.lower() == "s" and stem.lower() in additions()):
        return phones
    ending = ending.lower()
    if ending in ("s", "d"):
        return (with_s if ending == "s" else with_ed)(_word(stem, shouted))
    if ending in _CLITICS:
        return f"{_word(stem, shouted)} {_CLITICS[ending]}"
    return _letters(word.replace("'", "").capitalize(), shouted)


def pronounce(word: str, *, shouted: bool = False) -> str:
    """ARPAbet for Latin letters and inner apostrophes. `shouted`: its neighbours are capitals."""
    if len(word) <= LONGEST:
        return _word(word, shouted)
    letters = plain(word).replace("'", "")
    pieces = (
        part[at : at + LONGEST]
        for part in _PARTS.findall(letters)
        for at in range(0, len(part), LONGEST)
    )
    return " ".join(_word(piece, shouted) for piece in pieces)
