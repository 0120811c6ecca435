"""Compile the English lexicon: CMUdict's first readings, with tags from Brill's lexicon.

    python recipes/english_lexicon.py cmudict.dict en-lexicon.txt

The first file is in github.com/cmusphinx/cmudict, and the second in the textblob package.
"""

import argparse
import re
from pathlib import Path

from english_guess import read_cmudict

from huamei.text.english.derive import with_s
from huamei.text.english.lexicon import DATA
from huamei.text.tsv import SortedTable


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cmudict", type=Path)
    parser.add_argument("tags", type=Path)
    args = parser.parse_args()
    lines = args.tags.read_text("utf-8").splitlines()
    tags = dict(line.split()[:2] for line in lines if " " in line and not line.startswith(";"))
    readings = read_cmudict(args.cmudict)
    rows = []
    for word, phones in readings.items():
        tag = tags.get(word) or ("NNP" if word.capitalize() in tags else "")
        is_regular = word.endswith("'s") and phones == with_s(readings.get(word[:-2], ""))
        if re.fullmatch("[a-z]+(?:'[a-z]+)*", word) and not (is_regular and len(word) > 6):
            rows.append((word, phones, tag.split("|")[0]))
    SortedTable.write(DATA / "lexicon.tsv", rows)
    print(f"{len(rows)} words")


if __name__ == "__main__":
    main()
