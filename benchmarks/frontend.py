"""Checks the whole text front end on cases, scores its language detection, and times it.

    python benchmarks/frontend.py CASES.tsv SENTENCES

CASES.tsv has the columns lang, check, input and expected. SENTENCES holds test.LANG.txt and
pool.LANG.txt, one sentence a line. Exits 1 if a case fails.
"""

import argparse
import csv
import random
import re
import sys
import tempfile
import time
from collections.abc import Iterable
from pathlib import Path

from huamei.text import FrontEnd
from huamei.text.breaks import syllables
from huamei.text.units import LANGUAGES, Lang, Reading

SIZES = (200, 2000)  # sentences
ENTRIES = 100_000


def comparable(text: str) -> str:
    """Without case, spaces or punctuation, and with one form of the numerals that may vary."""
    text = re.sub(r"[\W_]", "", text.lower()).replace("幺", "一")
    return re.sub("[两兩](?=[百千万萬])", "二", text)


def holds(check: str, expected: str, reading: Reading) -> bool:
    if check == "normalized":
        return comparable(reading.normalized) in map(comparable, expected.split("|"))
    if check == "spoken":
        wanted = [tuple(pair.split("=")) for pair in expected.split()]
        named = {char for char, _ in wanted}
        return wanted == [(u.text[0], u.spoken) for u in reading.units if u.text[:1] in named]
    heard = comparable("".join(unit.text for unit in reading.units if unit.spoken))
    return all(comparable(piece) in heard for piece in expected.split())


def check_cases(path: Path) -> bool:
    with path.open(encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))
    passed = 0
    for row in rows:
        reading = FrontEnd().read(row["input"], row["lang"])
        if holds(row["check"], row["expected"], reading):
            passed += 1
        else:
            spoken = " ".join(unit.spoken for unit in reading.units)
            print(f"miss: {row['input']} -> {reading.normalized} ({spoken}), not {row['expected']}")
    print(f"cases: {passed} of {len(rows)}")
    return passed == len(rows)


def score_detection(lines: list[str], lang: Lang) -> None:
    def found(text: str) -> list[Lang]:
        return [sentence.lang for sentence in FrontEnd().sentences(text) if sentence.units]

    alone, running = [one for line in lines for one in found(line)], found("\n\n".join(lines))
    shares = [f"{one.count(lang) / len(one):.0%}" for one in (alone, running)]
    print(f"{lang} detected: {shares[0]} of sentences alone, {shares[1]} as one text")


def cost(text: str | Iterable[str], front_end: FrontEnd) -> str:
    """CPU time for each syllable."""
    began = time.process_time()
    count = sum(syllables(unit) for one in front_end.sentences(text) for unit in one.units)
    return f"{1e6 * (time.process_time() - began) / count:.0f} us"


def time_reading(lines: list[str], lang: Lang, corrected: FrontEnd) -> None:
    """Each figure is for sentences not read before, so that no cache flatters it."""
    unread, plain = iter(random.Random(0).sample(lines, len(lines))), FrontEnd()

    def text(size: int, between: str = "\n\n") -> str:
        return between.join(next(unread) for _ in range(size))

    cost(text(50), plain)
    figures = [f"{size} sentences {cost(text(size), plain)}" for size in SIZES]
    figures.append(f"a character at a time {cost(iter(text(SIZES[0])), plain)}")
    run_on = re.sub(r"[^\w\s']", "", text(SIZES[0], " " * (lang == "en")))
    figures.append(f"unpunctuated {cost(run_on, plain)}")
    figures.append(f"with the lexicon {cost(text(SIZES[0]), corrected)}")
    print(f"{lang}, a syllable: {', '.join(figures)}")


def large_lexicon() -> FrontEnd:
    words = (chr(0x4E00 + n % 5000) + chr(0x5000 + n // 5000) + "桥" for n in range(ENTRIES))
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "lexicon.tsv"
        path.write_text("".join(f"{word}\tda4 shi2 qiao2\n" for word in words), "utf-8")
        began = time.process_time()
        front_end = FrontEnd(path)
    print(f"a lexicon of {ENTRIES:,} entries loads in {time.process_time() - began:.2f} s")
    return front_end


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("cases", type=Path)
    parser.add_argument("sentences", type=Path)
    args = parser.parse_args()
    passed, corrected = check_cases(args.cases), large_lexicon()
    for lang in LANGUAGES:
        test, pool = (
            (args.sentences / f"{part}.{lang}.txt").read_text("utf-8").splitlines()
            for part in ("test", "pool")
        )
        score_detection(test, lang)
        time_reading(pool, lang, corrected)
    sys.exit(not passed)


if __name__ == "__main__":
    main()
