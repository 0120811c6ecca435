"""Vocoders whose graph gives the samples themselves, a block of frames at a time.

Blocks are cut by their place in the sentence and never by how the mel arrives, so the graph does
the same sums for any chunks. One flipped bit would send a sample loop down another path.
"""

from collections.abc import Iterable, Iterator
from itertools import chain, repeat
from pathlib import Path

import numpy as np

from huamei.engine.graph import Graph, Stream
from huamei.engine.manifest import Manifest

_FIRST_BLOCKS, _BLOCK = (24, 48, 96), 192  # frames
_LOOP_BLOCK = 3  # frames: the first sound waits for this many, and a run costs little to start


class Upsampling:
    """HiFi-GAN. Its graph has no state: it reads `lookahead` frames on each side of a block."""

    def __init__(self, folder: Path, manifest: Manifest, threads: int) -> None:
        self._graph = Graph(folder, manifest, "vocoder", threads)
        self.lookahead = self._graph.lookahead

    def render(
        self, mels: Iterable[np.ndarray], log_f0: np.ndarray, voiced: np.ndarray, threads: int
    ) -> Iterator[np.ndarray]:
        sizes = chain(_FIRST_BLOCKS, repeat(_BLOCK))
        for block in _blocks(mels, len(log_f0), sizes, self.lookahead):
            yield self._graph.run({"mel": block[None]}, threads)[0][0]


class Autoregressive:
    """WaveRNN and WaveNet. A step is too short to share between threads."""

    def __init__(self, folder: Path, manifest: Manifest, threads: int) -> None:
        self._graph = Graph(folder, manifest, "vocoder", 1)
        self.lookahead, self._hop = self._graph.lookahead, manifest.audio.hop
        self._levels = int(self._graph.notes["levels"])

    def render(
        self, mels: Iterable[np.ndarray], log_f0: np.ndarray, voiced: np.ndarray, threads: int
    ) -> Iterator[np.ndarray]:
        stream, generator = Stream(self._graph, 1), np.random.default_rng(0)
        for block in _blocks(mels, len(log_f0), repeat(_LOOP_BLOCK), self.lookahead):
            samples = (len(block) - 2 * self.lookahead) * self._hop
            noise = generator.random((samples, self._levels), np.float32)
            yield stream.push(False, mel=block, noise=noise)[0]


def _blocks(
    mels: Iterable[np.ndarray], frames: int, sizes: Iterator[int], context: int
) -> Iterator[np.ndarray]:
    """Each block with `context` frames on both sides; a sentence's end frames repeat."""
    chunks, held, first, start = iter(mels), np.zeros(0), 0, 0  # `held` begins at frame `first`
    while start < frames:
        end = min(start + next(sizes), frames)
        wanted = np.arange(start - context, end + context).clip(0, frames - 1)
        while first + len(held) <= wanted[-1]:
            chunk = next(chunks)
            held = np.concatenate([held, chunk]) if len(held) else chunk
        held, first, start = held[wanted[0] - first :], wanted[0], end
        yield held[wanted - first]
