"""A passage into sentences short enough to synthesise in one piece."""

from itertools import accumulate, pairwise

from huamei.text import breaks
from huamei.text.passage import Passage
from huamei.text.units import Sentence

LONGEST = 60  # syllables
CUT_PAUSE = 0.1  # seconds
_SHORTEST = 8  # syllables either side of a cut, where there is a choice
_UNSAFE = 24  # characters at the end of an unfinished passage that what follows may change
_AT_MARK, _IN_NUMBER = 12.0, -60.0  # added to an edge's score
_LEADS_IN = " \t\r\n“‘「『（《【([$¥￥"


def cut(passage: Passage, complete: bool, offset: int) -> list[Sentence]:
    """The passage's sentences. Unless it is `complete`, the last is left to be read again."""
    units, source = passage.units, passage.source
    edges = _edges(passage, complete)
    typed = [0]
    for edge in edges:
        start = passage.typed(units[edge].start, units[edge].end)[0]
        covered = passage.typed(units[edge - 1].start, units[edge - 1].end)[1]
        typed.append(max(len(source[:start].rstrip(_LEADS_IN)), covered, typed[-1]))
    # A last part that starts inside one long number cannot be told from it, and is said now.
    deferred = bool(edges) and not complete and 0 < typed[-1] <= start
    edges, typed = [0, *edges, len(units)], [*typed, len(source)]
    parts = list(zip(pairwise(edges), pairwise(typed), strict=True))
    sentences = []
    for index, (among, within) in enumerate(parts[:-1] if deferred else parts):
        sentence = passage.sentence(slice(*among), slice(*within), offset)
        if sentence.units and (index < len(parts) - 1 or not complete):
            last = sentence.units[-1]
            breaks.end_phrase(last)
            last.mark, sentence.pause = last.mark or ",", CUT_PAUSE
        breaks.breathe(sentence.units)
        sentences.append(sentence)
    return sentences


def _edges(passage: Passage, complete: bool) -> list[int]:
    """The index of the first unit after each cut."""
    units = passage.units
    before = [0, *accumulate(map(breaks.syllables, units))]
    if len(units) < 2 or (complete and before[-1] <= LONGEST):
        return []
    spans = [passage.typed(unit.start, unit.end) for unit in units]
    if before[-1] <= LONGEST and spans[-1][1] < len(passage.source) - _UNSAFE:
        return []
    scores = [0.0, *breaks.edge_scores(units)]
    for edge in range(1, len(units)):
        if _in_number(passage.source, spans[edge - 1], spans[edge]):
            scores[edge] += _IN_NUMBER
        elif units[edge - 1].mark:
            scores[edge] += _AT_MARK
    edges: list[int] = []
    first = 0
    while first < len(units) - 1 and (before[-1] - before[first] > LONGEST or not edges):
        left = before[-1] - before[first]
        even = left / -(-left // LONGEST) if complete else min(left, 0.8 * LONGEST)
        fits: list[tuple[float, int]] = []
        for edge in range(first + 1, len(units)):
            size = before[edge] - before[first]
            if size > LONGEST and fits:
                break
            stub = max(0, _SHORTEST - min(size, left - size))
            fits.append((scores[edge] - abs(size - even) / 10 - 3 * stub, edge))
        first = max(fits)[1]
        edges.append(first)
    return edges


def _in_number(source: str, left: tuple[int, int], right: tuple[int, int]) -> bool:
    """Whether two neighbouring units come from one number, or a number and its measure word."""
    if right[0] < left[1]:
        return True
    between, last = source[left[1] : right[0]], source[left[1] - 1]
    if between:
        return last.isdigit() and source[right[0]].isdigit() and between in (",", ".", ":", "-")
    return last.isnumeric() or (last in "点點之第" and source[right[0]].isnumeric())
