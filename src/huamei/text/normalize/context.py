"""What the words round a match say about it. The cues are listed in data/cues.tsv."""

import re
from functools import cache, lru_cache
from itertools import accumulate

from huamei.text.normalize.rules import Match
from huamei.text.normalize.tables import table

REACH = 28  # characters looked at on each side
LONGEST_CUE = 4  # Latin words or other characters


def left(m: Match, count: int = 1) -> str:
    """The characters just before the match."""
    return m.string[max(0, m.start() - count) : m.start()]


def right(m: Match, count: int = 1) -> str:
    return m.string[m.end() : m.end() + count]


def before(m: Match, cue: str, *, linked: bool = False) -> bool:
    """Whether a cue stands just before the match; if `linked`, perhaps with "is" or 是 between."""
    tokens = _tokens(left(m, REACH))
    while tokens and cues(cue).isdisjoint(_tails(tokens[-LONGEST_CUE:])):
        if not linked or tokens[-1] not in cues("link"):
            return False
        tokens = tokens[:-1]
    return bool(tokens)


def after(m: Match, cue: str, at: int | None = None) -> bool:
    """Whether a cue stands just after the match, or at the given place."""
    at = m.end() if at is None else at
    return _opens(_tokens(m.string[at : at + REACH]), cue)


def near(m: Match, cue: str) -> bool:
    """Whether a cue is within a few words on either side, in the same Chinese clause."""
    earlier, later = left(m, REACH).rpartition("，")[2], right(m, REACH).partition("，")[0]
    sides = _tokens(earlier)[-10:], _tokens(later)[:8]
    return any(_opens(side[i:], cue) for side in sides for i in range(len(side)))


def is_count(m: Match, at: int | None = None) -> bool:
    """Whether a measure word, a unit or an English plural follows."""
    at = m.end() if at is None else at
    tokens = _tokens(m.string[at : at + REACH])
    if not tokens or _opens(tokens, "no measure"):
        return False
    word = tokens[0]
    is_plural = len(word) > 3 and word[-1] == "s" and word[-2] not in "sui"
    is_unit = word in table("units") and (word != "in" and (len(word) > 1 or not word.isalpha()))
    return (
        (is_plural and m.string.startswith(" " + word, at))
        or is_unit
        or _opens(tokens, "measure")
        or _opens(tokens, "amount")
    )


def in_formula(m: Match) -> bool:
    """Whether the match is in an unbroken run of maths that holds an equals sign or the like."""
    run = r"(?:[-+*/^×÷()\d. ]|(?<![A-Za-z])[A-Za-z](?![A-Za-z]))*(?:[<>!]?=|[≠≈]|等于|于等)"
    return bool(re.match(run, right(m, REACH)) or re.match(run, left(m, REACH)[::-1]))


@cache
def cues(name: str) -> frozenset[str]:
    return frozenset(word.replace("_", "") for cell in table("cues")[name] for word in cell.split())


def _opens(tokens: tuple[str, ...], cue: str) -> bool:
    return not cues(cue).isdisjoint(accumulate(tokens[:LONGEST_CUE]))


def _tails(tokens: tuple[str, ...]) -> list[str]:
    return ["".join(tokens[i:]) for i in range(len(tokens))]


@lru_cache(maxsize=8)  # several rules look at the same neighbours
def _tokens(text: str) -> tuple[str, ...]:
    return tuple(re.findall(r"[a-z]+|\S", text.lower()))
