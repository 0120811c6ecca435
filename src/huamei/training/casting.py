"""Builds the networks for a corpus: who is in their tables, and what the weights start from."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import asdict

import numpy as np
import torch
from pydantic import ValidationError

from huamei.corpus.prepared import Prepared
from huamei.engine.manifest import Speaker
from huamei.errors import TrainingError
from huamei.models.families import Donors, build, transplant
from huamei.models.interface import AcousticModel, Config, Network, Schema
from huamei.text.units import LANGUAGES
from huamei.training.config import explain
from huamei.training.source import Source

_OWN_RHYTHM_SECONDS = 120  # of a second language, before a speaker keeps their own rhythm in it


def seconds_spoken(data: Prepared) -> dict[str, Counter[str]]:
    """Speaker -> language -> seconds of recordings, the speaker with the most first."""
    seconds: dict[str, Counter[str]] = defaultdict(Counter)
    for clip in data.clips:
        if not clip.augmented:
            seconds[clip.speaker].update(
                {clip.lang: clip.frames * data.settings.hop / data.settings.rate}
            )
    return dict(sorted(seconds.items(), key=lambda entry: -entry[1].total()))


def seconds_by_language(data: Prepared) -> Counter[str]:
    return sum(seconds_spoken(data).values(), Counter[str]())


def cast_speakers(data: Prepared, source: Source | None) -> dict[str, Speaker]:
    """Each speaker borrows the rhythm of a language that they did not record."""
    seconds = seconds_spoken(data)
    lenders = dict(next(iter(source.billing.speakers.values())).prosody) if source else {}
    for lang in LANGUAGES:
        most = max(seconds, key=lambda name: seconds[name][lang])
        known = source is not None and lang in source.billing.languages
        if not lenders.get(lang) or (seconds[most][lang] and not known):
            lenders[lang] = most
    speakers = {}
    for row, (name, spoken) in enumerate(seconds.items()):
        enough = min(_OWN_RHYTHM_SECONDS, max(spoken.values()))
        prosody: dict[str, str] = {
            lang: name if spoken[lang] >= enough else lenders[lang] for lang in LANGUAGES
        }
        speakers[name] = Speaker(row, prosody)
    return speakers


def cast_network(
    config: Config, data: Prepared, start: Network | None, source: Source | None
) -> Network:
    """With `start`, the config's keys override its config, and its weights carry over."""
    pitches, old = _pitches(data), start.schema if start else Schema()
    names = _union(seconds_spoken(data), pitches)  # augmented copies have speakers of their own
    schema = Schema(
        audio=data.settings,
        symbols=_union(old.symbols, data.symbols),
        speakers=_union(names, old.speakers),
        prosodies=_union(names, old.prosodies),
        styles=_union(old.styles, sorted({clip.style for clip in data.clips})),
    )
    if start is None or source is None:
        network = build(config, schema)
        network.mel_mean.copy_(torch.from_numpy(data.mel_mean))
        network.mel_deviation.copy_(torch.from_numpy(data.mel_deviation).clamp(min=0.5))
    else:
        if old.audio != data.settings:
            raise TrainingError(
                f"{data.path} has the mel settings {asdict(data.settings)}, and {source.folder} "
                f"has {asdict(old.audio)}; prepare it again to match, or train --from scratch"
            )
        network = build(_override(start.config, config), schema)
        transplant(start, network, _donors(start, source, data, pitches))
    if isinstance(network, AcousticModel):
        network.pitch_mean[: len(names)] = torch.tensor([pitches[name] for name in names])
    return network


def freeze(networks: dict[str, Network], parts: Sequence[str]) -> None:
    """A part is a half, or a network's direct child; `encoder` leaves the embeddings learning."""
    modules = defaultdict(list)
    for half, network in networks.items():
        for name, module in [(half, network), *network.named_children()]:
            if name == half or half == "acoustic":
                modules[name].append(module)
    for part in parts:
        if part not in modules:
            raise TrainingError(f"cannot freeze {part!r}; choose from {', '.join(modules)}")
        for module in modules[part]:
            module.requires_grad_(False)
    if not any(p.requires_grad for network in networks.values() for p in network.parameters()):
        raise TrainingError("there is nothing left to train")


def _union(first: Iterable[str], second: Iterable[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys([*first, *second]))


def _pitches(data: Prepared) -> dict[str, float]:
    tracks = defaultdict(list)
    for clip in data.clips:
        tracks[clip.speaker].append((clip.mean_log_f0, clip.frames))
    return {name: np.average(t, 0, np.array(t)[:, 1])[0].item() for name, t in tracks.items()}


def _override(stored: Config, given: Config) -> Config:
    def merge(old: object, new: object) -> object:
        if isinstance(old, dict) and isinstance(new, dict):
            return old | {key: merge(old.get(key), value) for key, value in new.items()}
        return new

    try:
        return stored.model_validate(
            merge(stored.model_dump(), given.model_dump(exclude_unset=True))
        )
    except ValidationError as error:
        raise TrainingError(f"the config does not fit the start: {explain(error)}") from error


def _donors(start: Network, source: Source, data: Prepared, pitches: dict[str, float]) -> Donors:
    """A new speaker starts as the old one nearest in pitch, with that one's rhythm."""
    donors: Donors = {"speakers": {}, "prosodies": {}}
    if isinstance(start, AcousticModel):
        old = source.billing.speakers
        pitch = {name: start.pitch_mean[speaker.row].item() for name, speaker in old.items()}
        for name, lang in {clip.speaker: clip.lang for clip in data.clips}.items():
            nearest = min(old, key=lambda other: abs(pitch[other] - pitches[name]))
            donors["speakers"][name] = nearest
            donors["prosodies"][name] = old[nearest].prosody[lang]
    return donors
