"""`huamei serve`: OpenAI's speech API, a WebSocket, Wyoming and a web page."""

import argparse
import os

from huamei.cli import tell
from huamei.errors import OptionError
from huamei.server.settings import RATE_WITH_KEYS, STREAMS_PER_THREAD, Settings


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "API keys are read from HUAMEI_API_KEYS, split by commas."
    add = parser.add_argument
    add("--voice", action="append", metavar="DIR|HUB_ID", help="repeat it to serve several")
    add("--lexicon", metavar="FILE", help="your own readings: a word, a tab and its reading")
    add("--host", help=f"any but loopback needs API keys (default: {Settings.host})")
    add("--port", type=int, help=f"0 takes a free one (default: {Settings.port})")
    add("--wyoming-port", type=int, metavar="PORT", help="also serve Home Assistant, often 10200")
    add(
        "--wyoming-host",
        metavar="HOST",
        help="Wyoming has no keys, so it stays on loopback unless this opens it",
    )
    add("--no-watermark", action="store_true", help="leave out the mark that `detect` finds")
    for name, about in {
        "workers": "processes",
        "threads": "that synthesise, in each worker (default: its share of the cores, up to 4)",
        "max-characters": "of a request's text",
        "max-seconds": "of a request's sound",
        "max-streams": f"at once in each worker (default: {STREAMS_PER_THREAD} a thread)",
        "rate-limit": f"requests a minute for each key; 0 for any (default: {RATE_WITH_KEYS}, "
        "or 0 without keys)",
        "timeout": "seconds for which a client may stall",
    }.items():
        default = getattr(Settings, name.replace("-", "_"))
        add(
            f"--{name}",
            type=int,
            metavar="N",
            help=about + f" (default: {default})" * bool(default),
        )


def run(args: argparse.Namespace) -> None:
    if args.wyoming_host is not None and args.wyoming_port is None:
        raise OptionError("--wyoming-host needs --wyoming-port")
    names = vars(args).keys() & Settings.__annotations__.keys()
    keys = (key.strip() for key in os.environ.get("HUAMEI_API_KEYS", "").split(","))
    settings = Settings(
        voices=tuple(args.voice or ()),
        keys=tuple(filter(None, keys)),
        watermark=not args.no_watermark,
        **{name: value for name in names if (value := getattr(args, name)) is not None},
    )
    from huamei.server.supervisor import serve

    serve(settings, tell)
