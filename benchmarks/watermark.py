"""Measure the watermark: detection, quality and cost, or false alarms.

python benchmarks/watermark.py marked SENTENCES...   text files, one sentence a line
python benchmarks/watermark.py unmarked FOLDER       recordings that huamei did not make
"""

import argparse
import io
import time
from itertools import cycle, islice
from pathlib import Path

import lameenc
import numpy as np
import soundfile
from pesq import pesq

import huamei
from huamei.audio.codecs import to_pcm
from huamei.audio.files import read_audio
from huamei.audio.resampling import resample
from huamei.audio.watermark import THRESHOLD, Marker, detect

RATE = 24000
RANDOM = np.random.default_rng(0)


def mp3(samples):
    lame = lameenc.Encoder()
    lame.set_channels(1)
    lame.set_in_sample_rate(RATE)
    lame.set_bit_rate(64)
    lame.set_quality(5)
    data = lame.encode(to_pcm(samples).tobytes()) + lame.flush()
    return soundfile.read(io.BytesIO(data))


def opus(samples):
    file = io.BytesIO()
    level = (256 - 32) / (256 - 6)
    soundfile.write(file, samples, RATE, "OPUS", format="OGG", compression_level=level)
    return soundfile.read(io.BytesIO(file.getvalue()))


def noisy(samples):
    return samples + 0.03 * samples.std() * RANDOM.standard_normal(len(samples)), RATE


CHANGES = {
    "the cut alone": lambda x: (x, RATE),
    "MP3, 64 kb/s": mp3,
    "Opus, 32 kb/s": opus,
    "resampled to 16 kHz": lambda x: (resample(x, RATE, 16000), 16000),
    "-20 dB, as 16-bit": lambda x: (to_pcm(x / 10) / 32768, RATE),
    "+12 dB, clipped": lambda x: ((4 * x).clip(-1, 1), RATE),
    "resampled to 8 kHz": lambda x: (resample(x, RATE, 8000), 8000),
    "white noise 30 dB down": noisy,
    "played 1% faster": lambda x: (x, round(1.01 * RATE)),
}


def marked(args):
    voice = huamei.load(args.voice, threads=1)
    texts = [file.read_text("utf-8").splitlines() for file in args.sentences]
    detection(voice, texts, args.excerpts)
    quality_and_cost(voice, [line for lines in texts for line in lines[: args.rated]])


def detection(voice, texts, excerpts):
    """Speakers take turns at ten sentences. Three seconds are cut anywhere, pauses included."""
    speakers = cycle(voice.info.speakers)
    scores = {name: [] for name in CHANGES}
    for lines in texts:
        passages = [
            voice.say("\n".join(lines[i : i + 10]), speaker=next(speakers), rate=RATE).samples
            for i in range(0, len(lines), 10)
        ]
        for passage in islice(cycle(passages), excerpts):
            excerpt = passage[RANDOM.integers(len(passage) - 3 * RATE) :][: 3 * RATE]
            for name, change in CHANGES.items():
                scores[name].append(detect(*change(excerpt)).score)
    print(f"| After | Found | Lowest score | Median (threshold {THRESHOLD:.0f}) |")
    for name, values in scores.items():
        found = f"{sum(value >= THRESHOLD for value in values)} of {len(values)}"
        print(f"| {name} | {found} | {min(values):.0f} | {np.median(values):.0f} |")


def quality_and_cost(voice, lines):
    """The cost is that of marking the small chunks of a stream, in CPU time."""
    quality, growth, depth = [], [], []
    seconds = speaking = marking = 0.0
    for line, speaker in zip(lines, cycle(voice.info.speakers)):
        options = {"speaker": speaker, "rate": RATE}
        ours = voice.say(line, **options).samples
        start = time.process_time()
        chunks = [chunk.samples for chunk in voice.stream(line, watermark=False, **options)]
        middle = time.process_time()
        marker = Marker(RATE)
        for chunk in chunks:
            marker.process(chunk)
        speaking, marking = speaking + middle - start, marking + time.process_time() - middle
        plain = np.concatenate(chunks)
        seconds += len(plain) / RATE
        growth.append(20 * np.log10(np.abs(ours).max() / np.abs(plain).max()))
        depth.append(10 * np.log10(np.sum(plain**2) / np.sum((ours - plain) ** 2)))
        quality.append(pesq(16000, *(resample(x, RATE, 16000) for x in (plain, ours))))
    print(f"PESQ of {len(quality)}: mean {np.mean(quality):.2f}, lowest {min(quality):.2f}")
    print(f"mark below speech: median {np.median(depth):.1f} dB, least {min(depth):.1f}")
    print(f"peak growth: median {np.median(growth):.2f} dB, most {max(growth):.2f}")
    print(f"cost: {1000 * marking / seconds:.2f} ms a second, {marking / speaking:.1%} of the rest")


def unmarked(args):
    scores, seconds, cost = [], 0.0, 0.0
    for path in sorted(args.folder.rglob("*")):
        if path.suffix in (".wav", ".flac", ".mp3", ".opus"):
            samples, rate = read_audio(path)
            start = time.process_time()
            scores.append(detect(samples, rate).score)
            seconds, cost = seconds + len(samples) / rate, cost + time.process_time() - start
    alarms = sum(score >= THRESHOLD for score in scores)
    print(f"{alarms} false alarms in {len(scores)} recordings, {seconds / 3600:.1f} hours")
    print(f"highest score {max(scores):.1f}, threshold {THRESHOLD:.0f}")
    print(f"detection takes {1000 * cost / seconds:.1f} ms a second")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    modes = parser.add_subparsers(required=True)
    mode = modes.add_parser("marked")
    mode.add_argument("sentences", nargs="+", type=Path)
    mode.add_argument("--voice")
    mode.add_argument("--excerpts", type=int, default=100, help="for each file")
    mode.add_argument("--rated", type=int, default=30, help="sentences of each file given to PESQ")
    mode.set_defaults(run=marked)
    mode = modes.add_parser("unmarked")
    mode.add_argument("folder", type=Path)
    mode.set_defaults(run=unmarked)
    arguments = parser.parse_args()
    arguments.run(arguments)
