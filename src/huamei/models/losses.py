"""Masked and spectral losses."""

from functools import cache

import torch
from torch import Tensor
from torch.nn import functional

from huamei.audio.mel import FLOOR, MelSettings, mel_bank

_SCALES = ((256, 20), (512, 48), (1024, 100), (2048, 160))  # FFT size, mel bands


def masked_mean(values: Tensor, weights: Tensor) -> Tensor:
    return (values * weights).sum() / weights.sum()


def stft(samples: Tensor, fft: int, hop: int) -> Tensor:
    """(batch, samples) -> complex (batch, frames, bins); frame i is centred on sample i * hop."""
    padded = functional.pad(samples.float()[:, None], (fft // 2, fft // 2), mode="reflect")[:, 0]
    window = torch.hann_window(fft, device=samples.device)
    return torch.fft.rfft(padded.unfold(1, fft, hop) * window)


def magnitude(samples: Tensor, fft: int, hop: int) -> Tensor:
    """Several times quicker than `abs`, forward and backward, and smooth at zero."""
    real, imaginary = torch.view_as_real(stft(samples, fft, hop)).square().unbind(-1)
    return (real + imaginary + 1e-14).sqrt()


@cache
def _bank(rate: int, fft: int, mels: int, device: torch.device) -> Tensor:
    return torch.tensor(mel_bank(rate, fft, mels), dtype=torch.float32, device=device)


def mel_distance(made: Tensor, real: Tensor, audio: MelSettings) -> Tensor:
    """L1 between the log mels of two batches of samples."""
    with torch.autocast(made.device.type, enabled=False):
        bank = _bank(audio.rate, audio.fft, audio.mels, made.device)
        ours, theirs = (magnitude(samples, audio.fft, audio.hop) for samples in (made, real))
        return _log_distance(ours @ bank, theirs @ bank)


def _log_distance(ours: Tensor, theirs: Tensor) -> Tensor:
    return functional.l1_loss((ours + FLOOR).log(), (theirs + FLOOR).log())


def _flatness(spectrum: Tensor) -> Tensor:
    """For 32 bands, log of geometric over arithmetic mean: low for harmonics, high for noise."""
    bands = (spectrum[..., 1:] + 1e-3).unflatten(-1, (32, -1))
    flatness = bands.log().mean(-1) - bands.mean(-1).log()
    return (flatness[:, :-2] + flatness[:, 1:-1] + flatness[:, 2:]) / 3


def spectral_distances(made: Tensor, real: Tensor, rate: int) -> tuple[Tensor, Tensor]:
    """L1 between log mels at four resolutions, and between spectral flatnesses.

    Mel bands cannot tell harmonics from noise; without flatness, fricatives buzz.
    """
    with torch.autocast(made.device.type, enabled=False):
        distances = []
        for fft, mels in _SCALES:
            ours, theirs = (magnitude(samples, fft, fft // 4) for samples in (made, real))
            bank = _bank(rate, fft, mels, made.device)
            distances.append(_log_distance(ours @ bank, theirs @ bank))
            if fft == 1024:
                flatness = functional.l1_loss(_flatness(ours), _flatness(theirs))
        return torch.stack(distances).mean(), flatness
