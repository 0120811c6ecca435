"""CUDA graphs: a step's kernels are recorded once for each shape of batch, and played back.

The networks are small, so launching their kernels one by one takes longer than running them.
"""

from collections.abc import Callable, Hashable

import torch
from torch import Tensor

from huamei.models.interface import Batch

Figures = dict[str, Tensor]


class Replay:
    def __init__(self, device: torch.device) -> None:
        self._stream, self._pool = torch.cuda.Stream(device), torch.cuda.graph_pool_handle()
        self._seen: set[Hashable] = set()
        self._recorded: dict[Hashable, tuple[torch.cuda.CUDAGraph, Batch, Figures]] = {}

    def run(self, work: Callable[[Batch], Figures], batch: Batch, variant: Hashable) -> Figures:
        """`work` must do the same for equal shapes and `variant`, and add to gradients in place."""
        key = batch.mel.shape, batch.tokens.shape, variant
        if key not in self._seen:  # libraries plan their kernels on the first run, which is real
            self._seen.add(key)
            self._stream.wait_stream(torch.cuda.current_stream())
            with torch.cuda.stream(self._stream):
                figures = work(batch)
            self._stream.synchronize()
            return figures
        if key not in self._recorded:
            graph, inputs = torch.cuda.CUDAGraph(), Batch(*(x.clone() for x in batch))
            with torch.cuda.graph(graph, self._pool, self._stream, "thread_local"):
                self._recorded[key] = graph, inputs, work(inputs)
        graph, inputs, figures = self._recorded[key]
        for kept, new in zip(inputs, batch, strict=True):
            kept.copy_(new)
        graph.replay()
        return {name: value.clone() for name, value in figures.items()}
