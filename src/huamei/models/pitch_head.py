"""Pitch for models that make only a mel: it is read off the mel, and moved within it."""

import torch
from torch import Tensor, nn

from huamei.audio.mel import MelSettings, mel_bank
from huamei.models.blocks import Head, Stack, StackConfig

HEAD = StackConfig(width=48, hidden=64, depth=2, kernel=15, dropout=0)
_ENVELOPE_HZ = 150  # a Gaussian this wide smooths away the harmonics of a voice below 350 Hz


class PitchHead(nn.Module):
    centres: Tensor  # (mels,) Hz
    ripple: Tensor  # (mels, mels): a log mel to what is left without its envelope

    def __init__(self, audio: MelSettings, content: int, config: StackConfig) -> None:
        super().__init__()
        self.first = nn.Linear(audio.mels + content, config.width)
        self.stack, self.head = Stack(config), Head(config.width, 2)
        bank = torch.tensor(mel_bank(audio.rate, audio.fft, audio.mels))
        centres = torch.linspace(0, audio.rate / 2, len(bank)) @ bank / bank.sum(0)
        smooth = (-0.5 * ((centres[:, None] - centres) / _ENVELOPE_HZ) ** 2).softmax(0)
        self.register_buffer("centres", centres, persistent=False)
        self.register_buffer("ripple", torch.eye(audio.mels) - smooth, persistent=False)

    def forward(self, mel: Tensor, content: Tensor, mask: Tensor | None = None) -> Tensor:
        """Return (batch, frames, 2): melody, and the logit of voicing.

        `mel` is standardised, and learns nothing from this head. `content` is what each frame was
        made from: it tells the tone where the mel is too smooth to show harmonics.
        """
        return self.head(self.stack(self.first(torch.cat([mel.detach(), content], -1)), mask))

    def shifted(self, mel: Tensor, shift: Tensor) -> Tensor:
        """Move the harmonics by `shift` in log F0, and leave the formants.

        Vocoders that take no F0 hear the pitch only here.
        """
        low, high = self.centres[:-1], self.centres[1:]
        sources = self.centres[:, None] * (-shift).exp()
        bands = ((sources - low) / (high - low)).clamp(0, 1).sum(1)
        move = (1 - (bands - torch.arange(len(self.centres)).to(bands)[:, None]).abs()).relu()
        ripple = mel @ self.ripple
        return mel - ripple + ripple @ move
