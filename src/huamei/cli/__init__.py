"""The `huamei` command.

Each command is a module here with `add_arguments(parser)` and `run(args) -> int | None`.
Only the chosen one is imported.
"""

import argparse
import atexit
import codecs
import gc
import importlib
import io
import os
import signal
import sys
import threading
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext
from typing import Any

from huamei.errors import HuameiError, SkippedTextWarning, needs_extra

COMMANDS = {
    "say": "speak text into a file, a pipe or the loudspeaker",
    "phonemes": "show how text will be read",
    "voices": "list a voice's speakers, styles, languages and licence",
    "serve": "serve speech: OpenAI's API, a WebSocket, Home Assistant and a web page",
    "detect": "look for the watermark in a sound file (exit 0: found; 1: none)",
    "prepare": "clean and align recordings for training, and report on them",
    "train": "train a voice on prepared data, or resume a run",
    "export": "write a run's voice, with any vocoder",
    "evaluate": "judge a voice: error rate, predicted quality, likeness and speed",
    "listen": "run a blind listening test, or sum up its ratings",
}
_EXTRAS = {  # that a command cannot run without
    "prepare": "train",
    "train": "train",
    "export": "train",
    "evaluate": "evaluate",
    "listen": "evaluate",
    "serve": "serve",
}


def main(argv: Sequence[str] | None = None) -> int:
    """Run a command and return its exit status: 2 for bad input, 128 + N after signal N."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        codecs.register_error("huamei-escape", _escape)
        sys.stdout.reconfigure(errors="huamei-escape")
    try:
        with _plain_warnings(), _unwind_on_signals():
            argv = sys.argv[1:] if argv is None else list(argv)
            extra = _EXTRAS.get(argv[0]) if argv else None
            if extra in (None, "serve") and "numpy" not in sys.modules:
                _trim_start_and_exit()
            with needs_extra(extra, f"`huamei {argv[0]}`") if extra else nullcontext():
                args = _parse(argv)
                status = args.run(args)
            sys.stdout.flush()
            return status or 0
    except HuameiError as error:
        tell(f"error: {error}")
        return 2
    except KeyboardInterrupt as stop:
        return 128 + (stop.number if isinstance(stop, _Stopped) else signal.SIGINT)
    except BrokenPipeError:
        # Python flushes stdout again on its way out, and would complain of the same pipe.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141


def tell(message: str) -> None:
    """Print on stderr, above any progress bar. Quoted text cannot steer the terminal."""
    line = "huamei: " + "".join(
        c if c.isprintable() or c in "\n\u3000" else repr(c)[1:-1] for c in message
    )
    if "tqdm" in sys.modules:
        sys.modules["tqdm"].tqdm.write(line, file=sys.stderr)
    else:
        print(line, file=sys.stderr)


def _trim_start_and_exit() -> None:
    """For the commands that only read and speak, whose NumPy products are all small."""
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # each would spin for 0.1 s on import
    atexit.register(gc.freeze)  # spares a last walk through every module and dictionary


def _escape(error: Any) -> tuple[str, int]:
    """Escape what stdout's encoding cannot hold. Python's own escapes would spoil printed JSON."""
    import json

    return json.dumps(error.object[error.start : error.end])[1:-1], error.end


def _parse(argv: list[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="huamei", description="Mandarin, Cantonese and English text-to-speech."
    )
    parser.add_argument("--version", action=_Version, nargs=0, help="show the version and exit")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for name, summary in COMMANDS.items():
        command = commands.add_parser(name, help=summary, description=summary)
        if argv[:1] == [name]:
            module = importlib.import_module(f"huamei.cli.{name}")
            module.add_arguments(command)
            command.set_defaults(run=module.run)
            # Parsed here, a mistake is shown with this command's usage.
            return command.parse_args(argv[1:])
    return parser.parse_args(argv or ["--help"])


class _Version(argparse.Action):
    """Looks the version up only when asked, as importlib.metadata is slow to import."""

    def __call__(self, parser: argparse.ArgumentParser, *_: Any, **__: Any) -> None:
        from importlib.metadata import version

        print(f"huamei {version('huamei')}")
        parser.exit()


@contextmanager
def _plain_warnings() -> Iterator[None]:
    with warnings.catch_warnings():
        show_others = warnings.showwarning

        def show(message: Warning | str, category: type[Warning], *args: Any, **kw: Any) -> None:
            if issubclass(category, SkippedTextWarning):
                tell(f"warning: {message}")
            else:
                show_others(message, category, *args, **kw)

        warnings.simplefilter("always", SkippedTextWarning)
        warnings.showwarning = show
        yield


class _Stopped(KeyboardInterrupt):
    def __init__(self, number: int) -> None:
        self.number = number


@contextmanager
def _unwind_on_signals() -> Iterator[None]:
    """Treat `kill` and a closed terminal as Ctrl-C, so that unfinished files are removed."""

    def stop(number: int, _: object) -> None:
        raise _Stopped(number)

    numbers = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]
    on_main_thread = threading.current_thread() is threading.main_thread()
    # A signal that is already ignored, as under nohup, stays so.
    ours = [n for n in numbers if on_main_thread and signal.getsignal(n) == signal.SIG_DFL]
    for number in ours:
        signal.signal(number, stop)
    try:
        yield
    finally:
        for number in ours:
            signal.signal(number, signal.SIG_DFL)
