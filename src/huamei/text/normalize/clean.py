"""What is done before any rule runs: forms are folded, and emoji and raised notes dropped."""

import html
import re
import unicodedata
from collections.abc import Iterator
from functools import lru_cache

from huamei.text.normalize.context import before, left, right
from huamei.text.normalize.edits import Edit, apply
from huamei.text.normalize.rules import Match
from huamei.text.normalize.tables import pairs, table
from huamei.text.units import Normalized

# Patterns here are left to re's own cache, so that each is compiled only if a text needs it.
UNUSUAL = (
    r"(?P<raised>[⁺⁻]?[⁰¹²³⁴-⁹ⁿ]+)|(?P<accented>[A-Za-z][\u0300-\u036f]{1,4})"
    r"|(?P<colour>\x1b\[[0-9;]{0,20}m)|(?P<entity>&(?:nbsp|amp|quot|[lg]t|[mn]dash|#39);)"
    r"|[^ -~\n\u4e00-\u9fff，。、：；！？]"
)
BASE = r"(?:[\d)\]Α-ω米里尺寸]|(?<![A-Za-z])[A-Za-z]{1,2}|sin|cos|tan|log|sec)$"  # of a power
HAN_DIGIT_GAP = r"(?<=[\u4e00-\u9fff]) (?=[-$¥]?[0-9])|(?<=[0-9%]) (?=[\u4e00-\u9fff])"
KEPT = "，：；！？（）～…"  # punctuation that NFKC would change
PICTURES = ((0x2190, 0x21FF), (0x2300, 0x27BF), (0x2800, 0x2BFF), (0x1F000, 0x1FAFF))
INVISIBLE = ((0x20D0, 0x20FF), (0xFE00, 0xFE0F), (0xFFFC, 0xFFFC), (0xE0000, 0xE01EF))


def fold(source: Normalized) -> Normalized:
    """Give each character its plain form, and drop those that are not read."""
    if source.text.isascii() and source.text.isprintable() and "&" not in source.text:
        return source
    return apply(source, _folds(source.text))


def close_gaps(source: Normalized) -> Normalized:
    """Drop the spaces that typesetters put round numbers in Chinese: 第 1 名 is one phrase."""
    if " " not in source.text:
        return source
    return apply(source, ((*m.span(), "") for m in re.finditer(HAN_DIGIT_GAP, source.text)))


def _folds(text: str) -> Iterator[Edit]:
    last = ""  # the latest character of the folded text
    done, has_quotes = 0, "‘" in text
    for m in re.finditer(UNUSUAL, text):
        start, end = m.span()
        last, following = text[start - 1] if start > done else last, text[end : end + 1]
        if m["colour"] or _is_note(m):
            plain = ""
        elif m[0] == "º" and last == "N":
            plain = "o."
        elif m["entity"]:
            plain = html.unescape(m[0]).replace("\xa0", " ")
        elif m[0] == "\u20e3":  # a keycap numbers a list
            plain = "."
        elif m["raised"]:
            plain = "^" + unicodedata.normalize("NFKC", m[0]).replace("−", "-")
        elif m["accented"]:
            plain = unicodedata.normalize("NFC", m[0])[0]
        elif m[0] in "’‘ʼ´" and _is_apostrophe(last, following, has_quotes):
            plain = "'"
        else:
            plain = _plain(m[0])
        fraction = "⁄" in plain[1:] and last.isdigit()
        picture = (
            not plain and _within(m[0][0], PICTURES) and _is_alnum(last) and _is_alnum(following)
        )
        if fraction or picture:
            plain = " " + plain
        if plain != m[0]:
            yield start, end, plain
        last, done = plain[-1:] or last, end


def _is_note(m: Match) -> bool:
    """Whether a raised or circled number marks a footnote, and is no power or item."""
    if m["raised"]:
        is_isotope = _is_alnum(right(m)) and not _is_alnum(left(m))
        return m[0].isdigit() and not is_isotope and not re.search(BASE, left(m, 4))
    ends_clause = left(m) >= "\u3400" and left(m).isalpha() and right(m) in "，。；！？"
    return "①" <= m[0] <= "⑳" and ends_clause and not before(m, "referred")


def _is_apostrophe(last: str, following: str, has_quotes: bool) -> bool:
    if _is_alnum(last) and _is_alnum(following):
        return True
    return not has_quotes and (_is_alnum(last) or _is_alnum(following))


@lru_cache(maxsize=4096)
def _plain(char: str) -> str:
    category = unicodedata.category(char)
    plain = unicodedata.normalize("NFKC", char)
    if char in pairs("folds"):
        return pairs("folds")[char]
    if char in KEPT or "Ⅰ" <= char <= "ⅿ":
        return char
    if char.isspace():
        return "\n" if char in "\r\v\f\x85\u2028\u2029" else " "
    if category in ("Cc", "Cf") or char in "®™℠〰〽\u034f\u3164" or _within(char, INVISIBLE):
        return ""
    if category[0] == "N" and not (plain.isalpha() or "⁄" in plain or "₀" <= char <= "₉"):
        value = f"{unicodedata.numeric(char, 0):.12g}"
        return f"({value})" if category == "No" else value
    if char == "№":
        return "No."
    if plain != char and all(c < "\u0400" or "\u2000" <= c <= "\u9fff" for c in plain):
        return "".join(c if c.isascii() else _plain(c) for c in plain if not _is_mark(c))
    if _within(char, PICTURES) and char not in table("symbols"):
        return ""
    return "" if char in "•‣⁃※" else char


def _within(char: str, ranges: tuple[tuple[int, int], ...]) -> bool:
    return any(low <= ord(char) <= high for low, high in ranges)


def _is_alnum(char: str) -> bool:
    return char.isascii() and char.isalnum()


def _is_mark(char: str) -> bool:
    return unicodedata.category(char) == "Mn"
