import numpy as np
import pytest

from huamei.audio.mel import MelSettings, log_mel, mel_bank, stft

NOISE = np.random.default_rng(0).standard_normal(300_001).astype(np.float32) / 10


def test_stft_is_pytorchs():
    import torch

    window = torch.hann_window(512)
    expected = torch.stft(torch.tensor(NOISE[:5000]), 512, 128, window=window, return_complex=True)
    np.testing.assert_allclose(stft(NOISE[:5000], 512, 128), expected.T.numpy(), atol=1e-4)


def test_filters_have_unit_area_and_are_linear_below_a_kilohertz():
    bank = mel_bank(24000, 8192, 80)
    assert bank.sum(0) * 24000 / 8192 == pytest.approx(1, abs=0.01)
    steps = np.diff(bank.argmax(0) * 24000 / 8192)
    assert steps[:20] == pytest.approx(42, abs=3)
    assert steps[-1] > 400


def test_log_mel_is_the_same_across_its_internal_blocks():
    expected = np.log(np.abs(stft(NOISE, 1024, 256)) @ mel_bank(24000, 1024, 80) + 3e-5)[:-1]
    np.testing.assert_allclose(log_mel(NOISE, MelSettings()), expected, atol=1e-4)


@pytest.mark.parametrize("length", [0, 1, 255, 256, 1000])
def test_there_is_a_frame_for_each_whole_hop(length):
    mel = log_mel(NOISE[:length], MelSettings())
    assert (mel.shape, mel.dtype) == ((length // 256, 80), np.float32)
