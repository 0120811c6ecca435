"""Check huamei's mel-cepstral distortion against published implementations.

    pip install pyworld pysptk nnmnkwii librosa "setuptools<81"      # needs a C++ compiler
    python benchmarks/mcd.py FOLDER_OF_AUDIO

The reference is WORLD's envelope, SPTK's mel cepstra, librosa's time warping and nnmnkwii's
distortion. It runs once on huamei's pitch track, which tests the arithmetic, and once on WORLD's
own (Harvest), which shows how much the choice of tracker matters. Each clip is compared with a
faster copy, a noisy copy and the next clip. The last row is the pair that the tests hold.
"""

import argparse
from itertools import pairwise
from pathlib import Path

import numpy as np

from huamei.audio.files import read_audio
from huamei.audio.mel import MelSettings
from huamei.audio.resampling import resample
from huamei.corpus.pitch import track
from huamei.evaluation.cepstra import ALPHA, ORDER
from huamei.evaluation.distortion import FRAME_SECONDS, analyse, distortion, is_sound
from huamei.evaluation.features import HOP, RATE


def published(real: np.ndarray, made: np.ndarray, harvest: bool) -> float:
    import librosa
    import pysptk
    import pyworld
    from nnmnkwii.metrics import melcd

    def cepstra(samples: np.ndarray) -> np.ndarray:
        sound = samples.astype(np.float64)
        if harvest:
            f0, _ = pyworld.harvest(sound, RATE, frame_period=1000 * FRAME_SECONDS)
        else:
            log_f0, voiced = track(samples, MelSettings(rate=RATE, hop=HOP))
            f0 = np.exp(log_f0, dtype=np.float64) * voiced
        power = pyworld.cheaptrick(sound, f0, np.arange(len(f0)) * FRAME_SECONDS, RATE)
        return pysptk.sp2mc(power[is_sound(power)], ORDER, ALPHA)[:, 1:]

    one, other = cepstra(real), cepstra(made)
    _, path = librosa.sequence.dtw(one.T, other.T, metric="euclidean")
    return melcd(one[path[:, 0]], other[path[:, 1]])


def glide(seconds: float, f0: float, start: float, end: float) -> np.ndarray:
    """A vowel whose one formant moves from `start` to `end` Hz."""
    time = np.arange(round(seconds * RATE))[:, None] / RATE
    harmonics = f0 * np.arange(1, RATE / 2 // f0)
    gains = 1 / (1 + ((harmonics - np.interp(time, [0, seconds], [start, end])) / 300) ** 2)
    return (0.1 * gains * np.sin(2 * np.pi * harmonics * time)).sum(axis=1).astype(np.float32)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path)
    parser.add_argument("--clips", type=int, default=4)
    args = parser.parse_args()
    paths = sorted(args.folder.iterdir())[: args.clips + 1]
    noise = np.random.default_rng(0)
    pairs = []
    for real, following in pairwise(read_audio(path, RATE)[0] for path in paths):
        hiss = 0.003 * noise.standard_normal(len(real), np.float32)
        faster = resample(real, RATE, RATE * 19 // 20)
        pairs += [("faster", real, faster), ("noisy", real, real + hiss), ("next", real, following)]
    pairs.append(("glides", glide(1.0, 120, 500, 1500), glide(0.8, 130, 700, 1900)))

    print("pair      huamei  published  with Harvest")
    gaps = []
    for name, real, made in pairs:
        ours = distortion(analyse(real, RATE), analyse(made, RATE)).mcd
        theirs = [published(real, made, harvest) for harvest in (False, True)]
        gaps.append(np.abs(np.subtract(theirs, ours)))
        print(f"{name:8}{ours:8.4f}{theirs[0]:11.4f}{theirs[1]:14.4f}")
    print("largest gap, dB {:11.4f}{:14.4f}".format(*np.max(gaps, axis=0)))


if __name__ == "__main__":
    main()
