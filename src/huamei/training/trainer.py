"""One step of training, and validation, for any acoustic model and any vocoder."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import partial

import torch
from torch import Tensor

from huamei.models.critics import Critic
from huamei.models.interface import Batch, Network, Outcome, VocoderModel
from huamei.training import batches
from huamei.training.batches import Example
from huamei.training.config import TrainingConfig
from huamei.training.feed import Feed
from huamei.training.learner import Learner, under
from huamei.training.replay import Figures, Replay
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
        self._feed = Feed(examples, config, team)
        replayable = team.device.type == "cuda" and all(x.replayable for x in networks.values())
        self._replay = Replay(team.device) if replayable else None
        self._learners: dict[str, Learner] = {}
        self._critics: dict[str, Critic] = {}
        for half, network in networks.items():
            self._learners[half] = Learner(network, getattr(config, f"{half}_optimiser"), team)
            if self._learners[half].parameters and isinstance(critic := network.critic(), Critic):
                self._critics[half] = critic
                self._learners[f"{half}_critic"] = Learner(critic, config.critic_optimiser, team)
        wanted = config.precision
        self._half = wanted == "bfloat16" or (wanted == "auto" and team.has_bfloat16)

    def step(self, step: int, progress: float) -> dict[str, float]:
        config = self._config
        seed, drawn = self._feed.take(step)
        torch.manual_seed(seed)
        self._set_modes(learning=True)
        judged = progress >= config.critic_optimiser.start
        work = partial(self._gradients, progress=progress, judged=judged)
        passes = []
        for batch in drawn:
            if config.spec_augment:
                batch = batches.augment(batch, config.spec_augment)
            passes.append(self._replay.run(work, batch, judged) if self._replay else work(batch))
        means = torch.stack([torch.stack([*x.values()]) for x in passes]).mean(0)
        norms = {f"{name}/gradient": learner.clip() for name, learner in self._learners.items()}
        values = [*means.tolist(), *(norm.item() for norm in norms.values())]
        figures = dict(zip([*passes[0], *norms], values, strict=True))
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
        self._set_modes(learning=False)
        sums: dict[str, float] = defaultdict(float)
        count = 0
        for group in batches.validation_batches(examples, self._config.batch_frames):
            count += len(group)
            batch = batches.collate(group).to(self._team.device)
            for half, outcome in self._outcomes(batch, progress):
                for name, value in (outcome.losses | outcome.figures).items():
                    sums[f"{half}/{name}"] += value.item() * len(group)
                sums["total"] += sum(loss.item() for loss in outcome.losses.values()) * len(group)
        return {name: value / count for name, value in sums.items()}

    def state(self) -> dict[str, Tensor]:
        return {
            f"{name}/{key}": value
            for name, learner in self._learners.items()
            for key, value in learner.state().items()
        }

    def restore(self, state: dict[str, Tensor]) -> None:
        for name, learner in self._learners.items():
            learner.restore(under(name, state))

    def _set_modes(self, learning: bool) -> None:
        for half, network in self.networks.items():
            if network.training != (wanted := learning and bool(self._learners[half].parameters)):
                network.train(wanted)

    def _outcomes(self, batch: Batch, progress: float) -> Iterator[tuple[str, Outcome]]:
        """Run the acoustic model, then the vocoder."""
        config, predicted = self._config, None
        for half, network in self.networks.items():
            with self._autocast():
                if isinstance(network, VocoderModel):
                    share, count = config.predicted_mels, config.crops
                    outcome = network(batches.crops(batch, predicted, share, count, network.crop))
                else:
                    outcome = network(batch, progress)
                    predicted = outcome.made.detach()
                    if config.joint:  # the same values, with a share of their gradient
                        predicted = predicted.lerp(outcome.made, config.joint)
            yield half, outcome

    def _gradients(self, batch: Batch, progress: float, judged: bool) -> Figures:
        """Add one batch's gradients, and return its losses and other figures."""
        share, figures = 1 / self._config.accumulate, {}
        losses: list[Tensor] = []
        for half, outcome in self._outcomes(batch, progress):
            if judged and half in self._critics:
                assert outcome.made is not None and outcome.target is not None
                with self._autocast():
                    added, own = self._critics[half].losses(outcome.made, outcome.target)
                critic = self._learners[f"{half}_critic"]
                (own * share).backward(inputs=critic.parameters, retain_graph=True)
                outcome.losses |= added
                outcome.figures["critic"] = own
            losses += outcome.losses.values()
            for name, value in (outcome.losses | outcome.figures).items():
                figures[f"{half}/{name}"] = value.detach().float()
        learning = [p for half in self.networks for p in self._learners[half].parameters]
        (torch.stack(losses).sum() * share).backward(inputs=learning)
        return figures

    def _autocast(self) -> torch.autocast:
        return torch.autocast(self._team.device.type, torch.bfloat16, enabled=self._half)
