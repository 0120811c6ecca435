"""Chooses each character's reading from the dictionary and the words around it."""

import re
from collections.abc import Sequence
from functools import cache

from huamei.text.classifier import Classifier, Votes
from huamei.text.mandarin.dictionary import (
    AGREED,
    DATA,
    LONGEST,
    OURS,
    UNKNOWN,
    UNLISTED,
    dictionary,
    word_lists,
)
from huamei.text.mandarin.words import PUNCTUATION, Word, segment
from huamei.text.scripts import to_simplified

_REACH = 7  # words on each side that count as context
_NOT_HAN = re.compile(r"[\W_]|([0-9])|([A-Za-z])")
_EDGE = Word("。", 0, 0, PUNCTUATION)


@cache
def model() -> Classifier:
    return Classifier.load(DATA / "polyphones.npz")


def listed(word: Word, at: int) -> tuple[str, str]:
    """The dictionary's syllable for the character at offset `at` in `word`, and its source."""
    entry = dictionary().entry(word.text) if len(word.text) > 1 and word.text.isalpha() else None
    if entry is None or entry.syllables[at - word.start] == UNKNOWN:
        return UNKNOWN, UNLISTED
    return entry.syllables[at - word.start], entry.source


def matching(syllable: str, readings: Sequence[str]) -> list[str]:
    """The `readings` that a word's `syllable` stands for: the fa5 of 头发 may be fa1 or fa4."""
    if syllable in readings:
        return [syllable]
    return [r for r in readings if syllable[-1] == "5" and r[:-1] == syllable[:-1]]


class Context:
    """One segmented sentence, as the model sees it."""

    def __init__(self, typed: str, fixed: Sequence[tuple[int, int]] = ()) -> None:
        self.typed = typed
        self.text = text = to_simplified(typed)
        self.words = segment(text, fixed)
        self._padded = f"。。{_NOT_HAN.sub(_kind, text)}。。"
        self._matches: dict[int, list[str]] = {}

    def choose(self, index: int, at: int, classifier: Classifier | None = None) -> str:
        """The reading of the character at offset `at`, in word `index`; "" if it has none."""
        readings = self.candidates(index, at)
        if len(readings) < 2:
            return readings[0] if readings else ""
        return (classifier or model()).best(
            self.features(index, at), readings, self.votes(index, at, readings)
        )

    def candidates(self, index: int, at: int) -> Sequence[str]:
        """The readings that the dictionary leaves open."""
        character, typed = self.text[at], self.typed[at]
        if not character.isalnum():
            return ()
        readings = dictionary().readings(character) or dictionary().readings(typed)
        if typed != character and len(readings) > 1:
            # 髮 and 發 are both 发, but each has only one of its readings.
            readings = (
                tuple(r for r in readings if typed + r in word_lists()["traditional"]) or readings
            )
            if len(readings) == 1:
                return readings
        syllable, source = listed(self.words[index], at)
        if source == UNLISTED:
            return readings
        same = matching(syllable, readings)
        if source == OURS or (source == AGREED and not same and typed == character):
            return same or [syllable]
        return readings

    def features(self, index: int, at: int, *, new_word: bool = False) -> list[str]:
        """With `new_word`, what they would be if the dictionary had no reading for the word."""
        word = self.words[index]
        left2, left, character, right, right2 = tuple(self._padded[at : at + 5])
        place = _place(word, at)
        features = [
            f"{place}",
            f"<{left}",
            f">{right}",
            f"<<{left2}{left}",
            f">>{right}{right2}",
            f"p{place}{word.pos}",
        ]
        if not new_word:
            features.append(f"w{at - word.start}{word.text}")
        if not new_word and listed(word, at)[1] == UNLISTED:
            features += [f"<>{left}{right}", f"<_{left2}", f">_{right2}"]
            features += self._surroundings(index, place)
        return [character + feature for feature in features]

    def _surroundings(self, index: int, place: str) -> list[str]:
        before = _to_mark(self.words[max(index - _REACH, 0) : index][::-1])
        after = _to_mark(self.words[index + 1 : index + 1 + _REACH])
        previous, following = before[0], after[0]
        features = [
            f"{place}[{previous.text}",
            f"{place}]{following.text}",
            f"{place}({previous.pos}",
            f"{place}){following.pos}",
        ]
        if place == "S":
            # A tag's first letter is its class: n for all nouns, v for all verbs.
            left, right = ("".join(word.pos[0] for word in side) for side in (before, after))
            verb = next((word.text for word in after[1:] if word.pos[0] == "v"), "")
            features += [
                f"({left[0]}{min(len(previous.text), 3)}{previous.text[:1] == previous.text[1:2]}",
                f"){right[0]}{min(len(following.text), 3)}",
                f"(){left[0]}{right[0]}",
                f"(({left[:2]}",
                f")){right[:2]}",
                f"))){right[:3]}",
                f"v{left[0] == 'v'}{'v' in left[1:]}{'v' in right[1:]}",
                f"end{len(right)}{right[-2:]}",
                f"V{verb}",
                *(
                    f"{side}{kind}"
                    for side, words in (("<L", before), (">R", after))
                    for kind in _kinds(words)
                ),
                f"V{left[0]}{right[0]}{bool(verb)}",
            ]
        features += dict.fromkeys(f"L{word.text}" for word in before[1:-1])
        features += dict.fromkeys(f"R{word.text}" for word in after[1:-1])
        return features

    def votes(self, index: int, at: int, readings: Sequence[str]) -> Votes:
        """What the word, and every other entry that covers the character, say of its reading."""
        word, character = self.words[index], self.text[at]
        place = _place(word, at)
        votes: dict[str, list[str]] = {reading: [] for reading in readings}
        votes[readings[0]].append(f"usual {place}")
        for start in range(max(at - LONGEST + 1, 0), at + 1):
            for phrase in self._phrases(start):
                end = start + len(phrase)
                if end <= at:
                    continue
                syllable, source = listed(Word(phrase, start, end, ""), at)
                # Whether the entry begins and ends before, with or after the word.
                fit = (
                    (start > word.start) - (start < word.start),
                    (end > word.end) - (end < word.end),
                )
                for reading in matching(syllable, readings):
                    usual = reading == readings[0]
                    votes[reading] += [
                        f"{fit} {source} {usual}",
                        f"{fit == (0, 0)} {min(len(phrase), 4)} {place == 'S'}",
                        f"{fit == (0, 0)} {character}",
                    ]
        for reading in readings:
            if at == word.start and character + reading in word_lists()["surnames"]:
                votes[reading].append(f"surname {word.pos[:2] == 'nr'} {len(word.text)}")
                if (
                    self._padded[at + 1] in "姓老小"
                    or self._padded[at + 3 : at + 5] in word_lists()["titles"]
                ):
                    votes[reading].append(f"surname with a title {place}")
        return votes

    def _phrases(self, start: int) -> list[str]:
        if start not in self._matches:
            ahead = self.text[start : start + LONGEST].encode("utf-8", "replace").decode()
            self._matches[start] = [p for p in dictionary().trie.prefixes(ahead) if len(p) > 1]
        return self._matches[start]


def _kind(match: re.Match[str]) -> str:
    """All marks look alike to the model, as do all letters; and a digit looks like a numeral."""
    return "五" if match[1] else "A" if match[2] else "。"


def _place(word: Word, at: int) -> str:
    """Single, or the beginning, middle or end of a word."""
    if len(word.text) == 1:
        return "S"
    return "B" if at == word.start else "E" if at == word.end - 1 else "M"


def _kinds(words: Sequence[Word]) -> list[str]:
    """The classes of the nearest word and of the rest, where jieba's tags are too coarse."""
    classes = _classes()
    nearest = classes.get(words[0].text, ())
    others = dict.fromkeys(name for word in words[1:] for name in classes.get(word.text, ()))
    return [*(f"1{name}" for name in nearest), *others]


@cache
def _classes() -> dict[str, list[str]]:
    classes: dict[str, list[str]] = {}
    for name, words in word_lists("classes").items():
        for word in words:
            classes.setdefault(word, []).append(name)
    return classes


def _to_mark(words: Sequence[Word]) -> list[Word]:
    """`words` up to and including the first punctuation mark, which is added if there is none."""
    for count, word in enumerate(words):
        if word.pos == PUNCTUATION:
            return [*words[:count], word if word.text in "、《》“”" else _EDGE]
    return [*words, _EDGE]
