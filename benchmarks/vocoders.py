"""Size, speed on one core, and copy synthesis of vocoders, on prepared data's validation clips.

python benchmarks/vocoders.py DATA griffin-lim RUN VOICE...
"""

import argparse
import statistics
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

import numpy as np

from huamei.corpus.prepared import Clip, Prepared
from huamei.engine.griffin_lim import ITERATIONS
from huamei.engine.manifest import BUNDLED, FILE, Manifest
from huamei.engine.synthesis import _VOCODERS
from huamei.evaluation.distortion import pesq, stoi
from huamei.training.commands import export

FIRST_CHUNK = 24  # frames, as when streaming


class Copy(NamedTuple):
    factor: float  # real-time
    wait: float  # median seconds to the first sound
    pesq: float
    stoi: float


def validation_clips(data: Prepared, count: int) -> list[Clip]:
    held = [clip for clip in data.clips if clip.split == "validation" and not clip.augmented]
    if not held:
        raise SystemExit(f"{data.path} has no validation clips")
    return held[:: max(1, len(held) // count)][:count]


def copy_synthesis(folder: Path, info: Manifest, data: Prepared, count: int) -> Copy:
    clips = [data.load(clip) for clip in validation_clips(data, count)]
    vocoder = _VOCODERS[info.vocoder](folder, info, 1)
    rate, spent, waits, scores = info.audio.rate, 0.0, [], []
    for clip in clips:
        cut = FIRST_CHUNK + vocoder.lookahead
        mels = np.split(clip.mel, [cut] if len(clip.mel) > cut else [])
        began = time.process_time()
        sounds = vocoder.render(mels, clip.log_f0, clip.voiced.astype(np.float32), 1)
        first = next(sounds)
        waits.append(time.process_time() - began)
        made = np.concatenate([first, *sounds])
        spent += time.process_time() - began
        scores.append([metric(clip.samples, made, rate) for metric in (pesq, stoi)])
    factor = spent * rate / sum(len(clip.samples) for clip in clips)
    return Copy(factor, statistics.median(waits), *np.mean(scores, 0))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data")
    parser.add_argument("vocoders", nargs="+", metavar="VOICE|RUN|griffin-lim")
    parser.add_argument("--clips", type=int, default=30)
    args = parser.parse_args()
    data = Prepared(args.data)
    print(
        "| Vocoder | MB | Real-time factor | First sound, ms | PESQ | STOI |\n" + "|---" * 6 + "|"
    )
    for name in args.vocoders:
        with tempfile.TemporaryDirectory() as scratch:
            folder = Path(name)
            if name == "griffin-lim":
                changes = {"vocoder": name, "vocoder_settings": {"iterations": ITERATIONS}}
                changes |= {"audio": data.settings, "graphs": {}}
                info = Manifest(**vars(Manifest.read(BUNDLED)) | changes)
            else:
                if not (folder / FILE).exists():
                    export(name, folder := Path(scratch, "voice"))
                info = Manifest.read(folder)
            if info.audio != data.settings:
                parser.error(f"{name} has {info.audio}, and the data has {data.settings}")
            size = (folder / "vocoder.onnx").stat().st_size if "vocoder" in info.graphs else 0
            factor, wait, *scores = copy_synthesis(folder, info, data, args.clips)
            figures = size / 1e6, factor, 1000 * wait, *scores
            print("| {} | {:.2f} | {:.3f} | {:.0f} | {:.2f} | {:.3f} |".format(name, *figures))


if __name__ == "__main__":
    main()
