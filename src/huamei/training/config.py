"""A training config: YAML, by name or from a file, read into typed classes."""

from pathlib import Path
from typing import Literal, Self

import torch
import yaml
from pydantic import (
    Field,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
    ValidationError,
    model_validator,
)

from huamei.errors import TrainingError
from huamei.models.families import AcousticConfig, VocoderConfig
from huamei.models.interface import Config

HALVES = ("acoustic", "vocoder")
_NAMED = Path(__file__).parent / "configs"
_NO_KEYS = "expected `key: value`, with a plain space after the colon, and found {input!r}"
_CAUSES = {
    "extra_forbidden": "unknown key",
    "model_type": _NO_KEYS,
    "model_attributes_type": _NO_KEYS,
}
_LARGEST_FILE = 1 << 16  # bytes


class Optimiser(Config):
    """AdamW, with a linear warm-up and a cosine decay over the budget."""

    rate: PositiveFloat = 1e-3  # at its peak
    betas: tuple[float, float] = (0.9, 0.98)
    weight_decay: float = Field(default=0.05, ge=0)
    clip: PositiveFloat = 1.0  # gradient norm
    muon: bool = False  # for the hidden layers' matrices, in place of AdamW


class AcousticOptimiser(Optimiser):
    rate: PositiveFloat = 1.5e-3


class VocoderOptimiser(Optimiser):
    rate: PositiveFloat = 1e-3
    betas: tuple[float, float] = (0.8, 0.98)


class CriticOptimiser(VocoderOptimiser):
    start: float = Field(default=0.0, ge=0, le=1)  # share of the budget before critics join in


class SpecAugment(Config):
    """Masks on the mel that a vocoder or a teacher-forced decoder reads."""

    masks: PositiveInt = 2  # of each kind, on each clip
    bands: NonNegativeInt = 8  # widest mask
    frames: NonNegativeInt = 8


class SmallCorpus(Config):
    """Guards against over-fitting, when a trained voice is adapted to a few recordings."""

    minutes: float = Field(default=60, ge=0)  # a corpus is small below this
    freeze: tuple[str, ...] = ()  # unless --freeze is given
    passes: PositiveFloat | None = 15  # over the corpus, beyond which restraint.py steps in


class Budget(Config):
    """Training ends at whichever comes first."""

    minutes: PositiveFloat | None = None
    steps: PositiveInt | None = None


class TrainingConfig(Config):
    acoustic: AcousticConfig | None = None  # a half left out is not trained
    vocoder: VocoderConfig | None = None

    budget: Budget = Budget(minutes=5)
    batch_frames: PositiveInt = 2000  # in one batch of one process
    crops: PositiveInt = 8  # for the vocoder, from each batch
    accumulate: PositiveInt = 1  # batches in one step
    warm_up: NonNegativeInt = 50  # steps
    acoustic_optimiser: AcousticOptimiser = AcousticOptimiser()
    vocoder_optimiser: VocoderOptimiser = VocoderOptimiser()
    critic_optimiser: CriticOptimiser = CriticOptimiser()
    adaptation_rate: PositiveFloat = 0.5  # factor on the rates of networks that start trained
    precision: Literal["auto", "float32", "bfloat16"] = "auto"
    seed: NonNegativeInt = 0

    balance: float = Field(0.4, ge=0, le=1)  # 0 draws every clip alike, 1 every corpus alike
    corpus_weights: dict[str, PositiveFloat] = Field(default_factory=dict)
    predicted_mels: float = Field(default=0.5, ge=0, le=1)  # share of the vocoder's crops
    joint: float = Field(default=0, ge=0, le=1)  # of those crops' gradient, reaches the mel's maker
    rehearsal: float = Field(0.25, ge=0, lt=1)  # share of clips spoken by the starting voice
    small_corpus: SmallCorpus = SmallCorpus()
    spec_augment: SpecAugment | None = None

    validations: PositiveInt = 10  # over the budget
    patience: PositiveInt | None = None  # validations without a new best before stopping early
    checkpoint_seconds: PositiveFloat = 30

    @model_validator(mode="after")
    def _has_work(self) -> Self:
        if self.acoustic is None and self.vocoder is None:
            raise ValueError("name an acoustic model, a vocoder or both")
        if self.budget.minutes is None and self.budget.steps is None:
            raise ValueError("give the budget in minutes or steps")
        return self


def read_config(name: str) -> TrainingConfig:
    """Read a named config or a file. A file that names no network trains the default ones."""
    path = named_config(name) or Path(name)
    if not path.is_file():
        names = sorted({path.stem.split("-")[0] for path in _NAMED.glob("*.yaml")})
        raise TrainingError(f"unknown config {name}: give a YAML file or one of {', '.join(names)}")
    entries = _entries(path)
    if not entries.keys() & set(HALVES):
        entries = _entries(_NAMED / "default.yaml") | entries
    try:
        return TrainingConfig.model_validate(entries)
    except ValidationError as error:
        raise TrainingError(f"{path}: {explain(error)}") from error


def explain(error: ValidationError) -> str:
    faults = []
    for fault in error.errors():
        cause = _CAUSES.get(fault["type"], "{msg}").format(**fault)
        faults.append(f"{'.'.join(map(str, fault['loc']))}: {cause}".removeprefix(": "))
    return "; ".join(faults)


def named_config(name: str) -> Path | None:
    """A family's bare name means its small size on a CPU, and its published size on a GPU."""
    files = {path.stem: path for path in _NAMED.glob("*.yaml")}
    files["hifigan-v1"] = files["hifigan-published"]
    size = "published" if torch.cuda.is_available() else "small"
    return files.get(name) or files.get(f"{name}-{size}")


def _entries(path: Path) -> dict[str, object]:
    try:
        if path.stat().st_size > _LARGEST_FILE:
            raise TrainingError(f"{path} is too large for a config: over {_LARGEST_FILE} bytes")
        with path.open("rb") as file:
            entries = yaml.safe_load(file)
    except (OSError, yaml.YAMLError) as error:
        raise TrainingError(f"cannot read the config {path}: {error}") from error
    if not isinstance(entries, dict):
        raise TrainingError(f"{path} must hold lines of the form `key: value`")
    return entries
