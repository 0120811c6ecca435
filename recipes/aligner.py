r"""Train the aligner that ships with the package, from a flat start.

    python recipes/aligner.py CORPUS... --work FOLDER \
        -o src/huamei/corpus/align/pretrained.safetensors

A corpus's name starts with its language, as in zh-common-voice. Each gives at most 25 minutes and
1 more for each 3 speakers, so that no one voice or language leads. Every fifth
recording is never used, which leaves them for benchmarks/prepare.py. Each epoch hears the speech
through other rooms, noises, vocal tracts and telephone lines. A corpus named twice counts twice.

The shipped weights heard the bundled voice's public corpora, and three times over, 3 minutes of
English by Kokoro's am_michael and zm_yunxi. Without men, it takes their English for wrong.
"""

import argparse
import random
import re
from functools import partial
from pathlib import Path

import numpy as np

from huamei.audio.mel import MelSettings, mel_bank
from huamei.corpus.align import Example
from huamei.corpus.align.flat import fit
from huamei.corpus.align.hmm import with_pauses
from huamei.corpus.align.network import BANDS, bands
from huamei.corpus.frames import read_frames
from huamei.corpus.layouts import read_corpus
from huamei.corpus.signal import extract, frames_path
from huamei.errors import TextError
from huamei.text import FrontEnd
from huamei.text.tokens import tokenize

SETTINGS = MelSettings()
_BANK = mel_bank(SETTINGS.rate, SETTINGS.fft, SETTINGS.mels)
HERTZ = bands(np.log(np.fft.rfftfreq(SETTINGS.fft, 1 / SETTINGS.rate)[_BANK.argmax(0)])[None])[0]


def mel_of(path: Path) -> np.ndarray:
    return read_frames(path, SETTINGS).mel


def examples_of(source: Path, work: Path) -> list[Example]:
    utterances = [u for at, u in enumerate(read_corpus(source).utterances) if at % 5]
    random.Random(0).shuffle(utterances)
    minutes = 25 + min(30, len({utterance.speaker for utterance in utterances}) // 3)
    front_end, examples, frames = FrontEnd(), [], 0
    for utterance in utterances:
        if source.name == "en-synthetic" and re.search(r"\bI\b(?!')", utterance.text):
            continue  # its synthesiser drops that word
        try:
            sentence = front_end.transcript(utterance.text, source.name.split("-")[0])
            tokens = with_pauses(tokenize(sentence.units, breaths=False))
        except TextError:
            continue
        if sentence.skipped or not sentence.units or extract([utterance], work, SETTINGS):
            continue
        examples.append(Example(partial(mel_of, frames_path(work, utterance.key)), tokens))
        frames += len(examples[-1].mel())
        if frames * SETTINGS.hop / SETTINGS.rate > 60 * minutes:
            break
    print(f"{source.name}: {frames * SETTINGS.hop / SETTINGS.rate / 60:.0f} minutes", flush=True)
    return examples


def distort(magnitudes: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """(frames, BANDS) -> the same speech in other conditions."""

    def colour(spread: float) -> np.ndarray:
        return np.exp(np.interp(np.arange(BANDS), [0, 8, 16, 24, 33], rng.normal(0, spread, 5)))

    source = np.interp(HERTZ * np.exp(rng.normal(0, 0.08)), HERTZ, np.arange(BANDS))
    blur = rng.choice([1, 1, 1, 2])  # hides a high voice's harmonics, as a low voice's are hidden
    warp = (1 - np.abs(np.arange(BANDS)[:, None] - source) / blur).clip(0) / blur * colour(0.3)
    power = (magnitudes @ warp.astype(np.float32)) ** 2
    if rng.random() < 0.25:  # a room's echo
        dry, gain, decay = power.copy(), rng.uniform(0.01, 0.1), rng.uniform(0.6, 0.85)
        for delay in range(1, 16):
            power[delay:] += gain * decay**delay * dry[:-delay]
    if rng.random() < 0.45:
        shape = (colour(0.6) * HERTZ ** -rng.uniform(0, 1)) ** 2
        level = power.mean() / shape.mean() * 10 ** (-rng.uniform(5, 30) / 10)
        flicker = np.exp(0.55 * rng.standard_normal(power.shape, np.float32))
        power += (level * shape).astype(np.float32) * flicker
    if rng.random() < 0.2:  # a low sample rate, or a telephone
        cutoff = rng.choice([3400, 3800, 3800, 5300])
        power /= 1 + (HERTZ / cutoff).clip(max=1.5) ** 80
        power /= 1 + (rng.choice([0, 0, 250]) / HERTZ) ** 6
    return np.sqrt(power)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("corpora", nargs="+", type=Path)
    parser.add_argument("--work", type=Path, required=True, help="a folder for the frames")
    parser.add_argument("--epochs", type=int, default=8)
    parser.add_argument("-o", "--out", type=Path, required=True)
    args = parser.parse_args()
    args.work.mkdir(parents=True, exist_ok=True)
    examples = [example for source in args.corpora for example in examples_of(source, args.work)]
    fit(examples, args.epochs, distort).save(args.out)


if __name__ == "__main__":
    main()
