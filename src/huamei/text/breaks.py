"""Where the voice pauses: at punctuation, and inside a clause too long for one breath."""

import re
from collections.abc import Sequence
from itertools import pairwise

from huamei.text.units import PHRASE, SENTENCE, WORD, Normalized, Unit

_MARKS = (
    ("?", re.compile("[?？]")),
    ("!", re.compile("[!！]")),
    (".", re.compile("[。｡]")),
    (",", re.compile(r"[,，、､;；:：…⋯—―～()（）【】|]|\.\s?\.|--|\s[-–]\s")),
)
_FINAL_COMMA = re.compile("[,，、､;；]\\W*$")


def syllables(unit: Unit) -> int:
    return max(1, sum(map(str.isdigit, unit.spoken))) if unit.lang == "en" else 1


def _mark(gap: str) -> str:
    return next((mark for mark, pattern in _MARKS if pattern.search(gap)), "")


def punctuate(units: Sequence[Unit], said: Normalized) -> None:
    """Set marks, and the breaks that go with them, from what stands between the units.

    A lone full stop before more words is an abbreviation's, or the sentence would have ended.
    """
    text = said.text
    for unit, following in pairwise(units):
        if gap := text[unit.end : following.start]:
            unit.mark = "" if gap == " " else _mark(gap)
            unit.boundary = PHRASE if unit.mark else WORD
    if units:
        last, gap = units[-1], text[units[-1].end :]
        last.boundary, last.mark = SENTENCE, _mark(gap) or "." * ("." in gap)
        if last.mark == "," and not _FINAL_COMMA.search(gap):
            last.mark = "."


def edge_scores(units: Sequence[Unit]) -> list[float]:
    """How fit the edge after each unit but the last is for a pause."""
    return [0.0 if unit.boundary else -20.0 for unit in units[:-1]]


def breathe(units: Sequence[Unit]) -> None:
    pass
