"""One network, or its critic, with the optimiser that trains it."""

from collections import defaultdict

import torch
from torch import Tensor, nn

from huamei.models.embedding import Cast
from huamei.training.config import Optimiser
from huamei.training.muon import Muon
from huamei.training.team import Team

_CAST_RATE = 10  # a new speaker's or style's row has far to go, and should get there first
_NARROWEST = 32  # a matrix with a shorter side is an input or output layer, and not for Muon


class Learner:
    def __init__(self, module: nn.Module, config: Optimiser, team: Team) -> None:
        self.module, self._config, self._team = module.to(team.device), config, team
        self._named = {name: p for name, p in module.named_parameters() if p.requires_grad}
        self.parameters = list(self._named.values())
        groups: dict[str, list[nn.Parameter]] = defaultdict(list)
        # Decay would also shrink the rows of sounds and speakers that this data never uses.
        tables = {id(part.weight) for part in module.modules() if isinstance(part, nn.Embedding)}
        cast = {
            id(p) for part in module.modules() if isinstance(part, Cast) for p in part.parameters()
        }
        for p in self.parameters:
            if id(p) in cast:
                groups["cast"].append(p)
            elif p.dim() < 2 or id(p) in tables:
                groups["plain"].append(p)
            else:
                hidden = config.muon and p.dim() == 2 and min(p.shape) >= _NARROWEST
                groups["hidden" if hidden else "decayed"].append(p)
        settings = [
            {"params": groups["decayed"], "peak": config.rate, "weight_decay": config.weight_decay},
            {"params": groups["plain"], "peak": config.rate},
            {"params": groups["cast"], "peak": config.rate * _CAST_RATE},
        ]
        self._optimisers: list[torch.optim.Optimizer] = [
            torch.optim.AdamW(settings, 0, config.betas, weight_decay=0, fused=True)
        ]
        if groups["hidden"]:
            dtype = torch.bfloat16 if team.has_bfloat16 else torch.float32
            self._optimisers.append(Muon(groups["hidden"], config.rate, config.weight_decay, dtype))
        self._states = {
            id(p): optimiser.state
            for optimiser in self._optimisers
            for group in optimiser.param_groups
            for p in group["params"]
        }

    def clip(self) -> Tensor:
        """Average the gradients over the processes, clip them, and return their former norm."""
        learning = [p for p in self.parameters if p.grad is not None]
        if learning:
            self._team.average([p.grad for p in learning if p.grad is not None])
        return nn.utils.clip_grad_norm_(learning, self._config.clip, foreach=True)

    def step(self, rate_factor: float) -> None:
        for optimiser in self._optimisers:
            for group in optimiser.param_groups:
                group["lr"] = group["peak"] * rate_factor
            optimiser.step()
            optimiser.zero_grad(set_to_none=False)  # a replayed step adds to the same tensors

    def state(self) -> dict[str, Tensor]:
        state = {f"weights/{key}": value for key, value in self.module.state_dict().items()}
        for name, parameter in self._named.items():
            moments = self._states[id(parameter)].get(parameter, {})
            state |= {f"{kind}/{name}": value for kind, value in moments.items()}
        return state

    def restore(self, state: dict[str, Tensor]) -> None:
        self.module.load_state_dict(under("weights", state))
        for key, value in state.items():
            kind, name = key.split("/")
            if kind != "weights":
                parameter = self._named[name]
                self._states[id(parameter)][parameter][kind] = value.to(self._team.device)


def under(prefix: str, state: dict[str, Tensor]) -> dict[str, Tensor]:
    """The entries named `prefix/...`, without the prefix."""
    prefix += "/"
    return {key.removeprefix(prefix): x for key, x in state.items() if key.startswith(prefix)}
