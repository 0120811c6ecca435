"""What the training loop and the exporter ask of every network."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import ClassVar, NamedTuple

import onnx
import torch
from pydantic import BaseModel, ConfigDict
from torch import Tensor, nn

from huamei.audio.mel import MelSettings

Losses = dict[str, Tensor]  # already weighted: the loop adds them up


class Config(BaseModel):
    """Settings that reject unknown keys."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


class Schema(Config):
    """What a network's inputs mean: its audio settings and the names of its tables' rows."""

    audio: MelSettings = MelSettings()
    symbols: tuple[str, ...] = ()
    speakers: tuple[str, ...] = ()  # whose timbre is heard
    prosodies: tuple[str, ...] = ()  # who sets the rhythm and melody
    styles: tuple[str, ...] = ("",)  # row 0 is the plain style


class Batch(NamedTuple):
    """Clips padded with zeros to one length."""

    tokens: Tensor  # (batch, tokens, 3): phone, tone, boundary
    durations: Tensor  # (batch, tokens) frames; 0 marks padding
    mel: Tensor  # (batch, frames, mels) natural log
    mel_input: Tensor  # the same, with SpecAugment's masks: for layers that read the true mel
    log_f0: Tensor  # (batch, frames) interpolated through unvoiced frames; 0 marks padding
    voiced: Tensor  # (batch, frames) 0 or 1
    energy: Tensor  # (batch, frames)
    samples: Tensor  # (batch, frames * hop)
    speaker: Tensor  # (batch,)
    prosody: Tensor  # (batch,)
    style: Tensor  # (batch,)

    def to(self, device: torch.device) -> "Batch":
        return Batch(*(tensor.to(device, non_blocking=True) for tensor in self))

    @property
    def token_mask(self) -> Tensor:
        return self.durations > 0

    @property
    def frame_mask(self) -> Tensor:
        return self.log_f0 > 0


class Crop(NamedTuple):
    """Equal stretches of clips, for a vocoder."""

    mel: Tensor  # (batch, frames, mels), true or predicted
    log_f0: Tensor  # (batch, frames)
    voiced: Tensor  # (batch, frames)
    samples: Tensor  # (batch, frames * hop)


@dataclass
class Outcome:
    """One network's pass over a batch."""

    losses: Losses
    made: Tensor | None = None  # its mel (batch, frames, mels) or samples (batch, samples)
    target: Tensor | None = None  # the real counterpart of `made`, for a critic
    log_f0: Tensor | None = None  # (batch, frames), where pitch is predicted
    alignment: Tensor | None = None  # (batch, steps, tokens), where it is learned
    figures: dict[str, Tensor] = field(default_factory=dict)  # logged, but not trained on


class Graph(NamedTuple):
    """A function to trace to ONNX. Axis 1 of its tensors, where they have one, is time."""

    function: Callable[..., tuple[Tensor, ...]]
    inputs: dict[str, Tensor]  # examples
    outputs: tuple[str, ...]
    streamed: bool = False  # it takes a blocks.Carry before its inputs
    context: int = 0  # frames at each end of its input that it reads and gives nothing for


def plan_graph(plan: Callable[..., tuple[Tensor, ...]]) -> Graph:
    """The graph that every acoustic model runs once for a sentence.

    Its `frames` are the mel, unless the model also has a streamed graph, `decoder`, to make it.
    """
    inputs = {
        "tokens": torch.ones(1, 9, 3, dtype=torch.long),
        "stretch": torch.ones(1, 9),  # factor on each token's duration
        "shift": torch.zeros(1),  # added to log F0
        **{name: torch.zeros(1, dtype=torch.long) for name in ("prosody", "speaker", "style")},
    }
    return Graph(plan, inputs, ("durations", "frames", "log_f0", "voiced"))


class Network(nn.Module, ABC):
    """Either half of a voice."""

    kind: ClassVar[str]  # how the engine runs its graphs
    rows: ClassVar[dict[str, str]] = {}  # state key -> the Schema field that names its rows
    additions: ClassVar[tuple[str, ...]] = ()  # state keys that a start may lack: 0 does nothing
    replayable: ClassVar[bool] = True  # its work depends only on a batch's shape: see replay.py
    mel_mean: Tensor
    mel_deviation: Tensor

    def __init__(self, config: Config, schema: Schema) -> None:
        super().__init__()
        self.config, self.schema = config, schema
        self.register_buffer("mel_mean", torch.full((schema.audio.mels,), -5.0))
        self.register_buffer("mel_deviation", torch.full((schema.audio.mels,), 2.0))

    def standardize(self, mel: Tensor) -> Tensor:
        return (mel - self.mel_mean) / self.mel_deviation

    def restore(self, standardized: Tensor) -> Tensor:
        return standardized * self.mel_deviation + self.mel_mean

    def critic(self) -> nn.Module | None:
        """A new discriminator of `Outcome.made`, if the config asks for one: see critics.py."""
        return None

    @abstractmethod
    def graphs(self) -> Mapping[str, Graph | onnx.ModelProto]:
        """The ONNX graphs that the engine needs, to trace or ready made, by file stem."""


class AcousticModel(Network):
    """Tokens to mel, pitch and voicing."""

    pitch_mean: Tensor  # (speakers,) log Hz

    def __init__(self, config: Config, schema: Schema) -> None:
        super().__init__(config, schema)
        self.register_buffer("pitch_mean", torch.full((len(schema.speakers),), 5.2))

    @abstractmethod
    def forward(self, batch: Batch, progress: float) -> Outcome:
        """`progress` runs from 0 to 1 over the training budget, for schedules."""


class VocoderModel(Network):
    """Mel, pitch and voicing to samples."""

    crop: int  # frames in a training example
    slow: ClassVar[bool] = False  # too slow for export to speak through it

    @abstractmethod
    def forward(self, crop: Crop) -> Outcome: ...

    def preview(self, crop: Crop) -> Tensor | None:
        """A clip, or a part of it, as it would be spoken: (1, samples)."""
        return self(crop).made

    def settings(self) -> dict[str, int]:
        """What the engine needs to know, and no graph holds."""
        return {}
