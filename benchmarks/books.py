"""How `huamei say` grows from a book to one ten times as long. Use a quiet machine.

    python benchmarks/books.py SENTENCES_DIR --lang zh --kind wav    # holds pool.zh.txt

A Chinese book of 200,000 characters takes minutes, and needs 3 GB of temporary space as WAV.
Exits 1 if time grows faster than the text, memory grows, a core idles or a refusal is slow.
"""

import argparse
import random
import re
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import soundfile
from processes import Usage, launch

from huamei.cli.source import MAX_BYTES
from huamei.engine.threads import cores
from huamei.text.units import LANGUAGES

KINDS = {  # the sound's ending, whether it has subtitles, and whether the text is punctuated
    "wav": ("wav", False, True),
    "mp3": ("mp3", True, True),
    "run-on": ("wav", True, False),
}
MOST_TIME, MOST_MEMORY = 12, 1.15  # times the shorter book's
LEAST_CORES, SLOWEST_REFUSAL = 1.6, 1.0  # the latter in seconds


def book(lines: list[str], characters: int, punctuated: bool) -> str:
    """Paragraphs of five sentences, or one line of nothing but words."""
    rng, space, text = random.Random(characters), " " * lines[0].isascii(), ""
    while len(text) < characters:
        paragraph = space.join(rng.sample(lines, 5))
        text += f"{paragraph}\n\n" if punctuated else re.sub(r"[^\w ']", "", paragraph) + space
    return text[:characters]


def speak(text: str, kind: str, folder: Path) -> tuple[Usage, float]:
    """What it used, and the seconds of sound that it made."""
    ending, subtitled, _ = KINDS[kind]
    source, sound = folder / "book.txt", folder / f"book.{ending}"
    source.write_text(text, "utf-8")
    subtitles = ["--subtitles", folder / "book.srt"] * subtitled
    used = launch("huamei", "say", "-f", source, "-o", sound, *subtitles)
    seconds = soundfile.info(sound).duration
    sound.unlink()
    return used, seconds


def growth(lines: list[str], kind: str, characters: int, folder: Path) -> Iterator[bool]:
    runs = []
    for size in (characters // 10, characters):
        used, seconds = speak(book(lines, size, KINDS[kind][2]), kind, folder)
        runs.append(used)
        print(
            f"| {kind} | {size:,} | {seconds / 3600:.2f} | {used.seconds:.1f} "
            f"| {used.seconds / runs[0].seconds:.1f} | {used.cpu_seconds:.1f} "
            f"| {used.megabytes:.0f} |",
            flush=True,
        )
    short, long = runs
    yield long.seconds <= MOST_TIME * short.seconds
    yield long.megabytes <= MOST_MEMORY * short.megabytes
    yield long.cpu_seconds / long.seconds >= LEAST_CORES or cores() == 1


def refusal(folder: Path) -> bool:
    (source := folder / "huge.txt").write_bytes(b"a " * (MAX_BYTES // 2 + 1))
    used = launch("huamei", "say", "-f", source, "-o", folder / "huge.wav", status=2)
    print(f"\nRefused in {used.seconds:.2f} s: {used.message}")
    return used.seconds <= SLOWEST_REFUSAL


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("sentences", type=Path)
    parser.add_argument("--lang", choices=LANGUAGES, default="zh")
    parser.add_argument("--kind", nargs="+", choices=KINDS, default=list(KINDS))
    parser.add_argument("--characters", type=int, default=200_000, help="of the longer book")
    args = parser.parse_args()
    lines = (args.sentences / f"pool.{args.lang}.txt").read_text("utf-8").splitlines()
    print("| Kind | Characters | Hours of sound | Seconds | Times | CPU seconds | Peak MB |")
    print("|---" * 7 + "|")
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        met = [one for kind in args.kind for one in growth(lines, kind, args.characters, folder)]
        met.append(refusal(folder))
    sys.exit(not all(met))


if __name__ == "__main__":
    main()
