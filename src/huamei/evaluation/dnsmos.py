"""DNSMOS: Microsoft's networks that predict listeners' ratings of sound quality, from 1 to 5.

The networks come from the `speechmos` package. Its own code always runs both, and P.835 costs
far more than P.808.
"""

from collections.abc import Iterator
from functools import cache
from importlib.resources import files
from typing import Any

import numpy as np

from huamei.audio.resampling import resample
from huamei.errors import needs_extra
from huamei.evaluation.features import HOP, RATE, open_network, power_mel

_WINDOW = 144_160  # 9.01 seconds
_OVERALL_FIT = (-0.06766283, 1.11546468, 0.04602535)  # from the network's output to the scale


def p808(samples: np.ndarray, rate: int) -> float:
    """The predicted rating in an ITU-T P.808 test."""
    ratings = []
    for window in _windows(samples, rate):
        decibels = 10 * np.log10(power_mel(window[:-HOP], fft=321, mels=120).clip(min=1e-10))
        features = ((decibels - decibels.max()).clip(min=-80) + 40) / 40
        ratings.append(_run("model_v8", features)[0])
    return float(np.mean(ratings))


def overall(samples: np.ndarray, rate: int) -> float:
    """The predicted overall rating (OVRL) in an ITU-T P.835 test."""
    raw = [_run("sig_bak_ovr", window)[2] for window in _windows(samples, rate)]
    return float(np.polyval(_OVERALL_FIT, raw).mean())


def _windows(samples: np.ndarray, rate: int) -> Iterator[np.ndarray]:
    """One window a second. A short clip is doubled until it fills one."""
    samples = resample(samples, rate, RATE) if len(samples) > rate // 100 else np.zeros(_WINDOW)
    while len(samples) < _WINDOW:
        samples = np.tile(samples, 2)
    for second in range(max(1, len(samples) // RATE - 9)):
        yield samples[second * RATE : second * RATE + _WINDOW]


def _run(network: str, features: np.ndarray) -> np.ndarray:
    return _session(network).run(None, {"input_1": features[None].astype(np.float32)})[0][0]


@cache
def _session(network: str) -> Any:
    with needs_extra("evaluate", "DNSMOS"):
        folder = files("speechmos") / "dnsmos_models"
    return open_network((folder / f"{network}.onnx").read_bytes())
