"""One sentence through a voice's networks."""

from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import NamedTuple, Protocol

import numpy as np

from huamei.engine.direction import direct
from huamei.engine.graph import Graph, Stream
from huamei.engine.griffin_lim import GriffinLim
from huamei.engine.manifest import Manifest
from huamei.engine.options import Request
from huamei.engine.source_filter import SourceFilter
from huamei.engine.spelling import UNKNOWN
from huamei.engine.waveform import Autoregressive, Upsampling
from huamei.errors import VoiceError
from huamei.text.units import Sentence, Token


class Vocoder(Protocol):
    lookahead: int  # frames that it must be given beyond those it is to render

    def render(
        self, mels: Iterable[np.ndarray], log_f0: np.ndarray, voiced: np.ndarray, threads: int
    ) -> Iterator[np.ndarray]:
        """Turn a sentence's mel, in chunks, into `hop` samples a frame in all."""


_ACOUSTIC_KINDS = ("parallel", "autoregressive")
_VOCODERS: dict[str, Callable[[Path, Manifest, int], Vocoder]] = {
    "source-filter": SourceFilter,
    "upsampling": Upsampling,
    "autoregressive": Autoregressive,
    "griffin-lim": GriffinLim,
}


class Utterance(NamedTuple):
    tokens: list[Token]
    durations: np.ndarray  # frames of each token
    chunks: Iterable[np.ndarray]  # made as they are asked for
    doubts: tuple[str, ...] = ()  # why some of the text may not be heard


class Synthesizer:
    """Holds no state between sentences, so they can be made in any order on any thread."""

    def __init__(self, folder: Path, manifest: Manifest, threads: int) -> None:
        if manifest.acoustic not in _ACOUSTIC_KINDS or manifest.vocoder not in [*_VOCODERS]:
            raise VoiceError(
                f"the voice {folder} needs a newer huamei: its models are of the kinds "
                f"{manifest.acoustic!r} and {manifest.vocoder!r}"
            )
        self._manifest = manifest
        self._plan = Graph(folder, manifest, "plan", threads)
        streamed = "decoder" in manifest.graphs
        self._decoder = Graph(folder, manifest, "decoder", threads) if streamed else None
        self._vocoder = _VOCODERS[manifest.vocoder](folder, manifest, threads)

    def utter(
        self, sentence: Sentence, request: Request, joined: bool, sizes: Iterator[int], threads: int
    ) -> Utterance:
        """`sizes` gives each chunk's frames. `joined` says that the text set the pause before."""
        tokens, feeds, gain = direct(self._manifest, sentence, request, joined)
        durations, frames, log_f0, voiced, *capped = (x[0] for x in self._plan.run(feeds, threads))
        sounds = self._vocoder.render(self._mels(frames, sizes, threads), log_f0, voiced, threads)
        doubts = tuple(_doubts(sentence, tokens, any(capped)))
        return Utterance(tokens, durations, (sound * gain for sound in sounds), doubts)

    def _mels(self, frames: np.ndarray, sizes: Iterator[int], threads: int) -> Iterator[np.ndarray]:
        stream = self._decoder and Stream(self._decoder, threads)
        start, end = 0, self._vocoder.lookahead + (self._decoder.lookahead if self._decoder else 0)
        while start < len(frames):
            end += (size := next(sizes))
            if end + size // 2 >= len(frames):  # a short last chunk is not worth a run of its own
                end = len(frames)
            chunk = frames[start:end]
            yield stream.push(end == len(frames), frames=chunk)[0] if stream else chunk
            start = end


def _doubts(sentence: Sentence, tokens: list[Token], capped: bool) -> Iterator[str]:
    if unknown := {sentence.units[t.unit].text: 0 for t in tokens if t.phone == UNKNOWN}:
        yield f"this voice never learned the characters of {' '.join(unknown)[:40]!r}"
    if capped:
        yield (
            f"the decoder reached its cap on steps, so the end of the sentence at offset "
            f"{sentence.start} may be missing"
        )
