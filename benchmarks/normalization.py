"""Accuracy and speed of text normalisation, beside wetext and cn2an where they are installed.

    python benchmarks/normalization.py FOLDER [--lines even|odd] [--misses] [--speed]

FOLDER holds zh.tsv and en.tsv, with the columns source, kind, written and spoken. A row is right
when it equals `spoken`, ignoring case, spaces and punctuation (angle brackets included).
"""

import argparse
import subprocess
import sys
import time
import unicodedata
import warnings
from collections import Counter
from collections.abc import Callable
from importlib.util import find_spec
from pathlib import Path

from huamei.text.normalize import normalize
from huamei.text.units import Lang

SENTENCES: list[tuple[str, Lang, str]] = [
    ("plain", "zh", "今天的天气很好，我们一起去公园散步，然后回家吃饭。"),
    ("plain", "en", "The weather is fine today, so I will walk to the park after lunch."),
    ("numbers", "zh", "2024年5月1日14:30，气温-3℃，门票¥45，比去年涨了12.5%。"),
    ("numbers", "en", "On May 1, 2024 at 2:30 pm it was -3°C, and a ticket cost $45, up 12.5%."),
]
FIRST_CALL = """
import sys, time, huamei.errors, huamei.text.units
a = time.process_time()
from huamei.text.normalize import normalize
b = time.process_time()
normalize(sys.argv[1], sys.argv[2])
print(b - a, time.process_time() - b)
"""


def systems(lang: Lang) -> dict[str, Callable[[str], str]]:
    found = {"huamei": lambda text: normalize(text, lang).text}
    if find_spec("wetext"):
        import wetext

        found["wetext"] = wetext.Normalizer(lang=lang, operator="tn").normalize
    if lang == "zh" and find_spec("cn2an"):
        import cn2an

        warnings.filterwarnings("ignore", module="cn2an")
        found["cn2an"] = lambda text: cn2an.transform(text, "an2cn")
    return found


def comparable(text: str) -> str:
    kept = (c for c in text.lower() if unicodedata.category(c)[0] not in "PZC")
    return "".join(c for c in kept if c not in "<>")


def score(folder: Path, lang: Lang, lines: str, show_misses: bool) -> None:
    numbered = enumerate((folder / f"{lang}.tsv").read_text("utf-8-sig").splitlines(), 1)
    wanted = {"all": (0, 1), "even": (0,), "odd": (1,)}[lines]
    rows = [line.split("\t") for n, line in numbered if n > 1 and n % 2 in wanted and line.strip()]
    totals = Counter(row[0] for row in rows)
    for name, system in systems(lang).items():
        right: Counter[str] = Counter()
        for source, kind, written, spoken in rows:
            try:
                said = system(written)
            except Exception as error:  # a system that raises has missed the row
                said = repr(error)
            if comparable(said) == comparable(spoken):
                right[source] += 1
            elif show_misses and name == "huamei":
                print(f"  {source} {kind}: {written} -> {said} (expected {spoken})")
        parts = ", ".join(f"{source} {right[source] / n:.1%}" for source, n in totals.items())
        total = right.total()
        print(f"{lang} {name}: {total}/{len(rows)} = {total / len(rows):.1%} ({parts})")


def speed() -> None:
    for name, lang, text in SENTENCES:
        command = [sys.executable, "-c", FIRST_CALL, text, lang]
        runs = [subprocess.check_output(command, text=True).split() for _ in range(5)]
        load, first = (min(float(run[i]) for run in runs) * 1e3 for i in (0, 1))
        normalize(text, lang)
        start = time.process_time()
        for _ in range(1000):
            normalize(text, lang)
        each = (time.process_time() - start) * 1e3
        print(f"{lang} {name}: import {load:.1f} ms, first call {first:.1f} ms, then {each:.0f} µs")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path)
    parser.add_argument("--lines", choices=["all", "even", "odd"], default="all")
    parser.add_argument("--misses", action="store_true", help="print the rows that huamei misses")
    parser.add_argument("--speed", action="store_true", help="also measure CPU time")
    args = parser.parse_args()
    score(args.folder, "zh", args.lines, args.misses)
    score(args.folder, "en", args.lines, args.misses)
    if args.speed:
        speed()


if __name__ == "__main__":
    main()
