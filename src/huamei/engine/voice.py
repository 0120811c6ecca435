"""The public face of the engine: `load`, and a Voice's `say` and `stream`."""

import copy
import os
from collections.abc import Iterable, Iterator
from itertools import chain, islice, repeat
from typing import Self, Unpack

from huamei.engine.manifest import Manifest, locate
from huamei.engine.options import Options, Request
from huamei.engine.speech import Speech
from huamei.engine.synthesis import Synthesizer, Utterance
from huamei.engine.threads import map_ahead, thread_count
from huamei.engine.track import Track, describe
from huamei.errors import TextError
from huamei.text import FrontEnd
from huamei.text.units import Sentence

# Chunks double, so each takes less time to make than the one before takes to play.
_FIRST_CHUNKS, _CHUNK = (24, 48, 96), 192  # frames

_Item = tuple[Sentence, bool]  # and whether the text set the pause before it
_Uttered = tuple[Sentence, Utterance | None]


def load(
    voice: str | os.PathLike[str] | None = None,
    *,
    threads: int | None = None,
    lexicon: str | os.PathLike[str] | None = None,
) -> "Voice":
    """Open the bundled voice, a voice folder or a hub id."""
    return Voice(voice, threads=threads, lexicon=lexicon)


class Voice:
    """Speaks text. One Voice is safe to share between threads."""

    def __init__(
        self,
        voice: str | os.PathLike[str] | None = None,
        *,
        threads: int | None = None,
        lexicon: str | os.PathLike[str] | None = None,
    ) -> None:
        self.threads, self.folder = thread_count(threads), locate(voice)
        self.info = Manifest.read(self.folder)
        self.rate = self.info.audio.rate
        self.front_end = FrontEnd(lexicon)
        self._synthesizer = Synthesizer(self.folder, self.info, self.threads)

    def with_front_end(self, front_end: FrontEnd) -> Self:
        """The same networks behind other readings. It costs nothing to make."""
        voice = copy.copy(self)
        voice.front_end = front_end
        return voice

    def say(self, text: str | Iterable[str], **options: Unpack[Options]) -> Speech:
        """Return the whole of the sound: `stream`, joined."""
        return Speech.join(self.stream(text, eager=False, **options))

    def stream(
        self, text: str | Iterable[str], *, eager: bool = True, **options: Unpack[Options]
    ) -> Iterator[Speech]:
        """Yield sound as it is made, from a text or from its fragments as they arrive.

        Eager chunks start small, for the soonest sound. Otherwise they are large, and sentences
        are read ahead and made side by side, for the soonest end. The sound is the same.
        """
        request = Request.of(options, self.info)
        if isinstance(text, bytes) or not isinstance(text, Iterable):
            raise TextError(f"text must be a string or strings, not {type(text).__name__}")
        items = _speakable(self.front_end.sentences(text, request.lang, request.ssml))
        if isinstance(text, str):  # so that bad text fails here, before a caller opens its output
            items = chain([next(items)], items)
        if eager:
            uttered = self._in_turn(items, request, _FIRST_CHUNKS, not isinstance(text, str))
        else:
            uttered = self._side_by_side(items, request)
        return Track(self.info.audio, request).play(uttered)

    def _utter(self, item: _Item, request: Request, sizes: Iterator[int], threads: int) -> _Uttered:
        sentence, joined = item
        if not sentence.units:
            return sentence, None
        return sentence, self._synthesizer.utter(sentence, request, joined, sizes, threads)

    def _in_turn(
        self, items: Iterable[_Item], request: Request, first: tuple[int, ...], live: bool
    ) -> Iterator[_Uttered]:
        """A `live` text may have kept the listener waiting, so each sentence starts small."""
        sizes = chain(first, repeat(_CHUNK))
        for item in items:
            yield self._utter(item, request, sizes, self.threads)
            if live:
                sizes = chain(first, repeat(_CHUNK))

    def _side_by_side(self, items: Iterator[_Item], request: Request) -> Iterator[_Uttered]:
        """Give each thread its own sentences; too few for that share the threads in turn."""
        opening = list(islice(items, 2 * self.threads))
        if self.threads == 1 or len(opening) < 2 * self.threads:
            yield from self._in_turn(chain(opening, items), request, (), live=False)
            return

        def finished(item: _Item) -> _Uttered:
            sentence, utterance = self._utter(item, request, repeat(_CHUNK), threads=1)
            return sentence, utterance and utterance._replace(chunks=list(utterance.chunks))

        yield from map_ahead(finished, chain(opening, items), self.threads)


def _speakable(sentences: Iterable[Sentence]) -> Iterator[_Item]:
    """Yield nothing until something can be spoken, and fail if nothing can."""
    sentences, opening = iter(sentences), []
    for sentence in sentences:
        opening.append(sentence)
        if sentence.units:
            break
    else:
        skipped = [part for sentence in opening for part in sentence.skipped]
        cause = f": cannot read {describe(skipped)}" if skipped else ""
        raise TextError(f"there is nothing to speak{cause}")
    joined = False
    for sentence in chain(opening, sentences):
        yield sentence, joined
        joined = sentence.pause is not None
