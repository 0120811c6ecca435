"""The figures in docs/preparing.md.

    python benchmarks/prepare.py speed CORPUS [--workers N]
    python benchmarks/prepare.py transcripts CORPUS... [--clips N]
    python benchmarks/prepare.py pitch CORPUS... [--clips N]        needs praat-parselmouth

A corpus's name starts with its language, as in zh-common-voice; any other is taken for Mandarin.
`transcripts` and `pitch` use only every fifth recording, which recipes/aligner.py never trains on.
"""

import argparse
import random
import resource
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np

from huamei.audio.files import read_audio
from huamei.audio.mel import MelSettings, log_mel
from huamei.audio.resampling import resample
from huamei.corpus.align import pretrained
from huamei.corpus.align.hmm import with_pauses
from huamei.corpus.layouts import read_corpus
from huamei.corpus.pitch import track
from huamei.corpus.signal import LEVEL, levelling_gain
from huamei.text import FrontEnd
from huamei.text.tokens import tokenize
from huamei.text.units import LANGUAGES, Token, Unit

SETTINGS = MelSettings()
RATE = SETTINGS.rate


def sample(source: Path, count: int) -> list[tuple[np.ndarray, list[Unit]]]:
    prefix, front_end = source.name.split("-")[0], FrontEnd()
    utterances = read_corpus(source).utterances
    held = utterances[::5] if prefix in LANGUAGES else utterances
    clips = []
    for utterance in random.Random(1).sample(held, min(count, len(held))):
        sentence = front_end.transcript(utterance.text, prefix if prefix in LANGUAGES else "zh")
        samples, _ = read_audio(utterance.audio, RATE)
        if sentence.units and not sentence.skipped:
            clips.append((samples * levelling_gain(samples, RATE), sentence.units))
    return clips


def noisy(samples: np.ndarray) -> np.ndarray:
    noise = np.random.default_rng(0).standard_normal(len(samples), np.float32)
    return samples + noise * np.float32(10 ** ((LEVEL - 15) / 20))


SOUNDS: dict[str, Callable[[np.ndarray], np.ndarray]] = {
    "as it is": lambda samples: samples,
    "16 kHz": lambda samples: resample(resample(samples, RATE, 16000), 16000, RATE),
    "8 kHz": lambda samples: resample(resample(samples, RATE, 8000), 8000, RATE),
    "15 dB SNR": noisy,
}


def texts(units: list[Unit], others: list[list[Unit]], rng: random.Random) -> dict[str, list[Unit]]:
    """The right text, another of about its length, and some with a run of units wrong."""
    other = min((o for o in others if o is not units), key=lambda o: abs(len(o) - len(units)))
    found = {"right": units, "swapped": other}
    for count in (1, 2, 4):
        if min(len(units), len(other)) > count:
            at = rng.randrange(len(units) - count + 1)
            found[f"{count} missing"] = units[:at] + units[at + count :]
            found[f"{count} extra"] = units[:at] + other[:count] + units[at:]
    return found


def cases(source: Path, count: int) -> Iterator[tuple[str, np.ndarray, dict[str, list[Token]]]]:
    clips, rng = sample(source, count), random.Random(0)
    for samples, units in clips:
        found = texts(units, [units for _, units in clips], rng)
        tokens = {name: with_pauses(tokenize(u, breaths=False)) for name, u in found.items()}
        for sound, change in SOUNDS.items():
            yield sound, log_mel(change(samples), SETTINGS), tokens


def transcripts(args: argparse.Namespace) -> None:
    rejected: dict[str, dict[str, list[bool]]] = defaultdict(lambda: defaultdict(list))
    for source in args.corpora:
        for sound, mel, variants in cases(source, args.clips):
            scores = pretrained.scores_of(mel)
            for name, tokens in variants.items():
                found = pretrained.align(scores, tokens)
                bad = not found or found.misfit() > pretrained.MAX_MISFIT
                for row in [f"all, {sound}"] + [source.name] * (sound == "as it is"):
                    rejected[row][name].append(bad)
    names = list(rejected["all, as it is"])
    print(f"| % left out | clips | {' | '.join(names)} |")
    for row, flags in sorted(rejected.items()):
        shares = " | ".join(f"{100 * np.mean(flags[name]):.1f}" for name in names)
        print(f"| {row} | {len(flags['right'])} | {shares} |")


def pitch(args: argparse.Namespace) -> None:
    import parselmouth

    rows, spent, seconds = [], 0.0, 0.0
    track(np.ones(RATE, np.float32), SETTINGS)  # compiles
    for samples, _ in (clip for source in args.corpora for clip in sample(source, args.clips)):
        began = time.process_time()
        log_f0, voiced = track(samples, SETTINGS)
        spent, seconds = spent + time.process_time() - began, seconds + len(samples) / RATE
        step = SETTINGS.hop / RATE
        theirs = parselmouth.Sound(samples, RATE).to_pitch_ac(step, 60, pitch_ceiling=550)
        hertz, times = theirs.selected_array["frequency"], np.arange(len(voiced)) * step
        heard = np.interp(times, theirs.xs(), hertz > 0) > 0.5
        their_f0 = np.interp(times, theirs.xs()[hertz > 0], np.log(hertz[hertz > 0]))
        rows.append(np.stack([log_f0, voiced, their_f0, heard]))
    log_f0, voiced, their_f0, heard = np.hstack(rows)
    cents = np.abs(log_f0 - their_f0)[voiced * heard > 0] * 1200 / np.log(2)
    print(f"{len(rows)} clips; {seconds / spent:.0f} times real time")
    print(f"voicing differs in {100 * np.mean(voiced != heard):.1f}% of frames")
    print(f"median {np.median(cents):.1f} cents; over 20% apart: {100 * np.mean(cents > 316):.2f}%")
    for name, f0, on in ("ours", log_f0, voiced), ("Praat", their_f0, heard):
        jumps = (np.abs(np.diff(f0)) > np.log(2) / 2) & (on[1:] * on[:-1] > 0)
        print(f"{name}: {jumps.sum()} jumps of over half an octave from one frame to the next")


def speed(args: argparse.Namespace) -> None:
    """The whole command, from its start to its report."""
    audio = {u.audio for source in args.corpora for u in read_corpus(source).utterances}
    with tempfile.TemporaryDirectory() as out:
        command = [sys.executable, "-m", "huamei", "prepare", *args.corpora, "-o", out]
        taken = []
        for _ in range(2):
            began = time.perf_counter()
            subprocess.run([*command, "--workers", str(args.workers)], check=True)
            taken.append(time.perf_counter() - began)
        size = sum(file.stat().st_size for file in Path(out).rglob("*"))
    seconds = sum(len(samples) / rate for samples, rate in map(read_audio, audio))
    memory = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024
    print(f"{seconds / 60:.1f} minutes; {memory:.0f} MiB of memory; {size / 2**20:.0f} MiB on disk")
    for name, wall in zip(("first run", "second run"), taken, strict=True):
        print(f"{name}: {wall:.1f} s, {seconds / wall:.0f} times real time")


def main() -> None:
    jobs = {"speed": speed, "transcripts": transcripts, "pitch": pitch}
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("job", choices=jobs)
    parser.add_argument("corpora", nargs="+", type=Path)
    parser.add_argument("--clips", type=int, default=40, help="from each corpus")
    parser.add_argument("--workers", type=int, default=2)
    args = parser.parse_args()
    jobs[args.job](args)


if __name__ == "__main__":
    main()
