"""Where sentences end in text that arrives in fragments."""

import re
from collections.abc import Iterable

from huamei.text.lines import line_break
from huamei.text.lookahead import (
    AFTER_WORD,
    BREAKS,
    CLOSERS,
    LAST_WORD,
    OPENERS,
    WIDE,
    WINDOW,
    Lookahead,
)
from huamei.text.tables import word_sets

_CANDIDATE = re.compile(f"[.!?。！？｡{BREAKS}]")
_NOT_ENDING = re.compile(f"[^.!?。！？｡{CLOSERS}\\]\"'*_†‡⁰¹²³⁴-⁹]")
_NOT_WIDE_ENDING = re.compile(f"[^!?。！？｡{CLOSERS}]")
_INK, _NOT_NOTE = re.compile(r"\S"), re.compile(r"[^][^\dA-Z]")
_NOTES = re.compile(r"(?:\[\^?(?:\d{1,3}|[A-Z])\])+")
_NUMBERING = re.compile(r"[\s#>*(]*(?:\d{1,3}(?:\.\d{1,2})*|[A-Za-z]|[IVX]+|[ivx]+)")
# 6d., Louis XIV., b. 1950: these may end a sentence, or be short forms within one.
_SHORT_FORM = re.compile(r"(?:\d[a-z]{1,2}|\b[IVXL]{2,}|\b[ivxl]{2,}|(?<![^\s(&])[a-z])$")


class Splitter:
    """`peek` at the next sentence of a text, then `take` it or its first part."""

    def __init__(self, fragments: Iterable[str]) -> None:
        self.offset = 0  # of the next character in the whole text
        self._ahead = Lookahead(fragments)
        self._open = (0, False)  # brackets and quotes left open, and a straight double quote
        self._in_code = False  # between Markdown's fences, where no line is wrapped

    def peek(self) -> tuple[str, bool]:
        """The next sentence and True; or, if it runs on too long, its start and False."""
        ahead, scan = self._ahead, 0
        while True:
            narrow = len(ahead.text[:WINDOW].encode("ascii", "ignore"))
            limit = WINDOW + narrow * 5 // 2
            if found := _CANDIDATE.search(ahead.text, scan, limit):
                scan, ends = self._decide(found.start())
                if ends:
                    return ahead.text[:scan], True
            elif len(ahead.text) > limit:
                return ahead.text[:limit], False
            else:
                scan = max(scan, len(ahead.text))
                if not ahead.pull():
                    return ahead.text, True

    def take(self, count: int) -> None:
        self._in_code ^= self._ahead.text[:count].count("```") % 2 == 1
        self._open = self._open_before(count)
        self._ahead.drop(count)
        self.offset += count

    def _open_before(self, at: int) -> tuple[int, bool]:
        (depth, straight), text = self._open, self._ahead.text[:at]
        if text.startswith(tuple(BREAKS)):  # a speech of several paragraphs closes only the last
            depth, straight = 0, False
        depth += sum(map(text.count, OPENERS)) - sum(map(text.count, CLOSERS))
        return max(depth, 0), straight != (text.count('"') % 2 == 1)

    def _decide(self, at: int) -> tuple[int, bool]:
        """Where the punctuation or line break at `at` stops, and whether a sentence ends there."""
        ahead = self._ahead
        char = ahead.text[at]
        if char in BREAKS:
            if not ahead.text[:at].strip():
                return at + 1, False
            return (at, True) if self._in_code else line_break(ahead, at)
        if char in ".!?":
            return self._narrow_stop(at)
        depth, straight = self._open_before(at)
        if not (depth or straight or at == 0):
            return at + 1, True  # nothing is left to close, so there is nothing to wait for
        end = at + len(ahead.until(at, _NOT_WIDE_ENDING, WINDOW))
        return end + (straight and ahead.char(end) == '"'), True

    def _narrow_stop(self, at: int) -> tuple[int, bool]:
        ahead = self._ahead
        run = ahead.until(at, _NOT_ENDING, WINDOW)
        end = at + len(run)
        if ahead.char(end) == "[" and (notes := _NOTES.match(ahead.until(end, _NOT_NOTE, 30))):
            end += len(notes[0])
        line, after = ahead.line_before(at), ahead.char(end)
        if run.startswith("..") or (run == "." and _NUMBERING.fullmatch(line)):
            return end, False
        if not after or WIDE.match(after):
            return end, run[0] != "." or not line[-1:].isascii()
        if not after.isspace():
            return end, run[0] != "." and bool(WIDE.match(line[-1:]))
        if run[0] != ".":  # "Really?" she asked.
            return end, run[-1] in "!?" or not self._next_word(end)[:1].islower()
        if line.endswith(" "):  # a spaced ellipsis
            return end, self._next_word(end)[:1].isupper()
        if line.endswith(" I") and line[:-2].rpartition(" ")[2].islower():  # the pronoun
            return end, True
        return end, not self._abbreviates(line[-24:], end)

    def _next_word(self, at: int) -> str:
        """The next word or, failing that, the next character."""
        ahead = self._ahead
        at += len(ahead.until(at, _INK, WINDOW))
        return ahead.until(at, AFTER_WORD, 12).lstrip('"“‘(') or ahead.char(at)

    def _abbreviates(self, before: str, end: int) -> bool:
        """Whether the sentence goes on after the full stop that follows `before`."""
        word = found[0] if (found := LAST_WORD.search(before)) else ""
        words, lower = word_sets("split"), word.lower()
        if (lower in words["titles"] and word != "ms") or word in words["names"]:
            return True
        if lower in words["before_numbers"]:
            following = self._next_word(end)
            if following[:1].isdigit() or re.fullmatch("[ivxl]+|[IVXL]{2,}", following):
                return True
        dotted = "." in word and all(len(part) <= 2 for part in word.split("."))
        if lower in words["abbreviations"] or dotted or (len(word) == 1 and word.isupper()):
            following = self._next_word(end)
            starts = len(following) > 1 or following == "I"  # "A." may be another initial
            return not (
                starts and following[0].isupper() and following.lower() in words["starters"]
            )
        if _SHORT_FORM.search(before):
            first = self._next_word(end)[:1]
            return first.islower() or (first.isdigit() and self._ahead.char(end) == " ")
        is_unit = word in words["units"] and re.search(r"\d \w+$", before)
        return bool(is_unit) and self._next_word(end)[:1].islower()
