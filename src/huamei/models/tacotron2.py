"""Tacotron 2 (Shen et al., 2018): a decoder of LSTMs with location-sensitive attention."""

from itertools import pairwise
from typing import Literal

import torch
from pydantic import Field, PositiveFloat, PositiveInt, field_validator
from torch import Tensor, nn

from huamei.models.attention import Attention
from huamei.models.interface import Config, Schema
from huamei.models.layers import Bidirectional, Convolution, ConvolutionBlock
from huamei.models.tacotron_base import TacotronBase, TacotronBaseConfig
from huamei.text.tokens import TONES, WORD_END


class EncoderConfig(Config):
    phone: PositiveInt = 88  # widths of the embeddings, which are joined
    tone: PositiveInt = 32
    boundary: PositiveInt = 8
    width: PositiveInt = 128
    depth: PositiveInt = 2
    kernel: PositiveInt = 5
    lstm: PositiveInt = 64  # each way
    dropout: float = Field(default=0.1, ge=0, lt=1)

    @property
    def embedded(self) -> int:
        return self.phone + self.tone + self.boundary


class LocationConfig(Config):
    filters: PositiveInt = 16
    kernel: PositiveInt = 21

    @field_validator("kernel")
    @classmethod
    def _centred(cls, kernel: int) -> int:
        if not kernel % 2:
            raise ValueError("must be odd, to be centred on its token")
        return kernel


class PostNetConfig(Config):
    width: PositiveInt = 48
    depth: int = Field(default=3, ge=2)
    kernel: PositiveInt = 5
    dropout: float = Field(default=0.0, ge=0, lt=1)


class Tacotron2Config(TacotronBaseConfig):
    family: Literal["tacotron2"] = "tacotron2"
    encoder: EncoderConfig = EncoderConfig()
    location: LocationConfig = LocationConfig()
    temperature: PositiveFloat = 0.8  # below 1, it sharpens the attention
    postnet: PostNetConfig = PostNetConfig()


class JoinedEmbedding(nn.Module):
    """Phone, tone and boundary side by side, so that the convolutions see each for itself."""

    def __init__(self, schema: Schema, config: EncoderConfig) -> None:
        super().__init__()
        self.phone = nn.Embedding(len(schema.symbols), config.phone)
        self.tone = nn.Embedding(TONES, config.tone)
        self.boundary = nn.Embedding(WORD_END + 1, config.boundary)

    def forward(self, tokens: Tensor) -> Tensor:
        return torch.cat([table(tokens[..., i]) for i, table in enumerate(self.children())], -1)


class Encoder(nn.Module):
    def __init__(self, config: EncoderConfig) -> None:
        super().__init__()
        self.blocks = _blocks(config.embedded, config.depth, nn.ReLU(), config)
        self.lstm = Bidirectional(nn.LSTM, config.width, config.lstm)

    def forward(self, x: Tensor, mask: Tensor | None) -> Tensor:
        for block in self.blocks:
            x = block(x, mask)
        return self.lstm(x, mask)


class PostNet(nn.Module):
    def __init__(self, mels: int, config: PostNetConfig) -> None:
        super().__init__()
        self.layers = _blocks(mels, config.depth - 1, nn.Tanh(), config)
        self.layers.append(last := Convolution(config.width, mels, config.kernel))
        nn.init.zeros_(last.weight)

    def forward(self, x: Tensor, mask: Tensor | None) -> Tensor:
        for layer in self.layers:
            x = layer(x, mask)
        return x


class Tacotron2(TacotronBase):
    def __init__(self, config: Tacotron2Config, schema: Schema) -> None:
        sizes = config.decoder.query, 2 * config.encoder.lstm, config.decoder.attention
        location = config.location.filters, config.location.kernel
        attends = Attention(*sizes, config.temperature, *location)
        super().__init__(config, schema, nn.LSTM, attends, config.encoder.embedded)
        self.tokens, self.encoder = JoinedEmbedding(schema, config.encoder), Encoder(config.encoder)
        self.postnet = PostNet(schema.audio.mels, config.postnet)


def _blocks(
    inputs: int, depth: int, activation: nn.Module, config: EncoderConfig | PostNetConfig
) -> nn.ModuleList:
    return nn.ModuleList(
        ConvolutionBlock(below, above, config.kernel, activation, config.dropout)
        for below, above in pairwise([inputs, *[config.width] * depth])
    )
