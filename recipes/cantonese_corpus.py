"""Labelled Cantonese, as the recipes and the benchmark read it."""

import re
from bisect import bisect_right
from pathlib import Path

from huamei.text.tsv import rows_of

RECIPE_DATA = Path(__file__).with_name("data")
SYLLABLE = re.compile("[a-z]+[1-6]")
# The rows of utterances.tsv at which HKCanCor's recordings start, after the first.
RECORDINGS = (
    *(245, 379, 551, 662, 801, 1393, 1614, 1869, 2035, 2596, 2717, 2959, 3756, 4255, 4990, 5507),
    *(6015, 6272, 6417, 6707, 6994, 7115, 7574, 7953, 8175, 8574, 8916, 9049, 9149, 9623, 9743),
    *(9906, 10140, 10382, 10763, 10934, 11076, 11399, 11839, 12286, 12530, 12772),
)


def merged(syllable):
    """What is left of a syllable after the mergers of casual speech, which carry no meaning."""
    for old, new in ("^ng(?=[aeiou])", ""), ("^ng", "m"), ("^n", "l"), ("aa(?=k?[1-6])", "a"):
        syllable = re.sub(old, new, syllable)
    return syllable.replace("gwo", "go").replace("kwo", "ko")


def from_pinyin():
    """For some simplified characters, the jyutping that goes with each pinyin."""
    rows = (row[0].split() for row in rows_of(RECIPE_DATA / "cantonese_from_pinyin.txt"))
    return {character: dict(p.rsplit(":", 1) for p in pairs) for character, *pairs in rows}


def hkcancor(folder, *, held_out):
    """Utterances as lists of (word, jyutping, tag). Every fifth recording is held out."""
    lines = (folder / "utterances.tsv").read_text("utf-8").splitlines()
    for row, line in enumerate(lines):
        if (bisect_right(RECORDINGS, row) % 5 == 2) == held_out:
            yield list(zip(*(column.split(" ") for column in line.split("\t")), strict=True))


def by_character(utterance):
    """The text, and the syllable of each character that has exactly one."""
    text, labels = "", {}
    for word, jyutping, _ in utterance:
        syllables = SYLLABLE.findall(jyutping)
        if len(syllables) == len(word) and not re.search("[ -~]", word):
            labels.update(enumerate(syllables, len(text)))
        text += word
    return text, labels


def annotated(path):
    """(section, text, labels) for each phrase of a file in which readings follow characters."""
    section = ""
    for line in path.read_text("utf-8").splitlines():
        if line.startswith("["):
            section = line.strip("[]")
        elif not line.startswith("#"):
            for phrase in line.split():
                pairs = re.findall("(.)([a-z1-6/]*)", phrase)
                labels = {at: label for at, (_, label) in enumerate(pairs) if label}
                yield section, "".join(character for character, _ in pairs), labels
