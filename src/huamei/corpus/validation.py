"""Choosing the pieces that training never sees."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from itertools import chain, zip_longest

from huamei.corpus.pieces import Piece

SHARE, MOST = 0.05, 60  # of each corpus, and pieces

# Ways to tell what belongs together, strictest first. Copies of a recording have one key.
_GROUPINGS: tuple[Callable[[Piece], str], ...] = (
    lambda piece: piece.utterance.group or piece.utterance.key,
    lambda piece: piece.utterance.key,
    lambda piece: f"{piece.utterance.key} {piece.first_frame}",
)


def held_out(pieces: Sequence[Piece]) -> list[bool]:
    """For each piece, whether it is for validation. The order of the pieces does not matter."""
    corpora = defaultdict(list)
    for piece in pieces:
        corpora[piece.utterance.corpus].append(piece)
    held = {_place(piece) for corpus in corpora.values() for piece in _choose(corpus)}
    return [_place(piece) in held for piece in pieces]


def _choose(pieces: list[Piece]) -> list[Piece]:
    """Whole groups, from each kind of speech in turn. Each kind keeps most of its pieces."""
    sizes = Counter(map(_kind, pieces))
    wanted = min(MOST, max(round(SHARE * len(pieces)), min(len(sizes), len(pieces) // 5), 1))
    for name_of in _GROUPINGS:
        groups = defaultdict(list)
        for piece in pieces:
            groups[name_of(piece)].append(piece)
        queues = defaultdict(list)
        for name in sorted(groups, key=lambda name: hashlib.sha256(ascii(name).encode()).digest()):
            queues[min(map(_kind, groups[name]))].append(groups[name])
        turns = zip_longest(
            *(queues[kind] for kind in sorted(queues, key=lambda k: (-sizes[k], k)))
        )
        chosen: list[Piece] = []
        taken: Counter[tuple[str, ...]] = Counter()
        for group in filter(None, chain.from_iterable(turns)):
            counts = Counter(map(_kind, group))
            if all(3 * (taken[kind] + n) <= sizes[kind] + 1 for kind, n in counts.items()):
                chosen += group
                taken += counts
            if len(chosen) >= wanted:
                break
        if chosen:
            return chosen
    return []


def _kind(piece: Piece) -> tuple[str, ...]:
    return piece.utterance.speaker, piece.utterance.style, piece.lang


def _place(piece: Piece) -> tuple[str, int]:
    return piece.utterance.key, piece.first_frame
