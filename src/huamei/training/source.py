"""A voice or a run, opened as the weights that training or export starts from."""

from dataclasses import dataclass, field
from pathlib import Path

from huamei.engine.manifest import FILE, Manifest, Speaker, locate
from huamei.errors import VoiceError
from huamei.models.families import load_network
from huamei.models.interface import Network

CARD = "README.md"


@dataclass
class Billing:
    """What a voice says of itself that its networks do not know."""

    name: str
    licence: str
    languages: list[str]
    speakers: dict[str, Speaker]  # the first is the default; gains are measured on export
    card: str  # Markdown
    paces: dict[str, float] = field(default_factory=dict)


@dataclass(frozen=True)
class Source:
    folder: Path
    billing: Billing

    @classmethod
    def of_voice(cls, voice: str | Path | None) -> "Source":
        folder = locate(voice)
        info = Manifest.read(folder)
        speakers = {info.default_speaker: info.speakers[info.default_speaker]} | info.speakers
        card = (folder / CARD).read_text("utf-8", "replace") if (folder / CARD).exists() else ""
        return cls(
            folder, Billing(info.name, info.licence, info.languages, speakers, card, info.paces)
        )

    @property
    def voice(self) -> Path | None:
        """The folder that can speak: the source itself, or a run's export."""
        return next((f for f in (self.folder, self.folder / "voice") if (f / FILE).exists()), None)

    def network(self, half: str) -> Network:
        path = weights_path(self.folder, half)
        if not path.exists():
            raise VoiceError(f"{self.folder} has no {path.name} to start from")
        return load_network(path)


def weights_path(folder: Path, half: str) -> Path:
    return folder / f"{half}.safetensors"
