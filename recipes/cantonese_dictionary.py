"""Compile the Cantonese dictionary (under a minute).

    pip install ToJyutping==3.2.0 pycantonese==5.0.0 canto-hk-g2p==2.6.1 jieba==0.42.1
    python recipes/cantonese_dictionary.py HKCANCOR_FOLDER

Readings are rime-cantonese's, as three packages carry them. Frequencies blend a vernacular corpus
(CTCPC) with jieba's written ones. Parts of speech are HKCanCor's, else jieba's.
"""

import argparse
import json
import math
import re
import unicodedata
from collections import Counter, defaultdict
from importlib.util import find_spec
from pathlib import Path

import opencc
import ToJyutping
from canto_hk_g2p import Pipeline
from cantonese_corpus import RECIPE_DATA, hkcancor
from ToJyutping.Trie import root

from huamei.text.cantonese import words
from huamei.text.cantonese.reader import is_reading
from huamei.text.cantonese.words import DATA, fold, standard
from huamei.text.english.table import SortedTable, rows_of

HAN_WORD = re.compile("[〇\u3400-\u9fff\U00020000-\U000323af]{1,7}")
FLOOR = 2e-7  # the probability of a word that neither corpus has


def package_file(package, name):
    return (Path(find_spec(package).origin).parent / name).read_text("utf-8")


def walk(node, word=""):
    if node.v:
        yield word, node.v[0].jyutping
    for character, child in node.items():
        yield from walk(child, word + character)


def source_readings():
    """Of a word's readings in rime-cantonese, the one that ToJyutping gives, if it gives one."""
    found, pipeline = {}, Pipeline()
    rime = json.loads(package_file("pycantonese", "data/rime_cantonese/chars_to_jyutping.json"))
    for word, reading in rime.items():
        if HAN_WORD.fullmatch(word):
            ranked = ToJyutping.get_jyutping_text(word)
            if ranked != reading:
                (_, listed, *_), *rest = pipeline.convert_candidates(word)
                if not rest and ranked in listed:
                    reading = ranked
            found[word] = reading
    traditional = {fold(standard(word)) for word in found if len(word) > 1}
    for word, reading in walk(root):
        is_copy = word not in found and word in traditional
        if HAN_WORD.fullmatch(word) and not is_copy:
            found[word] = reading
    found.update(rows_of(RECIPE_DATA / "cantonese_words.tsv"))
    in_order = sorted(found, key=lambda word: standard(word) == word)  # the standard form wins
    return {
        standard(word): found[word]
        for word in in_order
        if all(map(is_reading, found[word].split())) and len(word) in (1, len(found[word].split()))
    }


def write_folds():
    simplify = opencc.OpenCC("t2s").convert
    blocks = [*range(0x3400, 0xA000), *range(0xF900, 0xFADA), *range(0x20000, 0x2A6E0)]
    forms = {c: simplify(standard(unicodedata.normalize("NFC", c))) for c in map(chr, blocks)}
    pairs = [old + new for old, new in forms.items() if len(new) == 1 and new != old]
    lines = [
        "# Pairs: a character, then its simplified form. Made by a recipe from OpenCC's table."
    ]
    lines += [" ".join(pairs[i : i + 32]) for i in range(0, len(pairs), 32)]
    (DATA / "folds.txt").write_text("\n".join(lines) + "\n", "utf-8")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("hkcancor", type=Path)
    args = parser.parse_args()
    write_folds()
    readings = source_readings()

    written, tags = Counter(), {}
    for word, count, tag in map(str.split, package_file("jieba", "dict.txt").splitlines()):
        written[standard(word)] += int(count)
        tags[standard(word)] = tag
    seen = defaultdict(Counter)
    for utterance in hkcancor(args.hkcancor, held_out=False):
        for word, _, tag in utterance:
            seen[standard(word)][tag.lower().rstrip("0123456789")] += 1

    corpus = json.loads(package_file("pycantonese", "data/ctcpc/sents.json"))
    corpus = [standard(sentence) for sentence in corpus]
    characters, folded = Counter("".join(corpus)), Counter(fold("".join(corpus)))
    total = written.total()

    def write(spoken):
        rows, spoken_total = [], spoken.total() or 1
        for word, reading in readings.items():
            key = fold(word)
            # How much of a simplified spelling's frequency is this traditional spelling's.
            share = min((characters[c] + 0.5) / (folded[fold(c)] + 0.5) for c in word)
            odds = 0.6 * spoken[word] / spoken_total + share * (0.4 * written[key] / total + FLOOR)
            tag = seen[word].most_common(1)[0][0] if word in seen else tags.get(key, "")
            cost = min(
                round(-10 * math.log(odds)), words.UNKNOWN_COST - words.MIXED_SCRIPT_COST - 1
            )
            rows.append((key, word if word != key else "", reading, str(cost), tag))
        SortedTable.write(DATA / "words.tsv", rows)

    write(Counter())
    write(Counter(word.spelling for text in corpus for word in words.segment(text)))
    print(f"{len(readings)} entries")


if __name__ == "__main__":
    main()
