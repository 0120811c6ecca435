"""`train` and `export`, from their arguments to a voice folder."""

import shutil
from collections.abc import Callable, Sequence
from contextlib import nullcontext
from pathlib import Path

import torch

from huamei.audio.mel import MelSettings
from huamei.corpus.prepared import Prepared
from huamei.errors import TrainingError
from huamei.models.griffin_lim import GriffinLim, GriffinLimConfig
from huamei.models.interface import Network, Schema
from huamei.text.units import LANGUAGES
from huamei.training import card, casting
from huamei.training.batches import Example, examples_of
from huamei.training.config import (
    HALVES,
    Budget,
    SmallCorpus,
    TrainingConfig,
    named_config,
    read_config,
)
from huamei.training.export import check_pairing, write_voice
from huamei.training.loop import Loop
from huamei.training.rehearsal import rehearse
from huamei.training.restraint import Restraint
from huamei.training.run import Record, Run, open_source
from huamei.training.source import Billing, Source
from huamei.training.team import assemble
from huamei.training.trainer import Trainer

SCRATCH = "scratch"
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
            _set_up(run, asked, prepared)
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
        partner = _griffin_lim(acoustic.schema.audio)
    else:
        partner = (open_source(vocoder) if vocoder else source).network("vocoder")
    write_voice(acoustic, partner, source.billing, Path(out), int8)


def _griffin_lim(audio: MelSettings) -> Network:
    return GriffinLim(GriffinLimConfig(), Schema(audio=audio))


def _set_up(run: Run, asked: Record, data: Prepared) -> None:
    """Write a new run's first weights. Nothing outside the run is needed to resume it."""
    if (stored := run.record()) and stored.billing:
        if differences := stored.differences(asked):
            raise TrainingError(
                f"{run.folder} holds another run, which differs in: {', '.join(differences)}; "
                "choose a new folder for -o"
            )
        return
    source = open_source(None if asked.start == SCRATCH else asked.start)
    torch.manual_seed(asked.config.seed)
    networks, adapted = {}, []
    for half in HALVES:
        config, start = getattr(asked.config, half), source.network(half)
        if config is None:
            unfit = half == "vocoder" and start.schema.audio != data.settings
            networks[half] = _griffin_lim(data.settings) if unfit else start
        elif asked.start != SCRATCH and type(start.config) is type(config):
            networks[half] = casting.cast_network(config, data, start, source)
            adapted.append(half)
        else:
            networks[half] = casting.cast_network(config, data, None, None)
    if asked.start not in (None, SCRATCH) and not adapted and asked.config.acoustic:
        raise TrainingError(f"{asked.start} has no network of the config's families to start from")
    check_pairing(networks["acoustic"], networks["vocoder"])
    trained = {half: networks[half] for half in HALVES if getattr(asked.config, half)}
    frozen = asked.freeze
    if not frozen and "acoustic" in adapted and _is_small(data, source, asked.config.small_corpus):
        frozen = list(asked.config.small_corpus.freeze)
    casting.freeze(trained, frozen)
    if not examples_of(data, "train", next(iter(trained.values())).schema, asked.config):
        raise TrainingError(f"{data.path} has no clips to train on")

    run.write_record(asked)
    run.write_networks(networks)
    if "acoustic" in adapted and source.voice:
        shutil.copytree(source.voice, run.start, copy_function=shutil.copyfile, dirs_exist_ok=True)
    billing = _billing(run.folder.resolve().name, data, source, list(trained), adapted)
    settled = {"billing": billing, "adapted": adapted, "frozen": frozen}
    run.write_record(asked.model_copy(update=settled))


def _is_small(data: Prepared, source: Source, small: SmallCorpus) -> bool:
    """A language that is new to the voice has to be learned, however little there is of it."""
    seconds = casting.seconds_by_language(data)
    return seconds.total() < 60 * small.minutes and seconds.keys() <= {*source.billing.languages}


def _restraint(
    run: Run, data: Prepared, config: TrainingConfig, processes: int
) -> Restraint | None:
    small = config.small_corpus
    if small.passes is None or not run.start.exists():
        return None
    start = Source.of_voice(run.start)
    if not _is_small(data, start, small):
        return None
    frames = sum(clip.frames for clip in data.clips if clip.split == "train" and not clip.augmented)
    frames_a_step = config.batch_frames * config.accumulate * processes * (1 - config.rehearsal)
    return Restraint(start.network("acoustic"), small.passes * frames / frames_a_step)


def _billing(
    name: str, data: Prepared, source: Source, trained: list[str], adapted: list[str]
) -> Billing:
    inherits = bool(adapted) or len(trained) < len(HALVES)
    text, old = card.card(name, data, source if inherits else None), source.billing
    if "acoustic" not in trained:
        return Billing(name, card.LICENCE, old.languages, old.speakers, text, old.paces)
    base = source if "acoustic" in adapted else None
    speakers = casting.cast_speakers(data, base)
    heard = {clip.lang for clip in data.clips}.union(old.languages if base else ())
    paces = {row: pace for row, pace in old.paces.items() if base and row not in speakers}
    return Billing(name, card.LICENCE, [x for x in LANGUAGES if x in heard], speakers, text, paces)


def _rehearsal(
    run: Run, data: Prepared, networks: dict[str, Network], share: float
) -> list[Example]:
    if not share or not run.start.exists():
        return []
    seconds = casting.seconds_by_language(data)
    known = Source.of_voice(run.start).billing.languages
    scarce = [x for x in LANGUAGES if x in known and seconds[x] < _SELF_SUFFICIENT_SECONDS]
    return rehearse(run.start, scarce, networks["acoustic"].schema, share)
