"""The text that a command works on: an argument, a file or standard input."""

import argparse
import sys

from huamei.errors import TextError
from huamei.text import files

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
    if piped and (sys.stdin is None or sys.stdin.isatty()) and "-" not in (args.text, args.file):
        raise TextError("no text: give TEXT or -f FILE, or pipe it in")
    return files.read_text(None if piped else args.file, args.encoding, MAX_BYTES)
