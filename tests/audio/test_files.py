import os
import resource
import sys
import threading
import wave
import weakref

import av
import numpy as np
import pytest
import soundfile

from huamei.audio import codecs
from huamei.audio.files import AudioWriter, atomic_path, read_audio, write_audio
from huamei.errors import FileError, MissingExtraError


def sweep(rate, seconds=1.0):
    time = np.arange(int(rate * seconds)) / rate
    return (0.4 * np.sin(2 * np.pi * (200 + 150 * time) * time)).astype(np.float32)


@pytest.mark.parametrize("rate", [8000, 22050, 24000, 44100, 96000])
@pytest.mark.parametrize(
    "format", ["wav", "flac", "mp3", "opus", "plain opus", "ogg", "m4a", "WAV"], indirect=True
)
def test_a_file_reads_back_in_time_with_what_was_written(tmp_path, format, rate):
    path = tmp_path / f"声音.{format}"
    with AudioWriter(path, rate) as writer:
        for piece in np.array_split(sweep(rate), 7):
            writer.write(piece)
    samples, _ = read_audio(path, rate)
    assert samples.dtype == np.float32
    assert rate <= len(samples) <= rate + (2048 if format == "m4a" else 2)
    assert np.std(samples[:rate] - sweep(rate)) < (2e-5 if format in ("wav", "flac") else 0.04)
    assert list(tmp_path.iterdir()) == [path]


def test_other_programs_find_the_true_length(tmp_path):
    for ending in ("wav", "mp3"):
        write_audio(tmp_path / f"a.{ending}", sweep(22050, 4), 22050)
    with wave.open(str(tmp_path / "a.wav")) as file:
        assert file.getnframes() == 88200
    with av.open(tmp_path / "a.mp3") as file:
        assert sum(frame.samples for frame in file.decode(audio=0)) == 88200


def test_a_long_mp3_has_no_clicks_where_blocks_meet(tmp_path):
    write_audio(tmp_path / "a.mp3", sweep(24000, 9), 24000)
    whole = soundfile.read(tmp_path / "a.mp3", dtype="float32")[0]
    np.testing.assert_allclose(read_audio(tmp_path / "a.mp3")[0], whole, atol=1e-6)


@pytest.mark.parametrize("subtype", ["PCM_U8", "PCM_24", "PCM_32", "FLOAT"])
def test_stereo_of_any_depth_becomes_mono(tmp_path, subtype):
    soundfile.write(tmp_path / "a.wav", np.outer(sweep(48000), [2, 0]), 48000, subtype)
    samples, rate = read_audio(tmp_path / "a.wav", 16000)
    assert rate == 16000
    assert np.std(samples - sweep(16000)) < 0.005


@pytest.mark.parametrize("name", ["a.wav", "a.mp3", "a.m4a", "a.aac"])
@pytest.mark.parametrize("content", [None, b"", b"ffconcat version 1.0\nfile real.wav\n"])
def test_an_unreadable_file_is_named(tmp_path, monkeypatch, name, content):
    monkeypatch.chdir(tmp_path)
    write_audio("real.wav", sweep(8000), 8000)
    if content is not None:
        (tmp_path / name).write_bytes(content)
    with pytest.raises(FileError, match=f"cannot read {name}"):
        read_audio(name)


def test_samples_that_are_not_numbers_are_refused(tmp_path):
    soundfile.write(tmp_path / "a.wav", np.array([0, np.nan]), 8000, "FLOAT")
    with pytest.raises(FileError, match="not finite"):
        read_audio(tmp_path / "a.wav")


def test_opus_needs_no_extra(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "av", None)
    write_audio(tmp_path / "a.opus", sweep(8000), 8000)
    assert len(read_audio(tmp_path / "a.opus")[0]) == 8000


def test_aac_names_its_extra(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "av", None)
    with pytest.raises(MissingExtraError, match=r"\[aac\]"):
        write_audio(tmp_path / "a.m4a", sweep(8000), 8000)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("ending", ["wav", "flac", "mp3", "opus", "m4a"])
def test_ctrl_c_keeps_the_old_file(tmp_path, ending):
    path = tmp_path / f"a.{ending}"
    path.write_text("old")
    with pytest.raises(KeyboardInterrupt), AudioWriter(path, 24000) as writer:
        writer.write(sweep(24000))
        raise KeyboardInterrupt
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]


@pytest.mark.parametrize("room", [0.3, 0.99])
@pytest.mark.parametrize(
    "format", ["wav", "flac", "mp3", "opus", "plain opus", "aac", "m4a"], indirect=True
)
def test_running_out_of_room_keeps_the_old_file(tmp_path, format, room):
    path = tmp_path / f"a.{format}"
    write_audio(path, sweep(24000, 2), 24000)
    old, limits = path.read_bytes(), resource.getrlimit(resource.RLIMIT_FSIZE)
    with pytest.raises(FileError, match=rf"a\.{format}: File too large"):
        try:
            resource.setrlimit(resource.RLIMIT_FSIZE, (int(room * len(old)), limits[1]))
            write_audio(path, sweep(24000, 2), 24000)
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert [file.read_bytes() for file in tmp_path.iterdir()] == [old]


def test_a_wav_too_big_for_riff_becomes_rf64(tmp_path, monkeypatch):
    monkeypatch.setattr(codecs, "_LARGEST_RIFF", 1000)
    write_audio(path := tmp_path / "a.wav", sweep(8000), 8000)
    assert soundfile.info(path).format == "RF64"
    np.testing.assert_allclose(read_audio(path)[0], sweep(8000)[18:], atol=2e-5)
    with av.open(path) as file:
        assert sum(frame.samples for frame in file.decode(audio=0)) == 8000 - 18


def test_a_finished_writer_holds_no_codec(tmp_path):
    with AudioWriter(tmp_path / "a.mp3", 8000) as writer:
        encoder = weakref.ref(writer._encoder)
        writer.finish()
        assert encoder() is None


@pytest.mark.parametrize(
    ("name", "cause"),
    [("a.txt", "must end in"), ("no/a.wav", "does not exist"), ("dir.wav", "is a folder")],
)
def test_a_bad_output_says_why(tmp_path, name, cause):
    (tmp_path / "dir.wav").mkdir()
    with pytest.raises(FileError, match=cause):
        write_audio(tmp_path / name, sweep(8000), 8000)


def test_permissions_and_links_are_kept(tmp_path):
    plain, real, link = tmp_path / "plain", tmp_path / ("x" * 255), tmp_path / "link"
    plain.touch()
    with atomic_path(real) as temporary:
        temporary.write_text("one")
    assert real.stat().st_mode == plain.stat().st_mode
    real.chmod(0o600)
    link.symlink_to(real)
    with atomic_path(link) as temporary:
        assert temporary.stat().st_mode & 0o777 == 0o600
        temporary.write_text("two")
    assert link.is_symlink()
    assert (real.read_text(), real.stat().st_mode & 0o777) == ("two", 0o600)


@pytest.mark.parametrize(("name", "magic"), [("pipe", b"RIFF"), ("pipe.opus", b"OggS")])
def test_a_pipe_is_written_to_and_not_replaced(tmp_path, name, magic):
    path, received = tmp_path / name, []
    os.mkfifo(path)
    reader = threading.Thread(target=lambda: received.append(path.read_bytes()), daemon=True)
    reader.start()
    write_audio(path, sweep(8000), 8000)
    reader.join(60)
    assert path.is_fifo()
    assert received[0].startswith(magic)


def test_flac_takes_a_rate_that_its_frames_cannot_state(tmp_path):
    write_audio(tmp_path / "a.flac", sweep(95999), 95999)
    samples, rate = read_audio(tmp_path / "a.flac")
    assert (len(samples), rate) == (96000, 96000)
