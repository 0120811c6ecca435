"""One stretch of text through the normaliser and the readers."""

import re
import unicodedata
from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass
from operator import attrgetter

from huamei.text import breaks
from huamei.text.corrections import Given, Override, SayAs, is_han, overrule, units_of
from huamei.text.lexicon import Lexicon
from huamei.text.lines import CHAPTER, unwrap
from huamei.text.normalize import normalize, say_as
from huamei.text.normalize.edits import untouched
from huamei.text.normalize.markdown import strip_markdown
from huamei.text.tables import HAN_RUN, reader
from huamei.text.units import Correction, Lang, Normalized, Sentence, Skipped, Unit

_LATIN = re.compile("[A-Za-zÀ-ɏḀ-ỿ]")
# The number of a list item, section or chapter, which is a phrase of its own.
_LABEL = re.compile(
    r"[#>*\s]*(?:(?:\d{1,3}|[IVX]{1,4}|[a-h])[.．)）](?! [A-Z]\.)(?=\s|[^\0-~０-９])"
    rf"|\d\ufe0f?\u20e3|(?:{CHAPTER})(?=[\s·])|(?<=# )\d[\d.]{{0,8}}(?<=\.\d)(?= )"
    r"|(?:Chapter|CHAPTER|Part|PART|Book|BOOK) (?:\d{1,3}|[IVXLC]{1,8})(?= +(?!I\b)[^\sa-z]))"
)
_SURROGATE = re.compile("[\ud800-\udfff]")  # the libraries behind the readers raise on these
_STAND_IN = "\ue000"  # a private-use character: as unreadable, and reported in the same way
_SILENT = re.compile("[|~^`´¨¯\u2500-\u25ff\ufe00-\ufe0f]")  # symbols that only decorate
_SAID_ALOUD = "&@%‰§"  # punctuation that stands for a word


@dataclass(slots=True)
class Passage:
    """Units, and what was skipped, with offsets still into the normalised text."""

    lang: Lang
    source: str
    said: Normalized
    origin: list[int]  # from the offsets in `said.spans` to those in `source`
    units: list[Unit]
    skipped: list[tuple[int, int]]

    def typed(self, start: int, end: int) -> tuple[int, int]:
        """Where `start:end` of the normalised text stands in the source."""
        first, last = self.said.spans[start], self.said.spans[end - 1]
        start, end = min(first[0], last[0], len(self.origin) - 1), max(first[1], last[1])
        return self.origin[start], self.origin[max(end - 1, start)] + 1

    def sentence(self, units: slice, typed: slice, offset: int) -> Sentence:
        """A part of the passage as a sentence. Its units' offsets are changed in place."""
        chosen, text = self.units[units], self.said.text
        at = chosen[0].start if units.start else 0
        stop = self.units[units.stop].start if units.stop < len(self.units) else len(text)
        shown, skipped = "", []
        for start, end in self.skipped:
            if at <= start < stop:
                shown, at = shown + text[at:start], end
                start, end = self.typed(start, end)
                skipped.append(Skipped(self.source[start:end], offset + start, offset + end))
        for unit in chosen:
            start, end = self.typed(unit.start, unit.end)
            unit.start, unit.end = offset + start, offset + end
        shown = " ".join((shown + text[at:stop]).split())
        return Sentence(self.lang, shown, chosen, skipped, offset + typed.start, self.source[typed])


def read_passage(
    source: str,
    lang: Lang,
    chinese: Lang,
    lexicon: Lexicon,
    overrides: Sequence[Override] = (),
) -> Passage:
    """Read `source` in `lang`, and its Han characters in `chinese`."""
    text, origin = unwrap(source)
    text = _SURROGATE.sub(_STAND_IN, text)
    if "](" in text and not overrides:  # a corrected word would cut a link in two
        bare = strip_markdown(untouched(text))
        text, origin = bare.text, [origin[start] for start, _ in bare.spans]
    wanted = [
        item._replace(start=bisect_left(origin, item.start), end=bisect_left(origin, item.end))
        for item in overrides
    ]
    wanted = [item for item in wanted if item.start < item.end]
    entries = lexicon.find(text, chinese, [(item.start, item.end) for item in wanted])
    said, given = _spell_out(text, lang, sorted(wanted + entries, key=attrgetter("start")))
    units = _read(said, chinese, given)
    breaks.punctuate(units, said)
    if number := _LABEL.match(text):
        label = [unit for unit in units[:-1] if said.spans[unit.start][0] < number.end()]
        if label:
            breaks.end_phrase(label[-1])
            label[-1].mark = ","
    return Passage(lang, source, said, origin, units, _uncovered(said.text, units))


def _spell_out(text: str, lang: Lang, overrides: list[Override]) -> tuple[Normalized, list[Given]]:
    """Normalise around the overrides; also returns the given readings at their new offsets."""
    if not overrides:
        return normalize(text, lang), []
    whole, at = Normalized("", []), 0

    def append(part: Normalized, start: int) -> None:
        edge = whole.text[-1:] + part.text[:1]
        spaced = start and (text[start - 1].isspace() or text[start : start + 1].isspace())
        if len(edge) == 2 and " " not in edge and edge.isascii() and (spaced or edge.isalnum()):
            whole.text += " "
            whole.spans.append((start - 1, start))
        whole.literal |= {len(whole.text) + index for index in part.literal}
        whole.text += part.text
        whole.spans += [(start + first, start + last) for first, last in part.spans]

    given: list[Given] = []
    in_place: list[Given] = []
    for item in overrides:
        start, end, word = item.start, item.end, text[item.start : item.end]
        if isinstance(item, Given) and is_han(word):
            in_place.append(item)  # the numbers around it need it for their context
            continue
        append(normalize(text[at:start], lang), at)
        if isinstance(item, SayAs):
            append(say_as(word, item.interpret_as, item.format, lang), start)
        else:
            append(Normalized(word, [(n, n + 1) for n in range(len(word))]), start)
            given.append(item._replace(start=len(whole.text) - len(word), end=len(whole.text)))
        at = end
    append(normalize(text[at:], lang), at)
    return whole, given + _follow(in_place, text, whole)


def _follow(given: list[Given], text: str, said: Normalized) -> list[Given]:
    """Find corrected Han words again after normalisation, which may have swept them into a span."""
    starts = [start for start, _ in said.spans]
    found, at = [], 0
    for item in given:
        word, first = text[item.start : item.end], bisect_left(starts, item.start)
        while first > at and said.spans[first - 1][1] > item.start:
            first -= 1
        start = said.text.find(word, max(first, at))
        if start < 0 and said.spans[first : first + 1] == [(item.start, item.start + 1)]:
            start = first  # a compatibility form, folded
        if start >= 0 and starts[start] < item.end and start + len(word) <= len(starts):
            at = start + len(word)
            found.append(item._replace(start=start, end=at))
    return found


def _read(said: Normalized, chinese: Lang, given: list[Given]) -> list[Unit]:
    own = [unit for item in given for unit in units_of(said.text, item)]
    units: list[Unit] = []
    if HAN_RUN.search(said.text):
        corrections = []
        for item in given:
            word, syllables = said.text[item.start : item.end], item.reading.split()
            if item.lang == chinese and is_han(word) and len(word) == len(syllables):
                corrections.append(Correction(item.start, item.end, item.reading))
        units = reader(chinese).read(said, sorted(corrections))
    if _LATIN.search(said.text):
        text = said.text
        for start, end, _, _ in given:  # blanked, so that no word runs into a corrected one
            text = text[:start] + " " * (end - start) + text[end:]
        english = reader("en").read(Normalized(text, said.spans, said.literal))
        units = sorted(units + english, key=attrgetter("start")) if units else english
    return overrule(units, own, said.text) if own else units


def _speakable(char: str) -> bool:
    kind = unicodedata.category(char)
    if kind[0] in "LNS" or kind in ("Co", "Cn"):
        return not _SILENT.match(char)
    return char in _SAID_ALOUD


def _uncovered(text: str, units: list[Unit]) -> list[tuple[int, int]]:
    """The runs of speakable characters that no unit covers."""
    runs: list[tuple[int, int]] = []
    at = 0
    for start, end in [*((unit.start, unit.end) for unit in units), (len(text), len(text))]:
        for index in range(at, start):
            follows = bool(runs) and runs[-1][1] == index
            if _speakable(text[index]) or (follows and unicodedata.category(text[index])[0] == "M"):
                runs.append((runs.pop()[0] if follows else index, index + 1))
        at = max(at, end)
    return runs
