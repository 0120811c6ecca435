"""One step of training, and validation, for any acoustic model and any vocoder."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np
import torch
from torch import Tensor

from huamei.models.critics import Critic
from huamei.models.interface import Batch, Network, Outcome, VocoderModel
from huamei.training import batches
from huamei.training.batches import Example
from huamei.training.config import TrainingConfig
from huamei.training.learner import Learner, under
from huamei.training.team import Team

_LAST_RATE = 0.02  # share of the peak


class NotFinite(Exception):
    """A loss or gradient was NaN or infinite. No weight was changed."""


class Trainer:
    def __init__(
        self,
        networks: dict[str, Network],
        examples: Sequence[Example],
        config: TrainingConfig,
        adapted: Sequence[str],
        team: Team,
    ) -> None:
        """`adapted` names the halves that start from trained weights."""
        self._rates = dict.fromkeys(adapted, config.adaptation_rate)
        self.networks, self._config, self._team = networks, config, team
        self._sampler = batches.Sampler(examples, config.batch_frames)
        self._learners: dict[str, Learner] = {}
        self._critics: dict[str, Critic] = {}
        for half, network in networks.items():
            self._learners[half] = Learner(network, getattr(config, f"{half}_optimiser"), team)
            if self._learners[half].parameters and isinstance(critic := network.critic(), Critic):
                self._critics[half] = critic
                self._learners[f"{half}_critic"] = Learner(critic, config.critic_optimiser, team)
        wanted = config.precision
        self._half = wanted == "bfloat16" or (wanted == "auto" and _has_bfloat16(team.device))

    def step(self, step: int, progress: float) -> dict[str, float]:
        """All its randomness comes from `step`, so a resumed run sees what it would have seen."""
        config = self._config
        generator = np.random.default_rng([config.seed, step, self._team.rank])
        torch.manual_seed(generator.integers(1 << 62))
        figures: dict[str, float] = defaultdict(float)
        for _ in range(config.accumulate):
            batch = batches.collate(self._sampler.draw(generator), self._team.device)
            if config.spec_augment:
                batch = batches.augment(batch, config.spec_augment)
            for half, outcome in self.outcomes(batch, progress):
                self._backward(half, outcome, progress)
                for name, value in (outcome.losses | outcome.figures).items():
                    figures[f"{half}/{name}"] += value.item() / config.accumulate
        for name, learner in self._learners.items():
            figures[f"{name}/gradient"] = learner.clip().item()
        broken = [name for name, value in figures.items() if not math.isfinite(value)]
        if self._team.largest(len(broken))[0]:
            raise NotFinite(", ".join(broken) or "a loss of another process")
        warm = min(1, (step + 1) / (config.warm_up + 1))
        factor = warm * (_LAST_RATE + (1 - _LAST_RATE) * (1 + math.cos(math.pi * progress)) / 2)
        for name, learner in self._learners.items():
            learner.step(factor * self._rates.get(name, 1))
        return {**figures, "schedule/rate_factor": factor}

    @torch.no_grad()
    def validate(self, examples: Sequence[Example], progress: float) -> dict[str, float]:
        """Mean losses on fixed clips and crops, with their sum as `total`."""
        torch.manual_seed(self._config.seed)
        sums: dict[str, float] = defaultdict(float)
        count = 0
        for group in batches.validation_batches(examples, self._config.batch_frames):
            count += len(group)
            for half, outcome in self.outcomes(batches.collate(group, self._team.device), progress):
                for name, value in (outcome.losses | outcome.figures).items():
                    sums[f"{half}/{name}"] += value.item() * len(group)
                sums["total"] += sum(loss.item() for loss in outcome.losses.values()) * len(group)
        return {name: value / count for name, value in sums.items()}

    def outcomes(self, batch: Batch, progress: float) -> Iterator[tuple[str, Outcome]]:
        """Run the acoustic model, then the vocoder; in training mode if gradients are on."""
        config, predicted = self._config, None
        for half, network in self.networks.items():
            learning = torch.is_grad_enabled() and bool(self._learners[half].parameters)
            if network.training != learning:
                network.train(learning)
            with self._autocast():
                if isinstance(network, VocoderModel):
                    share, count = config.predicted_mels, config.crops
                    outcome = network(batches.crops(batch, predicted, share, count, network.crop))
                else:
                    outcome = network(batch, progress)
                    predicted = outcome.made
            yield half, outcome

    def state(self) -> dict[str, Tensor]:
        return {
            f"{name}/{key}": value
            for name, learner in self._learners.items()
            for key, value in learner.state().items()
        }

    def restore(self, state: dict[str, Tensor]) -> None:
        for name, learner in self._learners.items():
            learner.restore(under(name, state))

    def _backward(self, half: str, outcome: Outcome, progress: float) -> None:
        share = 1 / self._config.accumulate
        if half in self._critics and progress >= self._config.critic_optimiser.start:
            assert outcome.made is not None and outcome.target is not None
            with self._autocast():
                losses, own = self._critics[half].losses(outcome.made, outcome.target)
            self._learners[f"{half}_critic"].backward(own * share, keep_graph=True)
            outcome.losses |= losses
            outcome.figures["critic"] = own
        self._learners[half].backward(torch.stack([*outcome.losses.values()]).sum() * share)

    def _autocast(self) -> torch.autocast:
        return torch.autocast(self._team.device.type, torch.bfloat16, enabled=self._half)


def _has_bfloat16(device: torch.device) -> bool:
    """Emulated, it is many times slower than float32."""
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return torch.cpu._is_avx512_bf16_supported()
