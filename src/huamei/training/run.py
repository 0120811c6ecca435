"""A run folder: what was asked for, the checkpoint, and the weights so far.

run.json                         format, data fingerprint, config and the voice's billing
checkpoint.safetensors           weights, optimisers and position, for resuming
{acoustic,vocoder}.safetensors   the networks at the last checkpoint; best/ has the best validated
start/                           a copy of the voice that it rehearses
logs/, voice/                    TensorBoard's events, and the result
"""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import filelock
from pydantic import BaseModel, ValidationError
from safetensors import SafetensorError, safe_open
from safetensors.torch import save
from torch import Tensor

from huamei.audio.files import atomic_path
from huamei.errors import FileError, TrainingError, VoiceError
from huamei.models.families import save_network
from huamei.models.interface import Network
from huamei.training.config import TrainingConfig, explain
from huamei.training.source import Billing, Source, weights_path

FORMAT = 1
RECORD, _CHECKPOINT, _LOCK = "run.json", "checkpoint.safetensors", "run.lock"


class Record(BaseModel):
    """What makes a run itself. A command that differs, other than in budget, is another run."""

    format: int = FORMAT
    data: str  # fingerprint
    start: str | None  # as given to --from
    freeze: list[str]
    config: TrainingConfig
    config_name: str | None = None  # unless it came from a file
    frozen: list[str] = []  # as given, or as chosen for a small corpus
    adapted: list[str] = []  # the halves that started from trained weights
    billing: Billing | None = None  # None until the run has been set up

    def differences(self, other: "Record") -> list[str]:
        named = {"data": "prepared data", "start": "--from", "freeze": "--freeze"}
        found = [name for key, name in named.items() if getattr(self, key) != getattr(other, key)]
        if self.config_name and self.config_name == other.config_name:
            return found  # the run keeps its config, even if a later release changes the named one
        ours, theirs = (r.config.model_dump(exclude_unset=True) for r in (self, other))
        keys = sorted((ours.keys() | theirs.keys()) - {"budget"})
        return found + [f"config key {key}" for key in keys if ours.get(key) != theirs.get(key)]


class Position(BaseModel):
    step: int = 0
    seconds: float = 0.0
    validations: int = 0
    best: float | None = None  # the lowest validation loss
    stale: int = 0  # validations since then


class Run:
    def __init__(self, folder: str | os.PathLike[str]) -> None:
        self.folder = Path(folder)
        self.voice, self.best = self.folder / "voice", self.folder / "best"
        self.start, self.logs = self.folder / "start", self.folder / "logs"

    @contextmanager
    def claim(self) -> Iterator[None]:
        """Hold the folder against other processes. It must be a run, empty or new."""
        try:
            self.folder.mkdir(parents=True, exist_ok=True)
            names = {path.name for path in self.folder.iterdir()}
            if RECORD not in names and {n for n in names if not n.startswith(".")} - {_LOCK}:
                raise TrainingError(f"{self.folder} holds other files; choose a new folder for -o")
            lock = filelock.FileLock(self.folder / _LOCK, blocking=False).acquire()
        except filelock.Timeout as error:
            raise TrainingError(f"another process is training in {self.folder}") from error
        except OSError as error:
            raise FileError(f"cannot write {self.folder}: {error.strerror}") from error
        with lock:
            for leftover in self.folder.glob(".huamei-*.safetensors"):  # from a killed process
                leftover.unlink()
            yield

    def record(self) -> Record | None:
        path = self.folder / RECORD
        if not path.exists():
            return None
        try:
            entries = json.loads(path.read_bytes())
            if entries["format"] > FORMAT:
                raise TrainingError(f"{self.folder} has format {entries['format']}; upgrade huamei")
            return Record.model_validate(entries)
        except (OSError, ValueError, LookupError, TypeError) as error:
            cause = explain(error) if isinstance(error, ValidationError) else error
            raise TrainingError(f"{path} is damaged: {cause}") from error

    def write_record(self, record: Record) -> None:
        entries = record.model_dump(mode="json")
        entries["config"] = record.config.model_dump(mode="json", exclude_unset=True)
        with atomic_path(self.folder / RECORD) as temporary:
            temporary.write_text(json.dumps(entries, ensure_ascii=False, indent=1), "utf-8")

    def source(self) -> Source:
        record = self.record()
        if record is None or record.billing is None:
            raise TrainingError(f"{self.folder} is not a training run; make one with huamei train")
        billing = record.billing
        with suppress(VoiceError):  # what the user wrote in an earlier export is theirs to keep
            kept = Source.of_voice(self.voice).billing
            billing = replace(billing, name=kept.name, licence=kept.licence, card=kept.card)
        return Source(self.folder, billing)

    def checkpoint(self) -> tuple[Position, dict[str, Tensor]]:
        path = self.folder / _CHECKPOINT
        if not path.exists():
            return Position(), {}
        try:
            file: Any
            with safe_open(path, "pt") as file:
                position = Position.model_validate_json(file.metadata()["position"])
                return position, {key: file.get_tensor(key).clone() for key in file.keys()}  # noqa: SIM118
        except (OSError, SafetensorError, ValueError, LookupError, TypeError) as error:
            raise TrainingError(f"{path} is damaged: {error}") from error

    def write_checkpoint(self, position: Position, state: dict[str, Tensor]) -> None:
        tensors = {key: value.detach().contiguous().cpu() for key, value in state.items()}
        with atomic_path(self.folder / _CHECKPOINT) as temporary, temporary.open("wb") as file:
            file.write(save(tensors, {"position": position.model_dump_json()}))
            file.flush()
            os.fsync(file.fileno())

    def write_networks(self, networks: dict[str, Network], best: bool = False) -> None:
        folder = self.best if best else self.folder
        folder.mkdir(exist_ok=True)
        for half, network in networks.items():
            save_network(network, weights_path(folder, half))


def open_source(name: str | Path | None) -> Source:
    """A run, or a voice by folder or hub id; None is the bundled voice."""
    if name is not None and os.path.exists(Path(name, RECORD)):  # noqa: PTH110
        return Run(name).source()
    return Source.of_voice(name)
