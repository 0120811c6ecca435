"""Clips spoken by the starting voice, mixed into training so that it forgets no language."""

from collections.abc import Iterable
from dataclasses import replace
from functools import cache, partial
from itertools import cycle, repeat
from pathlib import Path

import numpy as np

from huamei.corpus.prepared import Features
from huamei.corpus.signal import analyse
from huamei.engine.manifest import Manifest
from huamei.engine.options import Request
from huamei.engine.synthesis import Synthesizer
from huamei.models.interface import Schema
from huamei.text import FrontEnd
from huamei.text.units import Lang, Sentence
from huamei.training.batches import Example

_WHOLE = 1 << 20  # frames: a sentence in one chunk


@cache
def script(lang: Lang) -> list[Sentence]:
    """Sentences that between them hold most of a language's sounds."""
    lines = (Path(__file__).parent / "data" / f"script.{lang}.txt").read_text("utf-8").splitlines()
    return [FrontEnd().transcript(line, lang) for line in lines]


def rehearse(voice: Path, languages: Iterable[Lang], schema: Schema, share: float) -> list[Example]:
    """Their weights make them `share` of all clips, beside examples whose weights sum to 1."""
    manifest = Manifest.read(voice)
    natural = {name: replace(speaker, gain={}) for name, speaker in manifest.speakers.items()}
    manifest = replace(manifest, speakers=natural, paces={})
    synthesizer = Synthesizer(voice, manifest, threads=1)

    @cache
    def spoken(lang: Lang, line: int, speaker: str) -> Features:
        request = Request.of({"speaker": speaker}, manifest)
        said = synthesizer.utter(script(lang)[line], request, False, repeat(_WHOLE), threads=1)
        samples = np.concatenate(list(said.chunks))
        rows = np.array([(schema.symbols.index(t.phone), t.tone, t.boundary) for t in said.tokens])
        return Features(rows, said.durations, *analyse(samples, schema.audio))

    lines = [(lang, line) for lang in languages for line in range(len(script(lang)))]
    examples = []
    for (lang, line), speaker in zip(lines, cycle(natural), strict=False):
        load, prosody = partial(spoken, lang, line, speaker), natural[speaker].prosody[lang]
        cast = schema.speakers.index(speaker), schema.prosodies.index(prosody), 0
        examples.append(Example(load, len(load().mel), cast, share / (1 - share) / len(lines)))
    return examples
