"""`huamei train`."""

import argparse
import math
import os

from huamei.cli import tell
from huamei.errors import OptionError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("data", metavar="DATA", help="a folder made by `huamei prepare`")
    add("-o", "--output", metavar="RUN", required=True, help="the same command resumes a run")
    add("--minutes", type=float, metavar="N", help="time budget (5 for the default config)")
    add("--steps", type=int, metavar="N", help="step budget")
    add("--config", default="default", metavar="NAME|FILE", help="a config's name, or a YAML file")
    add(
        "--from",
        dest="start",
        metavar="VOICE|RUN|scratch",
        help="the weights to start from (default: the bundled voice's, where they fit)",
    )
    add(
        "--freeze",
        action="append",
        default=[],
        metavar="PART",
        help="keep a part as it is: encoder, duration, melody, decoder, acoustic or vocoder",
    )


def run(args: argparse.Namespace) -> None:
    for name in ("minutes", "steps"):
        if (value := getattr(args, name)) is not None and not 0 < value < math.inf:
            raise OptionError(f"--{name} must be more than 0, not {value}")
    from huamei.training.commands import train
    from huamei.training.config import Budget

    leads = os.environ.get("RANK", "0") == "0"
    if leads:
        tell("train only on a voice whose owner agrees to it: see docs/acceptable-use.md")
    try:
        voice = train(
            args.data,
            args.output,
            config=args.config,
            start=args.start,
            freeze=[part.strip() for parts in args.freeze for part in parts.split(",")],
            budget=Budget(minutes=args.minutes, steps=args.steps)
            if args.minutes or args.steps
            else None,
        )
    except KeyboardInterrupt:
        tell("stopped; run the same command to resume")
        raise
    if leads:
        print(f"The voice is ready in {voice}; give that folder to `huamei say --voice`.")
