"""What a release stored opens in every later one. The samples here are never made again."""

import shutil
from pathlib import Path

import numpy as np
import pytest

import huamei
from huamei.audio.mel import log_mel
from huamei.corpus.prepared import Prepared
from huamei.training.commands import export, train
from huamei.training.config import Budget
from huamei.training.run import Run


@pytest.fixture
def stored(tmp_path):
    return shutil.copytree(Path(__file__).parent / "format-1", tmp_path / "stored")


def test_a_voice_speaks_as_it_did_and_can_be_exported_again(stored):
    expected = np.load(stored / "nihao.npy").astype(np.float32)
    export(stored / "voice", stored / "again")
    for folder in ("voice", "again"):
        voice = huamei.load(stored / folder)
        mel = log_mel(voice.say("你好。", lang="zh", watermark=False).samples, voice.info.audio)
        assert np.abs(mel - expected).mean() < 0.1


def test_prepared_data_opens_whole(stored):
    data = Prepared(stored / "data")
    (clip,) = data.clips
    features = data.load(clip)
    assert (clip.text, clip.speaker, clip.lang) == ("你好。", "sample", "zh")
    assert [data.symbols[row] for row in features.tokens[:, 0]] == ["^", "n", "i", "x", "au", "."]
    assert features.durations.sum() == len(features.mel) == clip.frames
    assert np.abs(log_mel(features.samples, data.settings) - features.mel)[4:-4].mean() < 0.1


def test_a_run_resumes(stored):
    run, options = Run(stored / "run"), {"config": str(stored / "config.yaml"), "start": "scratch"}
    assert run.checkpoint()[0].step == 2
    train(stored / "data", run.folder, budget=Budget(steps=3), **options)
    position, state = run.checkpoint()
    assert position.step == state["acoustic/step/decoder.head.weight"] == 3
    assert huamei.load(run.voice).say("你好").duration > 0
