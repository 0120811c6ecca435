"""Where the voice pauses: at punctuation, and inside a clause too long for one breath."""

import re
from collections.abc import Sequence
from functools import cache
from itertools import accumulate, pairwise
from math import log
from pathlib import Path
from typing import TYPE_CHECKING

from huamei.text.tables import word_sets
from huamei.text.units import PHRASE, SENTENCE, WORD, Normalized, Unit

if TYPE_CHECKING:
    from huamei.text.classifier import Classifier

MODEL = Path(__file__).parent / "data" / "breaks.npz"  # made by recipes/breaks.py
LABELS = ("go on", "pause")
# Syllables. A phrase over the first is split if it has a good place, and over the second anyway.
BREATH, LONGEST_BREATH = 16, 23

_SHORTEST = 4  # syllables in a phrase
_GOOD = -2.0  # log odds
_AT_CLITIC, _IN_NUMBER, _IN_WORD = -3.0, -15.0, -30.0  # added to the log odds
# Speakers hesitate beside these, and the model learns that; a voice should not.
_ENCLITICS = frozenset("的地得了着著过過们們嘅咗緊紧哋")
_PROCLITICS = ("determiner", "preposition", "of", "to", "coordinator", "subordinator", "subject")
_NUMERALS = frozenset("零〇幺一二两兩三四五六七八九十百千万萬亿億第")
_MARKS = (
    ("?", re.compile("[?？]")),
    ("!", re.compile("[!！]")),
    (".", re.compile("[。｡]")),
    (",", re.compile(r"[,，、､;；:：…⋯—―～()（）【】|]|\.\s?\.|--|\s[-–]\s")),
)
_FINAL_COMMA = re.compile("[,，、､;；]\\W*$")


def syllables(unit: Unit) -> int:
    return max(1, sum(map(str.isdigit, unit.spoken))) if unit.lang == "en" else 1


def _mark(gap: str) -> str:
    return next((mark for mark, pattern in _MARKS if pattern.search(gap)), "")


def _set_apart(text: str, unit: Unit, following: Unit) -> bool:
    """Chinese is written without spaces, so one between two phrases stands for a comma."""
    if "en" in (unit.lang, following.lang) or not text[unit.end : following.start].isspace():
        return False
    around = text[max(unit.end - 3, 0) : unit.end] + text[following.start : following.start + 3]
    return len(around) == 6 and around.isalpha()


def punctuate(units: Sequence[Unit], said: Normalized) -> None:
    """Set marks, and the breaks that go with them, from what stands between the units.

    A lone full stop before more words is an abbreviation's, or the sentence would have ended.
    """
    text = said.text
    for unit, following in pairwise(units):
        if gap := text[unit.end : following.start]:
            unit.mark = "" if gap == " " else _mark(gap)
            unit.boundary = PHRASE if unit.mark or _set_apart(text, unit, following) else WORD
    if units:
        last, gap = units[-1], text[units[-1].end :]
        last.boundary, last.mark = SENTENCE, _mark(gap) or "." * ("." in gap)
        if last.mark == "," and not _FINAL_COMMA.search(gap):
            last.mark = "."


def edge_features(units: Sequence[Unit]) -> dict[int, list[str]]:
    """What the model knows of each edge between words, by the index of the unit before it."""
    edges = [index for index, unit in enumerate(units[:-1]) if unit.boundary]
    words = [("^", "^", "", 0)]
    for first, last in pairwise([-1, *edges, len(units) - 1]):
        word, unit = units[first + 1 : last + 1], units[last]
        if unit.lang == "en":  # a word's ending hints at its part of speech
            text = unit.text.lower()
            kind = _classes().get(text) or ("name" if unit.text[:1].isupper() else "content")
            words.append((text, kind, text[-2:], syllables(unit)))
        else:  # readings, as they are the same in both scripts
            words.append(("".join(one.lexical for one in word), unit.pos, unit.lexical, len(word)))
    words.append(("$", "$", "", 0))
    features = {}
    for at, edge in enumerate(edges):
        far_left, left, right, far_right = words[at : at + 4]
        found = (
            f"L {left[0]}",
            f"R {right[0]}",
            f"RR {far_right[0]}",
            f"end {left[2]}",
            f"l {left[1]}",
            f"r {right[1]}",
            f"rr {far_right[1]}",
            f"ll {far_left[1]} {left[1]}",
            f"lr {left[1]} {right[1]}",
            f"r2 {right[1]} {far_right[1]}",
            f"size {min(left[3], 4)} {min(right[3], 4)}",
        )
        features[edge] = [units[edge].lang + feature for feature in found]
    return features


@cache
def _classes() -> dict[str, str]:
    return {word: kind for kind, words in word_sets("breaks").items() for word in words}


@cache
def _model() -> "Classifier":
    from huamei.text.classifier import Classifier

    return Classifier.load(MODEL)


def _leans_forward(unit: Unit) -> bool:
    if unit.lang == "en":
        return _classes().get(unit.text.lower()) in _PROCLITICS
    is_function_word = unit.pos in ("p", "c", "d")  # preposition, conjunction, adverb
    return is_function_word or unit.text in ("的", "嘅")


def edge_scores(units: Sequence[Unit], model: "Classifier | None" = None) -> list[float]:
    """The log odds of a pause after each unit but the last."""
    scores = [_IN_WORD] * (len(units) - 1)
    model = model or _model()
    for edge, features in edge_features(units).items():
        go_on, pause = model.scores(features, LABELS).tolist()
        scores[edge] = pause - go_on
    for edge, (left, right) in enumerate(pairwise(units)):
        if right.start < left.end or (left.text in _NUMERALS and not left.mark):
            scores[edge] += _IN_NUMBER
        elif right.text in _ENCLITICS or _leans_forward(left):
            scores[edge] += _AT_CLITIC
    return scores


def end_phrase(unit: Unit) -> None:
    """Put a phrase break after `unit`. Third-tone sandhi does not reach across a pause."""
    unit.boundary = PHRASE
    if unit.lang == "zh" and unit.lexical[-1] + unit.spoken[-1] == "32":
        unit.spoken = unit.spoken[:-1] + "3"


def clauses(units: Sequence[Unit]) -> list[Sequence[Unit]]:
    ends = [index for index, unit in enumerate(units[:-1], 1) if unit.boundary >= PHRASE]
    return [units[first:last] for first, last in pairwise([0, *ends, len(units)])]


def breathe(units: Sequence[Unit]) -> None:
    """Give phrase breaks to each clause that is too long for one breath."""
    for clause in clauses(units):
        if sum(map(syllables, clause)) > BREATH:
            for edge in breaths(clause, edge_scores(clause)):
                end_phrase(clause[edge])


def best_edge(sizes: Sequence[int], scores: Sequence[float]) -> int | None:
    """The unit after which to split a phrase, given each unit's syllables and each edge's score."""
    total, fits = sum(sizes), []
    for edge, before in enumerate(accumulate(sizes[:-1])):
        shorter = min(before, total - before)
        if shorter >= _SHORTEST and scores[edge] > _IN_NUMBER:
            fits.append((scores[edge] + log(shorter), edge))
    return max(fits)[1] if fits else None


def breaths(clause: Sequence[Unit], scores: Sequence[float]) -> list[int]:
    """Split at the best edge, and again, until each phrase fits a breath."""
    sizes = [syllables(unit) for unit in clause]
    chosen, parts = [], [(0, len(clause))]
    while parts:
        first, last = parts.pop()
        size = sum(sizes[first:last])
        edge = best_edge(sizes[first:last], scores[first:last]) if size > BREATH else None
        if edge is not None and (size > LONGEST_BREATH or scores[first + edge] > _GOOD):
            chosen.append(first + edge)
            parts += (first, first + edge + 1), (first + edge + 1, last)
    return chosen
