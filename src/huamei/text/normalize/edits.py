"""Changing a text without losing track of where each character came from."""

from collections.abc import Iterable
from itertools import pairwise

from huamei.text.units import Normalized

Edit = tuple[int, int, str]  # start, end, and what replaces that stretch

BY_NAME = "\0"  # in a replacement, marks the next character as one to say by name


def untouched(text: str) -> Normalized:
    return Normalized(text, list(pairwise(range(len(text) + 1))))


def apply(source: Normalized, edits: Iterable[Edit], *, words: bool = False) -> Normalized:
    """Make edits, which come in order and do not overlap.

    With `words`, a space keeps each replacement from running into a Latin word beside it.
    """
    chars: list[str] = []
    spans: list[tuple[int, int]] = []
    literal: set[int] = set()

    def keep(start: int, end: int) -> None:
        if words and start < end and chars and _is_latin(chars[-1]) and _is_latin(text[start]):
            chars.append(" ")
            spans.append(spans[-1])
        if source.literal:
            literal.update(i - start + len(chars) for i in range(start, end) if i in source.literal)
        chars.extend(text[start:end])
        spans.extend(source.spans[start:end])

    text, done = source.text, 0
    for start, end, said in edits:
        keep(done, start)
        if words and chars and _is_latin(chars[-1]) and _is_latin(said.lstrip(BY_NAME)[:1]):
            said = " " + said
        for index, piece in enumerate(said.split(BY_NAME)):
            if index:
                literal.add(len(chars))
            chars.extend(piece)
        spans += [(source.spans[start][0], source.spans[end - 1][1])] * (len(chars) - len(spans))
        done = end
    if not done:
        return source
    keep(done, len(text))
    return Normalized("".join(chars), spans, literal)


def _is_latin(char: str) -> bool:
    return char.isalpha() and char < "\u0250"
