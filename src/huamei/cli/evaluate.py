"""`huamei evaluate`: judge a voice on sentences, or against prepared data."""

import argparse
from collections.abc import Mapping
from pathlib import Path
from tempfile import TemporaryFile

import huamei
from huamei.audio.files import writing
from huamei.cli import tell
from huamei.cli.source import read_text
from huamei.errors import OptionError, TextError
from huamei.text.units import LANGUAGES, Lang

MAX_SENTENCES, MAX_LENGTH = 5000, 1000


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("-f", "--file", metavar="SENTENCES", help="text to speak and judge, one sentence a line")
    add("--lang", choices=LANGUAGES, help="of the sentences, or of the clips to judge")
    add("--encoding", default="utf-8", metavar="NAME", help="of SENTENCES (default: utf-8)")
    add("--data", help="prepared data: its validation clips, or with -f its speaker's likeness")
    add("-o", "--output", type=Path, metavar="REPORT_DIR", help="write JSON and a page there")
    add("--ovrl", action="store_true", help="add DNSMOS P.835 OVRL, which is slow")
    parser.set_defaults(text=None)

    add = parser.add_argument_group("voice").add_argument
    add("--voice", metavar="DIR|HUB_ID", help="the voice to judge (default: the bundled one)")
    add("--speaker", metavar="NAME", help="default: each clip's own, or else the voice's default")
    for option, kind in {"--prosody": str, "--style": str, "--speed": float}.items():
        add(option, type=kind, help="as for `say`")
    add("--threads", type=int, default=1, metavar="N", help="for the voice (default: 1)")


def run(args: argparse.Namespace) -> None:
    from huamei.corpus.page import LANGUAGE_NAMES
    from huamei.corpus.prepared import Prepared
    from huamei.corpus.whisper import Recognizer
    from huamei.evaluation import report
    from huamei.evaluation.voice import evaluate

    if args.file is None and args.data is None:
        raise OptionError("give sentences with -f and --lang, or prepared data with --data")
    if args.file is not None and not args.lang:
        raise OptionError("name the sentences' language with --lang: zh, yue or en", "lang")
    sentences = None if args.file is None else _sentences(args, args.lang)
    data = None if args.data is None else Prepared(args.data)
    voice = huamei.load(args.voice, threads=args.threads)
    if args.output:  # fail now, not after minutes of work
        with writing(args.output):
            nearest = next(path for path in (args.output, *args.output.parents) if path.exists())
            TemporaryFile(dir=nearest).close()
    result = evaluate(
        voice,
        sentences,
        args.lang,
        data=data,
        options={
            "speaker": args.speaker,
            "prosody": args.prosody,
            "style": args.style,
            "speed": args.speed,
        },
        ovrl=args.ovrl,
        recognizers=Recognizer,
    )
    for lang, scores in result.scores.items():
        title = f"{LANGUAGE_NAMES[lang]}, {len(scores.sentences)} sentences"
        _show(title, report.headline(scores))
        if lang in result.recordings:
            _show("The recordings of them", report.headline(result.recordings[lang], False))
    for name, found in result.similarity.items():
        _show(f"Similarity to {name!r}", report.similarity_figures(found))
    for note in result.notes:
        tell(note)
    if args.output:
        report.write_report(result, args.output)
        print(f"Report: {args.output / report.PAGE_FILE}")


def _sentences(args: argparse.Namespace, lang: Lang) -> list[str]:
    from huamei.evaluation.scores import scorable_tokens

    numbered = enumerate(read_text(args).splitlines(), 1)
    lines = {number: " ".join(line.split()) for number, line in numbered if line.strip()}
    if not 0 < len(lines) <= MAX_SENTENCES:
        raise TextError(f"{args.file} has {len(lines)} sentences; give 1 to {MAX_SENTENCES}")
    for number, line in lines.items():
        try:
            if len(line) > MAX_LENGTH:
                raise TextError(f"it has over {MAX_LENGTH} characters; put one sentence on a line")
            scorable_tokens(line, lang)
        except TextError as error:
            raise TextError(f"{args.file}, line {number}: {error}") from error
    return list(lines.values())


def _show(title: str, figures: Mapping[str, str]) -> None:
    print(title)
    for label, value in figures.items():
        print(f"  {label:<20}{value}")
