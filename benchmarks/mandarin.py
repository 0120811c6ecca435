"""Accuracy and speed of the Mandarin reader, beside pypinyin and g2pM.

    pip install pypinyin pypinyin-dict g2pM
    python benchmarks/mandarin.py [TEXT] [--errors]

TEXT holds polyphones-g2pl/dev.* and polyphones-cpp/dev.*. Our model is trained on the latter, so
its figure there comes from `recipes/mandarin.py --folds 5`, and only the peers are scored here.
"""

import argparse
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path

from huamei.text.mandarin import read
from huamei.text.units import Normalized

EVERYDAY = Path(__file__).parent / "data" / "everyday-pinyin.tsv"
Reader = Callable[[str, bool], list[str]]  # text, as spoken -> a syllable or "" for each character
FIRST_SENTENCE = {
    "numpy alone": "",
    "huamei": "from huamei.text.mandarin import read; from huamei.text.units import Normalized\n"
    "read(Normalized('他在银行工作', []))",
    "pypinyin": "import pypinyin; pypinyin.pinyin('他在银行工作')",
    "g2pM": "import g2pM; g2pM.G2pM()('他在银行工作')",
}


def ours(text: str, spoken: bool) -> list[str]:
    syllables = [""] * len(text)
    for unit in read(Normalized(text, [])):
        syllables[unit.start : unit.end] = ["r5"] * (unit.end - unit.start)
        syllables[unit.start] = unit.spoken if spoken else unit.lexical
    return syllables


def pypinyin(text: str, spoken: bool) -> list[str]:
    from pypinyin import Style, lazy_pinyin

    return lazy_pinyin(
        text,
        Style.TONE3,
        errors=lambda other: [""] * len(other),
        neutral_tone_with_five=True,
        tone_sandhi=spoken,
    )


def with_large_pinyin() -> Reader:
    """This changes pypinyin for the rest of the process."""
    from pypinyin_dict.phrase_pinyin_data import large_pinyin

    large_pinyin.load()
    return pypinyin


def g2pm() -> Reader:
    from g2pM import G2pM

    model = G2pM()
    return lambda text, _: [s.replace("u:", "v") for s in model(text, char_split=True)]


def polyphones(reader: Reader, stem: Path) -> float:
    """The share of marked characters read right."""
    sentences = stem.with_suffix(".sent").read_text(encoding="utf-8").splitlines()
    labels = stem.with_suffix(".lb").read_text(encoding="utf-8").replace("u:", "v").split()
    right = sum(
        reader(sentence.replace("▁", ""), False)[sentence.index("▁")] == label
        for sentence, label in zip(sentences, labels, strict=True)
    )
    return 100 * right / len(labels)


def everyday_rows() -> list[list[str]]:
    return [line.split("\t") for line in EVERYDAY.read_text(encoding="utf-8").splitlines()[1:]]


def everyday(reader: Reader, show_errors: bool = False) -> float:
    """The share of syllables that are right as spoken. Erhua is one syllable."""
    right = total = 0
    for text, labels in everyday_rows():
        syllables = reader(text, True)
        places = (at for at, character in enumerate(text) if character.isalpha())
        for label in labels.split():
            at = next(places)
            if label[-2] == "r" and label[:-1] != "er":
                next(places)
            total += 1
            right += syllables[at] == label
            if show_errors and syllables[at] != label:
                print(f"  {text[:at]}[{text[at]}]{text[at + 1 :]} {syllables[at]}, not {label}")
    return 100 * right / total


def warm_microseconds(reader: Reader) -> float:
    texts = [text for text, _ in everyday_rows()]
    start = time.process_time()
    for text in texts:
        reader(text, True)
    return 1e6 * (time.process_time() - start) / sum(c.isalpha() for c in "".join(texts))


def start_up(code: str) -> tuple[float, float]:
    """The best of five: CPU milliseconds after NumPy is imported, and the process's peak MB."""
    program = (
        f"import numpy, time; start = time.thread_time()\n{code}\n"
        "peak = open('/proc/self/status').read().split('VmHWM:')[1].split()[0]\n"
        "print(1000 * (time.thread_time() - start), int(peak) / 1024)"
    )
    runs = (subprocess.check_output([sys.executable, "-c", program]).split() for _ in range(5))
    return min((float(milliseconds), float(megabytes)) for milliseconds, megabytes in runs)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("text", type=Path, nargs="?", metavar="TEXT")
    parser.add_argument("--errors", action="store_true", help="list our everyday errors, and stop")
    arguments = parser.parse_args()
    if arguments.errors:
        print(f"everyday {everyday(ours, show_errors=True):.1f}%")
        return
    readers = {
        "huamei": lambda: ours,
        "pypinyin": lambda: pypinyin,
        "pypinyin with large_pinyin": with_large_pinyin,
        "g2pM": g2pm,
    }
    for name, load in readers.items():
        reader = load()
        figures = [
            f"everyday {everyday(reader):.1f}%",
            f"{warm_microseconds(reader):.0f} µs a syllable",
        ]
        stems = ["g2pl"] if reader is ours else ["g2pl", "cpp"]
        for stem in stems if arguments.text else ():
            score = polyphones(reader, arguments.text / f"polyphones-{stem}" / "dev")
            figures.append(f"{stem} dev {score:.1f}%")
        print(f"{name}: {', '.join(figures)}", flush=True)
    for name, code in FIRST_SENTENCE.items():
        print("start-up, {}: {:.0f} ms, {:.0f} MB".format(name, *start_up(code)))


if __name__ == "__main__":
    main()
