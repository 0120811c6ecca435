import json
import os
import shutil
import signal
import socket
import subprocess
import sys
import time

import numpy as np
import pytest
import torch
from safetensors.torch import load_file
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

import huamei
from huamei.cli import main
from huamei.errors import FileError, TrainingError
from huamei.models.convolutional import Convolutional
from huamei.training.commands import export, train
from huamei.training.config import Budget
from huamei.training.run import Run
from huamei.training.source import Source
from huamei.training.trainer import Trainer

STEPS = 120
SETTINGS = {"checkpoint_seconds": 0.2, "validations": 3, "spec_augment": {}}


def from_scratch(prepared, folder, config, steps=STEPS, **options):
    budget = Budget(steps=steps)
    return train(prepared.path, folder, config=config, start="scratch", budget=budget, **options)


def command(prepared, folder, config, steps):
    arguments = [prepared.path, "-o", folder, "--config", config, "--from", "scratch"]
    return ["train", *map(str, arguments), "--steps", str(steps)]


@pytest.fixture(scope="module", autouse=True)
def one_thread():
    """Sums depend on the thread count, and runs are compared across processes."""
    before = torch.get_num_threads()
    torch.set_num_threads(1)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("OMP_NUM_THREADS", "1")
        yield
    torch.set_num_threads(before)


@pytest.fixture(scope="module")
def finished(prepared, tiny, tmp_path_factory):
    folder = tmp_path_factory.mktemp("finished") / "run"
    from_scratch(prepared, folder, tiny(**SETTINGS))
    return Run(folder)


def test_it_learns_and_logs_scalars_pictures_and_sound(finished):
    events = EventAccumulator(str(finished.logs)).Reload()
    for name in ("acoustic/mel", "acoustic/duration", "vocoder/spectral"):
        first, *_, last = events.Scalars(name)
        assert last.value < 0.75 * first.value
    assert [event.step for event in events.Scalars("validation/total")] == [40, 80, 120]
    assert events.Tags()["images"] == ["validation/mel_pitch_alignment"]
    assert "validation/synthesised" in events.Tags()["audio"]


def test_speakers_and_styles_reach_the_sound(finished):
    voice, text = huamei.load(finished.voice), "这家饭馆的菜真好吃！"
    assert list(voice.info.speakers) == ["mei", "jun"]
    assert voice.info.speakers["jun"].prosody == {"zh": "jun", "yue": "mei", "en": "mei"}
    assert voice.say(text, style="lively").duration < 0.97 * voice.say(text, style="calm").duration
    pitch = finished.source().network("acoustic").pitch_mean
    assert 12 * (pitch[0] - pitch[1]).item() / np.log(2) == pytest.approx(4, abs=1.5)


def test_a_run_killed_twice_ends_exactly_as_one_left_alone(finished, prepared, tiny, tmp_path):
    run = Run(tmp_path / "run")
    arguments, step = command(prepared, run.folder, tiny(**SETTINGS), STEPS), 0
    for number, status in ((signal.SIGKILL, -signal.SIGKILL), (signal.SIGINT, 130)):
        with subprocess.Popen([sys.executable, "-m", "huamei", *arguments]) as process:
            while run.checkpoint()[0].step == step and process.poll() is None:
                time.sleep(0.01)
            process.send_signal(number)
        assert process.returncode == status
        before, step = step, run.checkpoint()[0].step
        assert before < step < STEPS
    assert main(arguments) == 0
    torch.testing.assert_close(run.checkpoint()[1], finished.checkpoint()[1], rtol=0, atol=0)


def test_two_processes_train_one_voice_on_different_batches(prepared, tiny, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = str(free.getsockname()[1])
    launcher = [sys.executable, "-m", "torch.distributed.run", "--nproc-per-node", "2"]
    launcher += ["--master-addr", "127.0.0.1", "--master-port", port, "-m", "huamei"]
    arguments = command(prepared, tmp_path / "two", config := tiny(), 1)
    subprocess.run(
        [*launcher, *arguments], check=True, env={**os.environ, "GLOO_SOCKET_IFNAME": "lo"}
    )
    assert huamei.load(tmp_path / "two" / "voice").say("你好").duration > 0
    from_scratch(prepared, tmp_path / "one", config, 1)
    key = "acoustic/exp_avg/decoder.head.weight"  # after one step, a share of the mean gradient
    one, two = (Run(tmp_path / name).checkpoint()[1][key].flatten() for name in ("one", "two"))
    assert 0.5 < torch.cosine_similarity(one, two, 0) < 0.9999


def test_a_run_is_never_overwritten_by_another(finished, prepared, tiny, tmp_path):
    before = (finished.folder / "checkpoint.safetensors").read_bytes()
    with pytest.raises(TrainingError, match=r"another run.*config key seed"):
        from_scratch(prepared, finished.folder, tiny(**SETTINGS, seed=1))
    with finished.claim(), pytest.raises(TrainingError, match="another process"):
        from_scratch(prepared, finished.folder, tiny(**SETTINGS))
    assert (finished.folder / "checkpoint.safetensors").read_bytes() == before
    (tmp_path / "notes.txt").write_text("mine")
    with pytest.raises(TrainingError, match="holds other files"):
        from_scratch(prepared, tmp_path, tiny())
    with pytest.raises(FileError, match="not a voice's"):
        export(finished.folder, tmp_path)
    assert [path.name for path in tmp_path.iterdir()] == ["notes.txt"]


def test_a_larger_budget_goes_on_and_a_newer_format_is_refused(finished, prepared, tiny, tmp_path):
    run = Run(shutil.copytree(finished.folder, tmp_path / "moved"))
    (run.voice / "README.md").write_text("My own card")
    from_scratch(prepared, run.folder, tiny(**SETTINGS), STEPS + 2)
    assert (run.voice / "README.md").read_text() == "My own card"
    assert run.checkpoint()[0].step == STEPS + 2
    (run.folder / "run.json").write_text(json.dumps({"format": 2}))
    with pytest.raises(TrainingError, match="format 2"):
        export(run.folder, tmp_path / "voice")


def test_nan_stops_training_and_keeps_the_last_good_checkpoint(
    prepared, tiny, tmp_path, monkeypatch
):
    forward = Convolutional.forward

    def failing(self, batch, progress):
        outcome = forward(self, batch, progress)
        outcome.losses["mel"] *= float("nan") if progress >= 0.5 else 1
        return outcome

    monkeypatch.setattr(Convolutional, "forward", failing)
    with pytest.raises(TrainingError, match="step 4: not finite: acoustic/mel"):
        from_scratch(prepared, tmp_path, tiny(checkpoint_seconds=1e-9), 6)
    position, state = Run(tmp_path).checkpoint()
    assert position.step == 3
    assert all(value.isfinite().all() for value in state.values())


def test_early_stopping_keeps_the_best_weights(prepared, tiny, tmp_path, monkeypatch):
    totals = iter([3.0, 1.0, 2.0, 2.0])
    monkeypatch.setattr(Trainer, "validate", lambda *_: {"total": next(totals)})
    from_scratch(prepared, tmp_path, tiny(validations=8, patience=2, accumulate=2), 8)
    position, state = Run(tmp_path).checkpoint()
    assert position.step == 4
    best, kept = (load_file(tmp_path / part / "acoustic.safetensors") for part in ("best", "voice"))
    torch.testing.assert_close(kept, best)
    assert not torch.equal(
        kept["decoder.head.bias"], state["acoustic/weights/decoder.head.bias"].half()
    )


def test_adapting_the_bundled_voice_for_a_time_with_a_frozen_encoder(prepared, tmp_path):
    arguments = [str(prepared.path), "-o", str(tmp_path), "--minutes", "0.02"]
    assert main(["train", *arguments, "--freeze", "encoder"]) == 0
    assert Run(tmp_path).checkpoint()[0].seconds >= 1.2
    base, adapted = (Source.of_voice(v).network("acoustic") for v in (None, tmp_path / "voice"))
    torch.testing.assert_close(
        adapted.encoder.state_dict(), base.encoder.state_dict(), rtol=0, atol=0
    )
    assert not torch.equal(adapted.decoder.head.weight, base.decoder.head.weight)
    assert not torch.equal(adapted.tokens.tone.weight, base.tokens.tone.weight)
    voice, bundled = huamei.load(tmp_path / "voice"), huamei.load()
    assert list(voice.info.speakers) == ["mei", "jun"]
    text = "佢哋喺度飲茶。"  # jun recorded no Cantonese
    expected = bundled.say(text).duration
    assert voice.say(text, speaker="jun").duration == pytest.approx(expected, rel=0.15)


def test_a_small_corpus_leaves_the_encoder_alone_by_default(prepared, tmp_path):
    train(prepared.path, tmp_path, budget=Budget(steps=2))
    base, adapted = (Source.of_voice(v).network("acoustic") for v in (None, tmp_path / "voice"))
    for part in ("tokens", "encoder"):
        before, after = (getattr(network, part).state_dict() for network in (base, adapted))
        torch.testing.assert_close(after, before, rtol=0, atol=0)
    assert not (adapted.cast.prosody.weight[0] == base.cast.prosody.weight).all(1).any()


def test_the_vocoder_alone_can_be_tuned_and_paired_with_another_run(
    finished, prepared, tiny, tmp_path
):
    options = {"start": str(finished.folder), "freeze": ["acoustic"], "budget": Budget(steps=2)}
    tuned = train(prepared.path, tmp_path / "run", config=tiny(predicted_mels=1), **options)
    for half, same in (("acoustic", True), ("vocoder", False)):
        before, after = (load_file(v / f"{half}.safetensors") for v in (finished.voice, tuned))
        assert all(torch.equal(before[key], after[key]) for key in before) == same
    assert (
        main(["export", str(tuned), "-o", str(tmp_path / "v"), "--vocoder", str(finished.folder)])
        == 0
    )
    assert huamei.load(tmp_path / "v").info.graphs == huamei.load(finished.voice).info.graphs


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--config", "tacotron9"], "unknown config"),
        (["--freeze", "brain"], "cannot freeze 'brain'"),
        (["--freeze", "acoustic,vocoder"], "nothing left"),
        (["--from", "nowhere"], "unknown voice"),
        (["--minutes", "nan"], "--minutes"),
    ],
)
def test_bad_arguments_exit_2_and_leave_the_folder_free(
    prepared, tmp_path, capsys, arguments, cause
):
    assert main(["train", str(prepared.path), "-o", str(tmp_path), *arguments]) == 2
    assert cause in capsys.readouterr().err
    assert Run(tmp_path).record() is None


def test_a_config_that_does_not_fit_the_start_is_refused(prepared, tiny, tmp_path):
    with pytest.raises(TrainingError, match="do not fit the starting weights"):
        train(prepared.path, tmp_path, config=tiny())


def test_many_passes_over_a_small_corpus_are_blended_with_the_start(
    finished, prepared, tiny, tmp_path
):
    frames = sum(clip.frames for clip in prepared.clips if clip.split == "train")
    config = tiny(rehearsal=0, small_corpus={"passes": 400 / frames})  # one step's worth
    train(prepared.path, tmp_path, config=config, start=str(finished.voice), budget=Budget(steps=6))
    start, kept = (
        load_file(v / "acoustic.safetensors") for v in (finished.voice, tmp_path / "voice")
    )
    learned = Run(tmp_path).checkpoint()[1]
    for key, share in (("decoder.head.weight", 6**-0.2), ("cast.speaker.weight", 1)):
        expected = start[key].float().lerp(learned[f"acoustic/weights/{key}"], share)
        torch.testing.assert_close(kept[key], expected.half(), rtol=2e-3, atol=1e-4)
