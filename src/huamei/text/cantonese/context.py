"""Picks among a word's readings by its context.

Vernacular Cantonese and standard written Chinese have their own choices and weights, so what is
true of conversation (來 as lai4, 重 as zung6 "still") is not applied to a news report.
"""

import re
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from huamei.text.cantonese.words import DATA, Word, fold
from huamei.text.classifier import Classifier, Votes
from huamei.text.tsv import rows_of

WRITTEN, VERNACULAR = "written", "vernacular"
_STOPS = {
    **dict.fromkeys("。.!！…", "。"),
    **dict.fromkeys("，,、;；:：-—", "，"),
    **dict.fromkeys("?？", "？"),
}
_ASKS = re.compile(r"乜|咩|边|点|几|未|冇|定|什|甚|谁|哪|怎|何|(.)[唔不]\1")
_REACH = 20  # characters searched for a question word


class Place(NamedTuple):
    """A word of a sentence, and the folded sentence in which it starts at `start`."""

    words: list[Word]
    position: int
    keys: str
    start: int

    def features(self, name: str) -> list[str]:
        words, index, keys, start = self
        end = start + len(words[index].spelling)
        before, before_pos = _neighbour(words, index - 1, "^")
        after, after_pos = _neighbour(words, index + 1, "。")
        found = [
            "",
            f"w-{before}",
            f"w+{after}",
            f"c-{before[-1]}",
            f"c+{after[0]}",
            f"p-{before_pos}",
            f"p+{after_pos}",
            f"pp{before_pos} {after_pos}",
            f"p--{_neighbour(words, index - 2, '^')[1]} {before_pos}",
            f"p++{after_pos} {_neighbour(words, index + 2, '。')[1]}",
            f"cc-{keys[max(start - 2, 0) : start]}",
            f"cc+{keys[end : end + 2]}",
        ]
        if after == "？":  # a particle's tone differs between open and yes-or-no questions
            found.append(f"asks {bool(_ASKS.search(keys, max(start - _REACH, 0), start))}")
        return [f"{name} {feature}" for feature in found]

    def votes(self) -> Votes:
        return {self.words[self.position].reading: ["dictionary"]}


def _neighbour(words: list[Word], index: int, outside: str) -> tuple[str, str]:
    if not 0 <= index < len(words):
        return outside, outside
    word = words[index]
    if word.reading:
        return fold(word.spelling), word.pos
    kind = _STOPS.get(word.spelling) or ("A" if word.spelling.isalnum() else "_")
    return kind, kind


def places(text: str, words: list[Word]) -> Iterator[Place]:
    keys, start = fold(text), 0
    for index, word in enumerate(words):
        yield Place(words, index, keys, start)
        start += len(word.spelling)


@cache
def _markers(kind: str) -> frozenset[str]:
    rows = rows_of(DATA / "registers.txt")
    return frozenset(fold(" ".join(row[1] for row in rows if row[0] == kind)).split())


def register(words: list[Word]) -> str:
    """Vernacular if a character is used only there, or its words outnumber the written ones."""
    keys = [fold(word.spelling) for word in words]
    if not _markers("only").isdisjoint("".join(keys)):
        return VERNACULAR
    vernacular, written = _markers(VERNACULAR), _markers(WRITTEN)
    balance = sum((key in vernacular) - (key in written) for key in keys)
    return VERNACULAR if balance > 0 else WRITTEN


@cache
def choices() -> dict[str, list[str]]:
    """The readings that context picks among, by register and word, such as "written 行"."""
    return {name: readings for name, *readings in rows_of(DATA / "choices.tsv")}


@cache
def _model() -> Classifier:
    return Classifier.load(DATA / "context.npz")


def readings(text: str, words: list[Word]) -> Iterator[str]:
    """The reading of each of the words into which `text` was cut."""
    style, known = register(words), choices()
    for word, place in zip(words, places(text, words), strict=True):
        # A simplified character that stands for several (只, 干) has choices of its own.
        name = f"{style} {text[place.start : place.start + len(word.spelling)]}"
        if name not in known:
            name = f"{style} {word.spelling}"
        labels = known.get(name, [word.reading])
        if len(labels) == 1:
            yield labels[0]
        else:
            yield _model().best(place.features(name), labels, place.votes())
