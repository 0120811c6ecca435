"""A text that arrives in fragments, read no further than each question needs.

So no answer depends on where the fragments were cut, and each comes as soon as it is certain.
"""

import re
from collections.abc import Iterable, Iterator

from huamei.errors import TextError
from huamei.text.tables import HAN

WINDOW = 130  # Chinese characters read without a sentence end; about 3.5 times as many letters
WIDEST = 200  # no text is wrapped at more characters than this
_BLOCK = 1024  # characters taken from a long fragment at a time

BREAKS = "\n\r\v\f\x85\u2028\u2029"
OPENERS, CLOSERS = "“‘「『（《【(", "”’」』）》】)"
BREAK = re.compile(f"[{BREAKS}]")
WIDE = re.compile(f"[{HAN}\u3000-\u30ff\uff00-\uff60]")
AFTER_WORD = re.compile(r"[^A-Za-z\"“‘(]")
LAST_WORD = re.compile(r"(?<![A-Za-z0-9'’.])[A-Za-z]+(?:\.[A-Za-z]+)*$")


def blocks(fragments: Iterable[str]) -> Iterator[str]:
    for fragment in fragments:
        if not isinstance(fragment, str):
            raise TextError(f"text must be str, not {type(fragment).__name__}")
        for at in range(0, len(fragment), _BLOCK):
            yield fragment[at : at + _BLOCK]


class Lookahead:
    """Places count from the start of `text`, which is what has arrived and not been dropped."""

    def __init__(self, fragments: Iterable[str]) -> None:
        self.text = ""
        self._blocks = blocks(fragments)
        self._line = ""  # what has been dropped of the current line

    def pull(self) -> bool:
        """Add to `text`; False at the end."""
        block = next(self._blocks, "")
        self.text += block
        return bool(block)

    def drop(self, count: int) -> None:
        self._line, self.text = self.line_before(count), self.text[count:]

    def until(self, at: int, stop: re.Pattern[str], most: int) -> str:
        """The text from `at` up to a character that matches `stop`."""
        while not (found := stop.search(self.text, at, at + most)):
            if len(self.text) >= at + most or not self.pull():
                return self.text[at : at + most]
        return self.text[at : found.start()]

    def char(self, at: int) -> str:
        while len(self.text) <= at and self.pull():
            pass
        return self.text[at : at + 1]

    def line_before(self, at: int) -> str:
        return BREAK.split((self._line + self.text[:at])[-WIDEST:])[-1]
