"""The ratings file: CSV that is only ever added to, and is safe to open in a spreadsheet."""

import csv
import io
import os
from collections.abc import Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

from huamei.errors import FileError
from huamei.evaluation.listening.trials import Trial

ANSWERS = {"mos": ("1", "2", "3", "4", "5"), "ab": ("a", "b", "same")}
COLUMNS = ("listener", "test", "item", "system", "other", "answer", "time")
# A cell that starts with one of these gets an apostrophe, so that it cannot be a formula.
_GUARDED = ("=", "+", "-", "@", "'")


class Rating(NamedTuple):
    listener: str
    trial: Trial
    answer: str


def read_ratings(path: Path) -> list[Rating]:
    try:
        reader = csv.reader(
            io.StringIO(path.read_text("utf-8-sig")), skipinitialspace=True, strict=True
        )
        rows = [(reader.line_num, [_unguard(cell) for cell in row]) for row in reader]
    except OSError as error:
        raise FileError(f"cannot read {path}: {error.strerror}") from error
    except UnicodeError as error:
        raise FileError(f"{path} is not UTF-8; save it as CSV UTF-8") from error
    except csv.Error as error:
        raise FileError(f"{path}, line {reader.line_num}: not CSV with commas ({error})") from error
    rows = [(line, row) for line, row in rows if any(row)]
    if rows and tuple(name.lower() for name in rows[0][1][: len(COLUMNS)]) != COLUMNS:
        raise FileError(f"{path} is not a ratings file: it must start with {','.join(COLUMNS)}")
    ratings = []
    for line, row in rows[1:]:
        listener, test, item, system, other, answer, *_ = row + [""] * len(COLUMNS)
        trial, answer = Trial(test.lower(), item, system, other), answer.lower()
        complete = listener and item and system and bool(other) == (trial.test == "ab")
        if not complete or answer not in ANSWERS.get(trial.test, ()):
            raise FileError(f"{path}, line {line} is not a rating; correct or remove it")
        ratings.append(Rating(listener, trial, answer))
    return ratings


def start_ratings(path: Path) -> list[Rating]:
    """Make sure that the file can be added to, and return what it holds."""
    ratings = read_ratings(path) if path.exists() else []
    is_new = not path.exists() or not path.read_text("utf-8-sig").strip()
    _append(path, [COLUMNS] if is_new else [])
    return ratings


def append_rating(path: Path, rating: Rating) -> None:
    """Returns once the rating is on the disk."""
    time = datetime.now(UTC).isoformat(timespec="seconds")
    row = (rating.listener, *rating.trial, rating.answer, time)
    _append(path, [row] if path.exists() else [COLUMNS, row])


def _append(path: Path, rows: Sequence[Sequence[str]]) -> None:
    text = io.StringIO()
    csv.writer(text, quoting=csv.QUOTE_ALL).writerows(
        ["'" * cell.startswith(_GUARDED) + cell for cell in row] for row in rows
    )
    try:
        with path.open("a+b", buffering=0) as file:
            size = file.seek(0, os.SEEK_END)
            file.seek(max(0, size - 1))
            # Excel takes a file for UTF-8 only if it starts with a byte-order mark.
            lead = {b"": "\ufeff", b"\n": ""}.get(file.read(1), "\r\n")
            data = (lead + text.getvalue()).encode()
            if file.write(data) < len(data):
                file.truncate(size)
                raise FileError(f"cannot write {path}: the disk is full")
            os.fsync(file.fileno())
    except OSError as error:
        raise FileError(f"cannot write {path}: {error.strerror}") from error


def _unguard(cell: str) -> str:
    cell = cell.strip()
    return cell[1:] if cell.startswith("'") and cell[1:].startswith(_GUARDED) else cell
