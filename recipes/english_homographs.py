"""Train the model that picks an English homograph's reading (under a minute).

    python recipes/english_homographs.py HOMOGRAPHS_FOLDER SENTENCES.txt

Most homographs have few labelled examples of their rarer reading. Words that can only be nouns, or
only verbs, make up for that: in any text they show what each part of speech's context looks like.
"""

import argparse
import csv
import random
import zlib
from collections import defaultdict
from pathlib import Path

from huamei.text.english.homographs import choices, features, grammar
from huamei.text.english.lexicon import DATA, lookup
from huamei.text.english.reader import TOKEN
from huamei.text.english.words import plain
from huamei.text.tsv import rows_of

AUXILIARIES = {"be", "is", "are", "am", "have", "has", "do", "does", "was", "were", "had", "did"}
UNLABELLED_WEIGHT = 0.3


def tokenize(text):
    return [plain(match[0]) if match[1] else match[0] for match in TOKEN.finditer(text)]


def wikipedia(folder, *, held_out):
    """(sentence, offset of the homograph, word, label). One sentence in five is held out."""

    def rows(name):
        with (folder / name).open(encoding="utf-8", newline="") as file:
            return list(csv.DictReader(file, delimiter="\t"))

    ids = defaultdict(list)
    for row in rows("wordids.tsv"):
        ids[row["homograph"]].append(row["wordid"])
    for row in rows("train.tsv"):
        word, encoded = row["homograph"], row["sentence"].encode()
        if (zlib.crc32(encoded) % 5 == 0) == held_out:
            label = list(choices()[word])[ids[word].index(row["wordid"])]
            yield row["sentence"], len(encoded[: int(row["start"])].decode()), word, label


def annotated(path):
    """The same, from a file of phrases in which a label follows each homograph: "live/verb"."""
    for (line,) in rows_of(path):
        for phrase in line.split(" | "):
            first, *rest = phrase.split("/")
            labels = [TOKEN.match(piece)[0] for piece in rest]
            pieces = [first, *map(str.removeprefix, rest, labels)]
            for i, label in enumerate(labels, 1):
                before = "".join(pieces[:i])
                word = tokenize(before)[-1]
                yield "".join(pieces), len(before) - len(word), word.lower(), label


def plain_labels(word):
    """(labels, answer) for each contrast on which the word's own spelling is clear."""
    tag = lookup(word).tag
    if word in choices() or word in AUXILIARIES or not word.isalpha():
        return
    stem = word.removesuffix("s") if tag == "NNS" else word
    is_also_verb = lookup(stem.removesuffix("e") + "ing").phones
    if tag in ("NN", "JJ") and not is_also_verb:
        yield ("noun", "verb"), "noun"
    elif tag == "NNS" and not is_also_verb:
        yield ("nouns", "verbs"), "nouns"
    elif tag == "VBZ":
        yield ("nouns", "verbs"), "verbs"
    elif tag in ("VB", "VBP") and lookup(word + "s").tag != "NNS":
        yield ("noun", "verb"), "verb"
        yield ("past", "present"), "present"
    elif tag in ("VBD", "VBN"):
        yield ("past", "present"), "past"


def main():
    from classifier import Example, train

    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("homographs", type=Path)
    parser.add_argument("sentences", type=Path)
    args = parser.parse_args()
    labelled = list(wikipedia(args.homographs, held_out=False))
    own = annotated(Path(__file__).with_name("data") / "english_examples.txt")

    examples = []
    for cases, weight in (labelled, 1), (own, 2):
        for sentence, start, word, label in cases:
            tokens, at = tokenize(sentence), len(tokenize(sentence[:start]))
            if at < len(tokens) and tokens[at].lower() == word:
                found = features(tokens, at)
                examples.append(Example(found, list(choices()[word]), label, weight=weight))
    chance = random.Random(0)
    for sentence in args.sentences.read_text("utf-8").splitlines() + [s for s, *_ in labelled]:
        tokens = tokenize(sentence)
        for at, token in enumerate(tokens):
            for labels, answer in plain_labels(token.lower()):
                if answer not in ("noun", "past") or chance.random() < 0.5:
                    found = grammar(tokens, at)
                    examples.append(Example(found, labels, answer, weight=UNLABELLED_WEIGHT))
    model = train(examples, epochs=10, dropout=0.2, max_weights=120_000)
    model.save(DATA / "homographs.npz")
    print(f"{len(examples)} examples, {len(model.keys)} weights")


if __name__ == "__main__":
    main()
