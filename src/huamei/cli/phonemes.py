"""`huamei phonemes`: show how a text will be read."""

import argparse
import json
import re

from huamei.cli import tell
from huamei.cli.source import add_text_arguments, read_text
from huamei.errors import TextError
from huamei.text import FrontEnd
from huamei.text.units import PHRASE, WORD, Reading


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_text_arguments(parser)
    parser.add_argument("--json", action="store_true", help="print one object for each input line")


def run(args: argparse.Namespace) -> None:
    front_end, text = FrontEnd(args.lexicon), read_text(args)
    one_document = args.ssml and len(re.findall(r"<speak\b", text)) == 1 and text.lstrip()[0] == "<"
    lines = re.split(r"\r?\n", text.removesuffix("\n"))
    if one_document and not any("<speak" in line and "</speak>" in line for line in lines):
        lines = [text]
    for number, line in enumerate(lines, 1):
        place = f"line {number}: " if len(lines) > 1 else ""
        try:
            reading = front_end.read(line, args.lang, args.ssml)
        except TextError as error:
            raise TextError(f"{place}{error}") from error
        if args.json:
            print(json.dumps(reading.as_json(), ensure_ascii=False))
            continue
        print(f"{reading.normalized}\n{_readings(reading)}" if reading.units else "")
        for item in reading.skipped:
            tell(f"warning: {place}cannot read {item.text!r}")


def _readings(reading: Reading) -> str:
    """The syllables of a word joined by hyphens, with | at a phrase break and || at the end."""
    parts = []
    for unit in reading.units:
        after = {0: "-", WORD: " ", PHRASE: " | "}.get(unit.boundary, " || ")
        parts.append((f"{{{unit.spoken}}}" if unit.lang == "en" else unit.spoken) + after)
    return "".join(parts).rstrip()
