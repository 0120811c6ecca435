"""`huamei detect`: exit 0 if a recording holds the watermark, and 1 if not."""

import argparse

from huamei.audio.files import open_audio
from huamei.audio.watermark import THRESHOLD, Detector
from huamei.errors import FileError

_LOWEST_RATE = 4000  # Hz; little of the mark is left below it


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("audio", metavar="AUDIO", help="a sound file of any length")


def run(args: argparse.Namespace) -> int:
    with open_audio(args.audio) as (blocks, rate):
        if rate < _LOWEST_RATE:
            raise FileError(f"{args.audio} is sampled at {rate} Hz, too low to hold the watermark")
        detector, count = Detector(rate), 0
        for block in blocks:
            detector.process(block)
            count += len(block)
    if not count:
        raise FileError(f"{args.audio} holds no sound")
    result = detector.finish()
    score = f"score {result.score:.0f}, threshold {THRESHOLD:.0f}"
    if result.found:
        print(f"watermark found, clearest near {result.time:.0f} s ({score})")
        return 0
    short = "; under 3 seconds of sound may be too little to tell" if count < 3 * rate else ""
    print(f"no watermark found ({score}){short}")
    return 1
