"""Cuts a sentence into its most probable words, names that no dictionary lists included."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from huamei.text.mandarin.dictionary import LONGEST, NOT_A_WORD, dictionary
from huamei.text.tables import HAN

_PIECE = re.compile(f"([{HAN}]+)|([A-Za-z0-9']+)|[^ ]")
PUNCTUATION, LATIN = "x", "eng"  # jieba's tags

# What it costs to make up a name, by its length, before its characters are counted.
_CHINESE_NAME = {2: 84, 3: 76}
_FOREIGN_NAME = 72
_UNKNOWN_CHARACTER = 200


class Word(NamedTuple):
    text: str
    start: int
    end: int
    pos: str


def segment(text: str, fixed: Sequence[tuple[int, int]] = ()) -> list[Word]:
    """The words, Latin words and marks of simplified `text`. Each `fixed` span is one word."""
    words: list[Word] = []
    at = 0
    for start, end in sorted(fixed):
        words += _segment(text, at, start)
        entry = dictionary().entry(text[start:end]) if text[start:end].isalpha() else None
        words.append(Word(text[start:end], start, end, entry.pos if entry else "nz"))
        at = end
    return [*words, *_segment(text, at, len(text))]


def _segment(text: str, start: int, end: int) -> Iterator[Word]:
    for piece in _PIECE.finditer(text, start, end):
        if piece[1]:
            yield from _best_path(piece[0], piece.start())
        else:
            yield Word(piece[0], *piece.span(), LATIN if piece[2] else PUNCTUATION)


def _best_path(run: str, offset: int) -> Iterator[Word]:
    """Viterbi over a run of Han characters, from its end to its start."""
    words = dictionary()
    costs, prefixes = words.costs, words.trie.iter_prefixes_with_ids
    totals = [0] * (len(run) + 1)  # the cost of the best way to read run[i:]
    choices = [(1, "")] * len(run)  # its first word: the length, and the tag if it is made up
    for i in reversed(range(len(run))):
        ahead = run[
            i : i + (1 if run[i] == "地" and _is_doubled_adverb(run[i - 2 : i]) else LONGEST)
        ]
        best, choice = _UNKNOWN_CHARACTER + totals[i + 1], (1, "")
        for word, index in prefixes(ahead):
            if costs[index] != NOT_A_WORD and costs[index] + totals[i + len(word)] <= best:
                best, choice = costs[index] + totals[i + len(word)], (len(word), "")
        for length, cost, tag in _names(ahead):
            if cost + totals[i + length] < best:
                best, choice = cost + totals[i + length], (length, tag)
        totals[i], choices[i] = best, choice
    i = 0
    while i < len(run):
        length, tag = choices[i]
        word = run[i : i + length]
        entry = words.entry(word)
        yield Word(word, offset + i, offset + i + length, tag or (entry.pos if entry else "n"))
        i += length


def _is_doubled_adverb(text: str) -> bool:
    """After one, 地 is a particle and starts no word: 轻轻|地|点头, not 轻轻|地点|头."""
    entry = dictionary().entry(text) if len(text) == 2 and text[0] == text[1] else None
    return entry is not None and entry.pos in ("d", "z", "a", "ad")


def _names(ahead: str) -> Iterator[tuple[int, int, str]]:
    """The length, cost and tag of each name that `ahead` could begin with."""
    words = dictionary()
    if cost := words.surnames.get(ahead[0], 0):
        for length, character in enumerate(ahead[1:3], 2):
            if character not in words.given_names:
                break
            cost += words.given_names[character]
            yield length, cost + _CHINESE_NAME[length], "nr"
    cost = _FOREIGN_NAME
    for length, character in enumerate(ahead, 1):
        if character not in words.foreign_names:
            break
        cost += words.foreign_names[character]
        if length > 1:
            yield length, cost, "nrt"


def main_joint(word: str, pos: str = "") -> int:
    """Where a word divides in two: 2 for 演讲|稿, and 1 for 小|雨伞."""
    if len(word) < 3:
        return 1
    cost = dictionary().cost
    if len(word) > 3:
        return min(
            range(1, len(word)),
            key=lambda i: (cost(word[:i]) + cost(word[i:]), abs(2 * i - len(word)), -i),
        )
    head, tail = cost(word[:2]), cost(word[1:])
    if head == tail == NOT_A_WORD:
        return 1 if pos == "nr" and word[0] in dictionary().surnames else 2
    return 2 if head <= tail else 1


def clauses(words: Sequence[Word]) -> Iterator[Sequence[Word]]:
    """The stretches of `words` between punctuation marks."""
    marks = [i for i, word in enumerate(words) if word.pos == PUNCTUATION]
    for before, after in pairwise([-1, *marks, len(words)]):
        if after > before + 1:
            yield words[before + 1 : after]
