import numpy as np
import pytest
import torch
from pydantic import ValidationError

from huamei.audio.mel import MelSettings, log_mel
from huamei.errors import TrainingError
from huamei.models import attention, syllables
from huamei.models.families import build, transplant
from huamei.models.free_running import FreeRunning
from huamei.models.interface import Batch, Schema
from huamei.models.mel_critic import MelCritic, MelCriticConfig
from huamei.models.pitch_head import HEAD, PitchHead
from huamei.models.tacotron import CBHGConfig
from huamei.models.tacotron2 import Tacotron2Config
from huamei.text import FrontEnd
from huamei.text.tokens import PHONES, tokenize
from huamei.training.config import read_config

SCHEMA = Schema(symbols=tuple(PHONES), speakers=("mei",), prosodies=("mei",))
ROW = torch.zeros(1, dtype=torch.long)


def tokens_of(text):
    tokens = tokenize(FrontEnd().transcript(text, "zh").units)
    return torch.tensor([[(PHONES.index(t.phone), t.tone, t.boundary) for t in tokens]])


def network(name, **changes):
    """Random all through: layers that start at zero would hide what lies below them."""
    torch.manual_seed(0)
    config = read_config(f"{name}-small").acoustic
    model = build(config.model_validate(config.model_dump() | changes), SCHEMA).eval()
    for parameter in model.parameters():
        parameter.data += 0.02 * torch.randn_like(parameter)
    return model


def clip(text="妈妈骑马", each=5):
    tokens = tokens_of(text)
    durations = torch.full(tokens.shape[:2], each)
    mel = torch.randn(1, int(durations.sum()), 80, generator=torch.Generator().manual_seed(0)) - 5
    one = torch.ones(mel.shape[:2])
    return Batch(tokens, durations, mel, mel, 5 * one, one, -3 * one, one, ROW, ROW, ROW)


def padded(batch, tokens=4, frames=23):
    def pad(x, count):
        return torch.cat([x, x.new_zeros(1, count, *x.shape[2:])], 1)

    return Batch(
        *(pad(x, tokens) for x in batch[:2]), *(pad(x, frames) for x in batch[2:8]), *batch[8:]
    )


@pytest.mark.parametrize(
    ("name", "changes"),
    [
        (
            "tacotron",
            {"postnet": dict.fromkeys(CBHGConfig.model_fields, 4)},
        ),
        ("tacotron2", {"guide": "diagonal"}),
        ("fastspeech2", {}),
        ("fastspeech2", {"pitch": None, "energy": None}),
    ],
)
def test_padding_changes_nothing_and_every_weight_learns(name, changes):
    model = network(name, **changes)
    alone, beside = model(clip(), 0), model(padded(clip()), 0)
    torch.testing.assert_close(beside.made[:, : alone.made.shape[1]], alone.made, atol=1e-4, rtol=0)
    torch.testing.assert_close(beside.losses, alone.losses)
    torch.testing.assert_close(beside.figures, alone.figures)
    with torch.autocast("cpu", torch.bfloat16):
        losses = model.train()(padded(clip()), 1).losses
    sum(losses.values()).backward()
    idle = [key for key, p in model.named_parameters() if p.grad is None or not p.grad.norm() > 0]
    assert idle == ["cast.style.weight"]  # the plain style's row stays zero


@pytest.mark.parametrize(
    ("name", "millions"), [("tacotron", (6, 8)), ("tacotron2", (27, 30)), ("fastspeech2", (22, 28))]
)
def test_published_sizes(name, millions):
    with torch.device("meta"):
        model = build(read_config(f"{name}-published").acoustic, SCHEMA)
    assert millions[0] < sum(p.numel() for p in model.parameters()) / 1e6 < millions[1]


@pytest.mark.parametrize("name", ["tacotron", "tacotron2"])
@torch.no_grad()
def test_the_loop_that_speaks_is_the_decoder_that_was_trained(name, monkeypatch):
    model = network(name, decoder={"depth": 2})
    memory = model.encode(tokens_of("妈妈骑马"), (ROW, ROW, ROW))
    attend = model.decoder.attention.forward
    unbarred = lambda *x: attend(*x[:3], torch.zeros_like(x[3]))  # noqa: E731
    monkeypatch.setattr(model.decoder.attention, "forward", unbarred)
    model.decoder.head.bias[0] = -100
    frames, _, lengths, _ = FreeRunning(model.decoder, 3, 3, 100)(memory, torch.tensor(8))
    previous = torch.cat([torch.zeros(1, 1, 80), frames[:, 2:-1:3]], 1)
    forced, *_, alignment = model.decoder(previous, memory, memory[..., 0].isfinite(), 3)
    assert frames.shape[1] == 24
    torch.testing.assert_close(frames, forced)
    torch.testing.assert_close(lengths, 3 * alignment.sum(1))


@torch.no_grad()
def test_attention_that_wants_to_stay_or_stop_is_still_led_through_every_token(monkeypatch):
    model = network("tacotron2")
    memory = model.encode(tokens_of("妈妈骑马"), (ROW, ROW, ROW))
    earliest = lambda *x: torch.eye(memory.shape[1])[(~x[3]).int().argmax(1)]  # noqa: E731
    monkeypatch.setattr(model.decoder.attention, "forward", earliest)
    for stop, ending in ((-100, [6, 6]), (100, [3, 0])):
        model.decoder.head.bias[0] = stop
        *_, lengths, capped = FreeRunning(model.decoder, 3, 3, 2)(memory, torch.tensor(100))
        assert (lengths[0].tolist(), capped.item()) == ([6] * 8 + ending, False)


@pytest.mark.parametrize("name", ["tacotron", "tacotron2"])
@torch.no_grad()
def test_a_small_tacotron_hears_each_token_round_its_encoder(name, monkeypatch):
    model = network(name)
    monkeypatch.setattr(model.encoder, "forward", lambda *_: 0)
    first, second = (model.encode(tokens_of(text), (ROW, ROW, ROW)) for text in ("骑马", "骑妈"))
    changed = (tokens_of("骑马") != tokens_of("骑妈")).any(2)
    assert changed.any()
    assert torch.equal((first != second).any(2), changed)


@torch.no_grad()
def test_a_start_may_gain_the_shortcut_unchanged_but_not_lose_it():
    without, having = network("tacotron2", shortcut=False), network("tacotron2")
    with pytest.raises(TrainingError, match="shortcut"):
        transplant(having, without)
    transplant(without, having)
    torch.testing.assert_close(having(clip(), 0).made, without(clip(), 0).made)


def test_the_schedule_sets_the_frames_of_a_step_and_speaking_keeps_the_last():
    model = network("tacotron2").train()
    assert [model(clip(each=6), p).alignment.shape[1] for p in (0, 0.9, 0.5)] == [10, 20, 15]
    assert model.eval()(clip(each=6), 1).alignment.shape[1] == 15


def test_scheduled_sampling_stops_reading_the_true_mel():
    changes = {"sampling": {"start": 0.5, "share": 1}, "reduction": [(0, 3)]}
    model, read = network("tacotron2", **changes).train(), []
    model.decoder.prenet.register_forward_pre_hook(lambda _, x: read.append(x[0][:, 1:]))
    true = model.standardize(clip().mel[:, 2:-1:3])
    for progress, low, high in ((0.5, 1, 1), (0.75, 0.2, 0.8), (1, 0, 0)):
        model(clip(), progress)
        assert low <= (read[-1] == true).all(-1).float().mean() <= high


def test_skips_and_repeats_are_counted_by_syllable_and_guides_prefer_the_truth():
    batch, steps = clip(each=1), torch.ones(1, 10, dtype=torch.bool)
    true, faulty = torch.eye(10)[None], torch.eye(10)[None, [0, 1, 2, 3, 1, 3, 2, 7, 8, 9]]
    assert attention.figures(true, batch, steps) == {"skips": 0, "repeats": 0, "focus": 1}
    assert attention.figures(faulty, batch, steps) == {"skips": 25, "repeats": 50, "focus": 1}
    assert (
        attention.off_diagonal(true, batch, steps)
        == 0
        < attention.off_diagonal(faulty, batch, steps)
    )
    assert attention.off_durations(true, batch, 1) == 0 < attention.off_durations(faulty, batch, 1)


def test_each_syllable_is_brought_within_its_bounds():
    tokens = tokens_of("妈骑马 banana")  # ^ m a | tch i | m a | b @ n ae n @ | .
    lengths = torch.tensor([[2.0, 0, 0, 30, 10, 4, 5, *[1] * 6, 90]])
    expected = [2, 3, 3, 15, 5, 4, 5, *[3] * 6, 20]
    assert syllables.bounded(lengths, tokens, 6, 20)[0].tolist() == pytest.approx(
        expected, abs=0.01
    )
    assert syllables.count(tokens) == 8


def test_retiming_keeps_frames_with_their_tokens():
    frames, lengths = torch.arange(6.0)[None, :, None], torch.tensor([[2.0, 4]])
    for durations, expected in (([2, 4], range(6)), ([4, 2], [0, 0.25, 0.75, 1.25, 2.5, 4.5])):
        made = syllables.retimed(frames, lengths, torch.tensor([durations]))
        assert made.flatten().tolist() == pytest.approx(list(expected), abs=1e-5)


def test_a_shift_moves_the_harmonics_of_a_mel():
    def buzz(hz):
        turns = np.arange(4096)[:, None] * np.arange(hz, 11_000, hz) / 24_000
        samples = np.cos(2 * np.pi * turns).mean(1) + np.random.default_rng(0).normal(0, 0.01, 4096)
        return torch.tensor(log_mel(samples.astype(np.float32), MelSettings())[8, :])

    head, low, high = PitchHead(MelSettings(), 1, HEAD), buzz(200), buzz(250)
    torch.testing.assert_close(head.shifted(low, torch.zeros(1)), low)
    moved = head.shifted(low, torch.tensor([1.25]).log())
    assert (moved - high)[:30].abs().mean() < 0.5 * (low - high)[:30].abs().mean()


def test_band_weights_run_from_low_to_high():
    model, errors = network("fastspeech2", band_weights=(3, 1)), torch.eye(80)[:, None, None]
    losses = [model.mel_loss(error, 0 * error, torch.ones(1, 1)) for error in errors]
    assert losses[0] / losses[-1] == pytest.approx(3)
    assert sum(losses) == pytest.approx(1)


def test_the_critic_ignores_padding_and_learns_to_tell_a_smooth_mel():
    critic, real = MelCritic(MelCriticConfig(width=8), network("tacotron2")), padded(clip()).mel
    smooth = torch.full_like(real, -5, requires_grad=True)
    losses, first = critic.losses(smooth, real)
    torch.testing.assert_close(critic.losses(smooth * (real != 0), real), (losses, first))
    (gradient,) = torch.autograd.grad(losses["adversarial"], smooth)
    assert gradient[:, :50].any(-1).all() and not gradient[:, 50:].any()
    optimiser = torch.optim.Adam(critic.parameters(), 0.01)
    for _ in range(20):
        optimiser.zero_grad()
        (own := critic.losses(smooth, real)[1]).backward()
        optimiser.step()
    assert own < 0.2 * first


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"reduction": []}, "start at 0"),
        ({"reduction": [(0, 3), (0.5, 2), (0.4, 1)]}, "rise"),
        ({"reduction": [(0, 7)]}, "largest_reduction"),
        ({"location": {"kernel": 20}}, "odd"),
        ({"limits": {"shortest": 1}}, "shortest"),
        ({"band_weights": []}, "band_weights"),
    ],
)
def test_a_bad_config_names_its_fault(changes, cause):
    with pytest.raises(ValidationError, match=cause):
        Tacotron2Config(**changes)
