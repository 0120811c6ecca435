"""Muon (Jordan et al., 2024): momentum made orthogonal, scaled to the size of AdamW's steps.

PyTorch's own always works in bfloat16, which takes seconds a step on a CPU that lacks it.
"""

import math
from collections import defaultdict
from collections.abc import Sequence

import torch
from torch import Tensor, nn

_MOMENTUM = 0.95
_QUINTIC, _ROUNDS = (3.4445, -4.775, 2.0315), 5
_ADAM_STEP = 0.2  # the usual root mean square of one, as a share of the rate


class Muon(torch.optim.Optimizer):
    def __init__(
        self, matrices: Sequence[nn.Parameter], peak: float, decay: float, dtype: torch.dtype
    ) -> None:
        alike = defaultdict(list)
        for matrix in matrices:
            alike[matrix.shape].append(matrix)
        super().__init__([{"params": group} for group in alike.values()], {"peak": peak, "lr": 0})
        self._decay, self._dtype = decay, dtype

    @torch.no_grad()
    def step(self) -> None:  # type: ignore[override]
        for group in self.param_groups:
            if not (matrices := [p for p in group["params"] if p.grad is not None]):
                continue
            ahead = torch.stack([self._look_ahead(p) for p in matrices]).to(self._dtype)
            size = group["lr"] * _ADAM_STEP * math.sqrt(max(ahead.shape[1:]))
            for matrix, update in zip(matrices, _orthogonal(ahead), strict=True):
                matrix.mul_(1 - group["lr"] * self._decay).sub_(update, alpha=size)

    def _look_ahead(self, matrix: nn.Parameter) -> Tensor:
        """Nesterov's momentum."""
        assert matrix.grad is not None
        if not (state := self.state[matrix]):
            state["momentum_buffer"] = torch.zeros_like(matrix)
        momentum = state["momentum_buffer"].lerp_(matrix.grad, 1 - _MOMENTUM)
        return matrix.grad.lerp(momentum, _MOMENTUM)


def _orthogonal(x: Tensor) -> Tensor:
    """Newton-Schulz iterations, which bring the singular values of each matrix near to 1."""
    if x.shape[1] > x.shape[2]:
        return _orthogonal(x.mT).mT
    a, b, c = _QUINTIC
    x = x / torch.linalg.matrix_norm(x, keepdim=True).clamp(min=1e-7)
    for _ in range(_ROUNDS):
        gram = x @ x.mT
        x = x.baddbmm(gram.baddbmm(gram, gram, beta=b, alpha=c), x, beta=a)
    return x
