"""The aligner that ships with the package, which also judges whether a transcript is right.

A frame's gap is the nats by which the likeliest sound beats the one that the transcript puts
there. A wrong transcript shows in one of four ways, each with a fixed limit.
"""

from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from huamei.corpus.align.hmm import PHONE_INDEX, STATES, chain, durations_of
from huamei.corpus.align.network import Network, bands
from huamei.text.units import Token

MAX_MISFIT = 1.0
_MEAN_LIMIT = 1.6  # another text altogether: the mean gap
_FRAME_ALLOWANCE, _FRAMES_LIMIT = 3.0, 65  # words left out: the excess of a run of frames
_PHONE_ALLOWANCE, _PHONES_LIMIT = 2.5, 18  # words not said: that of a run of phones, however brief
_UNSAID_LIMIT = 3.0  # one word not said beside a pause: its mean gap, if it got the least time
_PAUSE = 10  # frames
_PRIOR = 0.5  # with all of it rare sounds would always lose; with none, they would win on noise
# Sounds that common accents merge or reduce: an accent is not a wrong transcript.
_ALIKE = "s sr, s z, ts tr, tsh trh, ii iii, n ng, n l, l zr, x h, p} t} k}, a A, @ V, @ ae, @ I"


class Alignment(NamedTuple):
    durations: np.ndarray  # (tokens,); a pause between the first and the last may have none
    gaps: np.ndarray  # (frames,)
    owners: np.ndarray  # (frames,) index of the token
    unsaid: np.ndarray  # (frames,) the mean gap of such a word; elsewhere 0

    def misfit(self, stretch: slice = slice(None)) -> float:
        """The worst of the four measures, as a share of its limit."""
        gaps, owners = self.gaps[stretch], self.owners[stretch]
        starts = np.flatnonzero(np.diff(owners, prepend=-1))
        phone_gaps = np.add.reduceat(gaps, starts) / np.diff(starts, append=len(gaps))
        return max(
            float(gaps.mean()) / _MEAN_LIMIT,
            _worst_run(gaps - _FRAME_ALLOWANCE) / _FRAMES_LIMIT,
            _worst_run(phone_gaps - _PHONE_ALLOWANCE) / _PHONES_LIMIT,
            float(self.unsaid[stretch].max()) / _UNSAID_LIMIT,
        )

    def worst_frame(self, stretch: slice) -> int:
        """The middle of the tenth of a second that fits worst."""
        sums = np.convolve(self.gaps[stretch], np.ones(9))[4:-4] + 9 * self.unsaid[stretch]
        return (stretch.start or 0) + int(sums.argmax())


@cache
def network() -> Network:
    return Network.load(Path(__file__).with_suffix(".safetensors"))


def scores_of(mel: np.ndarray) -> np.ndarray:
    return network().scores(bands(mel))


def align(
    scores: np.ndarray, tokens: Sequence[Token], windows: np.ndarray | None = None
) -> Alignment | None:
    """None if there are too few frames for the tokens."""
    steps = chain(tokens)
    if (path := network().path(scores, steps, windows)) is None:
        return None
    belief = scores + _PRIOR * network().weights["log_prior"]
    gaps = belief.max(1) - belief.max(1, initial=-np.inf, where=_accepted()[steps.state[path]])
    durations = durations_of(path, steps)
    return Alignment(durations, gaps, steps.owner[path], _unsaid(tokens, durations, gaps))


def _unsaid(tokens: Sequence[Token], durations: np.ndarray, gaps: np.ndarray) -> np.ndarray:
    """Fluent speech swallows a short word between others, but hardly one beside a pause."""
    found, edges = np.zeros_like(gaps), np.concatenate([[0], np.cumsum(durations)])
    paused = np.array([not token.tone for token in tokens]) & (durations >= _PAUSE)
    paused[[0, -1]] = True
    first = 0
    for at, token in enumerate(tokens):
        if token.boundary:
            said = slice(edges[first], edges[at + 1])
            squeezed = said.stop - said.start == 2 * (at + 1 - first)
            if squeezed and (paused[first - 1] or paused[at + 1]):
                found[said] = gaps[said].mean()
        if token.boundary or not token.tone:
            first = at + 1
    return found


@cache
def _accepted() -> np.ndarray:
    """(STATES, STATES): for each state, those of its own phone and of the phones like it."""
    alike = np.eye(STATES // 2, dtype=bool)
    for group in _ALIKE.split(","):
        members = [PHONE_INDEX[phone] for phone in group.split()]
        alike[np.ix_(members, members)] = True
    return alike.repeat(2, 0).repeat(2, 1)


def _worst_run(values: np.ndarray) -> float:
    """The greatest sum of consecutive values."""
    sums = np.concatenate([[0], np.cumsum(values, dtype=float)])
    return float((sums - np.minimum.accumulate(sums)).max())
