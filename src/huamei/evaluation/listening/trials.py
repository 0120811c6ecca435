"""From folders of audio to the trials that each listener hears."""

import io
import os
import random
from collections.abc import Sequence
from itertools import combinations
from pathlib import Path
from typing import NamedTuple

import numpy as np
import soundfile

from huamei.audio.files import open_audio, read_audio
from huamei.errors import FileError, OptionError

MAX_SECONDS = 120
_ENDINGS = {".wav", ".flac", ".mp3", ".opus", ".ogg", ".m4a", ".aac"}
_RATE = 48_000
_LEVEL = 10 ** (-26 / 20)  # RMS of the speech, the level that ITU-T P.808 asks for


class Trial(NamedTuple):
    test: str  # "mos" or "ab"
    item: str  # the file's name without its ending
    system: str  # played as A
    other: str = ""  # played as B


class Design:
    """Each folder is a system. Files with the same name in two folders say the same thing."""

    def __init__(self, folders: Sequence[str], test: str = "both", trials: int = 40) -> None:
        if trials < 1:
            raise OptionError("--trials must be at least 1", "trials")
        self.files = {
            name: _audio_files(Path(folder))
            for name, folder in zip(_system_names(folders), folders, strict=True)
        }
        rated = [Trial("mos", item, name) for name, items in self.files.items() for item in items]
        compared = [
            Trial("ab", item, one, other)
            for one, other in combinations(sorted(self.files), 2)
            for item in self.files[one]
            if item in self.files[other]
        ]
        if test == "ab" and not compared:
            raise OptionError("an A/B test needs two folders with files of the same names", "test")
        self._parts = {"mos": [rated], "ab": [compared], "both": [rated, compared]}[test]
        self._most = trials

    def plan(self, listener: str) -> list[Trial]:
        """A random order, the same whenever this listener comes back."""
        chance = random.Random(listener)
        plan = []
        for part in self._parts:
            # Whole items are drawn, so that every system is heard saying the same things.
            rank = {item: chance.random() for item in sorted({trial.item for trial in part})}
            drawn = sorted(sorted(part), key=lambda trial: (rank[trial.item], chance.random()))
            plan += chance.sample(drawn[: self._most], min(self._most, len(drawn)))
        return [
            trial._replace(system=trial.other, other=trial.system)
            if trial.other and chance.random() < 0.5
            else trial
            for trial in plan
        ]

    def sound(self, system: str, item: str) -> bytes:
        """A WAV file whose rate, level and tags do not give its system away."""
        samples, _ = read_audio(self.files[system][item], _RATE)
        if samples.any():
            frame = _RATE // 50
            power = (np.pad(samples, (0, -len(samples) % frame)) ** 2).reshape(-1, frame).mean(1)
            speech = np.sqrt(power[power >= power.max() / 1000].mean())
            samples = samples * min(_LEVEL / speech, 0.99 / np.abs(samples).max())
        file = io.BytesIO()
        soundfile.write(file, samples, _RATE, "PCM_16", format="WAV")
        return file.getvalue()


def _system_names(folders: Sequence[str]) -> list[str]:
    """Each folder's own name, with as many of its parents as tell it from the others."""
    paths = [Path(folder).resolve() for folder in folders]
    for depth in range(1, max(len(path.parts) for path in paths) + 1):
        names = ["/".join(path.parts[-depth:]) for path in paths]
        if len(set(names)) == len(names):
            return [_label(name) for name in names]
    raise OptionError("the same folder is given twice")


def _audio_files(folder: Path) -> dict[str, Path]:
    """Every file is decoded now, so that none fails in front of a listener."""
    try:
        paths = sorted(folder.iterdir())
    except OSError as error:
        raise FileError(f"cannot read the folder {folder}: {error.strerror}") from error
    files: dict[str, Path] = {}
    for path in paths:
        if path.suffix.lower() not in _ENDINGS or path.name.startswith("."):
            continue
        if (twin := files.setdefault(_label(path.stem), path)) != path:
            raise FileError(f"{twin} and {path} have the same name; keep one of them")
        with open_audio(path) as (blocks, rate):
            length = 0
            for block in blocks:
                length += len(block)
                if length > MAX_SECONDS * rate:
                    raise FileError(f"{path} is over the limit of {MAX_SECONDS} seconds")
        if not length:
            raise FileError(f"{path} holds no sound")
    if not files:
        raise FileError(f"{folder} has no audio files ({' '.join(sorted(_ENDINGS))})")
    return files


def _label(name: str) -> str:
    """A file's name as it will read back from the ratings."""
    return " ".join(os.fsencode(name).decode("utf-8", "backslashreplace").split()) or "_"
