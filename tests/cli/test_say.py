import functools
import json
import os
import signal
import subprocess
import sys
import time
import types
from pathlib import Path

import numpy as np
import pytest

import huamei
from huamei.audio.files import read_audio, write_audio
from huamei.cli import main
from huamei.engine.subtitles import SubtitleWriter
from huamei.errors import TextError

TEXT = "明天早上八点，我们在学校门口见。See you there!"
load = functools.cache(huamei.load)


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(huamei, "load", load)


def files():
    return {str(path): path.read_bytes() for path in Path().rglob("*") if path.is_file()}


def test_the_command_says_what_the_library_says():
    options = {"lang": "zh", "speed": 1.5, "pitch": -2, "volume": -6, "pause": 1, "rate": 16000}
    argv = [word for name, value in options.items() for word in (f"--{name}", str(value))]
    assert main(["say", TEXT, "-o", "a.flac", "--subtitles", "a.json", *argv]) == 0
    speech = load().say(TEXT, **options)
    samples, rate = read_audio("a.flac")
    assert rate == 16000
    np.testing.assert_allclose(samples, speech.samples, atol=1e-4)
    data = json.loads(Path("a.json").read_text("utf-8"))
    assert [cue["text"] for cue in data["cues"]] == [TEXT[:16], TEXT[16:]]
    assert [word["text"] for word in data["words"]] == [word.text for word in speech.words]


def test_standard_output_gets_the_same_sound(capsysbinary):
    assert main(["say", TEXT, "-o", "a.wav"]) == main(["say", TEXT, "-o", "-"]) == 0
    streamed = np.frombuffer(capsysbinary.readouterr().out[44:], "<i2") / 32768
    np.testing.assert_allclose(streamed, read_audio("a.wav")[0], atol=1e-3)


def test_speech_is_marked_unless_asked_otherwise(capsys):
    main(["say", TEXT, "-o", "marked.mp3"])
    main(["say", TEXT, "-o", "plain.mp3", "--no-watermark"])
    write_audio("empty.wav", np.zeros(0), 8000)
    names = ("marked.mp3", "plain.mp3", "missing.mp3", "empty.wav")
    assert [main(["detect", name]) for name in names] == [0, 1, 2, 2]
    assert capsys.readouterr().out.startswith("watermark found")


def test_skipped_text_is_one_plain_line(capsys):
    assert main(["say", "你好กข。", "-o", "a.wav"]) == 0
    [line] = capsys.readouterr().err.splitlines()
    assert line.startswith("huamei: warning:")
    assert "กข" in line


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("。。。 -o old.wav", "nothing to speak"),
        ("好", "-o OUT.wav"),
        ("好 -o old.wav --speaker nobody", "nobody"),
        ("好 -o old.wav --voice ./nowhere", "nowhere"),
        ("好 -o old.wav --speed nan", "speed"),
        ("好 -o old.wav --rate 0", "rate"),
        ("好 -o old.wav --format mp3", "ending"),
        ("好 -o old.wav --subtitles no/a.srt", "no/a.srt"),
        ("好 -o old.wav --plot a.doc", "a.doc"),
        ("好 -o no/a.wav --subtitles old.srt", "no/a.wav"),
        ("好 -o a.txt", "must end in"),
        ("-f old.srt -o a.wav --subtitles ./old.srt", "is the input"),
        ("好 -o old.wav --each-line", "old.wav"),
        ("好 -o new --each-line --play", "cannot go with"),
        ("好 -o new --each-line --speed 9", "speed"),
    ],
)
def test_bad_input_gets_one_message_and_changes_nothing(capsys, arguments, cause):
    Path("old.wav").write_text("old")
    Path("old.srt").write_text("old")
    assert main(["say", *arguments.split()]) == 2
    [line] = capsys.readouterr().err.splitlines()
    assert cause in line
    assert files() == {"old.wav": b"old", "old.srt": b"old"}
    assert not Path("new").exists()


def test_subtitles_that_fail_last_keep_the_old_sound(monkeypatch, capsys):
    def full(_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(SubtitleWriter, "_end", full)
    Path("old.wav").write_text("old")
    assert main(["say", "好", "-o", "old.wav", "--subtitles", "a.srt"]) == 2
    assert "a.srt: No space" in capsys.readouterr().err
    assert files() == {"old.wav": b"old"}


def test_each_line_gets_a_numbered_file(capsys):
    assert (
        main(["say", "你好\n\n……\nGood night", "-o", "out", "--each-line", "--format", "flac"]) == 0
    )
    assert sorted(files()) == ["out/0001.flac", "out/0003.flac"]
    assert "line 3 gets no file" in capsys.readouterr().err
    expected = load().say("Good night").samples
    np.testing.assert_allclose(read_audio("out/0003.flac")[0], expected, atol=1e-4)


def test_lines_made_side_by_side_are_whole_and_in_order(monkeypatch):
    monkeypatch.setattr("huamei.cli.say._CHUNKS_AHEAD", 1)
    lines = [TEXT, *"一二三四五六七"]
    assert main(["say", "\n".join(lines), "-o", "out", "--each-line", "--threads", "2"]) == 0
    for name, line in zip(sorted(files()), lines, strict=True):
        np.testing.assert_allclose(read_audio(name)[0], load().say(line).samples, atol=1e-4)


def test_a_bad_line_of_markup_replaces_no_file(capsys):
    Path("0001.wav").write_text("old")
    text = "<speak>好</speak>\n<speak>好</spea>"
    with pytest.raises(TextError):
        load().say(text.split("\n")[1], ssml=True)
    assert main(["say", text, "-o", ".", "--each-line", "--ssml"]) == 2
    assert "line 2" in capsys.readouterr().err
    assert files() == {"0001.wav": b"old"}


def test_play_sends_all_the_sound_at_the_devices_rate(monkeypatch):
    heard, calls = [], []
    stream = types.SimpleNamespace(samplerate=48000.0, active=True, write=heard.append)
    stream.stop, stream.close = lambda: calls.append("drained"), lambda: calls.append("closed")
    device = types.SimpleNamespace(PortAudioError=ArithmeticError, OutputStream=lambda **_: stream)
    monkeypatch.setitem(sys.modules, "sounddevice", device)
    assert main(["say", TEXT, "--play", "-o", "a.wav"]) == 0
    np.testing.assert_allclose(np.concatenate(heard), read_audio("a.wav", 48000)[0], atol=1e-3)
    assert calls == ["drained", "closed"]


@pytest.mark.parametrize(
    ("module", "option"), [("sounddevice", ["--play"]), ("matplotlib.figure", ["--plot", "a.png"])]
)
def test_a_missing_extra_names_the_install_command(monkeypatch, capsys, module, option):
    monkeypatch.setitem(sys.modules, module, None)
    assert main(["say", "好", "-o", "a.wav", *option]) == 2
    assert f'pip install ".[{option[0][2:]}]"' in capsys.readouterr().err
    assert not files()


@pytest.mark.filterwarnings("error:Glyph")
def test_plot_draws_no_missing_glyphs():
    assert main(["say", TEXT, "--plot", "a.png"]) == 0
    assert files()["a.png"].startswith(b"\x89PNG")


def test_only_a_terminal_gets_a_progress_bar(monkeypatch, capsys):
    argv = ["say", "你好。" + " " * 600, "-o", "a.wav"]
    main(argv)
    assert not capsys.readouterr().err
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    main(argv)
    assert "/603" in capsys.readouterr().err


def start_a_book(*arguments):
    command = [sys.executable, "-m", "huamei", "say", "今天天气很好。" * 5000, *arguments]
    return subprocess.Popen(
        command,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        # A test run in the background inherits an ignored Ctrl-C.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_leaves_only_the_old_file(number):
    Path("old.flac").write_text("old")
    with start_a_book("-o", "old.flac", "--subtitles", "a.srt") as process:
        while process.poll() is None and not any(map(os.path.getsize, Path().glob(".*.flac"))):
            time.sleep(0.02)
        process.send_signal(number)
        assert process.communicate(timeout=120)[1] == b""
    assert process.returncode == 128 + number
    assert files() == {"old.flac": b"old"}


def test_a_closed_pipe_ends_it_quietly():
    with start_a_book("-o", "-", "--subtitles", "a.srt") as process:
        assert process.stdout.read(4) == b"RIFF"
        process.stdout.close()
        assert process.stderr.read() == b""
    assert process.returncode == 141
    assert not files()


def test_voices_lists_what_can_be_chosen(capsys):
    assert main(["voices"]) == 0
    shown, info = capsys.readouterr().out, load().info
    assert all(name in shown for name in [*info.speakers, *info.styles, info.licence, "(default)"])
