"""The text that a command works on: an argument, a file or standard input."""

import argparse
import io
import sys
from pathlib import Path

from huamei.errors import FileError, OptionError, TextError

MAX_BYTES = 32 << 20  # ten million Chinese characters, or some 600 hours of speech


def add_text_arguments(parser: argparse.ArgumentParser) -> None:
    source = parser.add_mutually_exclusive_group()
    source.add_argument("text", nargs="?", metavar="TEXT", help="default: standard input")
    source.add_argument("-f", "--file", help="read the text from this file")
    parser.add_argument(
        "--encoding",
        default="utf-8",
        metavar="NAME",
        help="of the file or standard input, such as gb18030, big5 or utf-16 (default: utf-8)",
    )


def read_text(args: argparse.Namespace) -> str:
    """The text, with no byte-order mark. Lines from a file or a pipe end in a line feed."""
    if args.text not in (None, "-"):
        try:
            args.text.encode()
        except UnicodeEncodeError:
            raise TextError(
                "TEXT is not valid in the terminal's encoding; give it with -f and --encoding"
            ) from None
        return args.text
    piped = args.file in (None, "-")
    name = "standard input" if piped else args.file
    if piped and (sys.stdin is None or sys.stdin.isatty()) and "-" not in (args.text, args.file):
        raise TextError("no text: give TEXT or -f FILE, or pipe it in")
    try:
        if piped:
            data = sys.stdin.buffer.read(MAX_BYTES + 1)
        else:
            with Path(args.file).open("rb") as file:
                data = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise FileError(f"cannot read {name}: {error.strerror}") from error
    if len(data) > MAX_BYTES:
        raise TextError(f"{name} is over the limit of {MAX_BYTES >> 20} MiB; split it")
    wrong_encoding = FileError(
        f"{name} is not {args.encoding} text; "
        "name its encoding with --encoding, such as gb18030, big5 or utf-16"
    )
    try:
        text = io.TextIOWrapper(io.BytesIO(data), args.encoding).read()
    except LookupError:
        raise OptionError(f"unknown --encoding {args.encoding!r}", "encoding") from None
    except UnicodeError as error:
        raise wrong_encoding from error
    if "\0" in text:
        raise wrong_encoding
    return text.removeprefix("\ufeff")
