"""The rows of a lexicon's file, as editors and spreadsheets save it."""

import re
import unicodedata
from os import PathLike
from pathlib import Path

from huamei.text.corrections import parse_reading
from huamei.text.files import read_text
from huamei.text.units import LANGUAGES

MAX_BYTES = 64 << 20

_QUOTED = re.compile(r'^"([^"]*)"$')
_COLUMNS = (  # what a header may call the word, the reading and the language
    "word words text 词 词语 詞 詞語",
    "reading readings pronunciation phonemes pinyin jyutping arpabet 读音 讀音 拼音 粤拼 粵拼",
    "language lang 语言 語言",
)


def read_rows(path: str | PathLike[str]) -> list[tuple[str, list[str]]]:
    """Each entry's place in the file, and its word, reading and perhaps language."""
    text = read_text(Path(path), "UTF-8", MAX_BYTES, remedy="save the lexicon as UTF-8")
    rows = [
        (f"{path}, line {number}", _fields(line))
        for number, line in enumerate(text.splitlines(), 1)
        if line.strip() and not _is_comment(line.strip())
    ]
    if not rows or not _is_header(rows[0][1]):
        return rows
    if not (order := _order(rows[0][1])):
        return rows[1:]
    return [(place, [row[at] for at in order if at < len(row)]) for place, row in rows[1:]]


def _fields(line: str) -> list[str]:
    if not line.isascii():  # an accent that is a character of its own would match no text
        line = re.sub(
            "[A-Za-z][\u0300-\u036f]+", lambda m: unicodedata.normalize("NFC", m[0]), line
        )
    fields = line.split("\t")
    return [_QUOTED.sub(r"\1", field.strip()) for field in fields] if '"' in line else fields


def _is_comment(line: str) -> bool:
    return line[0] == "#" and ("\t" not in line or line[1].isspace())


def _is_header(fields: list[str]) -> bool:
    names = [field.strip().lower() for field in fields if field.strip()]
    if len(names) < 2 or set(names).isdisjoint(_COLUMNS[0].split()):
        return False
    return not any(parse_reading(names[1], lang) for lang in LANGUAGES) or bool(_order(fields))


def _order(header: list[str]) -> list[int]:
    """Where the columns are, if the header names both the word and one reading."""
    names = [field.strip().lower() for field in header]
    found = [[at for at, name in enumerate(names) if name in known.split()] for known in _COLUMNS]
    is_clear = len(found[0]) == len(found[1]) == 1 and (found[2] or not any(names[2:]))
    return [at for places in found for at in places[:1]] if is_clear else []
