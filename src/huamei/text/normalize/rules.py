"""What a rule is, and the one pass that applies the rules to a sentence.

A rule is a pattern and a function. Its docstring ends with examples, which the tests run:
a language, the text, `->` and what is said.

The pass stops at each number, Latin word and symbol, and the first rule that accepts it wins.
It is linear because a pattern either has bounded repeats or consumes all that it scans.
"""

import re
from collections.abc import Callable, Iterator
from functools import cache, cached_property
from types import ModuleType

from huamei.text.normalize.edits import Edit
from huamei.text.normalize.tables import pairs
from huamei.text.normalize.words import Words, words_of
from huamei.text.units import LANGUAGES, Lang

Match = re.Match[str]
# Words for the whole match; or for some of its groups or other (start, end) stretches, after the
# last of which the pass goes on; or None, to leave the match to later rules.
Said = str | dict[str, str] | dict[tuple[int, int], str] | None
Function = Callable[[Match, Words], Said]

DIGIT, LETTER, ANY_SYMBOL = "0", "a", "?"  # what a match may start with, besides given symbols
CHINESE: tuple[Lang, ...] = ("zh", "yue")
ENGLISH: tuple[Lang, ...] = ("en",)

TO = r" ?(?:--?|~|——?) ?"  # between the ends of a range
END = r"(?![0-9]|[.,][0-9])"  # of a number
STOP = r"(?:\.(?![\s\"')\]]{0,4}$))?"  # an abbreviation's dot, unless it ends the sentence too


class Rule:
    def __init__(
        self, starts: str, pattern: str, langs: tuple[Lang, ...], needs: str, function: Function
    ) -> None:
        self.starts, self.langs, self.needs, self.function = starts, langs, needs, function
        self._pattern = pattern

    @cached_property
    def pattern(self) -> re.Pattern[str]:
        return re.compile(self._pattern, re.ASCII)

    def edits(self, text: str, at: int, say: Words) -> list[Edit]:
        m = self.pattern.match(text, at)
        said = self.function(m, say) if m else None
        if m is None or said is None:
            return []
        if isinstance(said, str):
            return [(*m.span(), said)]
        spans = [m.span(key) if isinstance(key, str) else key for key in said]
        return sorted(
            (a, b, words) for (a, b), words in zip(spans, said.values(), strict=True) if a < b
        )


def rule(
    starts: str, pattern: str, langs: tuple[Lang, ...] = LANGUAGES, needs: str = ""
) -> Callable[[Function], Rule]:
    """A rule with `needs` is neither compiled nor tried unless the text has one of those."""
    return lambda function: Rule(starts, pattern, langs, needs, function)


class Grammar:
    """The rules of some modules, in the order in which they are written."""

    def __init__(self, *modules: ModuleType) -> None:
        found = (value for module in modules for value in vars(module).values())
        self.rules = [value for value in found if isinstance(value, Rule)]
        self._starting = cache(self._select)

    def _select(self, lang: Lang, start: str) -> list[Rule]:
        kinds = {start} if start in (DIGIT, LETTER) else {start, ANY_SYMBOL}
        return [r for r in self.rules if lang in r.langs and not kinds.isdisjoint(r.starts)]

    def edits(self, text: str, lang: Lang) -> Iterator[Edit]:
        text, say = outline(text), words_of(lang)
        present, stops, at = set(text), _stops(), 0
        while stop := stops.search(text, at):
            at = stop.end()
            start = DIGIT if stop["digit"] else LETTER if stop["word"] else stop[0]
            for candidate in self._starting(lang, start):
                if candidate.needs and present.isdisjoint(candidate.needs):
                    continue
                if edits := candidate.edits(text, stop.start(), say):
                    yield from edits
                    at = edits[-1][1]
                    break


def outline(text: str) -> str:
    """The text as patterns see it: as long, in simplified script, with ASCII marks and letters."""
    return text if text.isascii() else text.translate(_outline_table())


@cache
def _outline_table() -> dict[int, str]:
    accented = (chr(code) for code in range(0xC0, 0x250))
    letters = {c: "E" if c.isupper() else "e" for c in accented if c.isalpha()}
    marks = dict(zip("：（）～–", ":()~-", strict=True))
    return {ord(old): new for old, new in (letters | marks | pairs("traditional")).items()}


@cache
def _stops() -> re.Pattern[str]:
    return re.compile(
        r"(?P<digit>[0-9])|(?P<word>[A-Za-z]+)|[_Α-ωⅠ-ⅿ]|[^\w\s,;?，。、；！？“”《》「」]"
    )
