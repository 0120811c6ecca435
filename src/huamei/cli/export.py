"""`huamei export`."""

import argparse


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("source", metavar="RUN", help="a training run, finished or not, or a voice")
    add("-o", "--output", metavar="VOICE", required=True, help="the voice folder to write")
    add("--vocoder", metavar="RUN|griffin-lim", help="take the vocoder from elsewhere")
    add("--no-int8", action="store_true", help="keep float32: larger and slower")


def run(args: argparse.Namespace) -> None:
    from huamei.training.commands import export

    export(args.source, args.output, vocoder=args.vocoder, int8=not args.no_int8)
    print(f"Wrote {args.output}.")
