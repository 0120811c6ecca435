"""Pulls an over-fitted acoustic model part of the way back to the weights that it started from.

After many passes over a few minutes of speech, a model mangles the syllables that they lack. A
blend with its start keeps the new speaker and restores them.
"""

import copy
from dataclasses import dataclass

import torch

from huamei.models.interface import Network

_FALL = 0.2  # the share kept falls with this power of the passes


@dataclass(frozen=True)
class Restraint:
    start: Network
    free_steps: float  # up to here, all that was learned is kept

    @torch.no_grad()
    def applied(self, network: Network, step: int) -> Network:
        """A blended copy. The tables of speakers, styles and sounds stay as they were learned."""
        if step <= self.free_steps:
            return network
        blended, start = copy.deepcopy(network).cpu(), self.start.state_dict()
        for name, weights in blended.named_parameters():
            if name not in network.rows:
                weights.lerp_(start[name], 1 - (self.free_steps / step) ** _FALL)
        return blended
