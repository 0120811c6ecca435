"""The word lists in data/, each read at first use."""

from functools import cache
from pathlib import Path

from huamei.text.units import LANGUAGES, Lang


@cache
def table(name: str) -> dict[str, list[str]]:
    """Each key of a file's first column -> the other cells of its row. `## ` starts a comment."""
    lines = (Path(__file__).parent / "data" / f"{name}.tsv").read_text("utf-8").splitlines()
    rows = (line.split("\t") for line in lines if line and not line.startswith("## "))
    return {key: cells for keys, *cells in rows for key in keys.split(", ")}


@cache
def column(name: str, lang: Lang) -> dict[str, str]:
    """One language's words from a table whose columns are key, zh, yue and en; `-` is none."""
    index = LANGUAGES.index(lang)
    return {key: cells[index] for key, cells in table(name).items() if cells[index] != "-"}


@cache
def pairs(name: str) -> dict[str, str]:
    """A file of two-character words, as first character -> second."""
    lines = (Path(__file__).parent / "data" / f"{name}.txt").read_text("utf-8").splitlines()
    return {pair[0]: pair[1] for line in lines if line[:3] != "## " for pair in line.split()}
