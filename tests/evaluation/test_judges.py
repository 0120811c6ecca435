"""The figures called published come from the packages named, run on these same signals."""

import runpy
from pathlib import Path

import numpy as np
import pytest

from huamei.errors import OptionError
from huamei.evaluation import dnsmos
from huamei.evaluation.distortion import analyse, distortion, pesq, stoi, warp
from huamei.evaluation.similarity import embed, similarity

RATE = 16000
glide = runpy.run_path(str(Path(__file__).parents[2] / "benchmarks" / "mcd.py"))["glide"]


def babble(f0, start, end):
    """Three syllables a second, with a long pause in the middle."""
    syllable = glide(0.33, f0, start, end) * np.hanning(5280).astype(np.float32)
    sound = np.concatenate([np.tile(syllable, 4), np.zeros(RATE, np.float32), np.tile(syllable, 4)])
    return sound + hiss(len(sound), 1e-4)


def hiss(length, level):
    return (level * np.random.RandomState(0).standard_normal(length)).astype(np.float32)


def apart(real, made):
    return distortion(analyse(real, RATE), analyse(made, RATE))


def test_mcd_equals_the_published_implementations():  # see benchmarks/mcd.py
    found = apart(glide(1.0, 120, 500, 1500), glide(0.8, 130, 700, 1900))
    assert found.mcd == pytest.approx(1.1156, abs=0.01)
    assert found.f0_rmse_hz == pytest.approx(10, abs=1)
    assert found.f0_rmse_cents == pytest.approx(1200 * np.log2(130 / 120), abs=10)
    assert found.voicing_error < 0.05


def test_mcd_ignores_level_pace_and_silence():
    real = glide(1.0, 120, 500, 1500)
    assert apart(real, real) == (0, 0, 0, 0)
    assert apart(real, real / 4).mcd < 0.01
    assert apart(real, np.pad(glide(1.5, 120, 500, 1500), RATE // 2)).mcd < 1
    assert apart(real, glide(1.0, 120, 1500, 500)).mcd > 4


@pytest.mark.parametrize("level", [0.05, 0])
def test_a_whisper_or_silence_has_no_pitch_to_compare(level):
    found = apart(glide(1.0, 120, 500, 1500), hiss(RATE, level))
    assert found.f0_rmse_hz is None
    assert found.voicing_error > 0.9
    assert 4 < found.mcd < 100


def test_warping_finds_the_cheapest_path():
    one, other = np.random.default_rng(0).normal(size=(2, 30, 3))
    other = other[:19]
    cost = np.linalg.norm(one[:, None] - other, axis=2)
    least = np.full((31, 20), np.inf)
    least[0, 0] = 0
    for i, j in np.ndindex(cost.shape):
        least[i + 1, j + 1] = cost[i, j] + min(least[i, j], least[i, j + 1], least[i + 1, j])
    assert cost[warp(one, other)].sum() == pytest.approx(least[-1, -1])


def test_a_clip_too_long_to_warp_is_refused():
    with pytest.raises(OptionError, match="60 seconds"):
        analyse(np.zeros(61 * RATE, np.float32), RATE)


def test_dnsmos_equals_speechmos():
    sound = np.tile(babble(120, 500, 1500), 3)
    assert dnsmos.p808(sound, RATE) == pytest.approx(2.6309, abs=0.002)
    assert dnsmos.overall(sound, RATE) == pytest.approx(2.1748, abs=0.002)


def test_similarity_equals_resemblyzer():
    low, high = embed(babble(120, 500, 1500), RATE), embed(babble(230, 700, 1900) / 4, RATE)
    assert similarity([low], [high]) == pytest.approx(0.6022, abs=0.002)
    assert similarity([low, high], [high, low]) == pytest.approx(1)


@pytest.mark.parametrize("length", [0, 100, RATE])
def test_silence_is_judged_without_a_crash(length):
    silence = np.zeros(length, np.float32)
    assert 1 <= dnsmos.p808(silence, RATE) < 3
    assert np.linalg.norm(embed(silence, RATE)) == pytest.approx(1)


@pytest.mark.parametrize(("judge", "best"), [(pesq, 4.64), (stoi, 1)])
def test_a_copy_scores_less_with_noise(judge, best):
    if judge is pesq:
        pytest.importorskip("pesq")
    real = babble(120, 500, 1500)
    assert judge(real, real[:-100], RATE) == pytest.approx(best, abs=0.01)
    assert judge(real, real + hiss(len(real), 0.1), RATE) < 0.8 * best
    with pytest.raises(OptionError, match="as long as"):
        judge(real, real[:RATE], RATE)
