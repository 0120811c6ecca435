from collections import Counter

import numpy as np
import pytest
import torch

from huamei.models.interface import Schema
from huamei.training import batches
from huamei.training.config import SpecAugment, read_config


def test_batches_waste_little_padding_and_draw_clips_by_weight():
    rng = np.random.default_rng(0)
    lengths = rng.integers(60, 800, 2000).tolist()
    examples = [batches.Example(None, n, (i % 2, 0, 0), 1 + i % 2) for i, n in enumerate(lengths)]
    sampler = batches.Sampler(examples, 2000)
    drawn = [sampler.draw(rng) for _ in range(1500)]
    used = sum(example.frames for batch in drawn for example in batch)
    assert used > 0.93 * sum(len(batch) * max(e.frames for e in batch) for batch in drawn)
    counts = Counter(example.cast[0] for batch in drawn for example in batch)
    assert counts[1] / counts[0] == pytest.approx(2, rel=0.15)
    assert used / counts.total() == pytest.approx(np.mean(lengths), rel=0.1)


@pytest.fixture
def batch(prepared):
    torch.manual_seed(0)
    names = ("mei", "jun")
    schema = Schema(
        symbols=prepared.symbols, speakers=names, prosodies=names, styles=("", "calm", "lively")
    )
    examples = batches.examples_of(prepared, "train", schema, read_config("default"))
    return batches.collate(examples[:4])


def test_crops_keep_mel_and_samples_together_and_off_the_padding(batch):
    frames = torch.arange(batch.mel.shape[1]).float()
    numbered = batch._replace(
        mel_input=frames[None, :, None].expand_as(batch.mel),
        samples=frames.repeat_interleave(256).expand_as(batch.samples),
    )
    for length in (30, 1000):
        crop = batches.crops(numbered, None, 0.5, 16, length)
        assert torch.equal(crop.mel[..., 0], crop.samples[:, ::256])
        assert crop.log_f0.min() > 0
    predicted = batches.crops(numbered, -torch.ones_like(batch.mel), 0.25, 200, 5).mel[:, 0, 0] < 0
    assert 30 < predicted.sum() < 70


def test_spec_augment_masks_the_input_and_not_the_target(batch):
    masked = batches.augment(batch, SpecAugment())
    assert torch.equal(masked.mel, batch.mel)
    changed = masked.mel_input != batch.mel
    assert 0.02 < changed.float().mean() < 0.3
    assert not changed[~batch.frame_mask].any()
