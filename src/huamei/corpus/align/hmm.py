"""Forced alignment: the best path through a text's states, given each frame's scores."""

from collections.abc import Sequence
from typing import NamedTuple

import numba
import numpy as np

from huamei.text.tokens import INSIDE, PAUSES, PHONES
from huamei.text.units import Token

SILENCE = 0  # the one state of every pause; phone p has the states 2p and 2p + 1
STATES = 2 * len(PHONES)
PHONE_INDEX = {phone: index for index, phone in enumerate(PHONES)}
_BAND = 2048  # states searched about the best one, so that cost is linear in a long recording
_OUTSIDE = 100.0  # the cost of a frame outside its token's window


class Chain(NamedTuple):
    state: np.ndarray  # (steps,)
    owner: np.ndarray  # (steps,) index of the token


def with_pauses(tokens: Sequence[Token]) -> list[Token]:
    """Add a pause, which may stay unheard, between any two units that have none."""
    full = [tokens[0]]
    for token in tokens[1:]:
        if min(token.unit, full[-1].unit) >= 0 and token.unit != full[-1].unit:
            full.append(Token("_", 0, INSIDE, -1))
        full.append(token)
    return full


def chain(tokens: Sequence[Token]) -> Chain:
    phones = np.array([PHONE_INDEX[token.phone] for token in tokens])
    spoken = phones >= len(PAUSES)
    owner = np.repeat(np.arange(len(tokens)), 1 + spoken)
    second = np.diff(owner, prepend=-1) == 0
    return Chain((2 * phones[owner] + second) * spoken[owner], owner)


def best_path(
    scores: np.ndarray, steps: Chain, windows: np.ndarray | None = None
) -> np.ndarray | None:
    """The step of the chain at each frame, or None if the frames run out first.

    `scores` is (frames, STATES). `windows` is (tokens, 2): the frames each token should keep to.
    """
    if windows is None:
        windows = np.tile([0, len(scores)], (steps.owner[-1] + 1, 1))
    scores = np.ascontiguousarray(scores, np.float32)
    path = _viterbi(scores, steps.state, windows[steps.owner].astype(np.int64))
    return path if len(path) else None


def durations_of(path: np.ndarray, steps: Chain) -> np.ndarray:
    return np.bincount(steps.owner[path], minlength=steps.owner[-1] + 1)


@numba.njit(cache=True, nogil=True)
def _viterbi(scores: np.ndarray, state: np.ndarray, windows: np.ndarray) -> np.ndarray:
    frames, count = len(scores), len(state)
    width = min(count, _BAND)
    best = np.full(count, -np.inf)
    best[0] = 0.0
    back, lows = np.zeros((frames, width), np.int8), np.zeros(frames, np.int64)
    low = leader = 0
    for frame in range(1, frames):
        low = min(max(low, leader - width // 2), count - width)
        lows[frame], lead = low, -np.inf
        for step in range(low + width - 1, low - 1, -1):
            value, move = best[step], 0
            if step > low and best[step - 1] > value:
                value, move = best[step - 1], 1
            if step > low + 1 and state[step - 1] == SILENCE and best[step - 2] > value:
                value, move = best[step - 2], 2
            value += scores[frame, state[step]]
            if not windows[step, 0] <= frame < windows[step, 1]:
                value -= _OUTSIDE
            best[step], back[frame, step - low] = value, move
            if value > lead:
                lead, leader = value, step
    if best[-1] == -np.inf:
        return np.empty(0, np.int64)
    path, step = np.empty(frames, np.int64), count - 1
    for frame in range(frames - 1, -1, -1):
        path[frame] = step
        step -= back[frame, step - lows[frame]]
    return path
