"""A corpus's transcript: one clip as one sentence, with the corpus's own breaks and readings."""

import re
from bisect import bisect_left
from dataclasses import replace
from itertools import pairwise

from huamei.errors import TextError
from huamei.text import breaks
from huamei.text.corrections import is_han, pair, parse_reading, without_erhua
from huamei.text.language import Detector, LangOption
from huamei.text.lexicon import Lexicon
from huamei.text.passage import read_passage
from huamei.text.split import Splitter
from huamei.text.tables import SYSTEMS
from huamei.text.units import INSIDE_WORD, PHRASE, SENTENCE, WORD, Lang, Sentence, Unit

_MARK = re.compile("#[1-4]")
# Marks are written against their word, or come in numbers; "we are #1" has none.
_MARKED = re.compile(r"\S#[1-4](?!\d)|#[1-4]\s.*#[1-4](?!\d)")
_BOUNDARIES = {"#1": WORD, "#2": PHRASE, "#3": PHRASE, "#4": SENTENCE}


def read_transcript(text: str, lang: LangOption, reading: str | None, lexicon: Lexicon) -> Sentence:
    marks = list(_MARK.finditer(text)) if _MARKED.search(text) else []
    hidden = {at for mark in marks for at in range(*mark.span())}
    kept = [at for at in range(len(text)) if at not in hidden]
    plain = "".join(text[at] for at in kept)
    lang, chinese = Detector(lang, ahead=plain)(plain)
    passage = read_passage(plain, lang, chinese, lexicon)
    passage.source, passage.origin = text, [kept[at] for at in passage.origin]
    sentence = passage.sentence(slice(0, len(passage.units)), slice(0, len(text)), 0)
    if reading and reading.strip():
        sentence.units = _as_spoken(sentence.units, reading, chinese)
    units = sentence.units
    starts = [unit.start for unit in units]
    if any(mark[0] == "#1" for mark in marks):  # then its words are all marked
        for unit, following in pairwise(units):
            if "en" not in (unit.lang, following.lang) and not unit.mark:
                unit.boundary = INSIDE_WORD
    for end in _sentence_ends(plain):
        if index := bisect_left(starts, kept[end - 1] + 1):
            units[index - 1].boundary = SENTENCE
            units[index - 1].mark = units[index - 1].mark or "."
    for mark in marks:
        if index := bisect_left(starts, mark.start()):
            units[index - 1].boundary = max(units[index - 1].boundary, _BOUNDARIES[mark[0]])
    if not marks:
        breaks.breathe(units)
    return sentence


def _sentence_ends(text: str) -> list[int]:
    splitter, ends = Splitter([text]), []
    while (found := splitter.peek())[0]:
        splitter.take(len(found[0]))
        if found[1] and splitter.offset < len(text):
            ends.append(splitter.offset)
    return ends


def _syllables(reading: str, lang: Lang, english: list[Unit]) -> list[str]:
    """The Chinese syllables of a reading, which may also hold the characters and the English."""
    words = {unit.text.lower() for unit in english}
    syllables = []
    for token in re.findall(r"(?:u:|[\w'\u0300-\u036f])+", _MARK.sub(" ", reading)):
        arpabet = english and token.isupper() and parse_reading(token, "en")
        if arpabet or token.lower() in words or is_han(token):
            continue
        # Some corpora write 6 for a third tone that sandhi has made a second.
        parsed = parse_reading(re.sub("6$", "2", token) if lang == "zh" else token, lang)
        if not parsed:
            raise TextError(f"{token!r} in the reading is not {SYSTEMS[lang]}")
        syllables += parsed.split()
    return syllables


def _as_spoken(units: list[Unit], reading: str, lang: Lang) -> list[Unit]:
    english = [unit for unit in units if unit.lang == "en"]
    syllables = _syllables(reading, lang, english)
    slots: list[Unit] = []  # one for each character: the corpus decides what is erhua
    for unit in units:
        if unit.lang == "zh" and unit.text[1:] in ("儿", "兒"):
            middle = max(unit.start + 1, unit.end - 1)
            slots.append(replace(unit, text=unit.text[0], end=middle, boundary=0, mark=""))
            slots.append(replace(unit, text=unit.text[1], start=unit.end - 1, lexical="er2"))
        elif unit.lang != "en":
            slots.append(unit)
    spans = pair("".join(slot.text[:1] or " " for slot in slots), syllables)
    if spans is None:
        raise TextError(
            f"the text has {len(slots)} syllables, but its reading has {len(syllables)}"
        )
    spoken, strange = [], 0
    for (first, last), syllable in zip(spans, syllables, strict=True):
        head, tail, plain = slots[first], slots[last - 1], without_erhua(syllable)
        same = head.lexical[:-1] == plain[:-1]
        sandhi = lang == "zh" and (head.text in "一不" or head.lexical[-1] + plain[-1] == "32")
        strange += not same
        unit = replace(tail, start=head.start, pos=head.pos, spoken=syllable)
        unit.text = "".join(slot.text for slot in slots[first:last])
        unit.lexical = head.lexical if same and sandhi else plain
        spoken.append(unit)
    if strange >= 3 and strange > 2 * len(spoken) / 3:
        raise TextError(
            f"the reading is of another text: {strange} of its {len(spoken)} syllables differ"
        )
    return sorted(spoken + english, key=lambda unit: unit.start)
