"""The tables that turn tokens and names into vectors."""

from torch import Tensor, nn

from huamei.models.interface import Schema
from huamei.text.tokens import TONES

MANNER, TIMBRE = 32, 64  # widths

# For Network.rows, where the two modules below are the attributes `tokens` and `cast`.
ROWS = {
    "tokens.phone.weight": "symbols",
    "cast.prosody.weight": "prosodies",
    "cast.speaker.weight": "speakers",
    "cast.style.weight": "styles",
    "pitch_mean": "speakers",
}


class TokenEmbedding(nn.Module):
    """Phone, tone and boundary are separate, so languages share their sounds."""

    def __init__(self, schema: Schema, width: int) -> None:
        super().__init__()
        self.phone = nn.Embedding(len(schema.symbols), width)
        self.tone, self.boundary = nn.Embedding(TONES, width), nn.Embedding(3, width)

    def forward(self, tokens: Tensor) -> Tensor:
        """(batch, tokens, 3) -> (batch, tokens, width)."""
        phone, tone, boundary = tokens.unbind(-1)
        return self.phone(phone) + self.tone(tone) + self.boundary(boundary)


class Cast(nn.Module):
    """Manner (rhythm and melody) and timbre come from different tables, so they can be mixed."""

    def __init__(self, schema: Schema) -> None:
        super().__init__()
        self.prosody = nn.Embedding(len(schema.prosodies), MANNER)
        self.speaker = nn.Embedding(len(schema.speakers), TIMBRE)
        self.style = nn.Embedding(len(schema.styles), MANNER + TIMBRE, padding_idx=0)
        nn.init.zeros_(self.style.weight)

    def forward(self, prosody: Tensor, speaker: Tensor, style: Tensor) -> tuple[Tensor, Tensor]:
        """Return manner (batch, MANNER) and timbre (batch, TIMBRE)."""
        manner, timbre = self.style(style).split([MANNER, TIMBRE], -1)
        return self.prosody(prosody) + manner, self.speaker(speaker) + timbre
