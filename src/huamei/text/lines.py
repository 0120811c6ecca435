"""Line breaks: which are only hard wrapping, and how the lines of a sentence are joined."""

import re

from huamei.text.lookahead import (
    AFTER_WORD,
    BREAK,
    BREAKS,
    CLOSERS,
    LAST_WORD,
    OPENERS,
    WIDE,
    WIDEST,
    WINDOW,
    Lookahead,
)
from huamei.text.tables import HAN_RUN, reader, word_sets
from huamei.text.units import INSIDE_WORD, Normalized

_NARROWEST = {"han": 16, "latin": 30}  # columns; an unpunctuated line under this stands alone
_HEAD = 10  # characters that show what kind of line it is

_NUMERAL = "[0-9０-９一二三四五六七八九十百千零〇两兩]"
_STARS = "*＊☆★◇◆※"
_ORNAMENTS = "-=_~" + _STARS
CHAPTER = rf"第 ?{_NUMERAL}{{1,8}} ?(?:部分|[章节節回课課篇卷部集幕])|卷{_NUMERAL}{{1,4}}"
_HEADING = re.compile(
    rf"\s*(?:#{{1,6}}\s|\||```|\$\$|[{_ORNAMENTS}]{{3}}|(?:{CHAPTER})(?:[\s·：]|$)|【[^】]*】\s*$"
    rf"|\*\*[^*]+\*\*[:：]?\s*$|[{_STARS}]\s+[{_STARS}])"
)
SCENE_BREAK = re.compile(rf"\s*(?:[{_ORNAMENTS}]\s*){{3,}}")
_ITEM = re.compile(
    r"[-*+]\s|[>•①-⑳\u25a0-\u27bf\u2b00-\u2bff\U0001f300-\U0001faff]|\d\ufe0f?\u20e3"
    rf"|\d{{1,2}}[.)][^!-~]|{_NUMERAL}{{1,2}}[、）]|[(（]{_NUMERAL}{{1,2}}[)）]"
    r"|\[\^?\d{1,3}\][:\s]"
)
# Elsewhere than in a list, these are initials, the numbers of kings and stressed words.
_LEAD = re.compile(r"\*\*\w|\(?(?:[A-Za-z]|[IVX]{2,5}|[ivx]{2,5})[.)、．](?![!-~])")
_STOPPED = re.compile(f"[.!?。！？…:：][{CLOSERS}\"'*]*$")
_INK_OR_BREAK = re.compile(rf"[\S{BREAKS}]")
_WRAP = re.compile(rf"(?<!\s)\s*[{BREAKS}]\s*")
_HYPHENATED = re.compile(r"(?<![\w-])([A-Za-z]{2,24})-$")


def unwrap(text: str) -> tuple[str, list[int]]:
    """Join a sentence's lines. Also returns each remaining character's index in `text`."""
    at, stop = len(text) - len(text.lstrip()), len(text.rstrip())
    parts: list[str] = []
    origin: list[int] = []
    if BREAK.search(text, at, stop):
        chinese = 2 * len(WIDE.findall(text)) > stop - at  # wrapped anywhere, even in a number
        for wrap in _WRAP.finditer(text, at, stop):
            line, pair = text[at : wrap.start()], text[wrap.start() - 1] + text[wrap.end()]
            glued = WIDE.search(pair) or pair[0] == "-" or (chinese and not pair.isalpha())
            if _hyphenates(line, text[wrap.end() : wrap.end() + 24]):
                line = line[:-1]
            parts.append(line if glued else line + " ")
            origin += range(at, at + len(parts[-1]))
            at = wrap.end()
    return "".join(parts) + text[at:stop], origin + list(range(at, stop))


def _hyphenates(line: str, following: str) -> bool:
    """Whether a typesetter's hyphen ends the line, as in extra-ordinary but not in well-known."""
    head, tail = _HYPHENATED.search(line[-26:]), re.match("[a-z]{2,}", following)
    return bool(head and tail and reader("en").is_word(head[1] + tail[0]))


def line_break(ahead: Lookahead, at: int) -> tuple[int, bool]:
    """Where the line break at `at` stops, and whether a sentence ends there."""
    line, char = ahead.line_before(at).rstrip(), ahead.char(at)
    if not line or _HEADING.match(line) or char in "\f\u2029":
        return at, True
    start = at + 1 + (char == "\r" and ahead.char(at + 1) == "\n")
    indent = ahead.until(start, _INK_OR_BREAK, WINDOW)
    start += len(indent)
    head = ahead.until(start, BREAK, _HEAD)
    if not head.strip() or "\u3000" in indent or _ITEM.match(head) or _HEADING.match(head):
        return at, True
    is_listing = _ITEM.match(line.lstrip()) or _LEAD.match(line.lstrip()) or line[-1] in ":："
    if (is_listing and _LEAD.match(head)) or not _is_wrapped(ahead, line, start):
        return at, True
    return start, False


def _is_wrapped(ahead: Lookahead, line: str, start: int) -> bool:
    """Whether `line` was broken only for its width; the next one begins at `start`."""
    first = ahead.char(start)
    if line[-1] in ",，、;；" + OPENERS or first in ",，、;；。！？" + CLOSERS:
        return True
    last_word = LAST_WORD.search(line[-24:])
    if last_word and last_word[0] in word_sets("split")["connectives"]:
        return True
    if line[-1] == "." and line[-2:] != "..":  # it ended no sentence, so it is an abbreviation
        return True
    chinese = bool(WIDE.search(line[-8:]) or WIDE.match(first))
    if first.islower() and not chinese:  # unless the lines are a list of single words
        return not (line.strip().isalpha() and ahead.until(start, BREAK, 24).strip().isalpha())
    if len(line) >= WIDEST or (_STOPPED.search(line[-8:]) and len(line) < 20):
        return False
    # A wrapped line is full: the next one is no longer, give or take the word that moved down.
    moved = ahead.until(start, WIDE if chinese else AFTER_WORD, 20).split()
    slack = 2 + (len(moved[0]) if moved else 0) + (0 if chinese else len(line) // 6)
    following = ahead.until(start, BREAK, _columns(line) + slack + 1).rstrip()
    if HAN_RUN.fullmatch(line[-1] + first) and _inside_word(line, following):
        return True
    longer = len(following) - len(line), (_columns(following) - _columns(line)) // 2
    if (min(longer) if chinese else longer[0]) > slack:
        return False
    if _STOPPED.search(following[-8:]) and chinese:
        return _columns(line) >= _NARROWEST["han"] // 2
    if chinese and max(longer) < -slack and ahead.char(start + len(following) + 2):
        return False  # ragged and unpunctuated: a list of lines
    return _columns(line) >= _NARROWEST["han" if chinese else "latin"]


def _columns(line: str) -> int:
    return len(line) + len(WIDE.findall(line))


def _inside_word(left: str, right: str) -> bool:
    left, right = ("".join(HAN_RUN.findall(side)) for side in (left[-4:], right[:4]))
    units = reader("zh").read(Normalized(left + right, [(0, 1)] * len(left + right)))
    # Rare characters side by side pass for a name, so a name is no evidence.
    return any(
        unit.end == len(left) and unit.boundary == INSIDE_WORD and not unit.pos.startswith("nr")
        for unit in units
    )
