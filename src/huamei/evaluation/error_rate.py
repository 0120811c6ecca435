"""Compare what a recogniser heard with what was meant, token by token."""

import re
import unicodedata
from collections.abc import Sequence
from typing import NamedTuple

from huamei.errors import needs_extra
from huamei.text.normalize import normalize
from huamei.text.scripts import to_simplified
from huamei.text.tables import HAN
from huamei.text.units import Lang

_TOKEN = re.compile(rf"[{HAN}]|[^\W_{HAN}]+(?:'[^\W_{HAN}]+)*")
# A recogniser that writes a digit does not say which of its readings it heard.
_DIGITS = str.maketrans("两幺〇", "二一零")
_SPACED_LETTERS = re.compile(r"(?<![a-z])[a-z](?:[ .]+[a-z](?![a-z]))+")


class Pair(NamedTuple):
    """One step of an alignment. An insertion has no `meant`, and a deletion no `heard`."""

    meant: str
    heard: str


def tokens(text: str, lang: Lang) -> list[str]:
    """Chinese characters and other words, with script, digits, case and punctuation folded."""
    text = unicodedata.normalize("NFKC", normalize(text, lang).text).casefold()
    text = to_simplified(text).replace("甚么", "什么").replace("’", "'").translate(_DIGITS)
    if lang != "en":  # among Chinese, P D F is the word PDF
        text = _SPACED_LETTERS.sub(lambda letters: re.sub("[ .]", "", letters[0]), text)
    return _TOKEN.findall(text)


def align(sentences: Sequence[Sequence[str]], heard: Sequence[str]) -> list[list[Pair]]:
    """Share one transcript out among the sentences that it covers, by least edit distance.

    What is inserted between two sentences counts against the first.
    """
    with needs_extra("evaluate", "Counting errors"):
        from rapidfuzz.distance import Levenshtein

    meant = [token for sentence in sentences for token in sentence]
    owner = [number for number, sentence in enumerate(sentences) for _ in sentence]
    aligned: list[list[Pair]] = [[] for _ in sentences]
    for tag, start, end, heard_start, heard_end in Levenshtein.opcodes(meant, heard).as_list():
        said = heard[heard_start:heard_end]
        if tag == "insert":
            aligned[owner[start - 1] if start else 0] += [Pair("", token) for token in said]
        else:
            for index, token in zip(range(start, end), said or [""] * (end - start), strict=True):
                aligned[owner[index]].append(Pair(meant[index], token))
    return aligned


def count_errors(pairs: Sequence[Pair]) -> int:
    """Substitutions, deletions and insertions."""
    return sum(meant != heard for meant, heard in pairs)
