"""Static HTML pages for reports. A string is always text; only `Html` is markup.

write_page(folder / "report.html", "Title", tag("h2", name), table(["Clip"], [[player("1.mp3")]]))
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from html import escape
from pathlib import Path, PurePath
from urllib.parse import quote

from huamei.audio.files import atomic_path

LANGUAGE_NAMES = {"zh": "Mandarin", "yue": "Cantonese", "en": "English"}
_EMPTY_ELEMENTS = {"br", "hr", "img", "input", "meta"}


@dataclass(frozen=True)
class Html:
    markup: str


def join(*parts: object) -> Html:
    """One after the other. Lists and tuples are flattened, None is left out, text is escaped."""
    return Html("".join(_markup(part) for part in parts))


def tag(name: str, /, *content: object, **attributes: object) -> Html:
    """An element. Write `class_` for class; True is a bare attribute, and False or None is none."""
    start = name + "".join(
        " " + key.rstrip("_").replace("_", "-") + ("" if value is True else f'="{_text(value)}"')
        for key, value in attributes.items()
        if value is not None and value is not False
    )
    if name in _EMPTY_ELEMENTS:
        return Html(f"<{start}>")
    return Html(f"<{start}>{join(*content).markup}</{name}>")


def table(header: Sequence[str], rows: Iterable[Sequence[object]], numeric: str = "") -> Html:
    """`numeric` names the columns to set flush right, split by commas."""
    kinds = ["number" if name in numeric.split(",") else None for name in header]

    def row(cell: str, values: Sequence[object]) -> Html:
        return tag("tr", [tag(cell, v, class_=kind) for v, kind in zip(values, kinds, strict=True)])

    body = tag("tbody", [join(row("td", values), "\n") for values in rows])
    return tag("div", tag("table", tag("thead", row("th", header)), body), class_="scroll")


def figures(values: Mapping[str, object]) -> Html:
    """A row of headline figures, each with its label."""
    cards = [tag("div", tag("dt", label), tag("dd", value)) for label, value in values.items()]
    return tag("dl", cards, class_="figures")


def player(file: str | PurePath) -> Html:
    """An audio player for a file, given relative to the page."""
    return tag("audio", controls=True, preload="none", src=_link(file))


def image(file: str | PurePath, description: str) -> Html:
    return tag("img", src=_link(file), alt=description, loading="lazy")


def render_page(title: str, *body: object) -> str:
    head = tag(
        "head",
        tag("meta", charset="utf-8"),
        tag("meta", name="viewport", content="width=device-width, initial-scale=1"),
        tag("title", title),
        tag("style", Html(Path(__file__).with_suffix(".css").read_text("utf-8"))),
    )
    page = tag("html", head, tag("body", tag("h1", title), *body), lang="en")
    return f"<!doctype html>\n{page.markup}\n"


def write_page(path: Path, title: str, *body: object) -> None:
    with atomic_path(path) as temporary:
        temporary.write_text(render_page(title, *body), "utf-8", "replace")


def _markup(part: object) -> str:
    if isinstance(part, Html):
        return part.markup
    if isinstance(part, list | tuple):
        return join(*part).markup
    return "" if part is None else _text(part)


def _text(value: object) -> str:
    return escape(str(value))


def _link(file: str | PurePath) -> str:
    return quote(PurePath(file).as_posix())
