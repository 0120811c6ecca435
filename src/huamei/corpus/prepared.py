"""Prepared data: what `prepare` writes and training reads.

prepared.json   audio settings, symbols, mel statistics and the list of clips
tokens.npy      [phone, tone, boundary, duration] for each token, clip after clip
frames/         the recordings (frames.py); a clip is a stretch of one of them
"""

import hashlib
import json
import os
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, Literal, NamedTuple

import numpy as np

from huamei.audio.files import atomic_path
from huamei.audio.mel import MelSettings
from huamei.corpus.frames import read_frames, row_type
from huamei.engine.spelling import UNKNOWN
from huamei.errors import CorpusError
from huamei.text.units import Lang

FORMAT = 1
INDEX, TOKENS, FRAMES = "prepared.json", "tokens.npy", "frames"
UNFINISHED = "huamei-unfinished"  # this file exists while `prepare` changes the folder


@dataclass(frozen=True, slots=True)
class Clip:
    """One training example: a piece of a recording, from pause to pause."""

    id: str
    text: str
    lang: Lang
    speaker: str
    style: str  # "" if the corpus has none
    split: Literal["train", "validation"]
    frames: int
    corpus: str
    mean_log_f0: float  # over the voiced frames
    augmented: str  # how this copy was changed, such as "slow"; "" for an original
    file: str  # in frames/
    first_frame: int
    first_token: int
    token_count: int


class Features(NamedTuple):
    """A clip's arrays. Frame i is centred on sample i * hop."""

    tokens: np.ndarray  # (n, 3) int64: index into `symbols`, tone, boundary
    durations: np.ndarray  # (n,) int64, each at least 1; they sum to the frame count
    mel: np.ndarray  # (frames, mels) float32, natural log
    log_f0: np.ndarray  # (frames,) natural log of Hz, interpolated through unvoiced frames
    voiced: np.ndarray  # (frames,) bool
    energy: np.ndarray  # (frames,) natural log of the RMS over two hops
    samples: np.ndarray  # (frames * hop,) float32


class Prepared:
    """A folder of prepared data. It needs no original recording, and can be moved."""

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self.path = Path(path)
        if (self.path / UNFINISHED).exists():
            raise CorpusError(f"{path} is unfinished; run the same `huamei prepare` again")
        if not (self.path / INDEX).is_file():
            problem = f"has no {INDEX}" if self.path.exists() else "does not exist"
            raise CorpusError(f"{path} {problem}; make prepared data with `huamei prepare`")
        try:
            index = json.loads((self.path / INDEX).read_bytes())
            if index["format"] > FORMAT:
                raise CorpusError(f"{path} has format {index['format']}; it needs a newer huamei")
            self._tokens = np.load(self.path / TOKENS)
            self.fingerprint: str = index.pop("fingerprint")
            if self.fingerprint != _fingerprint(index, self._tokens):
                raise ValueError("its index or tokens were changed")
            self.settings = MelSettings(**index["settings"])
            self.symbols: list[str] = index["symbols"]
            self.mel_mean = np.array(index["mel_mean"], np.float32)
            self.mel_deviation = np.array(index["mel_deviation"], np.float32)
            self.clips = [Clip(**clip) for clip in index["clips"]]
            self._check_files()
        except (OSError, EOFError, ValueError, KeyError, TypeError) as error:
            raise CorpusError(f"{path} is damaged ({error}); prepare it again") from error

    @property
    def spelt(self) -> bool:
        """Whether the symbols are characters. A token's tone then tells only its language."""
        return UNKNOWN in self.symbols

    def load(self, clip: Clip) -> Features:
        rows, file = self.rows(clip), self.path / FRAMES / clip.file
        frames = read_frames(file, self.settings, clip.first_frame, clip.frames)
        return Features(rows[:, :3].astype(np.int64), rows[:, 3].astype(np.int64), *frames)

    def rows(self, clip: Clip) -> np.ndarray:
        """(tokens, 4): phone, tone, boundary and duration, without reading the sound."""
        return self._tokens[clip.first_token : clip.first_token + clip.token_count]

    def _check_files(self) -> None:
        row = row_type(self.settings).itemsize
        for clip in self.clips:
            size = (self.path / FRAMES / clip.file).stat().st_size
            if size < (clip.first_frame + clip.frames) * row:
                raise ValueError(f"{FRAMES}/{clip.file} is cut short")


def is_prepared(folder: Path) -> bool:
    """Whether `prepare` made this folder, even if it did not finish."""
    return (folder / UNFINISHED).is_file() or all((folder / n).is_file() for n in (INDEX, TOKENS))


def is_newer(folder: Path) -> bool:
    try:
        return bool(json.loads((folder / INDEX).read_bytes())["format"] > FORMAT)
    except (OSError, ValueError, KeyError, TypeError):
        return False


def write_index(
    folder: Path,
    settings: MelSettings,
    symbols: Sequence[str],
    mel_mean: np.ndarray,
    mel_deviation: np.ndarray,
    clips: Sequence[Clip],
    tokens: np.ndarray,
) -> None:
    """Write all but frames/. `tokens` is (tokens, 4), as in the file."""
    tokens = tokens.astype("<i2")
    index = {
        "format": FORMAT,
        "settings": asdict(settings),
        "symbols": list(symbols),
        "mel_mean": mel_mean.astype(float).round(4).tolist(),
        "mel_deviation": mel_deviation.astype(float).round(4).tolist(),
        "clips": [asdict(clip) for clip in clips],
    }
    index = {"fingerprint": _fingerprint(index, tokens), **index}
    with atomic_path(folder / TOKENS) as temporary:
        np.save(temporary, tokens)
    with atomic_path(folder / INDEX) as temporary:
        temporary.write_text(json.dumps(index, ensure_ascii=False), "utf-8")


def _fingerprint(index: dict[str, Any], tokens: np.ndarray) -> str:
    """It covers the sound too, as each file in frames/ is named by a hash of its source."""
    return hashlib.sha256(json.dumps(index).encode() + tokens.tobytes()).hexdigest()[:16]
