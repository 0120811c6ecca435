"""The word lists in data/, each read at first use."""

from functools import cache
from pathlib import Path

from huamei.text.tsv import pairs_of, rows_of
from huamei.text.units import LANGUAGES, Lang

DATA = Path(__file__).with_name("data")
COMMENT = "## "  # a single # is a key in some tables


@cache
def table(name: str) -> dict[str, list[str]]:
    """Each key of a file's first column -> the other cells of its row."""
    rows = rows_of(DATA / f"{name}.tsv", COMMENT)
    return {key: cells for keys, *cells in rows for key in keys.split(", ")}


@cache
def column(name: str, lang: Lang) -> dict[str, str]:
    """One language's words from a table whose columns are key, zh, yue and en; `-` is none."""
    index = LANGUAGES.index(lang)
    return {key: cells[index] for key, cells in table(name).items() if cells[index] != "-"}


@cache
def pairs(name: str) -> dict[str, str]:
    """A file of two-character words, as first character -> second."""
    return pairs_of(DATA / f"{name}.txt", COMMENT)
