"""The compiled dictionary: words with their frequency, part of speech and reading.

recipes/mandarin_dictionary.py builds it. It opens in milliseconds, because an entry becomes
Python objects only when a sentence holds it.
"""

import json
import tomllib
from functools import cache, lru_cache
from pathlib import Path
from typing import NamedTuple

import marisa_trie
import numpy as np

DATA = Path(__file__).parent / "data"
COST_STEPS = 10  # a cost is -ln(probability) in tenths
NOT_A_WORD = 255  # the cost of a phrase that is listed only for its reading
LONGEST = 8  # characters in an entry

# Where a word's reading came from. The polyphone model learns how far to trust each but ours.
OURS, AGREED, DISPUTED, UNLISTED = "o", "b", "d", ""
UNKNOWN = "?"  # in a word's reading: a syllable that is left to the context
USUAL = "."  # in a stored reading: the character's first reading


class Entry(NamedTuple):
    pos: str
    source: str
    syllables: tuple[str, ...]  # a word's reading; for one character, all that it can be read as


class Dictionary:
    """Keys are in simplified characters. Read-only, so threads may share it."""

    def __init__(self, folder: Path) -> None:
        self.trie = marisa_trie.Trie()
        self.trie.frombytes((folder / "words.marisa").read_bytes())
        with np.load(folder / "words.npz") as arrays:
            self.costs = arrays["costs"].tobytes()  # these three are indexed by the trie's ids
            self._tags = arrays["tags"].tobytes()
            self._readings = arrays["readings"]
            tables = json.loads(arrays["tables"].tobytes())
        self._tag_names: list[str] = tables["tags"]
        self._reading_texts: list[str] = tables["readings"]
        # The cost of each character as a surname, in a given name and in a foreign name.
        self.surnames: dict[str, int] = tables["surnames"]
        self.given_names: dict[str, int] = tables["given_names"]
        self.foreign_names: dict[str, int] = tables["foreign_names"]
        self.entry = lru_cache(maxsize=20_000)(self._entry)

    def _entry(self, word: str) -> Entry | None:
        index = self.trie.get(word)
        if index is None:
            return None
        source, *syllables = self._reading_texts[self._readings[index]].split(" ")
        if len(word) > 1:
            syllables = [
                self.readings(character)[0] if syllable == USUAL else syllable
                for character, syllable in zip(word, syllables or UNKNOWN * len(word), strict=True)
            ]
        return Entry(self._tag_names[self._tags[index]], source, tuple(syllables))

    def readings(self, character: str) -> tuple[str, ...]:
        """What one character can be read as, the usual reading first."""
        entry = self.entry(character)
        return entry.syllables if entry else ()

    def cost(self, word: str) -> int:
        index = self.trie.get(word)
        return NOT_A_WORD if index is None else self.costs[index]


@cache
def dictionary() -> Dictionary:
    return Dictionary(DATA)


@cache
def word_lists(file: str = "rules") -> dict[str, frozenset[str]]:
    """The lists of one TOML file in data/, by name."""
    lists = tomllib.loads((DATA / f"{file}.toml").read_text(encoding="utf-8"))
    return {name: frozenset(words.split()) for name, words in lists.items()}
