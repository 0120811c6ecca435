"""Fits the model of phrase breaks, and scores it on recordings that it was not fitted to.

    python recipes/breaks.py DATA [--save]

It learns from the pauses that speakers made where the text has no punctuation. DATA is what
`huamei prepare` made of the corpora.
"""

import argparse
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import accumulate
from pathlib import Path
from typing import NamedTuple
from zlib import crc32

import numpy as np
from classifier import Example, train

from huamei.corpus.prepared import Clip, Prepared
from huamei.text import FrontEnd, breaks
from huamei.text.classifier import Classifier
from huamei.text.units import WORD, Lang, Unit

FOLDS = 4  # by speaker, in corpora that have many


class Clause(NamedTuple):
    lang: Lang
    units: Sequence[Unit]
    pauses: set[int]  # the units that one follows
    kind: str  # its corpus, as corpora differ in how often they pause
    fold: int


def pauses_heard(data: Prepared, clip: Clip) -> list[bool]:
    """Whether an unmarked pause follows each syllable or English word."""
    paused: list[bool] = []
    for phone, _, boundary, _ in data.rows(clip).tolist():
        if boundary:
            paused.append(False)
        elif data.symbols[phone] == "_" and paused:
            paused[-1] = True
    return paused


def unbroken(text: str, lang: Lang) -> list[Unit]:
    units = FrontEnd().transcript(text, lang).units
    for unit in units[:-1]:
        unit.boundary = unit.boundary if unit.mark else min(unit.boundary, WORD)
    return units


def spoken_clauses(data: Prepared) -> Iterator[Clause]:
    speakers = Counter(corpus for corpus, _ in {(c.corpus, c.speaker) for c in data.clips})
    for clip in data.clips:
        units, paused = unbroken(clip.text, clip.lang), pauses_heard(data, clip)
        if clip.augmented or len(units) != len(paused):  # it was prepared with other readings
            continue
        after = iter(paused)
        fold = crc32((clip.speaker if speakers[clip.corpus] >= 10 else clip.text).encode()) % FOLDS
        for clause in breaks.clauses(units):
            pauses = {index for index in range(len(clause)) if next(after)} - {len(clause) - 1}
            yield Clause(clip.lang, clause, pauses, clip.corpus, fold)


def examples(clauses: Sequence[Clause]) -> Iterator[Example]:
    for clause in clauses:
        before = list(accumulate(map(breaks.syllables, clause.units)))
        for edge, features in breaks.edge_features(clause.units).items():
            # These soak up what length and corpus explain, and are left out when the model is used.
            place = [f"after {min(before[edge], 8)}", f"before {min(before[-1] - before[edge], 8)}"]
            answer = breaks.LABELS[edge in clause.pauses]
            yield Example([*features, *place, clause.kind], breaks.LABELS, answer)


def fit(clauses: Sequence[Clause]) -> Classifier:
    return train(examples(clauses), epochs=10, rate=0.03, dropout=0.3, max_weights=16_000)


def judge(clause: Clause, model: Classifier) -> Counter[str]:
    """Count the model's hits, and those of a split at the word edge nearest the middle."""
    units, sizes = clause.units, [breaks.syllables(unit) for unit in clause.units]
    count: Counter[str] = Counter()
    if sum(sizes) < 10:
        return count
    middle = [0.0 if unit.boundary else -np.inf for unit in units[:-1]]
    for name, scores in ("model", breaks.edge_scores(units, model)), ("middle", middle):
        chosen = {"breaths": breaks.breaths(units, scores)}
        if clause.pauses and (best := breaks.best_edge(sizes, scores)) is not None:
            chosen["first choice"] = [best]
        for test, edges in chosen.items():
            count[f"{test} {name}"] += len(edges)
            count[f"{test} {name} hit"] += len(clause.pauses.intersection(edges))
    return count


def cross_validate(clauses: Sequence[Clause]) -> None:
    counts: dict[Lang, Counter[str]] = defaultdict(Counter)
    for fold in range(FOLDS):
        model = fit([clause for clause in clauses if clause.fold != fold])
        for clause in (clause for clause in clauses if clause.fold == fold):
            counts[clause.lang] += judge(clause, model)
    print("Breaks that fall on a pause. First choice: one split of each clause that has a pause.")
    for lang, count in counts.items():
        for test in ("first choice", "breaths"):
            ours, middle = (
                count[f"{test} {name} hit"] / count[f"{test} {name}"]
                for name in ("model", "middle")
            )
            print(f"{lang:4}{test:13}{ours:4.0%} of {count[f'{test} model']}; middle {middle:.0%}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path)
    parser.add_argument("--save", action="store_true", help="replace the package's model")
    args = parser.parse_args()
    clauses = list(spoken_clauses(Prepared(args.data)))
    cross_validate(clauses)
    if args.save:
        fit(clauses).save(breaks.MODEL)


if __name__ == "__main__":
    main()
