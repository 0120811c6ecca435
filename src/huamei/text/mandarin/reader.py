"""A normalised sentence to Mandarin units."""

import re
from collections.abc import Container, Sequence

from huamei.text.mandarin import sandhi
from huamei.text.mandarin.constructions import settled
from huamei.text.mandarin.neutral import is_doubled_verb, is_neutral
from huamei.text.mandarin.polyphones import Context
from huamei.text.mandarin.words import Word, clauses, segment
from huamei.text.pinyin import canonical
from huamei.text.scripts import to_simplified
from huamei.text.units import INSIDE_WORD, WORD, Correction, Normalized, Unit

ERHUA = "r5"  # the reading of an 儿 that only colours the syllable before it
_A_NOT_A = re.compile(r"([^还不])不\1")  # 还不还 is more often "still not returned"


def is_reading(token: str) -> bool:
    """Whether `token` is one syllable in our spelling, with its tone digit."""
    return canonical(token) == token


def word_ends(text: str) -> list[int]:
    """The offset after each word and mark of `text`, which may be in either script."""
    return [word.end for word in segment(to_simplified(text))]


def read(sentence: Normalized, corrections: Sequence[Correction] = ()) -> list[Unit]:
    """Units for the Han characters of `sentence`, in order, with offsets into its text."""
    spans, given = _corrected(sentence.text, corrections)
    context = Context(sentence.text, spans)
    lexical = _lexical(context) | given
    for _, end in spans:
        if lexical.get(end) == ERHUA:  # it may not alter the corrected syllable before it
            lexical[end] = "er2"
    units: list[Unit] = []
    for clause in clauses(context.words):
        spoken = _spoken(context.text, clause, lexical, given, sentence.literal)
        units += _units(sentence.text, clause, lexical, spoken)
    return units


def _lexical(context: Context) -> dict[int, str]:
    """The reading at each offset that has one, before any sandhi."""
    readings = {
        at: reading
        for index, word in enumerate(context.words)
        for at in range(word.start, word.end)
        if (reading := context.choose(index, at))
    }
    for index, word in enumerate(context.words):
        if reading := settled(context.text, context.words, index):
            readings[word.start] = reading
    for question in _A_NOT_A.finditer(context.text):  # one word twice; the second has more context
        if second := readings.get(question.start() + 2):
            readings[question.start()] = second
    return readings


def _corrected(
    text: str, corrections: Sequence[Correction]
) -> tuple[list[tuple[int, int]], dict[int, str]]:
    """The spans of the corrections that are in pinyin, and the syllable for each offset."""
    spans = []
    given: dict[int, str] = {}
    for start, end, reading in corrections:
        syllables = reading.split()
        if not all(map(is_reading, syllables)) or any(at in given for at in range(start, end)):
            continue
        spans.append((start, end))
        at = start
        for count, syllable in enumerate(syllables, 1):
            given[at] = syllable
            at += 1
            if text[at : at + 1] in ("儿", "兒") and end - at > len(syllables) - count:
                given[at] = ERHUA  # 哪儿 given as nar3
                at += 1
    return spans, given


def _spoken(
    text: str,
    clause: Sequence[Word],
    lexical: dict[int, str],
    given: Container[int],
    literal: Container[int],
) -> dict[int, str]:
    """The clause's readings after neutral tones and sandhi."""
    spoken = {}
    thirds = set()
    for index, word in enumerate(clause):
        for at in range(word.start, word.end):
            reading = lexical.get(at)
            if reading is None:
                continue
            if at in given or at in literal:
                pass
            elif is_neutral(text, clause, index, at, reading):
                # The lost tone still raises the one before it in 想想, but not in 姐姐.
                if reading[-1] == "3" and is_doubled_verb(text, word, clause[index - 1], at):
                    thirds.add(at)
                reading = reading[:-1] + "5"
            elif text[at] == "一":
                reading = sandhi.yi(text, word, at, lexical.get(at + 1, ""))
            elif text[at] == "不":
                reading = sandhi.bu(lexical.get(at + 1, ""))
            # An erhua suffix takes the tone of its syllable, so that sandhi passes through it.
            if reading[-1] == "3" or (reading == ERHUA and at - 1 in thirds):
                thirds.add(at)
            spoken[at] = reading
    suffixes = {at for at in thirds if spoken[at] == ERHUA}
    for at in sandhi.third_tones(clause, thirds, suffixes):
        if spoken[at][-1] == "3":
            spoken[at] = spoken[at][:-1] + "2"
    return spoken


def _units(
    typed: str, clause: Sequence[Word], lexical: dict[int, str], spoken: dict[int, str]
) -> list[Unit]:
    units: list[Unit] = []
    for word in clause:
        for at in range(word.start, word.end):
            if at not in spoken:
                continue
            boundary = INSIDE_WORD if at + 1 < word.end and at + 1 in spoken else WORD
            plain, said = _without_erhua(lexical[at]), spoken[at]
            if said == ERHUA:
                host = units[-1] if units and units[-1].end == at == units[-1].start + 1 else None
                if host and host.lexical[:-1] != "er":
                    host.text, host.end, host.boundary = typed[at - 1 : at + 1], at + 1, boundary
                    host.spoken = f"{host.lexical[:-1]}r{host.spoken[-1]}"
                    continue
                plain = said = "er2"
            units.append(Unit(typed[at], at, at + 1, "zh", plain, said, boundary, word.pos))
    return units


def _without_erhua(syllable: str) -> str:
    if syllable[-2] == "r" and syllable[:-1] not in ("er", "r"):
        return syllable[:-2] + syllable[-1]
    return syllable
