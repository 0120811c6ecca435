"""`train` and `export`, from their arguments to a voice folder."""

from collections.abc import Callable, Sequence
from contextlib import nullcontext
from pathlib import Path

import torch

from huamei.corpus.prepared import Prepared
from huamei.models.griffin_lim import GriffinLim
from huamei.models.interface import Network
from huamei.text.units import LANGUAGES
from huamei.training import casting
from huamei.training.batches import Example, examples_of
from huamei.training.beginning import is_small, set_up
from huamei.training.config import (
    HALVES,
    Budget,
    TrainingConfig,
    named_config,
    read_config,
)
from huamei.training.export import write_voice
from huamei.training.loop import Loop
from huamei.training.rehearsal import rehearse
from huamei.training.restraint import Restraint
from huamei.training.run import Record, Run, open_source
from huamei.training.source import Source
from huamei.training.team import assemble
from huamei.training.trainer import Trainer

_SELF_SUFFICIENT_SECONDS = 1800  # of a language in the data, above which it is not rehearsed


def train(
    data: str | Path,
    out: str | Path,
    *,
    config: str = "default",
    start: str | None = None,
    freeze: Sequence[str] = (),
    budget: Budget | None = None,
    report: Callable[[str], object] = print,
) -> Path:
    """Train or resume the run in `out`, and return the folder of its voice.

    `start` is a voice, a run or "scratch". By default, a network starts from the bundled
    voice's if that is of its family.
    """
    prepared, run = Prepared(data), Run(out)
    asked = Record(
        data=prepared.fingerprint,
        start=start,
        freeze=sorted(freeze),
        config=read_config(config),
        config_name=config if named_config(config) else None,
    )
    with assemble() as team, run.claim() if team.leads else nullcontext():
        if team.leads:
            set_up(run, asked, prepared)
        team.largest(0)  # the others wait for the leader
        record, source = run.record(), run.source()
        assert record is not None
        settings = record.config.model_copy(update={"budget": budget or asked.config.budget})
        torch.manual_seed(settings.seed)
        networks = {half: source.network(half) for half in HALVES if getattr(settings, half)}
        casting.freeze(networks, record.frozen)
        networks = {half: x for half, x in networks.items() if [*x.parameters()]}  # not Griffin-Lim
        schema = next(iter(networks.values())).schema
        examples = examples_of(prepared, "train", schema, settings)
        examples += _rehearsal(run, prepared, networks, settings.rehearsal)
        trainer = Trainer(networks, examples, settings, record.adapted, team)
        held_out = examples_of(prepared, "validation", schema, settings)
        restraint = _restraint(run, prepared, settings, team.size)
        loop = Loop(run, trainer, held_out, settings, team, restraint)
        if team.leads and record.frozen:
            report(f"Frozen: {', '.join(record.frozen)}.")
        if team.leads and loop.position.step:
            report(f"Resuming {run.folder} after step {loop.position.step}.")
        loop.train()
        if team.leads:
            at = loop.position
            ending = "; stopped early, and kept the best weights" if loop.stopped_early else ""
            report(f"Trained for {at.step} steps in {at.seconds / 60:.1f} minutes{ending}.")
            export(run.folder, run.voice)
    return run.voice


def export(
    run: str | Path, out: str | Path, *, vocoder: str | None = None, int8: bool = True
) -> None:
    """Write the voice of a run, or of a voice, with its own vocoder or another's."""
    source = open_source(run)
    acoustic = source.network("acoustic")
    if vocoder == GriffinLim.kind:
        partner: Network = GriffinLim.of(acoustic.schema.audio)
    else:
        partner = (open_source(vocoder) if vocoder else source).network("vocoder")
    write_voice(acoustic, partner, source.billing, Path(out), int8)


def _restraint(
    run: Run, data: Prepared, config: TrainingConfig, processes: int
) -> Restraint | None:
    small = config.small_corpus
    if small.passes is None or not run.start.exists():
        return None
    start = Source.of_voice(run.start)
    if not is_small(data, start, small):
        return None
    frames = sum(clip.frames for clip in data.clips if clip.split == "train" and not clip.augmented)
    frames_a_step = config.batch_frames * config.accumulate * processes * (1 - config.rehearsal)
    return Restraint(start.network("acoustic"), small.passes * frames / frames_a_step)


def _rehearsal(
    run: Run, data: Prepared, networks: dict[str, Network], share: float
) -> list[Example]:
    if not share or not run.start.exists():
        return []
    seconds = casting.seconds_by_language(data)
    known = Source.of_voice(run.start).billing.languages
    scarce = [x for x in LANGUAGES if x in known and seconds[x] < _SELF_SUFFICIENT_SECONDS]
    return rehearse(run.start, scarce, networks["acoustic"].schema, share)
