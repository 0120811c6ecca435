"""The text that a command works on: where it comes from, and how to read it."""

import argparse
import sys

from huamei.errors import TextError
from huamei.text import files
from huamei.text.units import LANGUAGES

MAX_BYTES = 32 << 20  # ten million Chinese characters, or some 600 hours of speech


def add_text_arguments(parser: argparse.ArgumentParser) -> None:
    source = parser.add_mutually_exclusive_group()
    source.add_argument("text", nargs="?", metavar="TEXT", help="default: standard input")
    source.add_argument("-f", "--file", help="read the text from this file")
    add = parser.add_argument
    add(
        "--encoding",
        default="utf-8",
        metavar="NAME",
        help="of the file or standard input, such as gb18030, big5 or utf-16 (default: utf-8)",
    )
    add("--lang", default="auto", choices=("auto", *LANGUAGES), help="default: auto")
    add("--lexicon", metavar="FILE", help="your own readings: a word, a tab and its reading")
    add("--ssml", action="store_true", help="the text is SSML")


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
