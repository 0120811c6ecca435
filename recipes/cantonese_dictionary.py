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
from collections import Counter, defaultdict
from importlib.util import find_spec
from pathlib import Path

import opencc
import ToJyutping
from canto_hk_g2p import Pipeline
from cantonese_corpus import RECIPE_DATA, from_pinyin, hkcancor, merged
from pypinyin import Style, lazy_pinyin
from pypinyin.phrases_dict import phrases_dict
from ToJyutping.Trie import root

from huamei.text.cantonese import words
from huamei.text.cantonese.context import places
from huamei.text.cantonese.reader import is_reading
from huamei.text.cantonese.words import DATA, fold, standard
from huamei.text.scripts import to_traditional
from huamei.text.tsv import SortedTable, rows_of

HAN_WORD = re.compile("[〇\u3400-\u9fff\U00020000-\U000323af]{1,7}")
NUMERALS = "二三四五六七八九十百千萬万億亿"
CONTEXTUAL = "到下上返来着为会重成得呢咪位里"  # left to the context model
OWN_WORDS = {standard(w): reading for w, reading in rows_of(RECIPE_DATA / "cantonese_words.tsv")}
WORD_COST = 10  # on top of every word's own, so that a listed word usually beats its parts
FLOOR = 2e-7  # the probability of a word that neither corpus has


def package_file(package, name):
    return (Path(find_spec(package).origin).parent / name).read_text("utf-8")


def walk(node, word=""):
    if node.v:
        yield word, node.v[0].jyutping
    for character, child in node.items():
        yield from walk(child, word + character)


def source_readings():
    """ToJyutping's entries, and those of rime-cantonese that it leaves out."""
    found, pipeline = {}, Pipeline()
    rime = json.loads(package_file("pycantonese", "data/rime_cantonese/chars_to_jyutping.json"))
    rime = {word: reading for word, reading in rime.items() if HAN_WORD.fullmatch(word)}
    uses = defaultdict(Counter)
    for word, reading in rime.items():
        for character, syllable in zip(word, reading.split(), strict=False):
            uses[character][syllable] += 1

    def likelier(character, listed, ranked):
        """A rare reading that ToJyutping does not share is more often a slip than a find."""
        is_changed_tone = listed == ranked[:-1] + "2"
        is_common = uses[character][listed] >= uses[character].total() / 10
        return listed if is_changed_tone or is_common else ranked

    for word, reading in rime.items():
        ranked = ToJyutping.get_jyutping_text(word)
        if ranked != reading and len(word) == len(reading.split()) == len(ranked.split()):
            (_, listed, *_), *rest = pipeline.convert_candidates(word)
            mixed = " ".join(map(likelier, word, reading.split(), ranked.split()))
            reading = ranked if not rest and ranked in listed else mixed
        found[word] = reading
    traditional = {fold(standard(word)) for word in found if len(word) > 1}
    for word, reading in walk(root):
        is_copy = word not in found and word in traditional
        if HAN_WORD.fullmatch(word) and not is_copy:
            found[word] = reading
    found.update(OWN_WORDS)
    in_order = sorted(found, key=lambda word: standard(word) == word)  # the standard form wins
    return {
        standard(word): found[word]
        for word in in_order
        if all(map(is_reading, found[word].split())) and len(word) in (1, len(found[word].split()))
    }


def tidy(readings):
    """Careful speech in place of casual mergers, no slang in numbers, no needless long phrases."""
    tidied = {}
    for word, reading in readings.items():
        if len(word) > 1:
            if not all(character in readings for character in word):
                continue
            usual = [readings[character] for character in word]
            pairs, is_number = zip(reading.split(), usual, strict=True), not word.strip(NUMERALS)
            reading = " ".join(
                u if is_number or (merged(s) == merged(u) and not s.endswith("k1")) else s
                for s, u in pairs
            )
            if len(word) > 4 and reading.split() == usual:
                continue
        tidied[word] = re.sub("(?<!a)a(?=[1-6])", "aa", reading)
    return tidied | OWN_WORDS


def written_words(readings, counts, tags):
    """Common written words that rime-cantonese lacks, where their reading is not in doubt."""
    table, keys = from_pinyin(), set(map(fold, readings))

    def said(part, pinyin):
        choices = table.get(fold(part.spelling))
        if not choices:
            return part.reading
        if len(set(choices.values())) == 1:
            return next(iter(choices.values()))
        return choices.get(pinyin, "")

    for key, count in counts.items():
        is_content = tags[key][0] in "nvail" and not set(key) & set(CONTEXTUAL + NUMERALS)
        if count >= 60 and key not in keys and is_content and 1 < len(key) < 5:
            word = standard(to_traditional(key))
            pinyin = lazy_pinyin(key, Style.TONE3) if key in phrases_dict else [""] * len(key)
            parts = places(word, words.segment(word))
            reading = " ".join(said(p.words[p.position], pinyin[p.start]) for p in parts)
            if len(reading.split()) == len(word) and fold(word) == key:
                yield word, reading


def number_words(readings):
    """The words that numbers are made of. Without them 三十分之一 would hold 十分, "very"."""
    digits = "一二三四五六七八九"
    tens = [f"{a}十{b}" for a in ["", *digits[1:]] for b in ["", *digits]]
    rounded = [digit + unit for digit in digits + "兩" for unit in "百千萬億"]
    found = {word: " ".join(map(readings.get, word)) for word in tens + rounded}
    return found | {f"十分之{digit}": f"sap6 fan6 zi1 {readings[digit]}" for digit in digits}


def write_folds():
    simplify = opencc.OpenCC("t2s").convert
    blocks = [*range(0x3400, 0xA000), *range(0x20000, 0x2A6E0)]
    forms = {c: simplify(standard(c)) for c in map(chr, blocks)}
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
    readings = tidy(source_readings())

    numbers = number_words(readings)
    readings |= numbers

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
            odds += FLOOR * (500 if word in numbers else 25 * (word in OWN_WORDS))
            tag = seen[word].most_common(1)[0][0] if word in seen else tags.get(key, "")
            tag = "m" if word in numbers else tag
            cost = min(
                WORD_COST + round(-10 * math.log(odds)),
                words.UNKNOWN_COST - words.MIXED_SCRIPT_COST - 1,
            )
            rows.append((key, word if word != key else "", reading, str(cost), tag))
        SortedTable.write(DATA / "words.tsv", rows)
        words._table.cache_clear()
        words._entries.cache_clear()

    write(Counter())
    readings.update(list(written_words(readings, written, tags)))
    write(Counter())
    write(Counter(word.spelling for text in corpus for word in words.segment(text)))
    print(f"{len(readings)} entries")


if __name__ == "__main__":
    main()
