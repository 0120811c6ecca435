"""Word times -> subtitle cues that show the text as typed, a readable piece at a time."""

import html
import re
import unicodedata
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import accumulate

from huamei.engine.speech import Timing

COLUMNS = 42  # of a line; a Chinese character takes two
LONGEST = 7.0  # seconds of speech in a cue
LINGER = 0.5  # seconds that a cue stays up after its last word, if the next leaves room
_LONG_PAUSE = 1.0  # seconds of silence that end a cue
_NO_PAUSE = 0.001  # seconds
_MOST_PIECES = 200  # bounds the work on text with no punctuation

_TAG = re.compile(r"<!\[CDATA\[(.*?)\]\]>|<!--.*?-->|<(?:[^<>\"']|\"[^\"]*\"|'[^']*')*>", re.S)
_COLOUR = re.compile(r"\x1b\[[\d;]*m")  # a terminal's
_BLOCK_TAG = re.compile(r"</?(?:p|s|break)\b")
_SENTENCE_END = re.compile(r"[。！？!?]|\.[\"'”’)\]]*\s|\n")
_CLAUSE_END = re.compile(r"[，、；：,;:…—]\W*$")
_OPENING = re.compile(r"[“‘「『（(\[【《〈]|(?<=\s)\S|(?<=[:：])'")
_ABBREVIATION = re.compile(r"(?:Mr|Mrs|Ms|Dr|Prof|St|vs|[A-Z])\.\s*")


@dataclass(slots=True)
class Cue:
    """Text on the screen: a whole cue, or a word with its punctuation on the way to one."""

    text: str
    start_time: float
    end_time: float
    start: int  # the offsets of its words in the text as typed
    end: int


class CueMaker:
    """Takes the words of `text` in order, and gives each cue once it is settled."""

    def __init__(self, text: str, *, ssml: bool = False) -> None:
        self._text, self._ssml = text, ssml
        self._word: Cue | None = None  # the latest; what follows it is not known yet
        self._opening = ""  # the quotes and brackets before it
        self._quoted = False  # whether a straight quote is open on this line
        self._pieces: list[Cue] = []  # the sentence so far

    def add(self, words: Iterable[Timing]) -> list[Cue]:
        cues: list[Cue] = []
        for word in words:
            last = self._word
            if last and word.start < last.end:  # one of the several that "2%" is read as
                last.start, last.end = min(last.start, word.start), max(last.end, word.end)
                last.end_time = word.end_time
                continue
            gap = self._gap(last, word)
            opening = self._find_opening(gap)
            cut = opening if last else 0
            if last:
                self._settle(last, gap[:cut])
                pause = word.start_time - last.end_time
                if self._ends_sentence(gap, pause) or len(self._pieces) >= _MOST_PIECES:
                    cues += self._flush(word.start_time)
            self._opening = _abridge(gap[cut:])
            self._word = Cue("", word.start_time, word.end_time, word.start, word.end)
        return cues

    def finish(self, duration: float) -> list[Cue]:
        """The last cues of a sound that is `duration` seconds long."""
        if not self._word:
            return []
        self._settle(self._word, self._shown(self._word.end, len(self._text)).partition("\n")[0])
        self._word = None
        return self._flush(duration)

    def _shown(self, start: int, end: int) -> str:
        text = _COLOUR.sub("", self._text[start:end])
        if self._ssml:
            text = html.unescape(_TAG.sub(_without_markup, re.sub(r"\s+", " ", text)))
        return "".join(c for c in text if c.isspace() or unicodedata.category(c) != "Cc")

    def _gap(self, last: Cue | None, word: Timing) -> str:
        """The text before `word`, without whole lines that are not spoken, such as a rule."""
        lines = self._shown(last.end if last else 0, word.start).split("\n")
        if not last or len(lines) == 1:
            return lines[-1]
        before, after = lines[0].rstrip(), lines[-1].lstrip()
        # A voice pauses where a line really ends, and runs on where it was only wrapped.
        runs_on = word.start_time - last.end_time < _NO_PAUSE or _CLAUSE_END.search(before)
        if len(lines) > 2 or not runs_on:
            return f"{before}\n{after}"
        sides = (self._text[last.end - 1] + before)[-1] + (after + self._text[word.start])[0]
        return before + " " * (_width(sides) == 2) + after

    def _find_opening(self, gap: str) -> int:
        """Where the text between two words starts to belong to the second."""
        opening = _OPENING.search(gap)
        cut = opening.start() if opening else len(gap)
        for mark in re.finditer('["\n]', gap):
            self._quoted = mark[0] == '"' and not self._quoted
            if self._quoted and not gap[mark.end() :][:1].isspace():
                cut = min(cut, mark.start())
        return cut

    def _settle(self, word: Cue, closing: str) -> None:
        """Add a word to the sentence, in parts if it is longer than a line."""
        text = self._opening + self._shown(word.start, word.end) + _abridge(closing)
        text = re.sub(r"\s+", " ", text)
        parts = [text]
        if _width(text.strip()) > COLUMNS:
            size = COLUMNS if text.isascii() else COLUMNS // 2
            parts = [text[i : i + size] for i in range(0, len(text), size)]
        start, each = word.start_time, (word.end_time - word.start_time) / max(len(text), 1)
        for part in parts:
            end = start + each * len(part)
            self._pieces.append(replace(word, text=part, start_time=start, end_time=end))
            start = end

    def _ends_sentence(self, gap: str, pause: float) -> bool:
        if pause >= _LONG_PAUSE:
            return True
        return bool(_SENTENCE_END.search(gap)) and not _ABBREVIATION.fullmatch(
            self._pieces[-1].text
        )

    def _flush(self, next_start: float) -> list[Cue]:
        cues = [cue for cue in _cut(self._pieces) if cue.text]
        self._pieces = []
        for cue, limit in zip(cues, [*(c.start_time for c in cues[1:]), next_start], strict=False):
            cue.end_time = min(cue.end_time + LINGER, limit)
        return cues


def _without_markup(tag: re.Match[str]) -> str:
    if tag[1] is not None:
        return html.escape(tag[1])
    return " " if _BLOCK_TAG.match(tag[0]) else ""


def _abridge(unspoken: str) -> str:
    """A long stretch that was not spoken has no time in which to be shown."""
    unspoken = re.sub(r"\s+", " ", unspoken)
    return unspoken if len(unspoken) <= 16 else f"{unspoken[:6]}…{unspoken[-6:]}"


def _width(text: str) -> int:
    return sum(2 if unicodedata.east_asian_width(c) in "WF" else 1 for c in text)


def _cut(pieces: list[Cue]) -> Iterator[Cue]:
    """Halve a sentence until the parts fit: one line of Chinese, or two of English."""
    first, last = pieces[0], pieces[-1]
    text = "".join(piece.text for piece in pieces).strip()
    whole = Cue(text, first.start_time, last.end_time, first.start, last.end)
    brief = whole.end_time - whole.start_time <= LONGEST
    if len(pieces) == 1 or (brief and _width(text) <= COLUMNS):
        yield whole
        return
    index = _best_cut(pieces)
    halves = [*_cut(pieces[:index]), *_cut(pieces[index:])]
    lines = "\n".join(half.text for half in halves).strip()
    if brief and _width(text) == len(text) and lines.count("\n") <= 1:
        yield replace(whole, text=lines)
    else:
        yield from halves


def _best_cut(pieces: list[Cue]) -> int:
    """Near the middle; at punctuation if there is any, and else between words."""
    text = "".join(piece.text for piece in pieces)
    offsets = list(accumulate(len(piece.text) for piece in pieces))
    word_ends = set(offsets)
    if _width(text) > len(text):
        from huamei.text import mandarin

        word_ends = set(mandarin.word_ends(text))

    def cost(index: int) -> float:
        offset = offsets[index - 1]
        off_centre = abs(offset / max(len(text), 1) - 0.5)
        if _CLAUSE_END.search(pieces[index - 1].text):
            return off_centre
        return off_centre + (0.35 if offset in word_ends else 1)

    return min(range(1, len(pieces)), key=cost)
