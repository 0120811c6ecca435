"""The dictionary, and the likeliest way to cut a text into its words.

Entries are spelt in traditional characters and filed under their simplified spelling, so text in
either script or a mix of both finds them, and no conversion has to guess between 乾 and 幹.
"""

import re
import unicodedata
from collections.abc import Iterator
from functools import cache, lru_cache
from operator import itemgetter
from pathlib import Path
from typing import NamedTuple

from huamei.text.tsv import SortedTable, pairs_of

DATA = Path(__file__).with_name("data")
UNKNOWN_COST = 250
MIXED_SCRIPT_COST = 25  # for a simplified spelling in a text that has traditional characters
MEASURE_COST = 50  # of a measure word after a number: 三十分|開會, not 三十|分開|會
_NUMERALS = frozenset("一二两三四五六七八九十百千万亿")
_MEASURES = frozenset("分点年月日号时秒度蚊元个位名行天")
_COMPATIBILITY = re.compile("[\uf900-\ufaff\U0002f800-\U0002fa1f]")


class Word(NamedTuple):
    spelling: str
    reading: str  # empty for a character that the dictionary lacks
    cost: int  # -10 ln(probability)
    pos: str


@cache
def _mapping(name: str) -> dict[int, str]:
    return str.maketrans(pairs_of(DATA / name))


def standard(text: str) -> str:
    """`text` with each variant character (爲, 裏, 嗮) in the form that the dictionary uses."""
    text = _COMPATIBILITY.sub(lambda match: unicodedata.normalize("NFC", match[0]), text)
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


def _matches(text: str, keys: str, at: int, mixed_cost: int) -> Iterator[tuple[Word, int]]:
    """The words that may start at `at`, each with its cost."""
    yield Word(text[at], "", UNKNOWN_COST, ""), UNKNOWN_COST
    entries = _entries(keys[at] + "\t") if text[at] >= "〇" else []
    if entries and text[at + 1 : at + 2] >= "〇":
        entries = entries + _entries(keys[at : at + 2])
    for key, word in entries:
        if text.startswith(word.spelling, at):
            yield word, word.cost
        elif keys.startswith(key, at):
            forms = zip(text[at : at + len(key)], key, word.spelling, strict=True)
            if all(typed in allowed for typed, *allowed in forms):
                yield word, word.cost + mixed_cost


def segment(text: str) -> list[Word]:
    """Words that cover `text`, a standard spelling, from end to end."""
    keys = fold(text)
    mixed_cost = MIXED_SCRIPT_COST if keys != text else 0
    costs = [0] * (len(text) + 1)  # of the best way to read all that follows
    first: dict[int, list[Word]] = {}  # how that way starts
    for at in reversed(range(len(text))):
        ways = []
        for word, cost in _matches(text, keys, at, mixed_cost):
            end = at + len(word.spelling)
            ways.append((cost + costs[end], [word]))
            if keys[end - 1] in _NUMERALS and word.pos == "m" and keys[end : end + 1] in _MEASURES:
                measure, _ = min(_matches(text[end], keys[end], 0, mixed_cost), key=itemgetter(1))
                ways.append((cost + MEASURE_COST + costs[end + 1], [word, measure]))
        costs[at], first[at] = min(ways, key=itemgetter(0))
    words, at = [], 0
    while at < len(text):
        words += first[at]
        at += sum(len(word.spelling) for word in first[at])
    return words
