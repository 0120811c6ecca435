"""The plain text of a document, and the way back to its markup."""

import re
from array import array
from bisect import bisect_right
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from operator import attrgetter

from huamei.text.corrections import Override, SayAs
from huamei.text.cut import CUT_PAUSE
from huamei.text.language import Detector
from huamei.text.units import PHRASE, SENTENCE, Delivery, Lang, Sentence, Skipped


@dataclass
class Run:
    """Text with no break, sentence edge or change of language or delivery in its markup."""

    lang: Lang | None = None
    delivery: Delivery = field(default_factory=Delivery)
    chars: list[str] = field(default_factory=list)
    # Where each character starts and ends in the markup.
    starts: "array[int]" = field(default_factory=lambda: array("q"))
    ends: "array[int]" = field(default_factory=lambda: array("q"))
    overrides: list[Override] = field(default_factory=list)
    pause: float | None = None
    closed: bool = False  # a paragraph or sentence element ends it

    def add(self, char: str, start: int, end: int) -> None:
        self.chars.append(char)
        self.starts.append(start)
        self.ends.append(end)

    def outline(self) -> str:
        """The text as the splitter should see it: lines mean nothing, and overrides are whole."""
        chars = self.chars.copy()
        for start, end, *_ in self.overrides:
            chars[start:end] = re.sub("[.!?。！？｡]", "_", "".join(chars[start:end]))
        return re.sub(r"\s", " ", "".join(chars))

    def overrides_in(self, start: int, end: int) -> list[Override]:
        """Those of `start:end`, counted from `start`. Only a way of spelling can apply in part."""
        found = []
        first = bisect_right(self.overrides, start, key=attrgetter("end"))
        for index in range(first, len(self.overrides)):
            item = self.overrides[index]
            if item.start >= end:
                break
            if isinstance(item, SayAs) or start <= item.start < item.end <= end:
                inside = max(item.start, start) - start, min(item.end, end) - start
                found.append(item._replace(start=inside[0], end=inside[1]))
        return found

    def place(self, sentence: Sentence, markup: str, start: int) -> int:
        """Move a sentence of this run into the markup, from `start`; returns where it ends."""
        for unit in sentence.units:
            unit.start, unit.end = self.starts[unit.start], self.ends[unit.end - 1]
        sentence.skipped = [
            Skipped(text, self.starts[first], self.ends[last - 1])
            for text, first, last in sentence.skipped
        ]
        stop = sentence.start + len(sentence.source)
        sentence.start, sentence.source = start, markup[start : self.ends[stop - 1] if stop else 0]
        sentence.delivery = self.delivery
        return start + len(sentence.source)

    def finish(self, last: Sentence, followed: bool) -> None:
        """Give the run's last sentence its pause, and keep the voice up if the sentence goes on."""
        last.pause = self.pause
        if last.units and followed and not self.closed and last.units[-1].mark in ("", ","):
            unit = last.units[-1]
            if self.pause is None:
                last.pause = CUT_PAUSE if unit.mark else 0.0
            unit.mark, unit.boundary = ",", PHRASE


def sentences(
    markup: str,
    runs: list[Run],
    detect: Detector,
    read: Callable[[list[str], Detector, Run], Iterator[Sentence]],
) -> Iterator[Sentence]:
    """The sentences that `read` finds in each run. Their sources join up to the markup."""
    at = 0
    for run in runs:
        held = None  # until it is known whether it ends the run
        for sentence in read([run.outline()], detect, run):
            if sentence.units or sentence.skipped:
                if held:
                    at = run.place(held, markup, at)
                    yield held
                held = sentence
        held = held or Sentence(detect("", run.lang)[0], "", [], [], 0, "")
        run.finish(held, followed=run is not runs[-1])
        at = run.place(held, markup, at)
        if run is runs[-1]:
            held.source += markup[at:]
        goes_on = bool(held.units) and held.units[-1].boundary < SENTENCE
        detect.mid_sentence = goes_on and not run.lang
        yield held
