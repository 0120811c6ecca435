"""A normalised sentence to English units."""

import re
from collections.abc import Sequence
from itertools import groupby, pairwise

from huamei.text.english import homographs
from huamei.text.english.derive import with_s
from huamei.text.english.lexicon import listed, lookup
from huamei.text.english.words import plain, pronounce, spell
from huamei.text.units import WORD, Normalized, Unit

_PHONE = re.compile("(?:A[AEHOWY]|E[HRY]|I[HY]|O[WY]|U[HW])[012]|[CDHJSTZ]H|NG|[BDFGKLMNPRSTVWYZ]")
_ACCENTED = map(chr, [*range(0xC0, 0x250), *range(0x1E00, 0x1F00)])
_LETTER = "A-Za-z" + "".join(letter for letter in _ACCENTED if plain(letter).isalpha())
_RUN = f"[{_LETTER}][{_LETTER}\u0300-\u036f]*"
TOKEN = re.compile(f"({_RUN}(?:['’ʼ]{_RUN})*)|\\d+|\\S")  # group 1 is a word
_OPENERS = frozenset(".!?:;\"“‘'(—。！？：")
_TAGS = {"noun": "NN", "nouns": "NNS", "verb": "VB", "verbs": "VBZ", "past": "VBD", "present": "VB"}


def is_reading(token: str) -> bool:
    """Whether this is one ARPAbet phone; a vowel needs its stress digit."""
    return _PHONE.fullmatch(token) is not None


def _is_word(token: str) -> bool:
    return token.isascii() and token[:1].isalpha()


def _neighbours(tokens: Sequence[str], at: int) -> tuple[str, str]:
    return tokens[at - 1] if at else "", tokens[at + 1] if at + 1 < len(tokens) else ""


def _is_shouted(tokens: Sequence[str], at: int) -> bool:
    """Whether capitals here are a style, as in "CALL US NOW", and not the mark of an acronym."""
    before, after = _neighbours(tokens, at)
    if tokens[at] in ("US", "WHO", "UN") and before.lower() == "the":
        return False
    if tokens[at] == "AM":
        return before == "I" or after == "I"
    for side in (-1, 1):
        for i in (at + side, at + 2 * side):
            if not (0 <= i < len(tokens) and _is_word(tokens[i]) and tokens[i].isupper()):
                break
            lower = tokens[i].lower()
            is_ordinary = lookup(lower).is_common and (len(lower) > 2 or lower in listed("short"))
            if (is_ordinary or "'" in lower) and tokens[i] not in listed("capitals"):
                return True
    return False


def _is_article(tokens: Sequence[str], at: int) -> bool:
    """Whether this "a" is the article and not the letter."""
    before, after = _neighbours(tokens, at)
    if after in ('"', "'", "“", "‘", "(") and tokens[at] == "a":
        return at + 2 < len(tokens) and _is_word(tokens[at + 2])
    if after == "-" and before == "-":  # once-in-a-lifetime
        return tokens[at] == "a" and len(_neighbours(tokens, at + 1)[1]) > 1
    if not _is_word(after) or after.lower() in listed("after_letter"):
        return False
    if tokens[at] == "a":
        return not (len(after) == 1 and after.islower())
    if len(after) == 1:
        return False
    if not before or before in _OPENERS:
        return True
    # In a title or in capitals, the letter follows a noun: "Plan A Works", but "Once Upon A Time".
    is_label = lookup(before.lower()).tag.startswith("NN") or len(before) == 1
    return _is_word(before) and before[0].isupper() and after[0].isupper() and not is_label


def _by_name(word: str, named: Sequence[bool]) -> str:
    """A word of which the `named` characters are said as letters."""
    runs = groupby(zip(word, named, strict=True), key=lambda pair: pair[1])
    phones = ""
    for is_named, run in runs:
        letters = plain("".join(letter for letter, _ in run)).strip("'")
        if phones and letters == "s" and not is_named:
            phones = with_s(phones)
        elif letters:
            phones = f"{phones} {spell(letters) if is_named else pronounce(letters)}".lstrip()
    return phones


def _in_context(tokens: Sequence[str], at: int, typed: str) -> tuple[str, str]:
    """The phones and the part of speech of a word."""
    word = tokens[at]
    lower = word.lower()
    entry = lookup(lower)
    if lower == "a":
        return (entry.phones, "DT") if _is_article(tokens, at) else (spell(word), "NN")
    if lower in homographs.choices() and typed.isascii():
        label, phones = homographs.choose(tokens, at)
        return phones, _TAGS.get(label, entry.tag)
    if word == "em" and _neighbours(tokens, at)[0] in ("'", "’"):
        return "AH0 M", "PRP"
    if lower.endswith("in") and _neighbours(tokens, at)[1] in ("'", "’"):
        whole = lookup(lower + "g")  # goin'
        if whole.tag == "VBG":
            return whole.phones.removesuffix("G"), whole.tag
    shouted = word.isupper() and _is_shouted(tokens, at)
    phones = pronounce(typed, shouted=shouted)
    return phones, entry.tag if phones == entry.phones or not word.isupper() else "NNP"


def read(sentence: Normalized) -> list[Unit]:
    """A unit for each Latin-letter word, with offsets into the sentence's text.

    `pos` is a Penn Treebank tag: the word's commonest, or the one that chose a homograph's reading.
    """
    text, literal = sentence.text, sentence.literal
    units = []
    matches = list(TOKEN.finditer(text))
    tokens = [plain(match[0]) if match[1] else match[0] for match in matches]
    for at, match in enumerate(matches):
        if not (word := match[1]):
            continue
        span = range(*match.span())
        if literal and not literal.isdisjoint(span):
            phones, tag = _by_name(word, [i in literal for i in span]), "NN"
        else:
            phones, tag = _in_context(tokens, at, word)
        units.append(Unit(word, span.start, span.stop, "en", phones, phones, WORD, tag))
    for unit, following in pairwise(units):
        is_the = unit.text.lower() == "the"
        if is_the and following.lexical[:1] in "AEIOU" and text[unit.end : following.start] == " ":
            unit.spoken = "DH IY0"
    return units
