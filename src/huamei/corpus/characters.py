"""Characters in place of phones, for a model that learns to read by itself."""

from collections import Counter
from collections.abc import Iterable

import numpy as np

from huamei.corpus.pieces import Piece, fitted
from huamei.corpus.utterance import Unusable
from huamei.engine.spelling import UNKNOWN, letters, spell
from huamei.text.tokens import PAUSES

_FEWEST = 2  # a character seen less often trains the symbol for unknown ones


def spelling_problem(piece: Piece) -> Unusable | None:
    if any(unit.lang != "en" and unit.text == unit.spoken for unit in piece.units):
        return Unusable("unreadable text", "--characters needs the characters, not their reading")
    if len(spell(piece.tokens(), piece.units, ())) > piece.frames:
        return Unusable("too short", "it has more characters than frames")
    return None


def alphabet(trained: Iterable[Piece]) -> dict[str, int]:
    """Each symbol's index."""
    seen = Counter(c for piece in trained for unit in piece.units for c in letters(unit))
    known = sorted(c for c, count in seen.items() if count >= _FEWEST and c != UNKNOWN)
    return {symbol: index for index, symbol in enumerate([*PAUSES, UNKNOWN, *known])}


def spelt_rows(piece: Piece, symbols: dict[str, int]) -> np.ndarray:
    """As `piece.rows`. A unit's frames are shared evenly by its characters."""
    spoken, durations = piece.owners >= 0, piece.rows[:, 3]
    frames, pauses = np.bincount(piece.owners[spoken], durations[spoken]), iter(durations[~spoken])
    spelt = spell(piece.tokens(), piece.units, symbols)
    counts = Counter(token.unit for token in spelt)
    lengths = [next(pauses) if t.unit < 0 else frames[t.unit] / counts[t.unit] for t in spelt]
    table = [(symbols[token.phone], token.tone, token.boundary) for token in spelt]
    return np.column_stack([table, fitted(np.array(lengths), piece.frames)])
