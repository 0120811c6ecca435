"""Trains the Mandarin polyphone model.

    python recipes/mandarin.py TEXT             # writes the package's polyphones.npz
    python recipes/mandarin.py TEXT --folds 5   # also cross-validates on CPP

TEXT holds polyphones-cpp/dev.*, polyphones-g2pl/train.* and sentences/pool.zh.txt. g2pL's dev
split is never read. CPP has about 16 encyclopedia sentences for each character, and a model fitted
to them alone misreads everyday text, so most of the examples come from elsewhere: g2pL, the
dictionary's words in unlabelled sentences, and the three model-labelled files in data/.
"""

import argparse
import random
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path

from classifier import Example, train

from huamei.text.mandarin.dictionary import AGREED, DATA, DISPUTED, OURS, dictionary
from huamei.text.mandarin.polyphones import Context, listed, matching

HERE = Path(__file__).parent / "data"
PER_WORD, PER_STAND_IN = 2, 120  # the most examples of each
DROPOUT = 0.35
CPP_WEIGHT = 2.5  # it is all that there is for most rare characters


def labelled(stem: Path) -> list[tuple[str, int, str]]:
    """Each sentence of a CPP-style set, the offset of its marked character, and its reading."""
    sentences = stem.with_suffix(".sent").read_text(encoding="utf-8").splitlines()
    labels = stem.with_suffix(".lb").read_text(encoding="utf-8").split()
    return [
        (sentence.replace("▁", ""), sentence.index("▁"), label.replace("u:", "v"))
        for sentence, label in zip(sentences, labels, strict=True)
    ]


def rows(name: str) -> list[list[str]]:
    lines = (HERE / name).read_text(encoding="utf-8").splitlines()
    return [line.split() for line in lines if line and not line.startswith("#")]


def word_at(context: Context, at: int) -> int:
    return next(index for index, word in enumerate(context.words) if at < word.end)


def examples(context: Context, at: int, answer: str, weight: float = 1.0) -> list[Example]:
    """One example, or none if the model would have no say in it."""
    index = word_at(context, at)
    labels = context.candidates(index, at)
    if len(labels) < 2 or answer not in labels:
        return []
    votes = context.votes(index, at, labels)
    return [Example(context.features(index, at), labels, answer, votes, weight)]


def from_phrases() -> Iterator[Example]:
    for character, reading, *phrases in rows("mandarin-phrases.txt"):
        for phrase in phrases:
            context = Context(phrase)
            for at in (i for i, c in enumerate(context.text) if c == character):
                yield from examples(context, at, reading, weight=2.0)


def from_stand_ins(contexts: Iterable[Context]) -> Iterator[Example]:
    stand_ins = defaultdict(list)
    for character, reading, *words in rows("mandarin-stand-ins.txt"):
        for word in words:
            stand_ins[word].append((character, reading))
    seen: Counter[str] = Counter()
    for context in contexts:
        for word in context.words:
            if word.text in stand_ins and seen[word.text] < PER_STAND_IN:
                seen[word.text] += 1
                for character, reading in stand_ins[word.text]:
                    text = context.text[: word.start] + character + context.text[word.end :]
                    changed = Context(text)
                    if len(changed.words[word_at(changed, word.start)].text) == 1:
                        yield from examples(changed, word.start, reading, weight=0.3)


def from_dictionary(contexts: Iterable[Context]) -> Iterator[Example]:
    """Characters in words whose reading is safe: once as they are, and once as in a new word."""
    seen: Counter[str] = Counter()
    for context in contexts:
        for index, word in enumerate(context.words):
            if len(word.text) == 1 or seen[word.text] >= PER_WORD:
                continue
            seen[word.text] += 1
            for at in range(word.start, word.end):
                syllable, source = listed(word, at)
                if source not in (AGREED, DISPUTED, OURS):
                    continue
                readings = dictionary().readings(context.text[at])
                if len(readings) > 1 and len(same := matching(syllable, readings)) == 1:
                    yield from examples(context, at, same[0], weight=0.5)
                    if seen[word.text] == 1:
                        features = context.features(index, at, new_word=True)
                        yield Example(features, readings, same[0], weight=0.3)


def from_labels(sources: dict[str, list[Context]]) -> Iterator[Example]:
    """Places in the unlabelled sentences that an earlier model was unsure of."""
    for reading, *places in rows("mandarin-labels.txt"):
        for place in places:
            line, at = map(int, place[1:].split(":"))
            yield from examples(sources[place[0]][line], at, reading)


def cross_validate(base: list[Example], cpp: list[tuple[Context, int, str]], folds: int) -> float:
    right = 0
    for fold in range(folds):
        rest = [
            e for i, row in enumerate(cpp) if i % folds != fold for e in examples(*row, CPP_WEIGHT)
        ]
        model = train(base + rest, dropout=DROPOUT)
        for context, at, answer in cpp[fold::folds]:
            right += context.choose(word_at(context, at), at, model) == answer
    return 100 * right / len(cpp)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("text", type=Path, metavar="TEXT")
    parser.add_argument("--folds", type=int, default=0)
    parser.add_argument("-o", "--output", type=Path, default=DATA / "polyphones.npz")
    arguments = parser.parse_args()
    cpp, g2pl = (
        [(Context(text), at, answer) for text, at, answer in labelled(arguments.text / stem)]
        for stem in ("polyphones-cpp/dev", "polyphones-g2pl/train")
    )
    pool = (arguments.text / "sentences" / "pool.zh.txt").read_text(encoding="utf-8").splitlines()
    sources = {"p": [Context(text) for text in pool], "g": [context for context, _, _ in g2pl]}
    unlabelled = sources["p"] + sources["g"]
    random.Random(0).shuffle(unlabelled)
    base = [
        *(example for row in g2pl for example in examples(*row)),
        *from_phrases(),
        *from_stand_ins(unlabelled),
        *from_dictionary(unlabelled),
        *from_labels(sources),
    ]
    model = train(
        base + [example for row in cpp for example in examples(*row, CPP_WEIGHT)], dropout=DROPOUT
    )
    model.save(arguments.output)
    print(f"{len(model.keys):,} weights in {arguments.output}")
    if arguments.folds:
        score = cross_validate(base, cpp, arguments.folds)
        print(f"CPP dev, {arguments.folds}-fold cross-validation: {score:.2f}%")


if __name__ == "__main__":
    main()
