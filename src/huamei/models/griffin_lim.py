"""Griffin-Lim as a half of a voice. It has no weights; engine/griffin_lim.py does the work."""

from typing import Literal, Self

import torch
from pydantic import Field

from huamei.audio.mel import MelSettings
from huamei.engine.griffin_lim import ITERATIONS, MOST_ITERATIONS, griffin_lim
from huamei.models.interface import Config, Crop, Outcome, Schema, VocoderModel


class GriffinLimConfig(Config):
    family: Literal["griffin-lim"] = "griffin-lim"
    iterations: int = Field(default=ITERATIONS, ge=1, le=MOST_ITERATIONS)


class GriffinLim(VocoderModel):
    kind, slow = "griffin-lim", True
    config: GriffinLimConfig

    @classmethod
    def of(cls, audio: MelSettings) -> Self:
        return cls(GriffinLimConfig(), Schema(audio=audio))

    def forward(self, crop: Crop) -> Outcome:
        mels = crop.mel.detach().float().cpu().numpy()
        made = [griffin_lim(mel, self.schema.audio, self.config.iterations) for mel in mels]
        return Outcome({}, torch.stack([*map(torch.from_numpy, made)]), crop.samples)

    def graphs(self) -> dict:
        return {}

    def settings(self) -> dict[str, int]:
        return {"iterations": self.config.iterations}
