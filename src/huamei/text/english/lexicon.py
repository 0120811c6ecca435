"""The words and tables that the English reader looks things up in."""

import tomllib
from functools import cache, lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from huamei.text.tsv import SortedTable, rows_of

DATA = Path(__file__).with_name("data")


class Entry(NamedTuple):
    phones: str = ""
    tag: str = ""  # its commonest Penn Treebank tag, if it is in a tagged corpus

    @property
    def is_common(self) -> bool:
        """An ordinary word, not a name or a rarity."""
        return bool(self.phones) and self.tag not in ("", "NNP", "NNPS", "FW", "SYM")


@cache
def spelling() -> dict[str, Any]:
    return tomllib.loads((DATA / "spelling.toml").read_text("utf-8"))


@cache
def listed(name: str) -> frozenset[str]:
    return frozenset(spelling()[name].split())


@cache
def additions() -> dict[str, str]:
    return {row[0]: row[1] for row in rows_of(DATA / "words.tsv")}


@cache
def _table() -> SortedTable:
    return SortedTable(DATA / "lexicon.tsv")


@lru_cache(32768)
def lookup(word: str) -> Entry:
    """The entry for a lower-case word; an empty one if there is none."""
    _, phones, tag = next(_table().starting_with(word + "\t"), ("", "", ""))
    return Entry(additions().get(word, phones), tag)


def is_word(word: str) -> bool:
    return bool(lookup(word.lower()).phones)


def is_noun(word: str) -> bool:
    """Whether the word is most often a noun."""
    return lookup(word.lower()).tag in ("NN", "NNS")
