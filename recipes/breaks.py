"""Fits the model of phrase breaks, and scores it on recordings that it was not fitted to.

    python recipes/breaks.py ALIGNED.npz SPEECH [--save]

It learns from the pauses that speakers made where the text has no punctuation.
SPEECH holds corpora named LANG-*, each with a
metadata.csv of id|speaker|text. ALIGNED.npz holds pieces of their clips: `source` (the clip's
file), `span` (whose third column counts the piece's tokens) and `tokens` (index in PHONES, tone,
boundary, frames), with the phone "_" at each unmarked pause of a tenth of a second or more.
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

from huamei.text import FrontEnd, breaks
from huamei.text.classifier import Classifier
from huamei.text.tokens import PHONES
from huamei.text.units import WORD, Lang, Unit

FOLDS = 4  # by speaker, in corpora that have many


class Clause(NamedTuple):
    lang: Lang
    units: Sequence[Unit]
    pauses: set[int]  # the units that one follows
    kind: str  # its corpus, as corpora differ in how often they pause
    fold: int


def aligned_pauses(path: Path) -> dict[str, list[bool]]:
    """For each clip, whether an unmarked pause follows each syllable or English word."""
    with np.load(path) as arrays:
        sources, tokens, counts = arrays["source"], arrays["tokens"], arrays["span"][:, 2]
    clips: dict[str, list[bool]] = defaultdict(list)
    for source, piece in zip(sources, np.split(tokens, counts.cumsum()[:-1]), strict=True):
        for phone, _, boundary, _ in piece.tolist():
            if boundary:
                clips[source].append(False)
            elif PHONES[phone] == "_" and clips[source]:
                clips[source][-1] = True
    return clips


def unbroken(text: str, lang: Lang) -> list[Unit]:
    units = FrontEnd().transcript(text, lang).units
    for unit in units[:-1]:
        unit.boundary = unit.boundary if unit.mark else min(unit.boundary, WORD)
    return units


def spoken_clauses(aligned: Path, speech: Path) -> Iterator[Clause]:
    clips = aligned_pauses(aligned)
    for metadata in sorted(speech.glob("*-*/metadata.csv")):
        corpus = metadata.parent.name
        lang = corpus.split("-")[0]
        rows = [line.split("|") for line in metadata.read_text("utf-8").splitlines()]
        many_speakers = len({speaker for _, speaker, _ in rows}) >= 10
        for name, speaker, text in rows:
            if not (paused := clips.get(f"{corpus}/wavs/{name}.opus")):
                continue
            units = unbroken(text, lang)
            ends = list(accumulate(1 if unit.lang == "en" else len(unit.text) for unit in units))
            if ends[-1:] != [len(paused)]:  # the aligner dropped a piece of it
                continue
            after = iter(paused[end - 1] for end in ends)
            fold = crc32((speaker if many_speakers else text).encode()) % FOLDS
            for clause in breaks.clauses(units):
                pauses = {index for index in range(len(clause)) if next(after)} - {len(clause) - 1}
                yield Clause(lang, clause, pauses, corpus, fold)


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
    for name in ("aligned", "speech"):
        parser.add_argument(name, type=Path)
    parser.add_argument("--save", action="store_true", help="replace the package's model")
    args = parser.parse_args()
    clauses = list(spoken_clauses(args.aligned, args.speech))
    cross_validate(clauses)
    if args.save:
        fit(clauses).save(breaks.MODEL)


if __name__ == "__main__":
    main()
