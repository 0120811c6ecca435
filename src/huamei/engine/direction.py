"""Turns a sentence and the caller's options into the acoustic model's inputs."""

import math
from typing import NamedTuple

import numpy as np

from huamei.engine.manifest import Manifest
from huamei.engine.options import RANGES, Request, check_choice
from huamei.engine.spelling import UNKNOWN, spell
from huamei.errors import VoiceError
from huamei.text.tokens import tokenize
from huamei.text.units import Sentence, Token

_SEMITONE = math.log(2) / 12
_TIGHT_EDGE = 0.3  # factor on a sentence's quiet edge where the text itself sets the pause


class Direction(NamedTuple):
    tokens: list[Token]
    feeds: dict[str, np.ndarray]  # of the graph `plan`
    gain: np.float32  # on the samples


def direct(voice: Manifest, sentence: Sentence, request: Request, joined: bool) -> Direction:
    """`joined` says that the text set the pause before this sentence."""
    delivery = sentence.delivery
    name = delivery.speaker or request.speaker
    check_choice("speaker", name, voice.speakers)
    speaker, prosody = voice.speakers[name], request.prosody or name
    if request.prosody not in voice.prosodies:
        prosody = voice.speakers[prosody].prosody[sentence.lang]

    tokens = tokenize(sentence.units)
    if UNKNOWN in voice.symbols:
        tokens = spell(tokens, sentence.units, voice.symbols)
    if missing := {token.phone for token in tokens}.difference(voice.symbols):
        raise VoiceError(f"this voice has no symbol for {', '.join(sorted(missing))}")
    speed = _within("speed", request.speed * delivery.speed) * voice.paces.get(prosody, 1)
    stretch = np.full((1, len(tokens)), 1 / speed, np.float32)
    stretch[0, 0] *= _TIGHT_EDGE if joined else 1
    stretch[0, -1] *= 1 if sentence.pause is None else _TIGHT_EDGE
    shift = _SEMITONE * _within("pitch", request.pitch + delivery.pitch)
    feeds = {
        "tokens": np.array([[(voice.symbols.index(t.phone), t.tone, t.boundary) for t in tokens]]),
        "stretch": stretch,
        "shift": np.array([shift], np.float32),
        "prosody": np.array([voice.prosodies.index(prosody)]),
        "speaker": np.array([speaker.row]),
        "style": np.array([voice.styles.index(request.style) + 1 if request.style else 0]),
    }
    volume = min(request.volume + delivery.volume, RANGES["volume"][1])
    gain = 10 ** ((speaker.gain.get(sentence.lang, 0) + volume) / 20)
    return Direction(tokens, feeds, np.float32(gain))


def _within(option: str, value: float) -> float:
    low, high = RANGES[option]
    return min(max(value, low), high)
