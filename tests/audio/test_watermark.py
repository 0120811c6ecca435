import hashlib
import tracemalloc

import numpy as np
import pytest

from huamei.audio import watermark
from huamei.audio.files import read_audio, write_audio
from huamei.audio.resampling import resample
from huamei.audio.watermark import THRESHOLD, Detector, Marker, detect


def vowels(seconds, rate, seed=0):
    """A breathy buzz that glides in pitch and swells four times a second."""
    rng = np.random.default_rng(seed)
    time = np.arange(int(seconds * rate)) / rate
    turns = np.cumsum(170 + 50 * np.sin(time * rng.uniform(3, 6))) / rate
    buzz = sum(np.sin(2 * np.pi * k * turns) / k for k in range(1, 30))
    sound = (buzz + 0.03 * rng.standard_normal(len(time))) * (1.2 + np.sin(25 * time))
    return (0.1 * sound).astype(np.float32)


@pytest.mark.parametrize("rate", [8000, 16000, 22050, 24000, 44100, 48000])
def test_the_mark_is_found_at_any_rate_and_only_when_present(rate):
    plain = vowels(3, rate)
    assert detect(Marker(rate).process(plain), rate).found
    assert detect(plain, rate).score < THRESHOLD - 8


@pytest.mark.parametrize("rate", [16000, 22050, 48000])
def test_the_result_is_the_same_however_the_input_is_cut(rate):
    plain = vowels(9, rate)
    cuts = np.sort([0, 1, 2, 2, *np.random.default_rng(1).integers(0, len(plain), 300)])
    marker = Marker(rate)
    pieces = [marker.process(piece) for piece in np.split(plain, cuts)]
    joined = np.concatenate([*pieces, marker.finish()])
    assert joined.dtype == np.float32
    assert len(joined) == len(plain)
    assert np.array_equal(joined, Marker(rate).process(plain))


def test_the_mark_is_faint_and_leaves_silence_and_its_input_alone():
    plain = np.concatenate([np.zeros(999), vowels(3, 24000), np.zeros(999)], dtype=np.float32)
    before = plain.copy()
    marked = Marker(24000).process(plain)
    assert np.array_equal(plain, before)
    assert not marked[:999].any()
    assert not marked[-900:].any()
    assert 10 * np.log10(np.sum(plain**2) / np.sum((marked - plain) ** 2)) > 22
    assert 20 * np.log10(np.abs(marked).max() / np.abs(plain).max()) < 0.7


@pytest.mark.parametrize("ending", ["mp3", "opus", "m4a"])
def test_it_survives_a_cut_a_gain_resampling_and_a_codec(tmp_path, ending):
    marked = Marker(24000).process(vowels(8, 24000))[77_777:][:72_000]
    write_audio(tmp_path / f"a.{ending}", resample(-0.05 * marked, 24000, 16000), 16000)
    assert detect(*read_audio(tmp_path / f"a.{ending}")).found


def test_a_marked_passage_is_located_in_a_long_recording_in_flat_memory():
    plain = vowels(10, 16000)
    marked = Marker(16000).process(vowels(3, 16000, seed=1))
    detector = Detector(16000)
    tracemalloc.start()
    for piece in [*[plain] * 10, marked, *[plain] * 20]:
        detector.process(piece)
    result = detector.finish()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert result.found
    assert result.time == pytest.approx(101.5, abs=1)
    assert peak < 12e6  # the sound itself is 19 MB


def test_sounds_that_repeat_with_the_chips_raise_no_alarm():
    time = np.arange(10 * 16000)
    noise = np.random.default_rng(0).standard_normal(len(time))
    for sound in (
        np.zeros(0),
        np.ones(5),
        np.zeros(len(time)),
        np.ones(len(time)),
        np.sin(time * np.pi / 8),
        1.0 * (time % 256 == 0),
        np.tile(noise[:256], 600),
        noise + np.roll(noise, 32),
    ):
        assert 0 <= detect(sound, 16000).score < THRESHOLD - 8


def test_the_evidence_is_a_likelihood_ratio():
    """The false-alarm bound rests on this."""
    frames = vowels(1.2, 12000).reshape(-1, watermark._WINDOW)
    assert np.exp(watermark._evidence(frames)).mean(1) == pytest.approx(1, abs=1e-5)


def test_the_mark_never_changes():
    """A new key or shape would hide the sound that earlier releases made."""
    clicks = (np.arange(100_000) % 97 == 0).astype(np.float32)
    echoes = np.rint(Marker(24000).process(clicks) * 10).astype(np.int8)
    assert hashlib.sha256(echoes.tobytes()).hexdigest()[:16] == "e6312358d2d4ec3d"
