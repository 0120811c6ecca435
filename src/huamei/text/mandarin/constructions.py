"""Readings that grammar settles, whatever the polyphone model would make of the words."""

import re
from collections.abc import Sequence
from functools import cache

from huamei.text.mandarin.dictionary import DATA, word_lists
from huamei.text.mandarin.words import Word
from huamei.text.tsv import rows_of

_REACH = 12  # characters


@cache
def _constructions() -> dict[str, list[list[str]]]:
    found: dict[str, list[list[str]]] = {}
    for character, *row in rows_of(DATA / "constructions.tsv"):
        found.setdefault(character, []).append(row)
    return found


def settled(text: str, words: Sequence[Word], index: int) -> str:
    """The reading of the first character of word `index`, or "" to leave it to the model."""
    word = words[index]
    previous = words[index - 1] if index else Word("", 0, 0, "x")
    if word.text in word_lists()["after_verb_de"]:  # 吹|得到|处 is 吹|得|到处
        is_verb = previous.pos in ("v", "a") and previous.text not in word_lists()["before_obtain"]
        return "de5" if is_verb and len(previous.text) == 1 else ""
    for reading, words_before, after in _constructions().get(word.text, ()):
        fits = words_before == "-" or previous.text in words_before.split()
        if fits and re.match(after, text[word.end : word.end + _REACH]):
            return reading
    return ""
