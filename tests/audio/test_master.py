import numpy as np
import pytest

from huamei.audio.master import CEILING, HighPass, Limiter

RATE = 24000
TIME = np.arange(RATE) / RATE


def through(stage, samples, cuts=()):
    parts = [stage.process(part) for part in np.split(samples.astype(np.float32), cuts)]
    return np.concatenate([*parts, stage.finish()])


@pytest.mark.parametrize("kind", [HighPass, Limiter])
def test_cuts_change_nothing(kind):
    rng = np.random.default_rng(0)
    samples = rng.normal(0, 0.25, RATE)
    whole = through(kind(RATE), samples)
    assert len(whole) == RATE
    cuts = [0, 1, 2, *np.sort(rng.integers(2, RATE, 60))]
    np.testing.assert_array_equal(through(kind(RATE), samples, cuts), whole)


@pytest.mark.parametrize(
    ("hz", "low", "high"), [(0, 0, 1e-4), (10, 0, 0.1), (85, 0.94, 1.01), (1000, 0.99, 1.01)]
)
def test_high_pass_removes_rumble_and_keeps_low_voices(hz, low, high):
    filtered = through(HighPass(RATE), np.cos(2 * np.pi * hz * TIME))
    assert low <= np.abs(filtered[2000:-2000]).max() <= high


def test_limiter_leaves_quiet_sound_alone_and_scales_loud_sound_without_flattening_it():
    tone = np.sin(2 * np.pi * 200 * TIME).astype(np.float32)
    limited = through(Limiter(RATE), tone * np.where(TIME < 0.5, 0.5, 3))
    assert np.abs(limited).max() <= np.float32(CEILING)
    np.testing.assert_array_equal(limited[:11000], 0.5 * tone[:11000])
    np.testing.assert_allclose(limited[13000:23000], CEILING * tone[13000:23000], atol=1e-3)
