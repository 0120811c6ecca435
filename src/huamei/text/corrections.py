"""Readings that the user gave, from a lexicon or from markup, and how they overrule the readers."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from huamei.errors import TextError
from huamei.text.tables import HAN_RUN, SYSTEMS, reader
from huamei.text.units import INSIDE_WORD, WORD, Lang, Unit

MAX_WORD, MAX_READING = 64, 500  # characters

_TONELESS = re.compile(r"[A-Za-zü:\s]+")
_ERHUA = re.compile(r"(?!er\d)([a-z]+)r(\d)")
_TONE_THEN_LETTER = re.compile(r"(?<=\d)(?!r\b)(?=[^\W\d])")  # ni3hao3, but not na3r


class Given(NamedTuple):
    """A reading for `start:end` of a text."""

    start: int
    end: int
    reading: str
    lang: Lang


class SayAs(NamedTuple):
    """A way to spell out `start:end` of a text."""

    start: int
    end: int
    interpret_as: str
    format: str | None


Override = Given | SayAs


@lru_cache(maxsize=8192)
def _token(token: str, lang: Lang) -> str | None:
    if lang == "zh":
        from huamei.text.pinyin import canonical

        return canonical(token)
    token = token.upper() if lang == "en" else token.lower()
    return token if reader(lang).is_reading(token) else None


def parse_reading(reading: str, lang: Lang) -> str | None:
    """`reading` in our spelling, or None unless all of it is valid in `lang`."""
    tokens = [_token(token, lang) for token in reading.split()]
    if None in tokens and lang != "en":
        tokens = [_token(token, lang) for token in _TONE_THEN_LETTER.sub(" ", reading).split()]
    return None if None in tokens else " ".join(filter(None, tokens)) or None


def infer_reading(word: str, reading: str, langs: Sequence[Lang]) -> tuple[str, Lang]:
    """`reading` in our spelling, and the first of `langs` in which it is valid for `word`."""
    if len(word) > MAX_WORD or len(reading) > MAX_READING:
        raise TextError(f"a word may have {MAX_WORD} characters and its reading {MAX_READING}")
    han = is_han(word)
    if "en" in langs and not han and reading.isupper():
        langs = ["en", *langs]
    for lang in langs:
        if not (parsed := parse_reading(reading, lang)):
            continue
        syllables = parsed.split()
        if lang == "zh" and len(syllables) > 1 and _TONELESS.fullmatch(reading):
            raise TextError(f"the reading {reading!r} has no tones; write them as in hao3 or hǎo")
        # One character may stand for a whole word, as 瓩 does; in a longer word it is a slip.
        if (
            han
            and lang != "en"
            and len(word) not in (1, len(syllables))
            and not pair(word, syllables)
        ):
            raise TextError(
                f"{word} has {len(word)} characters, but {reading!r} has {len(syllables)} syllables"
            )
        return parsed, lang
    systems = " or ".join(dict.fromkeys(SYSTEMS[lang] for lang in langs))
    raise TextError(f"the reading {reading!r} is not {systems}")


def is_han(text: str) -> bool:
    return bool(HAN_RUN.fullmatch(text))


def pair(text: str, syllables: Sequence[str]) -> list[tuple[int, int]] | None:
    """The characters that each syllable stands for, or None if the counts differ."""
    spans, at = [], 0
    spare = len(text) - len(syllables)  # each is a 儿 that erhua joins to the character before
    for syllable in syllables:
        joined = spare > 0 and text[at + 1 : at + 2] in ("儿", "兒") and _ERHUA.fullmatch(syllable)
        spans.append((at, at := at + 1 + bool(joined)))
        spare -= bool(joined)
    return spans if at == len(text) else None


def without_erhua(syllable: str) -> str:
    return "".join(match.groups()) if (match := _ERHUA.fullmatch(syllable)) else syllable


def units_of(text: str, given: Given) -> list[Unit]:
    """Units that say exactly what was given. Syllables that fit no characters share the word."""
    start, end, reading, lang = given
    word = text[start:end]
    if lang == "en":
        return [Unit(word, start, end, lang, reading, reading)]
    syllables = reading.split()
    spans = pair(word, syllables) if is_han(word) else None
    units = []
    for index, syllable in enumerate(syllables):
        first, last = spans[index] if spans else (0, len(word))
        shown = word[first:last] if spans or index == 0 else ""
        lexical = without_erhua(syllable)
        units.append(Unit(shown, start + first, start + last, lang, lexical, syllable, INSIDE_WORD))
    units[-1].boundary = WORD
    return units


def overrule(read: list[Unit], given: list[Unit], text: str) -> list[Unit]:
    """Put the `given` units in place of those that were `read` there.

    Of all that a reader does to a given reading, only third-tone sandhi is kept: the user writes
    dictionary tones, and two third tones are never said in a row.
    """
    taken = {at for unit in given for at in range(unit.start, unit.end)}
    by_span = {(unit.start, unit.end): unit for unit in read}
    for unit in given:
        if (theirs := by_span.get((unit.start, unit.end))) and theirs.lang == unit.lang:
            unit.pos, unit.boundary = theirs.pos, min(unit.boundary, theirs.boundary)
            third = unit.lang == "zh" and unit.lexical.endswith("3")
            if third and theirs.lexical == unit.lexical and theirs.spoken.endswith("2"):
                unit.spoken = unit.spoken[:-1] + "2"
    kept = []
    for unit in read:
        if unit.start not in taken and unit.end - 1 not in taken:
            kept.append(unit)
        elif unit.lang == "zh" and unit.end - unit.start == 2:  # erhua, half of it corrected
            for at, reading in (unit.start, unit.lexical), (unit.start + 1, "er2"):
                if at not in taken:
                    kept.append(Unit(text[at], at, at + 1, "zh", reading, reading))
    return sorted(kept + given, key=lambda unit: unit.start)
