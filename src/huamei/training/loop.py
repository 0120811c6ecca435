"""The training loop: steps, validation, checkpoints and stopping."""

import math
import signal
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import torch

from huamei.errors import TrainingError
from huamei.models.interface import Crop, VocoderModel
from huamei.training.batches import Example, collate
from huamei.training.config import TrainingConfig
from huamei.training.monitor import Monitor
from huamei.training.restraint import Restraint
from huamei.training.run import Run
from huamei.training.source import Source
from huamei.training.team import Team
from huamei.training.trainer import NotFinite, Trainer


class Loop:
    def __init__(
        self,
        run: Run,
        trainer: Trainer,
        held_out: Sequence[Example],
        config: TrainingConfig,
        team: Team,
        restraint: Restraint | None,
    ) -> None:
        self._run, self._trainer, self._held_out = run, trainer, held_out
        self._config, self._team, self._restraint = config, team, restraint
        self.position, state = run.checkpoint()
        if state:
            trainer.restore(state)

    @property
    def progress(self) -> float:
        budget, at = self._config.budget, self.position
        return max(
            at.step / (budget.steps or math.inf), at.seconds / 60 / (budget.minutes or math.inf)
        )

    @property
    def stopped_early(self) -> bool:
        return self.position.stale >= (self._config.patience or math.inf)

    def train(self) -> None:
        """Go on to the end of the budget. Ctrl-C or SIGTERM saves a checkpoint, then is raised."""
        at, config = self.position, self._config
        monitor = Monitor(self._run.logs, at.step) if self._team.leads else None
        began, saved = time.monotonic() - at.seconds, at.seconds
        at.validations = math.floor(self.progress * config.validations)
        try:
            with _deferred_signals() as signalled:
                interrupted = 0.0
                while self.progress < 1 and not self.stopped_early and not interrupted:
                    figures = self._trainer.step(at.step, self.progress)
                    at.step += 1
                    at.seconds, interrupted = self._team.largest(
                        time.monotonic() - began, len(signalled)
                    )
                    if monitor:
                        monitor.step(at.step, self.progress, figures)
                    if (due := math.floor(self.progress * config.validations)) > at.validations:
                        at.validations = due
                        self._validate(monitor)
                    if at.seconds - saved >= config.checkpoint_seconds:
                        saved = at.seconds
                        self._save()
                self._save()
            if interrupted:  # by a signal to another process
                raise KeyboardInterrupt
        except NotFinite as error:
            raise TrainingError(
                f"training stopped at step {at.step + 1}: not finite: {error}. The last good "
                f"checkpoint is kept; go on from it with lower rates in a --config file and "
                f"--from {self._run.folder}, into a new folder"
            ) from None
        finally:
            if monitor:
                monitor.close()

    def _validate(self, monitor: Monitor | None) -> None:
        if not self._held_out:
            return
        at, figures = self.position, self._trainer.validate(self._held_out, min(self.progress, 1))
        (total,) = self._team.largest(figures["total"])
        at.best, at.stale = (
            (total, 0) if at.best is None or total < at.best else (at.best, at.stale + 1)
        )
        if monitor:
            if not at.stale:
                self._run.write_networks(self._trainer.networks, best=True)
            monitor.validation(at.step, figures)
            self._illustrate(monitor)

    @torch.no_grad()
    def _illustrate(self, monitor: Monitor) -> None:
        """One held-out clip, from the acoustic model's mel if one is being trained."""
        step, networks = self.position.step, self._trainer.networks
        clip = collate(self._held_out[:1]).to(self._team.device)
        mel, rate = clip.mel, next(iter(networks.values())).schema.audio.rate
        if "acoustic" in networks:
            outcome = networks["acoustic"](clip, min(self.progress, 1))
            monitor.pictures(step, clip, outcome)
            mel = outcome.made
        vocoder = networks.get("vocoder") or self._run.source().network("vocoder").to(mel.device)
        assert isinstance(vocoder, VocoderModel)
        made = vocoder.preview(Crop(mel, clip.log_f0, clip.voiced, clip.samples))
        assert made is not None
        monitor.sound(step, "synthesised", made, rate)
        monitor.sound(step, "recorded", clip.samples, rate)

    def _save(self) -> None:
        if not self._team.leads:
            return
        networks, state = self._trainer.networks, self._trainer.state()
        if not all(value.isfinite().all() for value in state.values()):
            raise NotFinite("the weights")
        self._run.write_checkpoint(self.position, state)
        if self.stopped_early:
            best = Source(self._run.best, self._run.source().billing)
            networks = {half: best.network(half) for half in networks}
        elif self._restraint:
            acoustic = self._restraint.applied(networks["acoustic"], self.position.step)
            networks = {**networks, "acoustic": acoustic}
        self._run.write_networks(networks)


@contextmanager
def _deferred_signals() -> Iterator[list[int]]:
    """Note SIGINT and SIGTERM during the block, and deliver the first one after it."""
    caught: list[int] = []
    main = threading.current_thread() is threading.main_thread()
    numbers = (signal.SIGINT, signal.SIGTERM) if main else ()
    before = {n: signal.signal(n, lambda number, _: caught.append(number)) for n in numbers}
    try:
        yield caught
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)
    if caught:
        signal.raise_signal(caught[0])
