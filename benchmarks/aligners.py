"""Compare the aligners' boundaries with two references that none of them has seen.

    pip install piper-tts
    python benchmarks/aligners.py SENTENCES CORPUS... --work FOLDER

Piper's en_US-john says English SENTENCES, and its own durations give the times between words. In
real speech, a vowel after a voiceless consonant or a nasal starts with a sharp rise in level.
A corpus's name starts with its language, as in zh-common-voice. Use one thread for the times.
"""

import argparse
import json
import random
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from huggingface_hub import hf_hub_download
from piper import PiperVoice

from huamei.audio.files import write_audio
from huamei.corpus import Prepared, prepare
from huamei.corpus.align import ALIGNERS
from huamei.corpus.align.network import bands
from huamei.text.tokens import PHONES

JOHN = "en/en_US/john/medium/en_US-john-medium.onnx"
FRAME_MS, NEAR_MS = 256 / 24, 25
VOWELS = set(PHONES[PHONES.index("a") :])
VOICELESS = "ph th kh tsh s trh sr tch c CH SH TH f ts tr tc"
# The bands whose level rises when each consonant gives way to a vowel.
RISES = dict.fromkeys(VOICELESS.split(), slice(1, 12))
RISES |= dict.fromkeys("mn", slice(7, 24))
REACH = 6  # frames on each side of a boundary in which its rise is looked for


def speak(sentences: Path, folder: Path, count: int) -> dict[str, list[float]]:
    """Write a corpus, and return the ms at the middle of each space in each recording."""
    if not (times := folder / "times.json").exists():
        hf_hub_download("rhasspy/piper-voices", f"{JOHN}.json")
        voice = PiperVoice.load(
            hf_hub_download("rhasspy/piper-voices", JOHN), include_alignments=True
        )
        lines = sentences.read_text("utf-8").splitlines()
        plain = [line for line in lines if line[:-1].replace(" ", "").isalpha()]
        folder.mkdir(parents=True, exist_ok=True)
        found = {}
        for number, line in enumerate(random.Random(0).sample(plain, count)):
            (said,) = voice.synthesize(line, include_alignments=True)
            write_audio(folder / f"{number}.flac", said.audio_float_array, said.sample_rate)
            (folder / f"{number}.txt").write_text(line, "utf-8")
            lengths = np.array([part.num_samples for part in said.phoneme_alignments])
            middles = (lengths.cumsum() - lengths / 2) * 1000 / said.sample_rate
            found[number] = middles[[p.phoneme == " " for p in said.phoneme_alignments]].tolist()
        times.write_text(json.dumps(found))
    return json.loads(times.read_text())


def word_errors(data: Prepared, times: dict[str, list[float]]) -> Iterator[float]:
    """Of recordings that are one clip, in which Piper joined no two words."""
    for clip in data.clips:
        rows = data.rows(clip)
        ends = (clip.first_frame + rows[:, 3].cumsum()[rows[:, 2] > 0][:-1] - 0.5) * FRAME_MS
        if len(ends) == len(times.get(clip.id, ())):
            yield from ends - times.get(clip.id, ())


def vowel_errors(data: Prepared) -> Iterator[float]:
    for clip in data.clips:
        tokens, durations, mel, *_ = data.load(clip)
        phones, magnitudes = [data.symbols[at] for at in tokens[:, 0]], bands(mel)
        for before, after, edge in zip(phones, phones[1:], durations.cumsum(), strict=False):
            if before in RISES and after in VOWELS and edge > REACH:
                near = magnitudes[edge - REACH - 1 : edge + REACH + 1, RISES[before]]
                yield (REACH - np.diff(np.log(near.sum(1) + 0.01)).argmax()) * FRAME_MS


def edges(data: Prepared) -> np.ndarray:
    return np.concatenate([data.rows(clip)[:-1, 3].cumsum() for clip in data.clips]) * FRAME_MS


def summary(errors: Iterator[float] | np.ndarray) -> str:
    ms = np.fromiter(errors, float)
    return f"{ms.mean():+.0f} ± {ms.std():.0f}, {np.mean(abs(ms) <= NEAR_MS):.0%} of {len(ms)}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("sentences", type=Path)
    parser.add_argument("corpora", nargs="+", type=Path)
    parser.add_argument("--work", type=Path, required=True)
    parser.add_argument("--count", type=int, default=200, help="of sentences")
    args = parser.parse_args()
    times = speak(args.sentences, args.work / "en-john", args.count)
    print(f"Lateness in ms (mean ± deviation), and the share within {NEAR_MS} ms")
    print("| Speech | Aligner | Words | Vowel onsets | The default's | Phones of 2 frames | CPU |")
    for sources in [args.work / "en-john"], args.corpora:
        langs, out = (
            [path.name.split("-")[0] for path in sources],
            args.work / f"data-{sources[0].name}",
        )
        default = prepare(sources, out, lang=langs).data  # which also caches the sound
        minutes = sum(clip.frames for clip in default.clips) * FRAME_MS / 60_000
        for name in ALIGNERS:
            began = time.process_time()
            data = prepare(sources, out, lang=langs, aligner=name).data
            spent = time.process_time() - began
            rows = np.concatenate([data.rows(clip) for clip in data.clips])
            cells = [
                f"{sources[0].name}, {minutes:.0f} minutes",
                name,
                summary(word_errors(data, times)) if sources is not args.corpora else "",
                summary(vowel_errors(data)),
                summary(edges(data) - edges(default)),
                f"{np.mean(rows[rows[:, 1] > 0, 3] <= 2):.0%}",
                f"{spent:.0f} s",
            ]
            print("|", " | ".join(cells), "|", flush=True)


if __name__ == "__main__":
    main()
