"""`huamei say`: text to a file, a folder of files, a pipe or the loudspeaker."""

import argparse
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from itertools import chain, islice
from pathlib import Path
from typing import Any

import huamei
from huamei.audio.encoders import MEDIA_TYPES, StreamEncoder
from huamei.audio.files import AudioWriter, audio_format, writing
from huamei.cli import tell
from huamei.cli.source import add_text_arguments, read_text
from huamei.engine.speech import Speech
from huamei.engine.threads import map_ahead, thread_count
from huamei.errors import FileError, OptionError, TextError

_OPTIONS = ("lang", "speaker", "prosody", "style", "speed", "pitch", "volume", "pause", "rate")
_LONG_TEXT = 500  # characters that earn a progress bar
_SHORT_TEXT = 100  # characters that the bundled voice speaks before more threads would pay off
_CHUNKS_AHEAD = 32  # of a line that waits for its turn to be written: about a minute


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_text_arguments(parser)

    add = parser.add_argument_group("output").add_argument
    add("-o", "--output", metavar="OUT", help='.wav, .flac, .mp3, .opus or .m4a; "-" streams WAV')
    add("--each-line", action="store_true", help="OUT is a folder that gets one file a line")
    add("--format", choices=list(MEDIA_TYPES), help='for "-o -" and --each-line (default: wav)')
    add("--subtitles", metavar="OUT", help=".srt, .vtt, or .json with word and phone times")
    add("--play", action="store_true", help="play the speech as it is made")
    add("--plot", metavar="OUT.png", help="draw the waveform, mel spectrogram and words")
    add("--rate", type=int, metavar="HZ", help="sample rate (default: the voice's)")
    add("--no-watermark", action="store_true", help="leave out the mark that `detect` finds")

    add = parser.add_argument_group("voice").add_argument
    add("--voice", metavar="DIR|HUB_ID", help="default: the bundled voice")
    add("--speaker", metavar="NAME", help="whose timbre is heard; see `huamei voices`")
    add("--prosody", metavar="SPEAKER", help="whose rhythm and melody are used")
    add("--style", metavar="NAME", help="one of the voice's styles")
    add("--speed", type=float, metavar="X", help="0.25 to 4 (default: 1)")
    add("--pitch", type=float, metavar="SEMITONES", help="higher or, if negative, lower")
    add("--volume", type=float, metavar="DB", help="louder or, if negative, softer")
    add("--pause", type=float, metavar="SECONDS", help="silence between sentences")
    add("--threads", type=int, metavar="N", help="the most CPU threads to use")


def run(args: argparse.Namespace) -> None:
    _check_arguments(args)
    text = read_text(args)
    options = {name: getattr(args, name) for name in _OPTIONS}
    options |= {"ssml": args.ssml, "watermark": False if args.no_watermark else None}
    options["eager"] = args.play or args.output == "-"
    threads = thread_count(args.threads)
    alone = args.each_line or (len(text) < _SHORT_TEXT and not args.voice)
    voice = huamei.load(args.voice, threads=1 if alone else threads, lexicon=args.lexicon)
    rate = args.rate or voice.rate
    if args.each_line:
        _say_each_line(args, text, lambda line: voice.stream(line, **options), rate, threads)
    else:
        _say(args, text, voice.stream(text, **options), rate)


def _check_arguments(args: argparse.Namespace) -> None:
    to_stdout = args.output == "-"
    if args.each_line:
        if not args.output or to_stdout:
            raise OptionError("--each-line needs a folder: -o FOLDER")
        if args.subtitles or args.plot or args.play:
            raise OptionError("--each-line cannot go with --subtitles, --plot or --play")
        return
    if not (args.output or args.play or args.subtitles or args.plot):
        raise OptionError("name an output: -o OUT.wav, -o - or --play")
    if to_stdout and sys.stdout.isatty():
        raise OptionError("-o - would fill the terminal with sound; pipe it, or use --play")
    file = None if to_stdout else args.output
    format = audio_format(file) if file else None
    if args.format not in (None, format) and not to_stdout:
        raise OptionError("--format is for -o - and --each-line; a file's ending sets its format")
    _refuse_overwriting(args, [Path(p) for p in (file, args.subtitles, args.plot) if p])


def _refuse_overwriting(args: argparse.Namespace, outputs: list[Path]) -> None:
    """No output may be an input or another output, under any name."""
    inputs = []
    for source in (args.file, args.lexicon, 0):
        with suppress(OSError, TypeError):
            inputs.append(os.stat(source))  # noqa: PTH116
    seen = set()
    for path in outputs:
        with writing(path):
            if path.is_file() and any(os.path.samestat(path.stat(), i) for i in inputs):
                raise FileError(f"cannot write {path}: it is the input file")
            if (real := os.path.realpath(path)) in seen and not path.is_char_device():
                raise FileError(f"cannot write {path}: it is the same file as another output")
            seen.add(real)


def _say(args: argparse.Namespace, text: str, chunks: Iterator[Speech], rate: int) -> None:
    with ExitStack() as stack:
        sound_to: list[Any] = []
        chunks_to: list[Any] = []
        if args.subtitles:
            from huamei.engine.subtitles import SubtitleWriter

            subtitles = SubtitleWriter(args.subtitles, text, ssml=args.ssml)
            chunks_to.append(stack.enter_context(subtitles))
        if args.plot:
            from huamei.cli.plot import PlotWriter

            chunks_to.append(stack.enter_context(PlotWriter(args.plot)))
        if args.output == "-":
            sound_to.append(_StandardOutput(args.format or "wav", rate))
        elif args.output:
            sound_to.append(stack.enter_context(AudioWriter(args.output, rate)))
        if args.play:
            from huamei.cli.playback import Player

            sound_to.append(stack.enter_context(Player(rate)))
        with _progress(len(text), "char", len(text) > _LONG_TEXT) as reach:
            for chunk in chunks:
                for output in sound_to:
                    output.write(chunk.samples)
                for output in chunks_to:
                    output.write(chunk)
                if chunk.words:
                    reach(chunk.words[-1].end)
        # No old file is replaced until every new one is complete.
        for output in sound_to + chunks_to:
            output.finish()


def _say_each_line(
    args: argparse.Namespace,
    text: str,
    stream: Callable[[str], Iterator[Speech]],
    rate: int,
    threads: int,
) -> None:
    lines = {n: line for n, line in enumerate(text.splitlines(), 1) if line.strip()}
    folder, digits = Path(args.output), max(4, len(str(len(lines))))
    paths = [folder / f"{n:0{digits}}.{args.format or 'wav'}" for n in range(1, len(lines) + 1)]
    _refuse_overwriting(args, paths)

    def begin(line: str) -> Iterator[Speech] | TextError:
        try:
            chunks = stream(line)
            return chain(list(islice(chunks, _CHUNKS_AHEAD)), chunks)
        except TextError as error:
            return error

    spoken = 0
    with _new_folder(folder), ExitStack() as stack, _progress(len(lines), "line") as reach:
        begun = stack.enter_context(closing(map_ahead(begin, lines.values(), threads)))
        for done, (number, path, chunks) in enumerate(zip(lines, paths, begun, strict=True), 1):
            if isinstance(chunks, TextError):
                if args.ssml:
                    raise TextError(f"line {number}: {chunks}") from chunks
                tell(f"warning: line {number} gets no file: {chunks}")
                continue
            writer = stack.enter_context(AudioWriter(path, rate))
            for chunk in chunks:
                writer.write(chunk.samples)
            writer.finish()
            spoken += 1
            reach(done)
        if not spoken:
            raise TextError("there is nothing to speak")


@contextmanager
def _new_folder(folder: Path) -> Iterator[None]:
    """Make the folder if it is missing, and take it away again if it stays empty."""
    if folder.is_dir():
        yield
        return
    with writing(folder):
        folder.mkdir(parents=True)
    try:
        yield
    finally:
        with suppress(OSError):
            folder.rmdir()


@contextmanager
def _progress(total: int, unit: str, wanted: bool = True) -> Iterator[Callable[[int], object]]:
    """Yield a function that moves a bar, drawn only on a terminal, to a position."""
    if not (wanted and sys.stderr.isatty()):
        yield lambda _: None
        return
    from tqdm import tqdm

    with tqdm(total=total, unit=unit, leave=False, dynamic_ncols=True) as bar:
        yield lambda position: bar.update(position - bar.n)


class _StandardOutput:
    def __init__(self, format: str, rate: int) -> None:
        self._encoder = StreamEncoder(format, rate)

    def write(self, samples: Any) -> None:
        self._send(self._encoder.encode(samples))

    def finish(self) -> None:
        self._send(self._encoder.finish())

    def _send(self, data: bytes) -> None:
        with writing("standard output"):
            sys.stdout.buffer.write(data)
            sys.stdout.buffer.flush()
