"""A Tacotron's decoder fed with its own frames. Exported, this is one ONNX Loop."""

import copy
import warnings
from collections.abc import Callable

import torch
from torch import Tensor

from huamei.models.attention_decoder import Attending, AttentionDecoder

_Step = Callable[..., tuple[Tensor, Tensor, Tensor, Tensor, Tensor]]


class FreeRunning:
    """Attention sees only its last peak and the `window` tokens after it, so it cannot go back.

    After `patience` steps on one token it is moved on. The stop token counts only at the end.
    """

    def __init__(self, decoder: AttentionDecoder, reduction: int, window: int, patience: int):
        self._decoder, self._reduction = decoder, reduction
        self._window, self._patience = window, patience
        config = decoder.config
        upper = [config.width] * 2 * config.depth
        self._sizes = [decoder.mels, config.query, config.query, decoder.memory, *upper]
        self._loop = _looped(self._step)

    def __call__(self, memory: Tensor, cap: Tensor) -> tuple[Tensor, Tensor, Tensor, Tensor]:
        """Return frames, their contexts, each token's frames, and whether `cap` steps ended it."""
        made, history, ended = self._loop(cap, *self._start(memory))
        frames, contexts = made.split([self._decoder.mels, self._decoder.memory], -1)
        return frames, contexts, history[:, 1] * self._reduction, ~ended

    def scripted(self) -> "FreeRunning":
        """A copy whose loop stays a loop when it is traced. Its weights are constants."""
        twin = copy.copy(self)
        twin._decoder = copy.deepcopy(self._decoder).requires_grad_(False).eval()
        example = twin._start(torch.zeros(1, 9, self._decoder.memory))
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # TorchScript is deprecated, as is its exporter
            step = torch.jit.trace(lambda *x: twin._step(*x), example, check_trace=False)
            twin._loop = torch.jit.script(_looped(step))
        return twin

    def _start(self, memory: Tensor) -> tuple[Tensor, ...]:
        keys, history = self._decoder.attention.keys(memory), self._decoder.at_rest(memory).history
        index = torch.arange(memory.shape[1], device=memory.device)[None]
        return (
            memory,
            keys,
            index,
            memory.new_zeros(1, sum(self._sizes)),
            history,
            index.new_zeros(3),
        )

    def _step(
        self,
        memory: Tensor,
        keys: Tensor,
        index: Tensor,
        packed: Tensor,
        history: Tensor,
        counts: Tensor,
    ) -> tuple[Tensor, Tensor, Tensor, Tensor, Tensor]:
        """`counts` holds the steps so far, the peak's token, and the steps spent on it."""
        decoder, last = self._decoder, index[:, -1]
        frame, hidden, cell, context, *upper = packed.split(self._sizes, 1)
        step, peak, stay = counts.split([1, 1, 1])
        first = peak + (stay >= self._patience).long()
        barred = (index < first) | (index > peak + self._window)
        gates = decoder.from_frame(decoder.prenet(frame, step))
        state = decoder.attend(
            gates, Attending(hidden, cell, context, history), memory, keys, barred
        )
        frames, stop, upper = decoder.step(state, upper, self._reduction)
        reached = state.history[:, 0].argmax(1)
        stay = stay * (reached == peak).long() + 1
        ended = ((reached + 1 >= last) & (stop > 0)) | (
            (reached == last) & (stay >= self._patience)
        )
        made = torch.cat([frames, state.context[:, None].repeat(1, self._reduction, 1)], 2)
        packed = torch.cat([frames[:, -1], *state[:3], *upper], 1)
        return packed, state.history, torch.cat([step + 1, reached, stay]), made, ended


def _looped(step: _Step) -> Callable[..., tuple[Tensor, Tensor, Tensor]]:
    def loop(
        cap: Tensor,
        memory: Tensor,
        keys: Tensor,
        index: Tensor,
        packed: Tensor,
        history: Tensor,
        counts: Tensor,
    ) -> tuple[Tensor, Tensor, Tensor]:
        pieces: list[Tensor] = []
        ended = counts[:1] < 0
        while bool(~ended[0] & (counts[0] < cap)):
            packed, history, counts, made, ended = step(
                memory, keys, index, packed, history, counts
            )
            pieces.append(made)
        return torch.cat(pieces, 1), history, ended

    return loop
