"""Clips drawn into batches of about one length, and crops of them for a vocoder."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from huamei.corpus.prepared import Clip, Features, Prepared
from huamei.errors import TrainingError
from huamei.models.interface import Batch, Crop, Schema
from huamei.training.config import SpecAugment, TrainingConfig

_BUCKET_CLIPS, _BUCKET_SPREAD = 12, 1.1  # a bucket closes with so many clips and this length ratio
_GRID, _FRAMES_A_TOKEN = 32, 4  # a GPU's batches are padded by these, so that shapes recur
_VALIDATION_CLIPS = 48


class Example(NamedTuple):
    load: Callable[[], Features]  # its tokens index the schema's symbols
    frames: int
    cast: tuple[int, int, int]  # rows: speaker, prosody, style
    weight: float  # relative chance of being drawn


def examples_of(
    data: Prepared, split: str, schema: Schema, config: TrainingConfig
) -> list[Example]:
    """Their weights sum to 1, with small corpora drawn more often than their size alone gives."""
    if unknown := config.corpus_weights.keys() - {clip.corpus for clip in data.clips}:
        raise TrainingError(f"corpus_weights: {data.path} has no corpus {', '.join(unknown)}")
    clips = [clip for clip in data.clips if clip.split == split]
    sizes = Counter(clip.corpus for clip in clips)
    weights = {c: config.corpus_weights.get(c, 1) * n**-config.balance for c, n in sizes.items()}
    total = sum(weights[corpus] * size for corpus, size in sizes.items())
    symbols = np.array([schema.symbols.index(symbol) for symbol in data.symbols])
    speakers, prosodies, styles = (
        {name: row for row, name in enumerate(names)}
        for names in (schema.speakers, schema.prosodies, schema.styles)
    )

    def load(clip: Clip) -> Features:
        features = data.load(clip)
        features.tokens[:, 0] = symbols[features.tokens[:, 0]]
        return features

    return [
        Example(
            partial(load, clip),
            clip.frames,
            (speakers[clip.speaker], prosodies[clip.speaker], styles[clip.style]),
            weights[clip.corpus] / total,
        )
        for clip in clips
    ]


class Sampler:
    """Draws each batch from one length bucket. The caller's generator is its only state."""

    def __init__(self, examples: Sequence[Example], batch_frames: int) -> None:
        self._batch_frames = batch_frames
        self._buckets: list[list[Example]] = [[]]
        ordered = sorted(examples, key=lambda example: example.frames)
        for index, example in enumerate(ordered):
            bucket = self._buckets[-1]
            enough = min(len(bucket), len(ordered) - index) >= _BUCKET_CLIPS
            if enough and example.frames > _BUCKET_SPREAD * bucket[0].frames:
                self._buckets.append([])
            self._buckets[-1].append(example)
        self._weights = [np.array([e.weight for e in bucket]) for bucket in self._buckets]
        # A batch of long clips holds fewer of them, so it must come up more often.
        self._odds = np.array(
            [w.sum() / self._size(b) for w, b in zip(self._weights, self._buckets, strict=True)]
        )

    def draw(self, generator: np.random.Generator) -> list[Example]:
        index = generator.choice(len(self._buckets), p=self._odds / self._odds.sum())
        bucket, weights = self._buckets[index], self._weights[index]
        picks = generator.choice(len(bucket), self._size(bucket), False, weights / weights.sum())
        return [bucket[pick] for pick in picks]

    def _size(self, bucket: list[Example]) -> int:
        return min(len(bucket), max(1, round(self._batch_frames / bucket[-1].frames)))


def validation_batches(examples: Sequence[Example], batch_frames: int) -> Iterator[list[Example]]:
    """The same few clips each time, spread over all lengths."""
    ordered = sorted(examples, key=lambda example: -example.frames)
    ordered = ordered[:: 1 + len(ordered) // _VALIDATION_CLIPS]
    while ordered:
        size = max(1, batch_frames // ordered[0].frames)
        yield ordered[:size]
        ordered = ordered[size:]


def collate(examples: Sequence[Example], for_gpu: bool = False) -> Batch:
    """`for_gpu` pads it to one of a few shapes, in memory that a GPU copies quickly."""
    clips = [example.load() for example in examples]
    frames, tokens = max(len(c.mel) for c in clips), max(len(c.tokens) for c in clips)
    if for_gpu:
        frames += -frames % _GRID
        tokens = max(frames // _FRAMES_A_TOKEN, tokens + -tokens % _GRID)
    hop = len(clips[0].samples) // len(clips[0].mel)
    lengths = {"tokens": tokens, "durations": tokens, "samples": frames * hop}
    padded = {}
    for name, column in zip(Features._fields, zip(*clips, strict=True), strict=True):
        shape = len(column), lengths.get(name, frames), *column[0].shape[1:]
        kind = torch.long if column[0].dtype.kind == "i" else torch.float32
        padded[name] = torch.empty(shape, dtype=kind, pin_memory=for_gpu)
        for row, values in zip(padded[name].numpy(), column, strict=True):
            row[: len(values)], row[len(values) :] = values, 0
    speaker, prosody, style = map(torch.tensor, zip(*(e.cast for e in examples), strict=True))
    return Batch(**padded, mel_input=padded["mel"], speaker=speaker, prosody=prosody, style=style)


def augment(batch: Batch, config: SpecAugment) -> Batch:
    """Replace random bands and frames of `mel_input` with their clip's mean."""
    mel, present = batch.mel, batch.frame_mask

    def masks(extents: Tensor, length: int, widest: int) -> Tensor:
        starts = torch.rand(len(mel), config.masks, 1, device=mel.device) * extents[:, None, None]
        offsets = torch.arange(length, device=mel.device) - starts
        return ((offsets >= 0) & (offsets < torch.rand_like(starts) * widest)).any(1)

    frames = masks(present.sum(1), mel.shape[1], config.frames)
    bands = masks(mel.new_full((len(mel),), mel.shape[2]), mel.shape[2], config.bands)
    hidden = (frames[:, :, None] | bands[:, None]) & present[..., None]
    mean = mel.sum(1, keepdim=True) / present.sum(1)[:, None, None]
    return batch._replace(mel_input=torch.where(hidden, mean, mel))


def crops(batch: Batch, predicted: Tensor | None, share: float, count: int, frames: int) -> Crop:
    """`share` of them take the predicted mel, so that the vocoder learns to sharpen it."""
    lengths, device = batch.frame_mask.sum(1), batch.mel.device
    rows = torch.arange(count, device=device)[:, None] % len(lengths)
    room = (lengths[rows] - frames + 1).clamp(min=1)
    first = (torch.rand(count, 1, device=device) * room).long()
    index = (first + torch.arange(frames, device=device)) % lengths[rows]  # a short clip repeats
    mel = batch.mel_input[rows, index]
    if predicted is not None:
        chosen = torch.rand(count, 1, 1, device=device) < share
        mel = torch.where(chosen, predicted[rows, index], mel)
    samples = batch.samples.unflatten(1, (batch.mel.shape[1], -1))[rows, index].flatten(1)
    return Crop(mel, batch.log_f0[rows, index], batch.voiced[rows, index], samples)
