"""Tacotron (Wang et al., 2017): CBHGs around a decoder of GRUs that attends by content."""

from typing import Literal

import torch
from pydantic import Field, NonNegativeInt, PositiveFloat, PositiveInt
from torch import Tensor, nn
from torch.nn import functional

from huamei.models.attention import Attention
from huamei.models.blocks import Head
from huamei.models.embedding import TokenEmbedding
from huamei.models.interface import Config, Schema
from huamei.models.layers import Bidirectional, ConvolutionBlock
from huamei.models.tacotron_base import TacotronBase, TacotronBaseConfig


class CBHGConfig(Config):
    bank: PositiveInt  # convolutions, with kernels of 1 to this
    filters: PositiveInt  # of each of them
    projection: PositiveInt
    width: PositiveInt  # of the highway layers
    highways: NonNegativeInt
    gru: NonNegativeInt  # each way; 0 leaves it out, as it is slow over frames


class TacotronConfig(TacotronBaseConfig):
    family: Literal["tacotron"] = "tacotron"
    embedding: PositiveInt = 128
    dropout: float = Field(default=0.1, ge=0, lt=1)  # of the encoder's pre-net
    temperature: PositiveFloat = 1.0
    encoder: CBHGConfig = CBHGConfig(
        bank=6, filters=32, projection=96, width=96, highways=2, gru=64
    )
    postnet: CBHGConfig = CBHGConfig(bank=4, filters=16, projection=48, width=80, highways=1, gru=0)


class Highway(nn.Linear):
    def __init__(self, width: int) -> None:
        super().__init__(width, 2 * width)
        nn.init.constant_(self.bias[width:], -1)  # the gate starts out carrying its input

    def forward(self, x: Tensor) -> Tensor:
        new, gate = super().forward(x).split([self.in_features] * 2, -1)
        return x + gate.sigmoid() * (new.relu() - x)


class CBHG(nn.Module):
    """A convolution bank, highway layers and a bidirectional GRU."""

    def __init__(self, inputs: int, config: CBHGConfig) -> None:
        super().__init__()
        filters, projection, width = config.filters, config.projection, config.width
        self.bank = nn.ModuleList(
            ConvolutionBlock(inputs, filters, kernel + 1, nn.ReLU())
            for kernel in range(config.bank)
        )
        self.narrow = ConvolutionBlock(config.bank * filters, projection, 3, nn.ReLU())
        self.back = ConvolutionBlock(projection, inputs, 3, nn.Identity())
        fit = nn.Linear(inputs, width) if inputs != width else nn.Identity()
        self.highways = nn.Sequential(fit, *(Highway(width) for _ in range(config.highways)))
        self.gru = Bidirectional(nn.GRU, width, config.gru) if config.gru else None

    def forward(self, x: Tensor, mask: Tensor | None) -> Tensor:
        found = torch.cat([convolve(x, mask) for convolve in self.bank], -1)
        pooled = torch.maximum(found, functional.pad(found[:, :-1], (0, 0, 1, 0)))
        x = self.highways(x + self.back(self.narrow(pooled, mask), mask))
        return x if self.gru is None else self.gru(x, mask)


class Encoder(nn.Module):
    def __init__(self, config: TacotronConfig) -> None:
        super().__init__()
        wide, narrow = config.embedding, config.encoder.width
        self.prenet = nn.Sequential(
            *(nn.Linear(wide, wide), nn.ReLU(), nn.Dropout(config.dropout)),
            *(nn.Linear(wide, narrow), nn.ReLU(), nn.Dropout(config.dropout)),
        )
        self.cbhg = CBHG(narrow, config.encoder)

    def forward(self, x: Tensor, mask: Tensor | None) -> Tensor:
        return self.cbhg(self.prenet(x), mask)


class PostNet(nn.Module):
    """It corrects the mel, which every vocoder reads, where the paper's makes a linear spectrum."""

    def __init__(self, mels: int, config: CBHGConfig) -> None:
        super().__init__()
        self.cbhg, self.head = CBHG(mels, config), Head(_outputs(config), mels)
        nn.init.zeros_(self.head.weight)

    def forward(self, mel: Tensor, mask: Tensor | None) -> Tensor:
        return self.head(self.cbhg(mel, mask))


class Tacotron(TacotronBase):
    def __init__(self, config: TacotronConfig, schema: Schema) -> None:
        sizes = config.decoder.query, _outputs(config.encoder), config.decoder.attention
        attends = Attention(*sizes, config.temperature, 0, 0)
        super().__init__(config, schema, nn.GRU, attends, config.embedding)
        self.tokens, self.encoder = TokenEmbedding(schema, config.embedding), Encoder(config)
        self.postnet = PostNet(schema.audio.mels, config.postnet)


def _outputs(config: CBHGConfig) -> int:
    return 2 * config.gru or config.width
