"""One table of trained classic models, and pictures of the Tacotrons' attention.

    python benchmarks/models.py DATA --acoustic RUN... --vocoders RUN... [--pictures FOLDER]

Each acoustic model speaks through the bundled vocoder, and each vocoder behind the first acoustic
model. They read data/everyday.LANG.txt; MCD, PESQ and STOI are on DATA's validation clips.
"""

import argparse
import tempfile
import time
from pathlib import Path

import torch
from matplotlib.figure import Figure
from vocoders import copy_synthesis, validation_clips

import huamei
from huamei.corpus.prepared import Prepared
from huamei.engine.direction import direct
from huamei.engine.manifest import BUNDLED
from huamei.engine.options import Request
from huamei.evaluation.distortion import analyse, distortion
from huamei.evaluation.scores import Sample, score
from huamei.models.tacotron_base import TacotronBase
from huamei.training.commands import export
from huamei.training.run import Run

COLUMNS = [
    "Model",
    "Weights",
    "Minutes, steps",
    "CER",
    "MCD, dB",
    "P.808",
    "PESQ",
    "STOI",
    "Real-time factor",
]


def cost(name: str, half: str) -> list[str]:
    if not Path(name, "run.json").exists():
        return ["", ""]
    position, _ = Run(name).checkpoint()
    weights = sum(p.numel() for p in Run(name).source().network(half).parameters())
    return [f"{weights / 1e6:.2f} M", f"{position.seconds / 60:.0f}, {position.step:,}"]


def judged(
    voice: huamei.Voice, data: Prepared, lines: list[str], lang: str, clips: int
) -> list[str]:
    """Error rate, MCD, P.808 and real-time factor."""
    voice.say(lines[0], lang=lang)
    began = time.process_time()
    spoken = [voice.say(line, lang=lang).samples for line in lines]
    rate = voice.info.audio.rate
    factor = (time.process_time() - began) * rate / sum(map(len, spoken))
    summary = score([Sample(*x, rate) for x in zip(lines, spoken, strict=True)], lang).summary()
    distances = []
    for clip in validation_clips(data, clips):
        own = {"speaker": clip.speaker} if clip.speaker in voice.info.speakers else {}
        made = voice.say(clip.text, lang=lang, **own).samples
        distances.append(
            distortion(analyse(data.load(clip).samples, rate), analyse(made, rate)).mcd
        )
    mcd = sum(distances) / len(distances)
    return [f"{summary['error_rate']:.1%}", f"{mcd:.2f}", f"{summary['p808']:.2f}", f"{factor:.3f}"]


@torch.no_grad()
def draw_attention(
    model: TacotronBase, voice: huamei.Voice, line: str, lang: str, path: Path
) -> None:
    """While it speaks freely, fed with its own frames."""
    sentence, steps = voice.front_end.transcript(line, lang), []
    direction = direct(voice.info, sentence, Request.of({}, voice.info), False)
    model.decoder.attention.register_forward_hook(lambda _, __, weights: steps.append(weights[0]))
    mel = model.plan(**{name: torch.from_numpy(x) for name, x in direction.feeds.items()})[1]
    figure = Figure((4.6, 4.6), dpi=90, layout="constrained")
    attention, sound = figure.subplots(2, height_ratios=[2, 1])
    attention.imshow(torch.stack(steps).T, origin="lower", aspect="auto")
    attention.set(title=path.stem, xlabel="decoder step", ylabel="token")
    sound.imshow(mel[0].T, origin="lower", aspect="auto")
    sound.set(xlabel="frame", ylabel="mel band")
    figure.savefig(path)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Prepared)
    parser.add_argument("--acoustic", nargs="+", required=True, metavar="RUN")
    parser.add_argument("--vocoders", nargs="*", default=[], metavar="RUN|griffin-lim")
    parser.add_argument("--lang", default="zh")
    parser.add_argument("--clips", type=int, default=16, help="validation clips")
    parser.add_argument("--pictures", type=Path)
    args = parser.parse_args()
    sentences = Path(__file__).with_name("data") / f"everyday.{args.lang}.txt"
    lines = sentences.read_text("utf-8").splitlines()
    pairs = [("acoustic", name, name, str(BUNDLED)) for name in args.acoustic]
    pairs += [("vocoder", name, args.acoustic[0], name) for name in args.vocoders]
    print("| " + " | ".join(COLUMNS) + " |\n" + "|---" * len(COLUMNS) + "|")
    for half, name, acoustic, vocoder in pairs:
        with tempfile.TemporaryDirectory() as folder:
            export(acoustic, folder, vocoder=vocoder)
            voice, copied = huamei.load(folder, threads=1), ["", ""]
            *heard, factor = judged(voice, args.data, lines, args.lang, args.clips)
            if half == "vocoder":
                result = copy_synthesis(Path(folder), voice.info, args.data, args.clips)
                copied = [f"{result.pesq:.2f}", f"{result.stoi:.3f}"]
            row = [Path(name).name, *cost(name, half), *heard, *copied, factor]
            print("| " + " | ".join(row) + " |", flush=True)
            model = Run(acoustic).source().network("acoustic")
            if args.pictures and half == "acoustic" and isinstance(model, TacotronBase):
                draw_attention(model, voice, lines[0], args.lang, args.pictures / f"{row[0]}.png")


if __name__ == "__main__":
    main()
