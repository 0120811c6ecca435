"""Subtitle files: SubRip, WebVTT, and JSON with the times of words and phones too."""

import html
import json
import re
import shutil
import tempfile
from collections.abc import Iterable
from pathlib import Path

from huamei.audio.files import AtomicWriter, StrPath, writing
from huamei.engine.cues import Cue, CueMaker
from huamei.engine.speech import Speech, Timing
from huamei.errors import FileError

FORMATS = ("srt", "vtt", "json")

# SubRip has no escapes. An invisible joiner breaks up what players take for markup or a time.
_SUBRIP_MARKUP = re.compile(r"<(?=[/!\w])|\{(?=\\|\w:)|\\(?=\w)|--(?=>)|&(?=#?\w+;)")


def format_cue(cue: Cue, number: int, format: str) -> str:
    """One cue as "srt" or "vtt", with the blank line that ends it."""
    if format == "srt":
        point, text = ",", _SUBRIP_MARKUP.sub("\\g<0>\u2060", cue.text)
    else:
        point, text = ".", html.escape(cue.text, quote=False)
    return (
        f"{number}\n{_clock(cue.start_time, point)} --> {_clock(cue.end_time, point)}\n{text}\n\n"
    )


def _clock(seconds: float, point: str) -> str:
    whole, milliseconds = divmod(round(seconds * 1000), 1000)
    return f"{whole // 3600:02}:{whole // 60 % 60:02}:{whole % 60:02}{point}{milliseconds:03}"


class SubtitleWriter(AtomicWriter):
    """Writes the subtitles of `text` as its chunks are spoken, in the format of the ending."""

    def __init__(self, path: StrPath, text: str, *, ssml: bool = False) -> None:
        super().__init__(path)
        self._format = Path(path).suffix.lower()[1:]
        if self._format not in FORMATS:
            raise FileError(f"cannot write {path}: subtitles must end in .srt, .vtt or .json")
        self._maker = CueMaker(text, ssml=ssml)
        self._count, self._duration = 0, 0.0

    def write(self, chunk: Speech) -> None:
        self._duration = chunk.start + chunk.duration
        with writing(self.path):
            self._write_cues(self._maker.add(chunk.words))
            if self._format == "json":
                self._spool("words", chunk.words)
                self._spool("phones", chunk.phones)

    def _begin(self) -> None:
        if self._format == "vtt":
            self._file.write(b"WEBVTT\n\n")
        # JSON's three lists grow together, so they wait on disk and not in memory.
        self._lists = {
            name: self._closing.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
            for name in (("cues", "words", "phones") if self._format == "json" else ())
        }

    def _end(self) -> None:
        self._write_cues(self._maker.finish(self._duration))
        if self._format == "json":
            self._file.write(f'{{"duration": {self._duration:.3f}'.encode())
            for name, rows in self._lists.items():
                self._file.write(f',\n"{name}": ['.encode())
                rows.seek(1)  # past the first row's comma
                shutil.copyfileobj(rows, self._file)
                self._file.write(b"]")
            self._file.write(b"}\n")

    def _write_cues(self, cues: list[Cue]) -> None:
        if self._format == "json":
            self._spool("cues", cues)
            return
        for cue in cues:
            self._count += 1
            self._file.write(format_cue(cue, self._count, self._format).encode())

    def _spool(self, name: str, items: Iterable[Cue | Timing]) -> None:
        for item in items:
            row = {
                "text": item.text,
                "start_time": round(item.start_time, 3),
                "end_time": round(item.end_time, 3),
                "start": item.start,
                "end": item.end,
            }
            self._lists[name].write(f",\n {json.dumps(row, ensure_ascii=False)}".encode())
