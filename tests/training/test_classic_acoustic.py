from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import torch
import yaml
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

import huamei
from huamei.corpus import prepare
from huamei.engine.direction import direct
from huamei.engine.graph import Graph
from huamei.engine.options import Request
from huamei.models.tacotron_base import Limits
from huamei.text import FrontEnd
from huamei.training.commands import export, train
from huamei.training.config import Budget
from huamei.training.export import write_voice
from huamei.training.source import Source

RECIPE = Path(__file__).parents[2] / "recipes" / "cantonese_tacotron"
TEXT = "今天早上我去公园散步。"
STACK = {"width": 16, "hidden": 16, "depth": 1, "kernel": 5}
CBHG = {"bank": 2, "filters": 16, "projection": 32, "width": 32, "highways": 1, "gru": 16}
TRANSFORMER = {"width": 32, "hidden": 32, "depth": 1}
TACOTRONS = {
    "decoder": {"prenet": [16, 16], "query": 32, "attention": 32, "width": 32},
    "reduction": [[0, 12], [0.3, 8]],
    "largest_reduction": 12,
    "sampling": {"start": 0.9},
    "guide_weight": 2,
    "pitch_head": STACK,
}
FASTSPEECH = {
    "family": "fastspeech2",
    "encoder": TRANSFORMER,
    "decoder": TRANSFORMER | {"hidden": 96},  # wide enough for int8
    **dict.fromkeys(["duration", "pitch", "energy", "pitch_head"], STACK),
}
MODELS = {
    "tacotron": {
        "family": "tacotron",
        **TACOTRONS,
        "embedding": 32,
        "encoder": CBHG,
        "postnet": CBHG | {"gru": 0},
    },
    "tacotron2": {
        "family": "tacotron2",
        **TACOTRONS,
        "encoder": {"phone": 20, "tone": 8, "boundary": 4, "width": 32, "depth": 1, "lstm": 16},
        "location": {"filters": 8},
        "shortcut": True,
        "postnet": {"width": 16, "depth": 2},
    },
    "fastspeech2": FASTSPEECH,
    "fastspeech": FASTSPEECH | {"pitch": None, "energy": None, "critic": {"width": 8}},
}


def trained(data, folder, name, steps):
    settings = {"batch_frames": 700, "warm_up": 2, "validations": 1, "precision": "float32"}
    settings |= {"acoustic_optimiser": {"rate": 0.015}, "critic_optimiser": {"start": 0.9}}
    (folder / "tiny.yaml").write_text(yaml.safe_dump({"acoustic": MODELS[name], **settings}))
    config, threads = str(folder / "tiny.yaml"), torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        train(data.path, folder / "run", config=config, budget=Budget(steps=steps))
    finally:
        torch.set_num_threads(threads)
    return folder / "run"


@pytest.fixture(scope="module")
def runs(prepared, tmp_path_factory):
    class Runs(dict):
        def __missing__(self, name):
            self[name] = trained(prepared, tmp_path_factory.mktemp(name), name, 100)
            return self[name]

    return Runs()


def plan(voice, text=TEXT, **options):
    sentence, request = FrontEnd().transcript(text, "zh"), Request.of(options, voice.info)
    feeds = direct(voice.info, sentence, request, False).feeds
    return feeds, Graph(voice.folder, voice.info, "plan", 1).run(feeds, 1)


@pytest.mark.parametrize("name", MODELS)
def test_it_learns_a_tiny_set(runs, name):
    events = EventAccumulator(str(runs[name] / "logs")).Reload()

    def curve(figure):
        return [event.value for event in events.Scalars(f"acoustic/{figure}")]

    if name.startswith("tacotron"):
        falls = {"mel": 0.85, "guide": 0.8, "stop": 0.5, "skips": 0.5}
        assert curve("repeats")[-1] < 20
    else:
        falls = {"mel": 0.65, "duration": 0.3, "melody": 0.6}
    for loss, factor in falls.items():
        assert curve(loss)[-1] < factor * curve(loss)[0]
    assert ("acoustic/adversarial" in events.Tags()["scalars"]) == (name == "fastspeech")


@pytest.mark.filterwarnings("error::huamei.SkippedTextWarning")
@pytest.mark.parametrize("name", MODELS)
def test_it_speaks_with_the_bundled_vocoder_at_any_speed_and_pitch(runs, name, spoken_rows):
    voice, recorded = huamei.load(runs[name] / "voice", threads=1), spoken_rows["zh1"][1]
    assert voice.info.graphs.keys() == {"plan", "vocoder"}
    speech = voice.say(TEXT)
    assert np.array_equal(speech.samples, huamei.Speech.join(voice.stream(TEXT)).samples)
    assert speech.samples.std() > 0.01
    assert [word.text for word in speech.words] == [word.text for word in recorded.words]
    assert speech.duration == pytest.approx(recorded.duration, rel=0.4)
    assert voice.say(TEXT, speed=0.5).duration == pytest.approx(2 * speech.duration, rel=0.1)
    (_, plain), (_, higher) = plan(voice), plan(voice, pitch=4)
    np.testing.assert_allclose(higher[2] - plain[2], np.log(2) / 3, atol=1e-4)
    assert np.abs(higher[1] - plain[1]).mean() > 0.01


@pytest.mark.parametrize("name", MODELS)
def test_its_export_matches_pytorch(runs, name, tmp_path):
    export(runs[name], tmp_path, int8=False)
    voice, network = huamei.load(tmp_path, threads=1), Source.of_voice(tmp_path).network("acoustic")
    for text in ("啊", "傍晚的码头上，有人在唱 jazz。"):
        feeds, made = plan(voice, text, pitch=1, speed=1.1)
        with torch.no_grad():
            expected = network.plan(**{key: torch.tensor(x) for key, x in feeds.items()})
        assert made[0].sum() == made[1].shape[1]
        for ours, theirs in zip(made, expected, strict=True):
            np.testing.assert_allclose(ours, theirs, atol=2e-3)


def test_the_cap_on_steps_is_reported_and_syllables_keep_their_bounds(runs, tmp_path):
    source = Source.of_voice(runs["tacotron2"] / "voice")
    network, limits = source.network("acoustic"), Limits(shortest=0.1, longest=0.15, cap=0.05)
    network.config = network.config.model_copy(update={"limits": limits})
    billing = replace(source.billing, speakers={"mei": source.billing.speakers["mei"]})
    write_voice(network, source.network("vocoder"), billing, tmp_path, int8=False)
    with pytest.warns(huamei.SkippedTextWarning, match="cap on steps.* at offset 0"):
        words = huamei.load(tmp_path).say(TEXT).words
    frames = {round((word.end_time - word.start_time) * 24_000 / 256) for word in words}
    assert min(frames) == 9 and max(frames) <= 15


def test_the_recipe_adapts_with_a_frozen_encoder_while_tones_learn(runs, prepared, tmp_path):
    options = {"start": str(runs["tacotron2"]), "freeze": ["encoder"], "budget": Budget(steps=2)}
    voice = train(prepared.path, tmp_path, config=str(RECIPE / "adapt.yaml"), **options)
    old, new = (
        Source.of_voice(v).network("acoustic") for v in (runs["tacotron2"] / "voice", voice)
    )
    torch.testing.assert_close(new.encoder.state_dict(), old.encoder.state_dict(), rtol=0, atol=0)
    assert not torch.equal(new.tokens.tone.weight, old.tokens.tone.weight)
    assert (old.reduction, new.reduction) == (8, 3)


def test_a_tacotron_reads_characters_and_names_those_it_never_saw(corpus, tmp_path):
    data = prepare(corpus, tmp_path / "characters", characters=True).data
    voice = huamei.load(trained(data, tmp_path, "tacotron", 2) / "voice")
    clip = next(clip for clip in data.clips if clip.text.startswith("今天早上"))
    assert np.array_equal(plan(voice, clip.text)[0]["tokens"][0], data.load(clip).tokens)
    with pytest.warns(huamei.SkippedTextWarning) as caught:
        speech = voice.say("我去龘 the")
    assert "characters of '龘'" in str(caught[0].message)
    assert [phone.text for phone in speech.phones] == ["我", "去", "<unknown>", "t", "h", "e"]
