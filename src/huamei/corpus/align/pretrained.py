"""The aligner that ships with the package, which also judges whether a transcript is right.

A frame's gap is the nats by which the likeliest sound beats the one that the transcript puts
there. A wrong transcript shows in one of three ways, each with a fixed limit.
"""

from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from huamei.corpus.align.hmm import SILENCE, best_path, chain, durations_of
from huamei.corpus.align.network import Network, bands
from huamei.text.units import Token

MAX_MISFIT = 1.0
_MEAN_LIMIT = 1.8  # another text altogether: the mean gap
_FRAME_ALLOWANCE, _FRAMES_LIMIT = 3.0, 80  # words left out: the excess of a run of frames
_PHONE_ALLOWANCE, _PHONES_LIMIT = 2.5, 18  # words not said: that of a run of phones, however brief
_PRIOR = 0.5  # with all of it rare sounds would always lose; with none, they would win on noise


class Alignment(NamedTuple):
    durations: np.ndarray  # (tokens,); a pause between the first and the last may have none
    gaps: np.ndarray  # (frames,)
    owners: np.ndarray  # (frames,) index of the token

    def misfit(self, stretch: slice = slice(None)) -> float:
        """The worst of the three measures, as a share of its limit."""
        gaps, owners = self.gaps[stretch], self.owners[stretch]
        starts = np.flatnonzero(np.diff(owners, prepend=-1))
        phone_gaps = np.add.reduceat(gaps, starts) / np.diff(starts, append=len(gaps))
        return max(
            float(gaps.mean()) / _MEAN_LIMIT,
            _worst_run(gaps - _FRAME_ALLOWANCE) / _FRAMES_LIMIT,
            _worst_run(phone_gaps - _PHONE_ALLOWANCE) / _PHONES_LIMIT,
        )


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
    if (path := best_path(scores, steps, windows)) is None:
        return None
    belief = scores + _PRIOR * network().weights["log_prior"]
    frames, states = np.arange(len(path)), steps.state[path]
    twins = np.where(states == SILENCE, states, states ^ 1)  # either half of the phone will do
    gaps = belief.max(1) - np.maximum(belief[frames, states], belief[frames, twins])
    return Alignment(durations_of(path, steps), gaps, steps.owner[path])


def _worst_run(values: np.ndarray) -> float:
    """The greatest sum of consecutive values."""
    sums = np.concatenate([[0], np.cumsum(values, dtype=float)])
    return float((sums - np.minimum.accumulate(sums)).max())
