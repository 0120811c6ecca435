"""voice.json: what a voice folder says about itself. docs/voice-format.md describes each key."""

import json
import os
import re
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from huamei.audio.mel import MelSettings
from huamei.errors import VoiceError, needs_extra
from huamei.text.units import LANGUAGES

FORMAT = 1
FILE = "voice.json"
BUNDLED = Path(__file__).parents[1] / "voices" / "default"


@dataclass(frozen=True)
class Speaker:
    row: int  # in the networks' timbre table
    prosody: dict[str, str]  # language -> the rhythm source that suits it best
    gain: dict[str, float] = field(default_factory=dict)  # language -> dB to standard loudness
    description: str = ""


@dataclass(frozen=True)
class Manifest:
    name: str
    licence: str
    languages: list[str]  # those it was trained on
    default_speaker: str
    speakers: dict[str, Speaker]
    prosodies: list[str]  # rhythm sources, in the order of their rows
    paces: dict[str, float]  # rhythm source -> factor on its speed, where that is not 1
    styles: list[str]  # in the order of their rows, after the plain style's
    symbols: list[str]
    audio: MelSettings
    mel_mean: list[float]
    mel_deviation: list[float]
    acoustic: str  # how the engine runs each half
    vocoder: str
    graphs: dict[str, int]  # file stem -> CRC-32
    vocoder_settings: dict[str, int] = field(default_factory=dict)

    @classmethod
    def read(cls, folder: Path) -> "Manifest":
        try:
            entries = json.loads((folder / FILE).read_bytes())
            if (version := entries.pop("format")) > FORMAT:
                raise VoiceError(
                    f"the voice {folder} has format {version}, and this huamei reads up to "
                    f"format {FORMAT}; upgrade huamei"
                )
            speakers = {name: Speaker(**entry) for name, entry in entries.pop("speakers").items()}
            manifest = cls(audio=MelSettings(**entries.pop("audio")), speakers=speakers, **entries)
            manifest._check()
        except (OSError, ValueError, LookupError, TypeError, AttributeError) as error:
            cause = f"it lacks {error}" if isinstance(error, KeyError) else error
            raise VoiceError(f"the voice {folder} has a damaged {FILE}: {cause}") from error
        return manifest

    def write(self, folder: Path) -> None:
        text = json.dumps({"format": FORMAT, **asdict(self)}, ensure_ascii=False, indent=1)
        (folder / FILE).write_text(text + "\n", "utf-8")

    def _check(self) -> None:
        speakers = self.speakers.values()
        sources = {speaker.prosody[lang] for speaker in speakers for lang in LANGUAGES}
        gains = [gain for speaker in speakers for gain in speaker.gain.values()]
        lists: list[Any] = [self.languages, self.prosodies, self.styles, self.symbols]
        checks = {
            "default_speaker": self.default_speaker in self.speakers,
            "row": all(speaker.row in range(len(speakers)) for speaker in speakers),
            "prosody": sources <= set(self.prosodies),
            "gain": all(-60 <= gain <= 60 for gain in gains),
            "paces": all(0.25 <= pace <= 4 for pace in self.paces.values()),
            "audio": all(type(n) is int and 0 < n <= 192_000 for n in asdict(self.audio).values()),
            "a list of names": all(type(x) is list and {*map(type, x)} <= {str} for x in lists),
            "vocoder_settings": {*map(type, self.vocoder_settings.values())} <= {int},
            "graphs": all(stem.isidentifier() for stem in self.graphs.keys()),  # noqa: SIM118
        }
        for key, holds in checks.items():
            if not holds:
                raise ValueError(f"{key} is not valid")


def locate(voice: str | os.PathLike[str] | None) -> Path:
    """The folder of the bundled voice, a local one, or one downloaded by its hub id."""
    if voice is None:
        return BUNDLED
    folder = Path(voice).expanduser()
    if os.path.isfile(folder / FILE):  # noqa: PTH113 (Path.is_file raises on an over-long name)
        return folder
    if os.path.exists(folder):  # noqa: PTH110
        hint = f"; try {folder / 'voice'}" if (folder / "voice" / FILE).is_file() else ""
        raise VoiceError(f"{voice} is not a voice folder: it has no {FILE}{hint}")
    hub_id = isinstance(voice, str) and re.fullmatch(r"\w[\w.-]{0,95}/\w[\w.-]{0,95}", voice, re.A)
    if not hub_id or folder.parent.exists():
        raise VoiceError(f"unknown voice {voice}: no such folder")
    return _download(str(voice))


def _download(hub_id: str) -> Path:
    with needs_extra("hub", f"The voice {hub_id} is not a folder, and looking for it on the hub"):
        import huggingface_hub
    try:
        folder = Path(huggingface_hub.hf_hub_download(hub_id, FILE)).parent
        files = ["*.onnx", "*.safetensors", "README.md"]
        huggingface_hub.snapshot_download(hub_id, revision=folder.name, allow_patterns=files)
    except Exception as error:  # the hub's client raises its own, its HTTP library's and OSError
        raise VoiceError(
            f"unknown voice {hub_id}: it is not a folder, and the hub did not give it "
            f"({type(error).__name__})"
        ) from error
    return folder
