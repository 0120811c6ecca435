"""A new run's set-up: its first weights, what is frozen, and what its voice will say of itself."""

import shutil

import torch

from huamei.corpus.prepared import Prepared
from huamei.errors import TrainingError
from huamei.models.griffin_lim import GriffinLim
from huamei.text.units import LANGUAGES
from huamei.training import card, casting
from huamei.training.batches import examples_of
from huamei.training.config import HALVES, SmallCorpus
from huamei.training.export import check_pairing
from huamei.training.run import Record, Run, open_source
from huamei.training.source import Billing, Source

SCRATCH = "scratch"


def set_up(run: Run, asked: Record, data: Prepared) -> None:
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
            networks[half] = GriffinLim.of(data.settings) if unfit else start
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
    if not frozen and "acoustic" in adapted and is_small(data, source, asked.config.small_corpus):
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


def is_small(data: Prepared, source: Source, small: SmallCorpus) -> bool:
    """A language that is new to the voice has to be learned, however little there is of it."""
    seconds = casting.seconds_by_language(data)
    return seconds.total() < 60 * small.minutes and seconds.keys() <= {*source.billing.languages}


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
