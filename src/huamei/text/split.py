"""Where sentences end in text that arrives in fragments.

Every decision asks for the characters that it needs and for no more. So it does not depend on
where the fragments were cut, and a sentence is known as soon as its end is certain.
"""

import re
from collections.abc import Iterable, Iterator

from huamei.errors import TextError
from huamei.text.tables import HAN, HAN_RUN, reader, word_sets
from huamei.text.units import INSIDE_WORD, Normalized

_BLOCK = 1024  # characters taken from a long fragment at a time
_WINDOW = 130  # Chinese characters read without a sentence end; about 3.5 times as many letters
_WIDEST = 200  # no text is wrapped at more characters than this
_NARROWEST = {"han": 16, "latin": 30}  # columns; an unpunctuated line under this stands alone

_BREAKS = "\n\r\v\f\x85\u2028\u2029"
_OPENERS, _CLOSERS = "“‘「『（《【(", "”’」』）》】)"
_CANDIDATE = re.compile(f"[.!?。！？｡{_BREAKS}]")
_BREAK = re.compile(f"[{_BREAKS}]")
_WIDE = re.compile(f"[{HAN}\u3000-\u30ff\uff00-\uff60]")
_NOT_ENDING = re.compile(f"[^.!?。！？｡{_CLOSERS}\\]\"'*_]")
_NOT_WIDE_ENDING = re.compile(f"[^!?。！？｡{_CLOSERS}]")
_INK, _INK_OR_BREAK = re.compile(r"\S"), re.compile(rf"[\S{_BREAKS}]")
_AFTER_WORD = re.compile(r"[^A-Za-z\"“‘(]")
_LAST_WORD = re.compile(r"(?<![A-Za-z0-9'’.])[A-Za-z]+(?:\.[A-Za-z]+)*$")
_NUMBERING = re.compile(r"[\s#>*(]*(?:\d{1,3}(?:\.\d{1,2})*|[A-Za-z]|[IVX]+)")
_NUMERAL = "[0-9一二三四五六七八九十百零]"
_HEADING = re.compile(
    rf"\s*(?:#{{1,6}}\s|\||```|[-=*_]{{3}}|第{_NUMERAL}+[章节節回课課篇卷](?:\s|$)|【[^】]*】\s*$)"
)
_ITEM = re.compile(
    rf"[-*+]\s|[>•●○■□◆▪①-⑳]|\d{{1,2}}[.)][^!-~]|{_NUMERAL}{{1,2}}[、）]"
    rf"|[(（]{_NUMERAL}{{1,2}}[)）]"
)
_STOPPED = re.compile(f"[.!?。！？…:：][{_CLOSERS}\"'*]*$")
_WRAP = re.compile(rf"\s*[{_BREAKS}]\s*")


def unwrap(text: str) -> tuple[str, list[int]]:
    """Join a sentence's lines. Also returns each remaining character's index in `text`."""
    at, stop = len(text) - len(text.lstrip()), len(text.rstrip())
    parts: list[str] = []
    origin: list[int] = []
    if _BREAK.search(text, at, stop):
        chinese = 2 * len(_WIDE.findall(text)) > stop - at  # wrapped anywhere, even in a number
        for wrap in _WRAP.finditer(text, at, stop):
            pair = text[wrap.start() - 1] + text[wrap.end()]
            glued = _WIDE.search(pair) or pair[0] == "-" or (chinese and not pair.isalpha())
            parts.append(text[at : wrap.start()] + ("" if glued else " "))
            origin += range(at, at + len(parts[-1]))
            at = wrap.end()
    return "".join(parts) + text[at:stop], origin + list(range(at, stop))


def blocks(fragments: Iterable[str]) -> Iterator[str]:
    for fragment in fragments:
        if not isinstance(fragment, str):
            raise TextError(f"text must be str, not {type(fragment).__name__}")
        for at in range(0, len(fragment), _BLOCK):
            yield fragment[at : at + _BLOCK]


def _columns(line: str) -> int:
    return len(line) + len(_WIDE.findall(line))


def _inside_word(left: str, right: str) -> bool:
    left, right = ("".join(HAN_RUN.findall(side)) for side in (left[-4:], right[:4]))
    units = reader("zh").read(Normalized(left + right, [(0, 1)] * len(left + right)))
    # Rare characters side by side pass for a name, so a name is no evidence.
    return any(
        unit.end == len(left) and unit.boundary == INSIDE_WORD and not unit.pos.startswith("nr")
        for unit in units
    )


class Splitter:
    """`peek` at the next sentence of a text, then `take` it or its first part."""

    def __init__(self, fragments: Iterable[str]) -> None:
        self.offset = 0  # of the next character in the whole text
        self._blocks = blocks(fragments)
        self._text = ""
        self._line = ""  # what has been taken of the current line
        self._open = (0, False)  # brackets and quotes left open, and a straight double quote

    def peek(self) -> tuple[str, bool]:
        """The next sentence and True; or, if it runs on too long, its start and False."""
        scan = 0
        while True:
            narrow = len(self._text[:_WINDOW].encode("ascii", "ignore"))
            limit = _WINDOW + narrow * 5 // 2
            if found := _CANDIDATE.search(self._text, scan, limit):
                scan, ends = self._decide(found.start())
                if ends:
                    return self._text[:scan], True
            elif len(self._text) > limit:
                return self._text[:limit], False
            else:
                scan = max(scan, len(self._text))
                if not self._pull():
                    return self._text, True

    def take(self, count: int) -> None:
        self._line, self._open = self._line_before(count), self._open_before(count)
        self._text = self._text[count:]
        self.offset += count

    def _pull(self) -> bool:
        block = next(self._blocks, "")
        self._text += block
        return bool(block)

    def _until(self, at: int, stop: re.Pattern[str], most: int) -> str:
        """The text from `at` up to a character that matches `stop`."""
        while not (found := stop.search(self._text, at, at + most)):
            if len(self._text) >= at + most or not self._pull():
                return self._text[at : at + most]
        return self._text[at : found.start()]

    def _char(self, at: int) -> str:
        while len(self._text) <= at and self._pull():
            pass
        return self._text[at : at + 1]

    def _line_before(self, at: int) -> str:
        return _BREAK.split(self._line + self._text[:at])[-1][-_WIDEST:]

    def _open_before(self, at: int) -> tuple[int, bool]:
        (depth, straight), text = self._open, self._text[:at]
        depth += sum(map(text.count, _OPENERS)) - sum(map(text.count, _CLOSERS))
        return max(depth, 0), straight != (text.count('"') % 2 == 1)

    def _decide(self, at: int) -> tuple[int, bool]:
        """Where the punctuation or line break at `at` stops, and whether a sentence ends there."""
        char = self._text[at]
        if char in _BREAKS:
            return self._line_break(at)
        if char in ".!?":
            return self._narrow_stop(at)
        depth, straight = self._open_before(at)
        if not (depth or straight or at == 0):
            return at + 1, True  # nothing is left to close, so there is nothing to wait for
        end = at + len(self._until(at, _NOT_WIDE_ENDING, _WINDOW))
        return end + (straight and self._char(end) == '"'), True

    def _narrow_stop(self, at: int) -> tuple[int, bool]:
        run = self._until(at, _NOT_ENDING, _WINDOW)
        end = at + len(run)
        line, after = self._line_before(at), self._char(end)
        if run.startswith("..") or (run == "." and _NUMBERING.fullmatch(line)):
            return end, False
        if not after or _WIDE.match(after):
            return end, run[0] != "." or not line[-1:].isascii()
        if not after.isspace():
            return end, run[0] != "." and bool(_WIDE.match(line[-1:]))
        if run[0] != ".":  # "Really?" she asked.
            return end, run[-1] in "!?" or not self._next_word(end)[:1].islower()
        if line.endswith(" "):  # a spaced ellipsis
            return end, self._next_word(end)[:1].isupper()
        word = _LAST_WORD.search(line[-24:])
        pronoun = line.endswith(" I") and line[:-2].rpartition(" ")[2].islower()
        return end, pronoun or not (word and self._abbreviates(word[0], end))

    def _next_word(self, at: int) -> str:
        """The next word or, failing that, the next character."""
        at += len(self._until(at, _INK, _WINDOW))
        return self._until(at, _AFTER_WORD, 12).lstrip('"“‘(') or self._char(at)

    def _abbreviates(self, word: str, end: int) -> bool:
        """Whether the sentence goes on after `word` and its full stop."""
        words, lower = word_sets("split"), word.lower()
        if lower in words["titles"] and word != "ms":
            return True
        if lower in words["before_numbers"] and self._next_word(end)[:1].isdigit():
            return True
        dotted = "." in word and all(len(part) <= 2 for part in word.split("."))
        if lower in words["abbreviations"] or dotted or (len(word) == 1 and word.isupper()):
            following = self._next_word(end)
            starts = len(following) > 1 or following == "I"  # "A." may be another initial
            return not (
                starts and following[0].isupper() and following.lower() in words["starters"]
            )
        return False

    def _line_break(self, at: int) -> tuple[int, bool]:
        if not self._text[:at].strip():
            return at + 1, False
        line = self._line_before(at).rstrip()
        if not line or _HEADING.match(line) or self._text[at] in "\f\u2029":
            return at, True
        start = at + 1 + (self._text[at] == "\r" and self._char(at + 1) == "\n")
        start += len(self._until(start, _INK_OR_BREAK, _WINDOW))
        head = self._until(start, _BREAK, 6)
        block = not head.strip() or _ITEM.match(head) or _HEADING.match(head)
        return (at, True) if block or not self._wrapped(line, start) else (start, False)

    def _wrapped(self, line: str, start: int) -> bool:
        """Whether `line` was broken only for its width; the next one begins at `start`."""
        first = self._text[start]
        if line[-1] in ",，、;；" + _OPENERS or first in ",，、;；。！？" + _CLOSERS:
            return True
        last_word = _LAST_WORD.search(line[-24:])
        if last_word and last_word[0] in word_sets("split")["connectives"]:
            return True
        if line[-1] == "." and line[-2:] != "..":  # it ended no sentence, so it is an abbreviation
            return True
        chinese = bool(_WIDE.search(line[-8:]) or _WIDE.match(first))
        if first.islower() and not chinese:  # unless the lines are a list of single words
            return not (line.strip().isalpha() and self._until(start, _BREAK, 24).strip().isalpha())
        if len(line) >= _WIDEST or (_STOPPED.search(line[-8:]) and len(line) < 20):
            return False
        # A wrapped line is full: the next one is no longer, give or take the word that moved down.
        moved = self._until(start, _WIDE if chinese else _AFTER_WORD, 20).split()
        slack = 2 + (len(moved[0]) if moved else 0) + (0 if chinese else len(line) // 6)
        following = self._until(start, _BREAK, _columns(line) + slack + 1).rstrip()
        if HAN_RUN.fullmatch(line[-1] + first) and _inside_word(line, following):
            return True
        longer = len(following) - len(line), (_columns(following) - _columns(line)) // 2
        if (min(longer) if chinese else longer[0]) > slack:
            return False
        if _STOPPED.search(following[-8:]) and chinese:
            return _columns(line) >= _NARROWEST["han"] // 2
        if chinese and max(longer) < -slack and self._char(start + len(following) + 2):
            return False  # ragged and unpunctuated: a list of lines
        return _columns(line) >= _NARROWEST["han" if chinese else "latin"]
