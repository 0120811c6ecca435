"""Each step's batches, which threads read ahead of a GPU."""

from collections.abc import Sequence
from concurrent.futures import Future, ThreadPoolExecutor

import numpy as np

from huamei.models.interface import Batch
from huamei.training import batches
from huamei.training.config import TrainingConfig
from huamei.training.team import Team

_AHEAD = 4  # steps


class Feed:
    """A step's batches depend only on its number, so a resumed run sees what it would have seen."""

    def __init__(
        self, examples: Sequence[batches.Example], config: TrainingConfig, team: Team
    ) -> None:
        self._sampler = batches.Sampler(examples, config.batch_frames)
        self._config, self._team, self._gpu = config, team, team.device.type == "cuda"
        self._readers = ThreadPoolExecutor(_AHEAD)
        self._coming: dict[int, Future[tuple[int, list[Batch]]]] = {}

    def take(self, step: int) -> tuple[int, list[Batch]]:
        """A seed for the step's other randomness, and its batches on the team's device."""
        if not self._gpu:
            return self._read(step)
        for later in range(step, step + _AHEAD + 1):
            if later not in self._coming:
                self._coming[later] = self._readers.submit(self._read, later)
        seed, read = self._coming.pop(step).result()
        return seed, [batch.to(self._team.device) for batch in read]

    def _read(self, step: int) -> tuple[int, list[Batch]]:
        generator = np.random.default_rng([self._config.seed, step, self._team.rank])
        seed = int(generator.integers(1 << 62))
        draws = [self._sampler.draw(generator) for _ in range(self._config.accumulate)]
        return seed, [batches.collate(examples, for_gpu=self._gpu) for examples in draws]
