"""Users' text files."""

import io
import sys
from contextlib import nullcontext
from pathlib import Path

from huamei.errors import FileError, OptionError

_REMEDY = "name its encoding with --encoding, such as gb18030, big5 or utf-16"


def read_text(path: str | Path | None, encoding: str, limit: int, remedy: str = _REMEDY) -> str:
    """A file, or standard input for None, with no byte-order mark and with line feeds only."""
    name = "standard input" if path is None else path
    try:
        with nullcontext(sys.stdin.buffer) if path is None else Path(path).open("rb") as file:
            data = file.read(limit + 1)
    except OSError as error:
        raise FileError(f"cannot read {name}: {error.strerror}") from error
    if len(data) > limit:
        raise FileError(f"{name} is over the limit of {limit >> 20} MiB; split it")
    try:
        text = io.TextIOWrapper(io.BytesIO(data), encoding).read()
    except LookupError:
        raise OptionError(f"unknown --encoding {encoding!r}", "encoding") from None
    except UnicodeError as error:
        raise FileError(f"{name} is not {encoding} text; {remedy}") from error
    if "\0" in text:
        raise FileError(f"{name} is not {encoding} text, as it holds NUL bytes; {remedy}")
    return text.replace("\ufeff", "")  # files that were joined have one at each join
