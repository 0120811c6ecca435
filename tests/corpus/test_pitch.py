import numpy as np
import pytest

from huamei.audio.mel import MelSettings
from huamei.corpus.pitch import track


def voice(hertz, rate, first=1):
    """Harmonics from the `first` up, with a pitch for each sample."""
    phase = 2 * np.pi * np.cumsum(hertz) / rate
    return (0.1 * sum(np.sin(n * phase) / n for n in range(first, 12))).astype(np.float32)


@pytest.mark.parametrize("rate", [16000, 22050, 24000])
@pytest.mark.parametrize(("start", "end", "first"), [(110, 66, 1), (100, 140, 3), (240, 480, 1)])
def test_glides_are_followed_even_without_their_fundamental(rate, start, end, first):
    hertz = np.geomspace(start, end, rate // 2)
    log_f0, voiced = track(voice(hertz, rate, first), MelSettings(rate))
    assert len(log_f0) == len(hertz) // 256
    assert voiced[3:-3].all()
    assert np.abs(log_f0 - np.log(hertz[::256][: len(log_f0)]))[3:-3].max() < 0.02


def test_hiss_over_a_hum_is_unvoiced_and_interpolated():
    hiss = np.diff(np.random.default_rng(0).normal(0, 0.02, 7204), 4).astype(np.float32)
    hum = 0.1 * voice(np.full(7200, 100), 24000)
    parts = [voice(np.full(7200, 150), 24000), hiss + hum, voice(np.full(7200, 200), 24000)]
    log_f0, voiced = track(np.concatenate(parts), MelSettings())
    assert not voiced[32:53].any()
    assert (np.diff(log_f0[32:53]) > 0).all()


def test_creak_does_not_drop_an_octave():
    samples = voice(np.full(24000, 180), 24000)
    samples[9000:13000] += 0.7 * voice(np.full(4000, 90), 24000)
    log_f0, voiced = track(samples, MelSettings())
    assert voiced[3:-3].all()
    assert np.abs(log_f0 - np.log(180)).max() < 0.05


@pytest.mark.parametrize("count", [0, 255, 256, 5000])
def test_silence_has_a_finite_track(count):
    log_f0, voiced = track(np.zeros(count, np.float32), MelSettings())
    assert len(log_f0) == count // 256
    assert np.isfinite(log_f0).all()
    assert not voiced.any()
