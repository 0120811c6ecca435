"""Recordings with no text: split at pauses and transcribed into a list that the user corrects."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
from tqdm import tqdm

from huamei.audio.files import open_audio
from huamei.corpus import whisper
from huamei.corpus.layouts.folder import Folder, clip_id
from huamei.corpus.layouts.metadata import read_list
from huamei.corpus.signal import SILENT, block_power, stretches
from huamei.corpus.utterance import Corpus, LeftOut, Unusable
from huamei.errors import FileError
from huamei.text.units import Lang

HEADER = "file|start|end|text"
_STEP = 0.01  # seconds; the lengths below are in steps
_PAUSE, _MARGIN, _SHORTEST = 30, 15, 15
_USUAL, _LONGEST = 1200, 2400  # Whisper costs the same for any stretch up to 30 s
_LONG_PAUSE = 150  # is never kept inside a stretch


def transcribe(corpus: Corpus, path: Path, lang: Lang, encoding: str, threads: int) -> None:
    """Fill `corpus` from the list at `path`, after adding the recordings that it lacks.

    Rows are only ever added, and never for a recording that has one.
    """
    folder = Folder(corpus.folder, encoding=encoding)
    done = _listed_audio(folder, path) if path.exists() and path.stat().st_size else set()
    waiting = {
        a.relative_to(folder.path).as_posix(): a for a in corpus.untranscribed if a not in done
    }
    recognizer = whisper.Recognizer(lang, threads) if waiting else None
    for name, audio in tqdm(waiting.items(), "Transcribing", disable=None, leave=False):
        assert recognizer
        try:
            if "|" in name or not name.isprintable():
                raise Unusable("unreadable audio", "its name has a | or an unprintable character")
            spans = speech_spans(audio)
            texts = [recognizer.transcribe(*stretch) for stretch in stretches(audio, spans)]
        except Unusable as problem:
            corpus.left_out.append(
                LeftOut(clip_id(name), "", problem.reason, problem.detail, audio=audio)
            )
            continue
        rows = [
            f"{name}|{start:.2f}|{end:.2f}|{' '.join(text.replace('|', ' ').split())}"
            for (start, end), text in zip(spans, texts, strict=True)
        ]
        _append(folder, path, rows)
    if path.exists():
        read = read_list(folder, path)
        corpus.utterances += read.utterances
        corpus.left_out += read.left_out
        corpus.how += f"; Whisper's transcript is {path}: correct it, then prepare again"


def speech_spans(audio: Path) -> list[tuple[float, float]]:
    """The start and end, in seconds, of stretches of speech that part at pauses."""
    try:
        with open_audio(audio) as (blocks, rate):
            size = max(1, round(rate * _STEP))
            power = np.concatenate([np.zeros(0), *_powers(blocks, size)])
    except FileError as error:
        raise Unusable("unreadable audio", str(error)) from error
    if len(power) < _SHORTEST:
        raise Unusable("too short", f"it has {len(power) * _STEP:.2f} s of sound")
    level = 10 * np.log10(np.convolve(power, np.ones(5) / 5, "same") + 1e-12)
    quiet, loud = np.quantile(level, [0.05, 0.99])
    speaking = level > max(SILENT, loud - 35, min(quiet + 6, loud - 12))
    spans: list[list[int]] = []
    for start, end in np.flatnonzero(np.diff(speaking, prepend=False, append=False)).reshape(-1, 2):
        gap = start - spans[-1][1] if spans else _LONG_PAUSE
        if gap < _PAUSE or (gap < _LONG_PAUSE and end - spans[-1][0] <= _USUAL):
            spans[-1][1] = end
        else:
            spans.append([start, end])
    found = [
        part
        for start, end in spans
        if end - start >= _SHORTEST
        for part in _parts(max(0, start - _MARGIN), min(len(level), end + _MARGIN), level)
    ]
    if not found:
        raise Unusable("silent", "no speech was found in it")
    return [(round(a * size / rate, 2), round(b * size / rate, 2)) for a, b in found]


def _parts(start: int, end: int, level: np.ndarray) -> Iterator[tuple[int, int]]:
    """Speech that never pauses for long is cut where it is quietest."""
    while end - start > _LONGEST:
        first = start + _USUAL // 2
        search = level[first : min(start + _LONGEST, end - _USUAL // 2)]
        middle = first + 5 + int(np.convolve(search, np.ones(11), "valid").argmin())
        yield start, middle
        start = middle
    yield start, end


def _powers(blocks: Iterator[np.ndarray], size: int) -> Iterator[np.ndarray]:
    rest = np.zeros(0, np.float32)
    for block in blocks:
        rest = np.concatenate([rest, block])
        yield block_power(rest - rest.mean(), size)
        rest = rest[len(rest) // size * size :]


def _listed_audio(folder: Folder, path: Path) -> set[Path | None]:
    read = read_list(folder, path)
    return {u.audio for u in read.utterances} | {item.audio for item in read.left_out}


def _append(folder: Folder, path: Path, rows: list[str]) -> None:
    written = folder.text(path) if path.exists() else ""
    start = "" if written.endswith("\n") else "\n"
    with path.open("a", encoding=folder.encoding, errors="replace") as file:
        file.write((start if written.strip() else HEADER + "\n") + "\n".join(rows) + "\n")
