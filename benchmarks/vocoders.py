"""Size, speed on one core, and copy synthesis of vocoders, on prepared data's validation clips.

python benchmarks/vocoders.py DATA griffin-lim RUN VOICE...
"""

import argparse
import statistics
import tempfile
import time
from importlib import import_module
from pathlib import Path

import numpy as np

from huamei.corpus.prepared import Features, Prepared
from huamei.engine.griffin_lim import ITERATIONS
from huamei.engine.manifest import BUNDLED, FILE, Manifest
from huamei.engine.synthesis import _VOCODERS
from huamei.evaluation.distortion import pesq, stoi
from huamei.training.commands import export

FIRST_CHUNK = 24  # frames, as when streaming


def measure(folder: Path, info: Manifest, clips: list[Features], quality: bool) -> str:
    module, name = _VOCODERS[info.vocoder].split(".")
    vocoder = getattr(import_module(f"huamei.engine.{module}"), name)(folder, info, 1)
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
        if quality:
            scores.append([metric(clip.samples, made, rate) for metric in (pesq, stoi)])
    size = (folder / "vocoder.onnx").stat().st_size if "vocoder" in info.graphs else 0
    factor = spent * rate / sum(len(clip.samples) for clip in clips)
    means = "{:.2f} | {:.3f}".format(*np.mean(scores, 0)) if quality else " | "
    return f"{size / 1e6:.2f} | {factor:.3f} | {1000 * statistics.median(waits):.0f} | {means}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data")
    parser.add_argument("vocoders", nargs="+", metavar="VOICE|RUN|griffin-lim")
    parser.add_argument("--clips", type=int, default=30)
    parser.add_argument("--speed-only", action="store_true")
    args = parser.parse_args()
    data = Prepared(args.data)
    held = [clip for clip in data.clips if clip.split == "validation" and not clip.augmented]
    clips = [data.load(clip) for clip in held[:: max(1, len(held) // args.clips)][: args.clips]]
    if not clips:
        parser.error(f"{args.data} has no validation clips")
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
            print(f"| {name} | {measure(folder, info, clips, not args.speed_only)} |", flush=True)


if __name__ == "__main__":
    main()
