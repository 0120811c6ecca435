"""Least-squares adversarial losses, and the critics that more than one network can use.

A critic maps what a network makes to a list of verdicts, one for each of its judges.
"""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from huamei.models.interface import Losses


class Verdict(NamedTuple):
    score: Tensor  # near 1 for real, near 0 for made
    features: list[Tensor]


class Critic(nn.Module):
    weight, feature_weight = 1.0, 2.0  # of the losses that it sets the network

    def losses(self, made: Tensor, real: Tensor) -> tuple[Losses, Tensor]:
        """Return the network's losses and the critic's own, from one pass for both."""
        pairs = list(zip(self(made), self(real), strict=True))
        own = [
            fake.score.square().mean() + (1 - true.score).square().mean() for fake, true in pairs
        ]
        fooled = [(1 - fake.score).square().mean() for fake, _ in pairs]
        matched = [
            functional.l1_loss(ours, theirs.detach())
            for fake, true in pairs
            for ours, theirs in zip(fake.features, true.features, strict=True)
        ]
        losses = {
            "adversarial": self.weight * _total(fooled),
            "features": self.feature_weight * _total(matched),
        }
        return losses, _total(own)


def judge(layers: nn.ModuleList, x: Tensor) -> Verdict:
    """Run convolutions with leaky ReLUs between them; the last one gives the score."""
    *hidden, last = layers
    features = []
    for layer in hidden:
        features.append(x := functional.leaky_relu(layer(x), 0.1))
    return Verdict(last(x).float(), features)


def _total(losses: list[Tensor]) -> Tensor:
    return torch.stack(losses).float().sum()
