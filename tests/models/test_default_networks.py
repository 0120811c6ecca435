from types import SimpleNamespace

import numpy as np
import pytest
import torch

from huamei.audio.mel import MelSettings, log_mel
from huamei.engine.direction import direct
from huamei.engine.graph import Graph, Stream
from huamei.engine.manifest import Manifest
from huamei.engine.options import Request
from huamei.engine.source_filter import SourceFilter
from huamei.models.blocks import Stack, StackConfig
from huamei.models.variance import (
    MELODY_SCALE,
    DurationPredictor,
    Timeline,
    melody_losses,
    question_rise,
)
from huamei.text import FrontEnd
from huamei.text.tokens import PHONES, tokenize
from huamei.training.commands import export
from huamei.training.source import Source


@pytest.fixture(scope="module", params=["float32", "int8"])
def exported(request, tmp_path_factory):
    """The bundled weights as float graphs, and the bundled int8 graphs as they ship."""
    source = Source.of_voice(None)
    folder = source.folder
    if request.param == "float32":
        export(folder, folder := tmp_path_factory.mktemp("float"), int8=False)
    manifest = Manifest.read(folder)
    sentence = FrontEnd().transcript("傍晚的码头上，有人在唱 jazz。", "zh")
    feeds = direct(manifest, sentence, Request.of({"pitch": 1}, manifest), False).feeds
    acoustic, vocoder = source.network("acoustic"), source.network("vocoder")
    with torch.no_grad():
        plan = acoustic.plan(**{name: torch.tensor(x) for name, x in feeds.items()})
        (mel,) = acoustic.decode(None, plan[1])
    return request.param == "int8", folder, manifest, feeds, plan, mel, vocoder


def test_plan_matches_pytorch(exported):
    int8, folder, manifest, feeds, plan, *_ = exported
    durations, frames, log_f0, _ = Graph(folder, manifest, "plan", 1).run(feeds, 1)
    assert np.abs(durations - plan[0].numpy()).max() <= int8
    if int8:  # a rounded duration may differ, so the frames need not line up
        assert log_f0.mean() == pytest.approx(plan[2].mean().item(), abs=0.01)
    else:
        np.testing.assert_allclose(log_f0, plan[2], atol=1e-4)
        np.testing.assert_allclose(frames, plan[1], atol=1e-3)


def test_streamed_mel_matches_pytorch(exported):
    int8, folder, manifest, _, plan, mel, _ = exported
    stream = Stream(Graph(folder, manifest, "decoder", 1), 1)
    chunks = np.split(plan[1][0].numpy(), [30, 33, 100])
    made = np.concatenate([stream.push(c is chunks[-1], frames=c)[0] for c in chunks])
    assert np.abs(made - mel[0].numpy()).mean() < (0.03 if int8 else 1e-5)  # 0.03 is 0.26 dB


def test_streamed_sound_matches_pytorch(exported):
    int8, folder, manifest, _, (_, _, log_f0, voiced), mel, vocoder = exported
    engine = SourceFilter(folder, manifest, 1)
    chunks = np.split(mel[0].numpy(), [30, 33, 100])
    made = np.concatenate(list(engine.render(chunks, log_f0[0].numpy(), voiced[0].numpy(), 1)))
    noise = torch.tensor(np.resize(engine.noise, (1, len(made))), dtype=torch.float32)
    with torch.no_grad():
        expected = vocoder.render(mel, log_f0, voiced, noise)[0].numpy()
    assert 10 * np.log10(expected.var() / (made - expected).var()) > (20 if int8 else 50)
    distance = np.abs(log_mel(made, MelSettings()) - log_mel(expected, MelSettings())).mean()
    assert distance < (0.05 if int8 else 0.005)


def test_padding_does_not_reach_a_clip():
    torch.manual_seed(0)
    stack = Stack(StackConfig(width=8, hidden=8, depth=3, kernel=5))
    x = torch.randn(1, 20, 8)
    padded = stack(x, torch.arange(20)[None] < 12)[:, :12]
    torch.testing.assert_close(padded, stack(x[:, :12]))


def test_frames_belong_to_their_tokens():
    timeline = Timeline.of(torch.tensor([[2, 1, 3], [1, 2, 0]]), 6)
    assert timeline.owner.tolist() == [[0, 0, 1, 2, 2, 2], [0, 1, 1, 1, 1, 1]]
    spread = timeline.spread(torch.tensor([[[1.0], [2], [3]], [[4], [5], [6]]]))
    assert spread[:, :3, 0].tolist() == [[1, 1, 2], [4, 5, 5]]


def test_a_flat_melody_costs_more_than_one_as_far_off_that_keeps_its_range():
    true = torch.tensor([[1.0, -1, 1, -1]])
    batch = SimpleNamespace(voiced=torch.ones(1, 4), frame_mask=torch.ones(1, 4))
    flat, shifted = (melody_losses(x, true, true, batch) for x in (0 * true, true + 1))
    assert flat["melody"] == shifted["melody"]
    assert shifted["range"] < 0.01 < 0.9 < flat["range"]


def test_rounding_keeps_the_total_and_every_token():
    frames = DurationPredictor.frames(torch.tensor([[2.4] * 10 + [0.1]]).log(), torch.tensor(1.0))
    assert frames[0, :10].sum() == 24
    assert frames.min() == 1


@pytest.mark.parametrize(
    ("text", "semitones"), [("他来了？", 2), ("He came?", 6), ("他来了。", 0), ("Who came?", 0)]
)
def test_only_a_question_climbs_and_only_at_its_end(text, semitones):
    tokens = tokenize(FrontEnd().read(text).units)
    rows = torch.tensor([[(PHONES.index(t.phone), t.tone, t.boundary) for t in tokens]])
    rise = question_rise(rows, torch.full(rows.shape[:2], 12), 2, 6)[0] / MELODY_SCALE
    assert len(rise) == 12 * len(tokens) and not rise[:24].any()
    assert rise[-12].exp() == pytest.approx(2 ** (semitones / 12))
