"""The card of a trained voice."""

import re

from huamei.corpus.prepared import Prepared
from huamei.training.casting import seconds_spoken
from huamei.training.source import Source

LICENCE = "not stated: it depends on the recordings"


def card(name: str, data: Prepared, source: Source | None) -> str:
    rows = [
        f"| {_plain(speaker)} | {', '.join(spoken)} | {spoken.total() / 60:.1f} |"
        for speaker, spoken in seconds_spoken(data).items()
    ]
    lines = [
        f"# {_plain(name)}",
        "",
        "A huamei voice. Before you share it, state here its licence and that its speakers agreed.",
        "",
        "| Speaker | Languages | Minutes of speech |",
        "|---|---|---|",
        *rows,
        "",
    ]
    if source is not None:
        quoted = [f"> {line}".rstrip() for line in source.billing.card.splitlines()]
        lines += ["It builds on another voice, whose credits apply to it too:", "", *quoted, ""]
    return "\n".join(lines)


def _plain(text: str) -> str:
    return re.sub(r"([\\`*_\[\]<>|&!#])", r"\\\1", " ".join(text.split()))
