"""Picks among the readings of words such as "record", "live" and "bass" by their context."""

import re
from collections.abc import Sequence
from functools import cache

from huamei.text.classifier import Classifier
from huamei.text.english.lexicon import DATA, lookup
from huamei.text.tsv import rows_of

_CLOSED = frozenset(["DT", "IN", "TO", "CC", "MD", "PRP", "PRP$", "WDT", "WP", "EX", "WRB"])
_AUXILIARY = re.compile("is|are|was|were|be|been|being|am|ha(?:s|ve|d|ving)|do|does|did|not|.*n't")
_TOPIC_REACH = 10  # words on each side


@cache
def choices() -> dict[str, dict[str, str]]:
    """For each homograph, the phones of each label."""
    rows = rows_of(DATA / "homographs.tsv")
    return {word: dict(cell.split("=") for cell in cells) for word, *cells in rows}


@cache
def _model() -> Classifier:
    return Classifier.load(DATA / "homographs.npz")


def _tag(tokens: Sequence[str], at: int) -> str:
    if not 0 <= at < len(tokens):
        return "^" if at < 0 else "."
    token = tokens[at]
    if not token[0].isalpha():
        return "CD" if token[0].isdigit() else token
    lower = token.lower()
    tag = lookup(lower).tag
    if tag in _CLOSED:
        return tag
    if _AUXILIARY.fullmatch(lower):
        return "BE" if lower[0] in "iawb" and lower != "won't" else lower[0]
    if lower.endswith("'s") and not tag:
        return "POS"
    return "NNP" if at and token[0].isupper() else tag or "?" + lower[-1]


def grammar(tokens: Sequence[str], at: int) -> list[str]:
    """Evidence of the part of speech at `at`, whatever word stands there."""
    words = [tokens[i].lower() if 0 <= i < len(tokens) else "" for i in range(at - 2, at + 3)]
    t = {i: _tag(tokens, at + i) for i in (-3, -2, -1, 1, 2)}
    before = next((i for i in range(at - 1, at - 4, -1) if _tag(tokens, i) != "RB"), at - 4)
    governor = tokens[before].lower() if before >= 0 else ""
    shape = "upper" if tokens[at][0].isupper() and t[-1] not in ("^", '"', ".") else "lower"
    return [
        shape,
        f"w-1 {words[1]}",
        f"w+1 {words[3]}",
        f"w-2 {words[0]}",
        f"w-2-1 {words[0]} {words[1]}",
        f"t-1 {t[-1]}",
        f"t+1 {t[1]}",
        f"t-2-1 {t[-2]} {t[-1]}",
        f"t-3-2-1 {t[-3]} {t[-2]} {t[-1]}",
        f"t+1+2 {t[1]} {t[2]}",
        f"t-1+1 {t[-1]} {t[1]}",
        f"w-1t+1 {words[1]} {t[1]}",
        f"t-1w+1 {t[-1]} {words[3]}",
        f"t-2w-1 {t[-2]} {words[1]}",
        f"w-2t-1 {words[0]} {t[-1]}",
        f"governor {governor}",
        f"governor tag {_tag(tokens, before)}",
    ]


def features(tokens: Sequence[str], at: int) -> list[str]:
    """The shared grammar, then what is particular to this word: its neighbours and the topic."""
    word = tokens[at].lower()
    shared = grammar(tokens, at)
    own = ["", *shared[:3], *shared[5:7]]
    labels = choices()[word]
    if "noun" not in labels and "nouns" not in labels:
        near = tokens[max(at - _TOPIC_REACH, 0) : at + _TOPIC_REACH + 1]
        topic = dict.fromkeys(token.lower() for token in near if len(token) > 2)
        own += [f"near {w[:6]}" for w in topic if w != word and lookup(w).tag not in _CLOSED]
        own += shared[7:]
    if "past" in labels:
        tags = {_tag(tokens, i) for i in range(max(at - 8, 0), at + 8) if i != at}
        shared += [f"tense {tag}" for tag in sorted(tags) if tag.startswith("VB")]
    return [*shared, f"{word} ", *(f"{word} {feature}" for feature in own)]


def choose(tokens: Sequence[str], at: int) -> tuple[str, str]:
    """The label and phones of the homograph at `at` among a sentence's words and marks."""
    readings = choices()[tokens[at].lower()]
    labels = [label for label in readings if label.islower() or not tokens[at].islower()]
    label = _model().best(features(tokens, at), labels)
    return label, readings[label]
