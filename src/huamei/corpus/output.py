"""The folder that `prepare` writes: claiming it, listing its clips and clearing what is stale."""

import re
from collections import Counter
from collections.abc import Container, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from huamei.corpus.pieces import Piece
from huamei.corpus.prepared import FRAMES, INDEX, UNFINISHED, Clip, is_newer, is_prepared
from huamei.corpus.signal import frames_path
from huamei.corpus.sources import numbered
from huamei.errors import CorpusError, FileError

LOCK = ".huamei-lock"
_TRACES = (LOCK, ".DS_Store", ".gitkeep")  # an empty folder may hold these
_CACHED = re.compile(r"[0-9a-f]{24}\.\w+|\.huamei-[0-9a-f]{12}\.\w+")  # and unfinished writes


@contextmanager
def claimed(out: Path) -> Iterator[None]:
    """Hold a folder that is new, empty or prepared before. Data in it stays usable meanwhile."""
    try:
        empty = out.is_dir() and all(file.name in _TRACES for file in out.iterdir())
        if out.exists() and not (empty or is_prepared(out)):
            raise CorpusError(f"{out} exists and is not prepared data; choose a new folder")
        out.mkdir(parents=True, exist_ok=True)
        with FileLock(out / LOCK, timeout=0):
            if is_newer(out):
                raise CorpusError(f"{out} was prepared by a newer huamei; choose a new folder")
            if not (out / INDEX).exists():
                (out / UNFINISHED).touch()
            (out / FRAMES).mkdir(exist_ok=True)
            yield
    except Timeout:
        raise CorpusError(f"another `huamei prepare` is writing {out}") from None
    except OSError as error:
        raise FileError(f"cannot write {error.filename or out}: {error.strerror}") from error


def clear_stale(out: Path, keep: Container[str]) -> None:
    """Remove the cached files whose keys are not in `keep`, and no file of the user's."""
    for file in (out / FRAMES).iterdir():
        if _CACHED.fullmatch(file.name) and file.stem not in keep:
            file.unlink()


def clips_of(pieces: Sequence[Piece], held: Sequence[bool]) -> list[Clip]:
    """`held` covers the originals, which come before the augmented copies."""
    clips, first_token = [], 0
    taken: Counter[str] = Counter()
    for at, piece in enumerate(pieces):
        utterance = piece.utterance
        clips.append(
            Clip(
                id=numbered(piece.id, taken),
                text=piece.text,
                lang=piece.lang,
                speaker=utterance.speaker,
                style=utterance.style,
                split="validation" if at < len(held) and held[at] else "train",
                frames=piece.frames,
                corpus=utterance.corpus,
                mean_log_f0=piece.mean_log_f0,
                augmented=piece.augmented,
                file=frames_path(Path(), utterance.key).name,
                first_frame=piece.first_frame,
                first_token=first_token,
                token_count=len(piece.rows),
            )
        )
        first_token += len(piece.rows)
    return clips
