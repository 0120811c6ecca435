"""Simple LaTeX, as language models write it, to the plain maths that the rules read."""

import re
import unicodedata
from collections.abc import Iterator

from huamei.text.normalize.edits import Edit, apply
from huamei.text.normalize.tables import table
from huamei.text.units import Normalized

GROUP = r"\{(?:[^{}]|\{[^{}]{0,60}\}){0,60}\}"
# Dollar signs are money unless they hug something that looks like maths, as Pandoc has it.
FORMULA = (
    r"(?<![A-Za-z$])\$\$(?!\$)|(?<!\$)\$\$(?![A-Za-z$])|\\[][()]|(?<![A-Za-z0-9$])\$(?! )"
    r"(?P<inline>[A-Za-z][!%-~]{0,20}|(?=[^$]{0,200}[\\^_=+<>])[ -#%-~]{1,200})(?<! )\$(?![0-9A-Z])"
)
COMMAND = (
    rf"\\[dt]?frac(?P<top>{GROUP})(?P<bottom>{GROUP})|(?<=[\^_])(?P<script>\{{[^{{}}]{{1,20}}\}})"
    r"|\\(?P<name>[A-Za-z]{2,12})(?![A-Za-z\\.])(?P<argument>\{[^{}]{0,60}\})?|\\[,;]"
)


def strip_latex(source: Normalized) -> Normalized:
    text = source.text
    if "\\" not in text and text.count("$") < 2 and "^{" not in text:
        return source
    if re.search(r"\b[A-Z]:\\", text):  # a Windows path
        return source
    source = apply(source, _delimiters(text))
    for _ in range(3):  # commands nest
        source = apply(source, _commands(source.text))
    return source


def _delimiters(text: str) -> Iterator[Edit]:
    for m in re.finditer(FORMULA, text):
        if m.lastgroup:
            yield from ((at, at + 1, "") for at in (m.start(), m.end() - 1))
        else:
            yield m.start(), m.end(), ""


def _commands(text: str) -> Iterator[Edit]:
    for m in re.finditer(COMMAND, text):
        if m["top"]:
            is_fraction = (m["top"][1:-1] + m["bottom"][1:-1]).isdigit()
            yield m.start(), m.start("top") + 1, ""
            yield m.end("top") - 1, m.start("bottom") + 1, "/" if is_fraction else "÷"
        elif m["script"]:
            yield m.start(), m.start() + 1, ""
        elif not m["name"]:
            yield m.start(), m.end(), " "
            continue
        elif (symbol := _symbol(m["name"])) is None:
            continue
        else:
            yield m.start(), m.end("name") + bool(m["argument"]), symbol
        if m[0][-1] == "}":
            yield m.end() - 1, m.end(), ""


def _symbol(name: str) -> str | None:
    if name in table("latex"):
        return "".join(table("latex")[name])
    try:  # Unicode spells one of them differently
        return unicodedata.lookup(f"GREEK SMALL LETTER {name.upper().replace('LAMBDA', 'LAMDA')}")
    except KeyError:
        return None
