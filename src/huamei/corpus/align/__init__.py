"""Aligners, which give each token its frames.

The pretrained one always runs first: it finds the pauses and the wrong transcripts. Any other is
a module here, with `fit(examples)` and `load(path)`, which each give an Aligner. It learns from
the clips which passed, and then sets their durations.
"""

from collections.abc import Callable, Sequence
from importlib import import_module
from pathlib import Path
from typing import NamedTuple, Protocol

import numpy as np

from huamei.text.units import Token

ALIGNERS = ("pretrained", "flat", "ctc")


class Example(NamedTuple):
    mel: Callable[[], np.ndarray]  # reads (frames, mels), at the default MelSettings
    tokens: Sequence[Token]


class Aligner(Protocol):
    def durations(self, mel: np.ndarray, tokens: Sequence[Token]) -> np.ndarray | None:
        """Frames for each token, summing to len(mel); None if the tokens cannot fit.

        A pause between the first token and the last may get no frames.
        """

    def save(self, path: Path) -> None: ...


def train_aligner(name: str, examples: Sequence[Example], cache: Path) -> Aligner:
    """`cache` names a file that only these examples and this aligner use."""
    module = import_module(f"{__name__}.{name}")
    if not cache.exists():
        module.fit(examples).save(cache)
    return module.load(cache)
