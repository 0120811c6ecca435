"""The dictionary, and the likeliest way to cut a text into its words.

Entries are spelt in traditional characters and filed under their simplified spelling, so text in
either script or a mix of both finds them, and no conversion has to guess between 乾 and 幹.
"""

from functools import cache, lru_cache
from pathlib import Path
from typing import NamedTuple

from huamei.text.english.table import SortedTable, rows_of

DATA = Path(__file__).with_name("data")
UNKNOWN_COST = 250
MIXED_SCRIPT_COST = 25  # for a simplified spelling in a text that has traditional characters


class Word(NamedTuple):
    spelling: str
    reading: str  # empty for a character that the dictionary lacks
    cost: int  # -10 ln(probability)
    pos: str


@cache
def _mapping(name: str) -> dict[int, str]:
    pairs = " ".join(row[0] for row in rows_of(DATA / name)).split()
    return {ord(old): new for old, new in map(tuple, pairs)}


def standard(text: str) -> str:
    """`text` with each variant character (爲, 裏, 嗮) in the form that the dictionary uses."""
    return text.translate(_mapping("variants.txt"))


def fold(text: str) -> str:
    """The key under which a standard spelling is filed."""
    return text.translate(_mapping("folds.txt"))


@cache
def _table() -> SortedTable:
    return SortedTable(DATA / "words.tsv")


@lru_cache(16384)
def _entries(prefix: str) -> list[tuple[str, Word]]:
    return [
        (key, Word(spelling or key, reading, int(cost), pos))
        for key, spelling, reading, cost, pos in _table().starting_with(prefix)
    ]


def segment(text: str) -> list[Word]:
    """Words that cover `text`, a standard spelling, from end to end."""
    keys = fold(text)
    mixed_cost = MIXED_SCRIPT_COST if keys != text else 0
    costs = [0] * (len(text) + 1)  # of the best way to read all that follows
    first: dict[int, Word] = {}
    for at in reversed(range(len(text))):
        best, lowest = Word(text[at], "", UNKNOWN_COST, ""), UNKNOWN_COST + costs[at + 1]
        entries = _entries(keys[at] + "\t") if text[at] >= "〇" else []
        if entries and at + 1 < len(text) and text[at + 1] >= "〇":
            entries = entries + _entries(keys[at : at + 2])
        for key, word in entries:
            if not keys.startswith(key, at):
                continue
            end = at + len(key)
            cost = word.cost + costs[end]
            if not text.startswith(word.spelling, at):
                forms = zip(text[at:end], key, word.spelling, strict=True)
                if any(typed not in allowed for typed, *allowed in forms):
                    continue
                cost += mixed_cost
            if cost < lowest:
                best, lowest = word, cost
        first[at], costs[at] = best, lowest
    words, at = [], 0
    while at < len(text):
        words.append(first[at])
        at += len(first[at].spelling)
    return words
