"""`huamei listen`: a blind listening test, and the summary of its ratings."""

import argparse
from pathlib import Path

from huamei.cli import tell
from huamei.errors import FileError, OptionError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "folders",
        nargs="*",
        metavar="FOLDER",
        help="one for each system; files of the same name are compared",
    )
    parser.add_argument(
        "--test",
        choices=["mos", "ab", "both"],
        default="both",
        help="ratings from 1 to 5, comparisons of pairs, or one after the other (default)",
    )
    parser.add_argument(
        "--trials",
        type=int,
        default=40,
        metavar="N",
        help="at most this many of each test for a listener (default: 40)",
    )
    parser.add_argument(
        "--ratings",
        type=Path,
        default=Path("ratings.csv"),
        metavar="FILE",
        help="where ratings are added (default: ratings.csv)",
    )
    parser.add_argument("--port", type=int, default=0, help="on 127.0.0.1 (default: a free one)")
    parser.add_argument("--summary", action="store_true", help="print the results and exit")


def run(args: argparse.Namespace) -> None:
    if args.summary:
        _print_summary(args.ratings)
        return
    if not args.folders:
        raise OptionError("give a FOLDER of audio for each system, or --summary")
    from huamei.evaluation.listening.server import ListeningServer
    from huamei.evaluation.listening.trials import Design

    design = Design(args.folders, args.test, args.trials)
    if len({frozenset(items) for items in design.files.values()}) > 1:
        tell("warning: the folders' file names differ; only files of the same name are compared")
    with ListeningServer(design, args.ratings, args.port) as server:
        print(f"Open {server.url} to take the test ({len(design.plan(''))} trials).")
        print(f"Ratings are added to {args.ratings}. Ctrl-C stops.", flush=True)
        server.serve_forever()


def _print_summary(path: Path) -> None:
    from huamei.evaluation.listening.ratings import read_ratings
    from huamei.evaluation.listening.summary import opinions, preferences

    if not (ratings := read_ratings(path)):
        raise FileError(f"{path} has no ratings yet")
    scores, pairs = opinions(ratings), preferences(ratings)
    if scores:
        print(" MOS  95% interval  Ratings  Listeners  System")
    for score in scores:
        interval = "{:.2f} to {:.2f}".format(*score.interval) if score.interval else "unknown"
        counts = f"{score.ratings:7}  {score.listeners:9}"
        print(f"{score.mean:.2f}  {interval:>12}  {counts}  {score.system!r}")
    if pairs:
        print("\n" * bool(scores) + "Share  95% interval   Won  Tied  Lost  Listeners  Systems")
    for pair in pairs:
        interval = "{:.0%} to {:.0%}".format(*pair.interval) if pair.interval else "unknown"
        counts = f"{pair.wins:4}  {pair.ties:4}  {pair.losses:4}  {pair.listeners:9}"
        print(f"{pair.share:5.0%}  {interval:>12}  {counts}  {pair.system!r} over {pair.other!r}")
    if any(row.listeners == 1 for row in scores) or any(row.listeners == 1 for row in pairs):
        print("\nWith one listener, an interval holds for that listener only.")
