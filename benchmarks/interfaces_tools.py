"""The second table of interfaces.py: the commands other than `say` to one file.

Each feature yields its timings for one input: Python, the command line and perhaps HTTP.
Recordings are the sentences as the bundled voice speaks them.
"""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import redirect_stdout
from functools import cached_property
from itertools import zip_longest
from pathlib import Path

import clients
from processes import launch

import huamei
from huamei.audio.files import read_audio

COLUMNS = ("Seconds", "Sentences", "Python", "Command line", "HTTP")
STEPS = 5  # of training


class Material:
    """Some Mandarin sentences, and what can be made of them when it is asked for."""

    def __init__(self, lines: list[str], folder: Path, voice: huamei.Voice) -> None:
        self.lines, self.folder, self.voice = lines, folder, voice
        self.text, self.file = "\n".join(lines), folder / "lines.txt"
        folder.mkdir()
        self.file.write_text(self.text, "utf-8")

    def speak_each(self, folder: Path) -> Path:
        folder.mkdir()
        for number, line in enumerate(self.lines):
            self.voice.say(line, lang="zh").save(folder / f"{number}.wav")
        return folder

    @cached_property
    def recordings(self) -> Path:
        folder = self.speak_each(self.folder / "recordings")
        for number, line in enumerate(self.lines):
            (folder / f"{number}.txt").write_text(line, "utf-8")
        return folder


def timed(function: Callable, *args, **keywords) -> float:
    began = time.perf_counter()
    with redirect_stdout(sys.stderr):  # keeps progress out of the table
        function(*args, **keywords)
    return time.perf_counter() - began


def command(*arguments: object) -> float:
    return launch("huamei", *arguments).seconds


def phonemes(it: Material) -> Iterator[float]:
    it.voice.front_end.read("热热身。")
    yield timed(lambda: it.voice.front_end.read(it.text, "zh").as_json())
    yield command("phonemes", "-f", it.file, "--lang", "zh", "--json")
    limits = ["--max-characters", "100000", "--max-seconds", "100000"]
    with clients.running("huamei", "serve", *limits) as (port, _):
        clients.drain(clients.post(port, {"input": "热热身。"}))
        body = {"input": it.text, "language": "zh"}
        yield clients.drain(clients.post(port, body, "/v1/audio/readings"))


def each_line(it: Material) -> Iterator[float]:
    yield timed(it.speak_each, it.folder / "python")
    yield command("say", "-f", it.file, "--lang", "zh", "--each-line", "-o", it.folder / "command")


def detect(it: Material) -> Iterator[float]:
    from huamei.audio import watermark

    it.voice.say(it.text, lang="zh").save(sound := it.folder / "sound.mp3")
    yield timed(lambda: watermark.detect(*read_audio(sound)))
    yield command("detect", sound)


def prepare(it: Material) -> Iterator[float]:
    from huamei import corpus

    yield timed(corpus.prepare, it.recordings, it.folder / "python", lang="zh")
    yield command("prepare", it.recordings, "--lang", "zh", "-o", it.folder / "command")


def train(it: Material) -> Iterator[float]:
    """With the rehearsal before the steps, and the export after them."""
    from huamei import corpus
    from huamei.training import commands, config

    corpus.prepare(it.recordings, data := it.folder / "data", lang="zh")
    budget = config.Budget(steps=STEPS)
    yield timed(commands.train, data, it.folder / "python", budget=budget)
    yield command("train", data, "--steps", STEPS, "-o", it.folder / "command")


def export(it: Material) -> Iterator[float]:
    from huamei.training import commands

    yield timed(commands.export, it.voice.folder, it.folder / "python")
    yield command("export", it.voice.folder, "-o", it.folder / "command")


def evaluate(it: Material) -> Iterator[float]:
    from huamei.evaluation import voice

    yield timed(voice.evaluate, it.voice, it.lines, "zh")
    yield command("evaluate", "-f", it.file, "--lang", "zh")


FEATURES = {  # and the sentences in its inputs
    "phonemes": (phonemes, (1, 2000)),
    "each-line": (each_line, (1, 100)),
    "detect": (detect, (2, 100)),
    "prepare": (prepare, (10, 100)),
    "train": (train, (10, 100)),
    "export": (export, (0,)),
    "evaluate": (evaluate, (1, 4)),
}


def rows(names: list[str], pools: dict[str, list[str]], folder: Path) -> Iterator[list[str]]:
    voice = huamei.load()
    for name in names:
        feature, sizes = FEATURES[name]
        inputs = (Material(pools["zh"][:n], folder / f"{name}{n}", voice) for n in sizes)
        by_interface = zip(*(list(feature(material)) for material in inputs), strict=True)
        cells = [
            " / ".join(f"{x:.3f}" if x < 0.1 else f"{x:.2f}" for x in times)
            for times in by_interface
        ]
        row = [name, " / ".join(str(n or "") for n in sizes), *cells]
        yield [cell for cell, _ in zip_longest(row, COLUMNS, fillvalue="")]
