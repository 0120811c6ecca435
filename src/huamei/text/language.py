"""Which language a sentence is in: its own words decide, and failing that its neighbours."""

import re
from functools import cache
from typing import Literal

from huamei.errors import OptionError
from huamei.text.normalize.tags import without_tags
from huamei.text.tables import HAN_RUN, word_sets
from huamei.text.units import LANGUAGES, Lang

LangOption = Literal["auto"] | Lang

_LOOK_AHEAD = 2000  # characters of a whole text that may settle its first sentences
_LONGEST = 4  # characters in a telling word
# Cantonese writers borrow from the standard language far more than the reverse.
_WEIGHTS = {"cantonese": 6, "cantonese_likely": 3, "cantonese_hints": 1}
_WEIGHTS |= {"mandarin": -3, "mandarin_hints": -1}
_MOST_HINTS = 2  # they alone never make a text Cantonese, however long it is
_BIAS = {"yue": 2.5, None: -2.5, "zh": -5.5}  # by the language of the sentence before
_WORD = re.compile(r"(?<![\w./@:-])[A-Za-z][a-z'’]*(?![\w/@]|[.:]\S)")  # no codes, units or URLs
_NAME = re.compile("[A-Za-z]{3}")
_LETTER = re.compile("[A-Za-zÀ-ɏＡ-Ｚａ-ｚ]")
_CHINESE_MARK = re.compile("[。，、！？：；]")


def check(lang: str) -> None:
    if lang != "auto" and lang not in LANGUAGES:
        raise OptionError(f"unknown language {lang!r}: choose auto, {', '.join(LANGUAGES)}", "lang")


@cache
def _weights() -> tuple[dict[str, int], frozenset[str]]:
    kinds = word_sets("language")
    weights = {word: _WEIGHTS.get(kind, 0) for kind, words in kinds.items() for word in words}
    return weights, frozenset(word[0] for word in weights)


def _cantonese_evidence(runs: list[str]) -> int:
    """Above zero for Cantonese, below for Mandarin."""
    weights, firsts = _weights()
    text, at = " ".join(runs), 0
    found = []
    while at < len(text):
        size = 1
        if text[at] in firsts:
            size = next((n for n in range(_LONGEST, 1, -1) if text[at : at + n] in weights), 1)
            found.append(weights.get(text[at : at + size], 0))
        at += size
    return sum(found) - max(0, found.count(1) - _MOST_HINTS)


class Detector:
    """Follows one text. `ahead` is as much of it as is known at the start."""

    def __init__(self, lang: LangOption, ahead: str = "") -> None:
        self._fixed = None if lang == "auto" else lang
        self._chinese: Lang | None = None
        self._doubt = 0
        self._last: Lang | None = None
        self._ahead = ahead[:_LOOK_AHEAD]
        self.mid_sentence = False  # the next text goes on from the last, and keeps its language

    def __call__(self, text: str, fixed: Lang | None = None) -> tuple[Lang, Lang]:
        """The language of the next sentence, and that of any Han characters in it."""
        if lang := fixed or self._fixed:
            self._last = lang
            usual: Lang = "yue" if "yue" in (self._fixed, self._chinese) else "zh"
            return lang, usual if lang == "en" else lang
        runs = HAN_RUN.findall(text)
        if runs:
            self._chinese = self._dialect(runs)
        english = None if self.mid_sentence and not runs else self._is_english(text, runs)
        if english is None and self._last:
            english = self._last == "en"
        elif english is None:
            ahead = HAN_RUN.findall(self._ahead)
            english = self._is_english(self._ahead, ahead) or bool(_NAME.search(text) and not ahead)
        if not english and not self._chinese:
            self._chinese = self._dialect([])
        chinese = self._chinese or "zh"
        self._last = "en" if english else chinese
        return self._last, chinese

    def _dialect(self, runs: list[str]) -> Lang:
        before, evidence = self._chinese, _cantonese_evidence(runs)
        if before is None and evidence >= 0 and (ahead := HAN_RUN.findall(self._ahead)) != runs:
            before = "yue" if _cantonese_evidence(ahead) + _BIAS[None] > 0 else None
        # Doubt adds up over sentences, so that one Cantonese remark cannot hold a Mandarin text.
        self._doubt = self._doubt + evidence if before == "yue" and evidence <= 0 else 0
        return "yue" if (self._doubt or evidence) + _BIAS[before] > 0 else "zh"

    @staticmethod
    def _is_english(text: str, runs: list[str]) -> bool | None:
        """None when the text could be either, as digits or a lone name could."""
        text = without_tags(text)
        words = _WORD.findall(text)
        plain = sum(word.islower() for word in words)
        if runs:  # English that quotes a little Chinese, or else Chinese
            quotes = plain >= 3 and len(words) >= sum(map(len, runs))
            return quotes and not _CHINESE_MARK.search(text)
        if plain >= 2:
            return True
        if _CHINESE_MARK.search(text):
            return False
        if any(map(str.isdigit, text)):
            return True if plain and len(words) > 1 else None
        return True if _LETTER.search(text) else None
