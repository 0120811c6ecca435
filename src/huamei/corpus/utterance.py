"""What every layout is read into."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from huamei.text.units import Lang


@dataclass(slots=True)
class Utterance:
    """A recording, or a stretch of one, and what is said in it."""

    id: str
    audio: Path
    text: str
    speaker: str = ""  # "" takes the corpus's name
    lang: Lang | None = None
    style: str = ""
    reading: str = ""  # pinyin, jyutping or ARPAbet, where the corpus gives it
    span: tuple[float, float] | None = None  # seconds
    group: str = ""  # utterances of one sitting, which validation keeps together
    textgrid: Path | None = None
    corpus: str = ""
    key: str = ""  # names its frames, once they are made

    @property
    def start(self) -> float:
        return self.span[0] if self.span else 0.0


class LeftOut(NamedTuple):
    """Something that will not be trained on, and why."""

    id: str
    text: str
    reason: str  # one of a few phrases, by which the report groups them
    detail: str = ""
    corpus: str = ""
    key: str = ""  # its frames, where it has any
    audio: Path | None = None
    stretch: slice = slice(None)  # of those frames


class Unusable(Exception):
    """Raised about one utterance; the rest of the corpus goes on."""

    def __init__(self, reason: str, detail: str = "") -> None:
        self.reason, self.detail = reason, detail

    def about(self, utterance: Utterance) -> LeftOut:
        u = utterance
        return LeftOut(u.id, u.text, self.reason, self.detail, u.corpus, u.key, u.audio)


@dataclass
class Corpus:
    """One folder of recordings, as its layout's parser read it."""

    how: str  # for the user, such as "metadata.csv as id|speaker|text"
    utterances: list[Utterance] = field(default_factory=list)
    left_out: list[LeftOut] = field(default_factory=list)
    untranscribed: list[Path] = field(default_factory=list)
    folder: Path = Path()
    name: str = ""  # no other in the command has it
    speaker: str = ""  # for utterances that name none
    lang: Lang | None = None  # likewise
