"""Time every feature through every interface that has it. Use a quiet machine.

    python benchmarks/interfaces.py SENTENCES_DIR    # holds pool.zh.txt, pool.yue.txt, pool.en.txt
    python benchmarks/interfaces.py SENTENCES_DIR --only opus detect --seed 7

A cell is a small input's time, then a large one's. The command line's include its start-up.
"""

import argparse
import random
import tempfile
from pathlib import Path

import interfaces_speech as speech
import interfaces_tools as tools

from huamei.text.units import LANGUAGES


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("sentences", type=Path)
    features = [*speech.FEATURES, *tools.FEATURES]
    parser.add_argument("--only", nargs="+", choices=features, default=features)
    parser.add_argument("--seed", type=int, default=0, help="picks the sentences")
    args = parser.parse_args()
    pools = {}
    for lang in LANGUAGES:
        pools[lang] = (args.sentences / f"pool.{lang}.txt").read_text("utf-8").splitlines()
        random.Random(args.seed).shuffle(pools[lang])
    for table in (speech, tools):
        if chosen := [name for name in table.FEATURES if name in args.only]:
            print(f"\n| {' | '.join(table.COLUMNS)} |\n{'|---' * len(table.COLUMNS)}|")
            with tempfile.TemporaryDirectory() as scratch:
                for row in table.rows(chosen, pools, Path(scratch)):
                    print(f"| {' | '.join(row)} |", flush=True)


if __name__ == "__main__":
    main()
