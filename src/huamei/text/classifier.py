"""A sparse linear model that picks one of a few labels, such as a polyphone's reading.

A label's score is a sum of weights of two kinds:

- one for each of the `features` paired with that label, as in ("行 after 银", "hang2"). Start a
  feature with the word in question to keep it to that word; leave the word out to share it.
- one for each of the label's `votes`, such as "the dictionary says so". A vote has the same weight
  whichever label it backs, so what is learnt from one word carries over to all the others.

Only 32-bit hashes are stored, at six bytes a weight. recipes/classifier.py trains a model.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

Votes = Mapping[str, Sequence[str]]  # label -> the names of the evidence that backs it


def weight_keys(
    features: Sequence[str], labels: Sequence[str], votes: Votes | None = None
) -> tuple[list[int], list[int]]:
    """The keys of the weights that score each label, end to end, and where each label's begin."""
    hashes = [crc32(feature.encode("utf-8", "replace")) for feature in features]
    keys: list[int] = []
    starts = []
    for label in labels:
        starts.append(len(keys))
        # A CRC is linear, so the label's is scrambled before the two are combined.
        salt = crc32(label.encode()) * 0x9E3779B1 >> 7 & 0xFFFFFFFF
        keys.append(salt)  # the label's bias
        keys += [salt ^ value for value in hashes]
        if votes and label in votes:
            keys += [crc32(vote.encode("utf-8", "replace")) for vote in votes[label]]
    return keys, starts


@dataclass(frozen=True, slots=True)
class Classifier:
    """Read-only once made, so threads may share it."""

    keys: NDArray[np.uint32]  # sorted
    weights: NDArray[np.float16]

    @classmethod
    def load(cls, path: Path) -> Self:
        with np.load(path) as arrays:
            return cls(arrays["keys"], arrays["weights"])

    def save(self, path: Path) -> None:
        np.savez(path, keys=self.keys, weights=self.weights)

    def scores(
        self, features: Sequence[str], labels: Sequence[str], votes: Votes | None = None
    ) -> NDArray[np.float32]:
        """A logit for each label."""
        key_list, starts = weight_keys(features, labels, votes)
        keys = np.array(key_list, np.uint32)
        at = self.keys.searchsorted(keys)
        found = self.weights.take(at, mode="clip") * (self.keys.take(at, mode="clip") == keys)
        return np.add.reduceat(found, starts, dtype=np.float32)

    def best(
        self, features: Sequence[str], labels: Sequence[str], votes: Votes | None = None
    ) -> str:
        """The label with the highest score; the first of them in a tie."""
        return labels[self.scores(features, labels, votes).argmax().item()]
