import json
import zlib
from dataclasses import replace

import numpy as np
import pytest
import torch
import yaml
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator
from torch.nn import functional

import huamei
from huamei.audio.mel import MelSettings, log_mel
from huamei.cli import main
from huamei.corpus import prepare
from huamei.engine import waveform
from huamei.engine.graph import Graph, Stream
from huamei.engine.griffin_lim import griffin_lim
from huamei.engine.manifest import BUNDLED, Manifest
from huamei.errors import VoiceError
from huamei.models.autoregressive import CONTEXT
from huamei.models.families import build
from huamei.models.interface import Schema
from huamei.training.commands import export, train
from huamei.training.config import Budget, read_config
from huamei.training.quantize import quantize_loops
from huamei.training.source import Source

SMALL = {"conditioning": 8, "hidden": 24, "bits": 6, "crop": 1}
TINY = {
    "hifigan": {"width": 32, "rates": [8, 8, 4], "kernels": [3], "dilations": [[1, 3]]}
    | {"critic_width": 32, "crop": 8},
    "wavernn": {"width": 16, **SMALL},
    "wavenet": {"width": 8, "skip": 16, "layers": 3, "cycles": 2, **SMALL},
}


@pytest.fixture(scope="module")
def mel(prepared):
    return prepared.load(prepared.clips[0]).mel[20:110]


@pytest.fixture(scope="module", params=TINY)
def run(request, prepared, tmp_path_factory):
    folder = tmp_path_factory.mktemp(request.param)
    config = {"vocoder": {"family": request.param, **TINY[request.param]}, "crops": 4}
    config |= {"batch_frames": 400, "warm_up": 2, "validations": 1, "precision": "float32"}
    config |= {"vocoder_optimiser": {"rate": 0.01}, "critic_optimiser": {"start": 0.95}}
    (path := folder / "tiny.yaml").write_text(yaml.safe_dump(config))
    train(prepared.path, folder / "run", config=str(path), budget=Budget(steps=80))
    return folder / "run"


def render(folder, mel, cuts):
    manifest = Manifest.read(folder)
    engine = getattr(waveform, manifest.vocoder.title())(folder, manifest, 1)
    return np.concatenate(list(engine.render(np.split(mel, cuts), mel[:, 0], mel[:, 0], 1)))


@torch.no_grad()
def agreement(network, model, mel, folder):
    """The share of the loop's draws that PyTorch, given the same past and noise, makes too."""
    (folder / "vocoder.onnx").write_bytes(model)
    manifest = replace(Manifest.read(BUNDLED), graphs={"vocoder": zlib.crc32(model)})
    stream = Stream(Graph(folder, manifest, "vocoder", 1), 1)
    noise = np.random.default_rng(0).random((2, 3 * 256, network.levels), np.float32)
    blocks = [stream.push(False, mel=mel[3 * i :][:9], noise=noise[i]) for i in range(2)]
    samples, bent = (torch.tensor(np.concatenate(x))[None] for x in zip(*blocks, strict=True))
    bands = bent.sign() * (network.levels ** bent.abs() - 1) / (network.levels - 1)
    joined = functional.conv_transpose1d(bands.mT, network.bank, stride=network.bands)
    torch.testing.assert_close(samples, network.bands * joined[:, 0, : 6 * 256])
    previous = functional.pad(bent, (0, 0, 1, -1))
    logits = network.logits(torch.tensor(mel[None, : 6 + 2 * CONTEXT]), previous)
    drawn = (logits - torch.tensor(noise).log().neg().log().view_as(logits)).argmax(3)
    return (network.bent[drawn] == bent).float().mean()


def test_it_learns_and_logs_sound(run):
    events = EventAccumulator(str(run / "logs")).Reload()
    tags = set(events.Tags()["scalars"])
    (name,) = tags & {"vocoder/mel", "vocoder/cross_entropy"}
    first, *_, last = events.Scalars(name)
    assert last.value < 0.9 * first.value
    assert ({"vocoder/features", "vocoder/critic"} <= tags) == (name == "vocoder/mel")
    assert "validation/synthesised" in events.Tags()["audio"]


def test_the_export_matches_pytorch_however_the_mel_is_cut(run, mel, tmp_path):
    voice = run / "voice"
    network, made = Source.of_voice(voice).network("vocoder"), render(voice, mel, [])
    assert len(made) == 256 * len(mel)
    np.testing.assert_array_equal(render(voice, mel, [1, 2, 31, 89]), made)
    if network.kind == "autoregressive":
        assert agreement(network, (voice / "vocoder.onnx").read_bytes(), mel, tmp_path) > 0.999
        return
    with torch.no_grad():
        whole = network.render(torch.tensor(np.pad(mel, ((30, 30), (0, 0)), "edge"))[None])
    np.testing.assert_allclose(made, whole[0, 30 * 256 : -30 * 256], atol=1e-5)


def test_it_speaks_with_the_bundled_acoustic_model(run):
    voice, text = huamei.load(run / "voice"), "你好，世界。"
    chunks, whole = [chunk.samples for chunk in voice.stream(text)], voice.say(text).samples
    assert len(chunks) > 2
    assert whole.std() > 1e-4
    np.testing.assert_array_equal(np.concatenate(chunks), whole)


@pytest.mark.parametrize(("name", "bands"), [("wavernn-small", 4), ("wavenet-small", 1)])
def test_int8_loops_draw_nearly_as_pytorch_does(name, bands, mel, tmp_path):
    torch.manual_seed(0)
    config = read_config(name).vocoder.model_copy(update={"bands": bands, "hidden": 128})
    network = build(config, Schema())
    network.head.weight.data *= 10  # so that the network, and not the noise alone, decides
    model = quantize_loops(network.graphs()["vocoder"]).SerializeToString()
    assert b"DynamicQuantizeMatMul" in model
    assert agreement(network, model, mel, tmp_path) > 0.95


def test_subbands_join_again_without_delay():
    bank, sound = build(read_config("wavernn").vocoder, Schema()).bank, torch.randn(1, 1, 4000)
    joined = 4 * functional.conv_transpose1d(
        functional.conv1d(sound, bank, stride=4), bank, stride=4
    )
    assert (joined[..., 100:3800] - sound[..., 100:3800]).std() < 0.005


@pytest.mark.parametrize(("name", "millions"), [("v1", 13.93), ("v2", 0.93), ("v3", 1.46)])
def test_hifigan_has_its_published_sizes(name, millions):
    with torch.device("meta"):
        network = build(read_config(f"hifigan-{name}").vocoder, Schema())
    assert sum(p.numel() for p in network.parameters()) / 1e6 == pytest.approx(millions, abs=0.01)


@pytest.mark.parametrize("audio", [MelSettings(), MelSettings(16000, 800, 300, 40)])
def test_griffin_lim_converges_on_any_mel(prepared, audio):
    mel = log_mel(prepared.load(prepared.clips[0]).samples, audio)
    few, many = (np.abs(log_mel(griffin_lim(mel, audio, n), audio) - mel).mean() for n in (1, 60))
    assert many < min(0.15, few / 2)


def test_export_with_griffin_lim_keeps_the_loudness(tmp_path):
    assert main(["export", str(BUNDLED), "-o", str(tmp_path), "--vocoder", "griffin-lim"]) == 0
    voice, text = huamei.load(tmp_path), "今天早上我去公园散步。"
    assert voice.info.vocoder_settings == {"iterations": 60}
    made, usual = voice.say(text).samples, huamei.load().say(text).samples
    np.testing.assert_array_equal(np.concatenate([c.samples for c in voice.stream(text)]), made)
    assert 20 * np.log10(made.std() / usual.std()) == pytest.approx(0, abs=1.5)
    entries = json.loads((tmp_path / "voice.json").read_bytes())
    (tmp_path / "voice.json").write_text(
        json.dumps(entries | {"vocoder_settings": {"iterations": 0}})
    )
    with pytest.raises(VoiceError, match="iterations"):
        huamei.load(tmp_path)


def test_other_mel_settings_get_griffin_lim_and_refuse_the_bundled_vocoder(corpus, tiny, tmp_path):
    data = prepare(corpus, tmp_path / "data", rate=16000).data.path
    options = {"config": tiny(vocoder=None), "start": "scratch", "budget": Budget(steps=2)}
    voice = huamei.load(train(data, tmp_path / "run", **options))
    assert (voice.info.vocoder, voice.say("你好").rate) == ("griffin-lim", 16000)
    with pytest.raises(VoiceError, match="rate 16000 and 24000"):
        export(tmp_path / "run", tmp_path / "voice", vocoder=str(BUNDLED))
