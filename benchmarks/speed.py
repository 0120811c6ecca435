"""Time huamei beside Piper's en_US-ljspeech-medium, in one run. Use a quiet machine.

pip install piper-tts
python benchmarks/speed.py SENTENCES_DIR     # holds test.zh.txt, test.yue.txt, test.en.txt
"""

import argparse
import json
import os
import statistics
import tempfile
import time
from collections import defaultdict
from pathlib import Path

import onnxruntime
from huggingface_hub import hf_hub_download
from piper import PiperVoice
from piper.config import PiperConfig
from processes import launch

import huamei

LANGUAGES = ("zh", "yue", "en")


def piper_model() -> str:
    name = "en/en_US/ljspeech/medium/en_US-ljspeech-medium.onnx"
    hf_hub_download("rhasspy/piper-voices", f"{name}.json")
    return hf_hub_download("rhasspy/piper-voices", name)


def load_piper(threads: int) -> PiperVoice:
    model, options = piper_model(), onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    config = PiperConfig.from_dict(json.loads(Path(f"{model}.json").read_bytes()))
    return PiperVoice(session=onnxruntime.InferenceSession(model, options), config=config)


def timed(function, *args, **keywords):
    began = time.perf_counter()
    return function(*args, **keywords), time.perf_counter() - began


def in_process(sentences: dict[str, list[str]], voice: str | None) -> None:
    """The systems take turns, sentence by sentence, so that a slow spell hits them alike."""
    piper, one, two = load_piper(1), huamei.load(voice, threads=1), huamei.load(voice, threads=2)
    spent, made, first = defaultdict(float), defaultdict(float), defaultdict(list)
    list(piper.synthesize("Warm up."))
    for ours in (one, two):
        ours.say("热热身。我哋熱身先。Warm up. " * 4)
    for row in zip(*sentences.values(), strict=True):
        lines = dict(zip(sentences, row, strict=True))
        chunks = iter(piper.synthesize(lines["en"]))
        head, to_head = timed(next, chunks)
        rest, to_end = timed(list, chunks)
        first["piper"].append(to_head)
        spent["piper"] += to_head + to_end
        made["piper"] += sum(len(c.audio_float_array) / c.sample_rate for c in [head, *rest])
        for lang, line in lines.items():
            speech, seconds = timed(one.say, line, lang=lang)
            spent[lang] += seconds
            made[lang] += speech.duration
            spent[lang, 2] += timed(two.say, line, lang=lang)[1]
            first[lang].append(timed(lambda: next(one.stream(line, lang=lang)))[1])  # noqa: B023

    factor, wait = spent["piper"] / made["piper"], statistics.median(first["piper"])
    print(
        "| | Real-time factor | × Piper | First audio | × Piper | 2 threads: sentence, long text |"
    )
    print(f"|---|---|---|---|---|---|\n| Piper | {factor:.4f} | | {wait * 1000:.0f} ms | | |")
    for lang, lines in sentences.items():
        ours, soonest = spent[lang] / made[lang], statistics.median(first[lang])
        long = [timed(v.say, "\n\n".join(lines), lang=lang)[1] for v in (one, two)]
        gains = spent[lang] / spent[lang, 2], long[0] / long[1]
        print(
            f"| {lang} | {ours:.4f} | {factor / ours:.1f} | {soonest * 1000:.1f} ms "
            f"| {wait / soonest:.0f} | {gains[0]:.2f}×, {gains[1]:.2f}× |"
        )


def whole_process(sentences: dict[str, list[str]], voice: str | None) -> None:
    runs = defaultdict(list)
    with tempfile.TemporaryDirectory() as scratch:
        out, chosen = Path(scratch, "out.wav"), ["--voice", voice] if voice else []
        commands = {"piper": ["piper", "-m", piper_model(), "-f", out, "--"]}
        commands |= {lang: ["huamei", "say", *chosen, "-o", out] for lang in LANGUAGES}
        for turn in range(5):
            for name, command in commands.items():
                used = launch(*command, sentences["en" if name == "piper" else name][turn])
                runs[name].append((used.seconds, used.megabytes))
    medians = {name: [*map(statistics.median, zip(*r, strict=True))] for name, r in runs.items()}
    print("\n| One sentence, whole process | Seconds | × Piper | Peak MB |\n|---|---|---|---|")
    for name, (seconds, memory) in medians.items():
        print(f"| {name} | {seconds:.2f} | {medians['piper'][0] / seconds:.1f} | {memory:.0f} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sentences", type=Path)
    parser.add_argument("--voice")
    parser.add_argument("--count", type=int, default=100)
    args = parser.parse_args()
    files = {lang: args.sentences / f"test.{lang}.txt" for lang in LANGUAGES}
    sentences = {lang: f.read_text("utf-8").splitlines()[: args.count] for lang, f in files.items()}
    print(f"{os.cpu_count()} cores, ONNX Runtime {onnxruntime.__version__}\n")
    in_process(sentences, args.voice)
    whole_process(sentences, args.voice)


if __name__ == "__main__":
    main()
