"""The user's own readings, which win over everything that the readers know."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import product
from os import PathLike

from huamei.errors import TextError
from huamei.text.corrections import Given, infer_reading, is_han, parse_reading
from huamei.text.lexicon_file import read_rows
from huamei.text.scripts import to_simplified
from huamei.text.units import LANGUAGES, Lang

Entry = tuple[str, str] | tuple[str, str, str | None]  # word, reading and perhaps language

_NARROW = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)} | {0x2019: 0x27, 0x130: 0x69}
_JOINED = re.compile("[0-9a-zß-ɏͰ-ԯḀ-ỿ]{2}")  # across a position inside a word or number
_JOINED_ACROSS = re.compile(r"\d[.,]\d|[a-z]'(?!s\b)[a-z]")
_POSSESSIVE = re.compile(r"'s\b")


def _fold(text: str) -> str:
    """One spelling for both scripts, cases and widths, of the same length."""
    text = text.translate(_NARROW).lower()
    return to_simplified(text) if not text.isascii() else text


class Lexicon:
    """Words and their readings. It never changes, so threads can share it."""

    def __init__(self, entries: Iterable[Entry] = (), base: "Lexicon | None" = None) -> None:
        """`entries` win over those of `base`, which is not copied."""
        self._layers: list[_Layer] = list(base._layers) if base else []
        self._add((f"lexicon entry {n}", entry) for n, entry in enumerate(entries, 1))

    @classmethod
    def load(cls, path: str | PathLike[str]) -> "Lexicon":
        """Read a UTF-8 file of lines `word<TAB>reading[<TAB>language]`."""
        lexicon = cls()
        lexicon._add(read_rows(path))
        return lexicon

    def _add(self, rows: Iterable[tuple[str, Sequence[str | None]]]) -> None:
        entries = []
        for place, fields in rows:
            try:
                entries.append(_parse(fields))
            except TextError as error:
                raise TextError(f"{place}: {error}") from None
        if entries:
            self._layers.insert(0, _Layer(entries))

    def find(self, text: str, chinese: Lang, taken: Sequence[tuple[int, int]] = ()) -> list[Given]:
        """The longest entries in `text`, from the left, outside the spans already `taken`."""
        if not self._layers:
            return []
        folded = _fold(text)
        for start, end in taken:
            folded = folded[:start] + "\0" * (end - start) + folded[end:]
        found, at = [], 0
        for start in range(len(text)):
            if start >= at:
                hits = [layer.longest(text, folded, start, chinese) for layer in self._layers]
                if any(hits):
                    best = max(filter(None, hits), key=lambda hit: hit.end)
                    found.append(_with_possessive(best, folded))
                    at = found[-1].end
        return found


class _Layer:
    def __init__(self, entries: list[tuple[str, str, Lang | None]]) -> None:
        # Readings by language, then by word as written and as folded. The first decides between
        # US and us, or 髮 and 發. Under None is pinyin that may be meant as jyutping.
        self._readings: dict[Lang | None, dict[str, str]] = {one: {} for one in (*LANGUAGES, None)}
        lengths: dict[str, set[int]] = defaultdict(set)
        keys = _fold("\n".join(word for word, _, _ in entries)).split("\n")
        for key, (word, reading, lang) in zip(keys, entries, strict=True):
            self._readings[lang][word] = reading
            lengths[word[0]].add(len(word))
            if key != word:
                self._readings[lang].setdefault(key, reading)
                lengths[key[0]].add(len(word))
        self._lengths = dict(lengths)

    def longest(self, text: str, folded: str, start: int, chinese: Lang) -> Given | None:
        sizes = {*self._lengths.get(folded[start], ()), *self._lengths.get(text[start], ())}
        if not sizes or not _is_edge(folded, start):
            return None
        for end in sorted((start + n for n in sizes if start + n <= len(text)), reverse=True):
            word, key = text[start:end], folded[start:end]
            for spelling, lang in product((word, key), (chinese, None, "en")):
                reading = self._readings[lang].get(spelling)
                whole = reading and "\0" not in key and _is_edge(folded, end)
                if reading and whole and (lang or _is_meant(key, reading, chinese)):
                    return Given(start, end, reading, lang or chinese)
        return None


def _is_edge(text: str, at: int) -> bool:
    """Whether a match may start or stop here: not inside `cat`, `don't` or `1.3M`."""
    return at == 0 or not (
        _JOINED.match(text, at - 1)
        or _JOINED_ACROSS.match(text, at - 1)
        or (at > 1 and _JOINED_ACROSS.match(text, at - 2))
    )


def _with_possessive(given: Given, folded: str) -> Given:
    if given.lang != "en" or not _POSSESSIVE.match(folded, given.end):
        return given
    from huamei.text.english.derive import with_s

    return given._replace(end=given.end + 2, reading=with_s(given.reading))


@lru_cache(maxsize=4096)
def _is_meant(word: str, reading: str, chinese: Lang) -> bool:
    """Whether `reading`, valid pinyin given with no language, is meant for `chinese`.

    hang2 and hong4 are both pinyin and jyutping. For 行 the dictionaries know the first as Mandarin
    and the second as Cantonese; a reading that neither knows applies to both.
    """
    if not parse_reading(reading, "yue"):
        return chinese == "zh"
    if not is_han(word):
        return True
    from huamei.text.mandarin.dictionary import dictionary

    pairs = list(zip(word, reading.split(), strict=False))
    if all(syllable in dictionary().readings(char) for char, syllable in pairs):
        return chinese == "zh"
    return chinese == "yue" or not _is_cantonese(word, reading)


def _is_cantonese(word: str, reading: str) -> bool:
    from huamei.text.cantonese import context, words

    spelt = words.segment(word)
    usual = " ".join(one.reading for one in spelt)
    return reading == usual or reading in context.choices().get(f"written {spelt[0].spelling}", ())


def _parse(entry: Sequence[str | None]) -> tuple[str, str, Lang | None]:
    if not isinstance(entry, tuple | list) or not all(
        isinstance(field, str | None) for field in entry
    ):
        raise TextError("an entry is a word, its reading and perhaps a language, each a string")
    fields = [" ".join(field.split()) for field in entry if field and not field.isspace()]
    if not 2 <= len(fields) <= 3:
        raise TextError("expected a word, a tab and its reading, and perhaps a tab and a language")
    word, reading, *rest = fields
    if reading.lower() in LANGUAGES and not rest:  # "en" and "yue" are also pinyin
        raise TextError(f"{word} has a language but no reading; a syllable needs its tone")
    named = rest[0].lower() if rest else None
    if named and named not in LANGUAGES:
        raise TextError(f"unknown language {rest[0]!r}: choose {', '.join(LANGUAGES)}")
    langs = [one for one in LANGUAGES if one == named] if named else LANGUAGES
    parsed, lang = infer_reading(word, reading, langs)
    return word, parsed, None if lang == "zh" and not named else lang
