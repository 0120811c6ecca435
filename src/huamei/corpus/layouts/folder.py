"""The files of a corpus: finding its recordings, and reading its text."""

import os
import unicodedata
from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path, PurePosixPath

from huamei.corpus.prepared import is_prepared
from huamei.corpus.utterance import Unusable
from huamei.text.files import read_text

# Best first, for a recording that is there in two formats.
AUDIO = (".wav", ".flac", ".aiff", ".aif", ".opus", ".ogg", ".m4a", ".m4b", ".aac", ".mp3", ".mp4")
AUDIO_FOLDERS = ("wavs", "wav", "wave", "clips", "audio")
MOST_BYTES = 1 << 30  # of one text file; Common Voice's largest list is two thirds of this


@dataclass
class Folder:
    """`chosen` is the file that the user named, if they did not name the folder."""

    path: Path
    chosen: Path | None = None
    encoding: str = "utf-8"
    columns: tuple[str, ...] | None = None

    @cached_property
    def files(self) -> list[Path]:
        """Every file under it, in order, but for hidden ones and prepared data."""
        found, seen = [], set()
        for name, folders, files in os.walk(self.path, followlinks=True):
            folder = Path(name)
            if folder.resolve() in seen or is_prepared(folder):
                folders.clear()
                continue
            seen.add(folder.resolve())
            folders[:] = sorted(inner for inner in folders if not inner.startswith("."))
            found += [folder / file for file in sorted(files) if not file.startswith(".")]
        return found

    @cached_property
    def recordings(self) -> list[Path]:
        """Audio files; of those that differ only in format, the best."""
        audio = [file for file in self.files if is_audio(file)]
        best = {file.with_suffix(""): file for file in sorted(audio, key=_rank, reverse=True)}
        return sorted(best.values())

    @cached_property
    def _by_stem(self) -> dict[str, list[Path]]:
        index = defaultdict(list)
        for file in self.recordings:
            index[_folded(file.stem)].append(file)
        return index

    def audio(self, name: str) -> Path:
        """The recording that a list calls `name`: a path, or a file's name without its ending."""
        given = PurePosixPath(name.replace("\\", "/"))
        for base in (self.path, *(self.path / inner for inner in AUDIO_FOLDERS)):
            if is_audio(given) and os.path.isfile(base / given):  # noqa: PTH113  (never raises)
                return base / given
        stem = given.stem if is_audio(given) else given.name
        found = self._by_stem.get(_folded(stem), [])
        found = [file for file in found if file.stem == stem] or found
        # A list made elsewhere has stale paths, of which the last folder still tells files apart.
        if given.parent.name and not given.is_absolute() and ":" not in name:
            found = [file for file in found if file.parent.name == given.parent.name] or (
                found if not (self.path / given.parent).is_dir() else []
            )
        for parents in ([given.parent.name], [self.path.name, *AUDIO_FOLDERS]):
            if len(found) > 1:
                found = [file for file in found if file.parent.name in parents] or found
        if len(found) > 1:
            raise Unusable("missing audio", f"it could be {found[0]} or {found[1]}; give its path")
        if not found:
            raise Unusable("missing audio", f"there is no recording {name} under {self.path}")
        return found[0]

    def text(self, path: Path) -> str:
        return read_text(path, self.encoding, MOST_BYTES)


def first_named(folder: Path, *names: str) -> Path | None:
    """The first of these files that the folder holds, in any case. `names` are in lower case."""
    files = {file.name.lower(): file for file in folder.iterdir()} if folder.is_dir() else {}
    return next((files[name] for name in names if name in files), None)


def is_audio(path: Path | PurePosixPath) -> bool:
    return path.suffix.lower() in AUDIO


def clip_id(name: str) -> str:
    """A recording's name or path without its ending."""
    return name.rpartition(".")[0] if is_audio(PurePosixPath(name)) else name


def _rank(file: Path) -> int:
    return AUDIO.index(file.suffix.lower())


def _folded(name: str) -> str:
    """As Windows and macOS compare names, on which the list may have been written."""
    return unicodedata.normalize("NFC", name).casefold()
