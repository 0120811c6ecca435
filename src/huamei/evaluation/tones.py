"""The tone score: how many syllables' tones a small network can tell from their pitch.

The network sees a syllable's contour and timing, and those of its neighbours, and never the text.
Pitch is in semitones from the speaker's median. It is not scaled by the speaker's range, which
would give a monotonous voice its tones back. recipes/tones.py trains it on real recordings.
"""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from huamei.audio.mel import MelSettings
from huamei.audio.resampling import resample
from huamei.corpus import coverage
from huamei.corpus.prepared import Clip, Prepared
from huamei.engine.speech import Speech
from huamei.evaluation.features import track_pitch
from huamei.text.tokens import sounds
from huamei.text.units import Lang, Unit

FORMAT = 1
MODEL_FILE = Path(__file__).with_name("data") / "tones.npz"
TONE_IDS: dict[Lang, range] = {lang: coverage.TONE_IDS[lang] for lang in ("zh", "yue")}
POINTS, NEIGHBOURS = 10, 2  # of a contour; on each side
_SETTINGS = MelSettings()
_SEMITONES = 12 / np.log(2)
_PITCH_UNIT, _LONG_PAUSE = 3.0, 0.25  # semitones and seconds that the network sees as 1


class Syllable(NamedTuple):
    """Or an English word, which is only a neighbour."""

    start: float  # seconds
    end: float
    tone: int  # the id of the tone that should be spoken, after sandhi


class Contours(NamedTuple):
    """The syllables of one sentence."""

    pitch: np.ndarray  # (syllables, POINTS) semitones above 1 Hz
    times: np.ndarray  # (syllables, 2) start and end
    tones: np.ndarray  # (syllables,)

    def meant(self, lang: Lang) -> np.ndarray:
        """Each tone's number in pinyin or jyutping; 0 for a syllable of another language."""
        ids = TONE_IDS[lang]
        return np.where(np.isin(self.tones, ids), self.tones - ids.start + 1, 0)


def spoken_syllables(speech: Speech, units: Sequence[Unit]) -> list[Syllable]:
    """`units` are the reading of the text that the voice spoke."""
    found = []
    for word, unit in zip(speech.words, units, strict=True):
        single = unit.lang != "en" and " " not in unit.spoken
        tone = sounds(unit.spoken, unit.lang)[0][1] if single else 0
        found.append(Syllable(word.start_time, word.end_time, tone))
    return found


def recorded_syllables(data: Prepared, clip: Clip) -> list[Syllable]:
    step = data.settings.hop / data.settings.rate
    found, start, end = [], 0, 0
    for _, tone, boundary, frames in data.rows(clip).tolist():
        end += frames
        if tone and boundary:
            found.append(Syllable(start * step, end * step, 0 if data.spelt else tone))
        if boundary or not tone:
            start = end
    return found


def contours(samples: np.ndarray, rate: int, syllables: Sequence[Syllable]) -> Contours:
    """Track the pitch in the sound, and cut it up."""
    samples = np.pad(resample(samples, rate, _SETTINGS.rate), (0, _SETTINGS.hop))
    return cut(*track_pitch(samples, _SETTINGS), _SETTINGS, syllables)


def cut(
    log_f0: np.ndarray, voiced: np.ndarray, settings: MelSettings, syllables: Sequence[Syllable]
) -> Contours:
    times = np.array([syllable[:2] for syllable in syllables]).reshape(-1, 2)
    pitch = np.empty((len(times), POINTS), np.float32)
    edges = np.rint(times * settings.rate / settings.hop).astype(int).clip(0, len(log_f0) - 1)
    for row, (start, end) in enumerate(edges):
        frames = np.arange(start, max(end, start + 1))
        # Pitch is held through a voiceless onset or coda, not drawn towards the next syllable's.
        known = frames[voiced[frames]] if voiced[frames].any() else frames
        pitch[row] = np.interp(np.linspace(start, frames[-1], POINTS), known, log_f0[known])
    return Contours(pitch * _SEMITONES, times, np.array([s.tone for s in syllables], int))


def features(sentences: Sequence[Contours]) -> list[np.ndarray]:
    """For each of one speaker's sentences: (syllables, POINTS + 3, 2 * NEIGHBOURS + 1).

    After the points come the length, the pause that follows, and 1; all are 0 beyond either end.
    """
    lengths = [np.log(np.diff(sentence.times).clip(0.02)) for sentence in sentences]
    usual_pitch = np.median(np.concatenate([sentence.pitch for sentence in sentences]))
    usual_length = np.median(np.concatenate(lengths))
    found = []
    for (pitch, times, _), length in zip(sentences, lengths, strict=True):
        pause = np.append(times[1:, 0] - times[:-1, 1], _LONG_PAUSE)[:, None] / _LONG_PAUSE
        level = (pitch - usual_pitch).clip(-14, 14) / _PITCH_UNIT
        rows = np.hstack([level, length - usual_length, pause.clip(0, 1), np.ones_like(pause)])
        rows = np.pad(rows.astype(np.float32), ((NEIGHBOURS, NEIGHBOURS), (0, 0)))
        found.append(sliding_window_view(rows, 2 * NEIGHBOURS + 1, axis=0))
    return found


@dataclass(frozen=True)
class ToneModel:
    layers: list[np.ndarray]  # each (inputs + 1, outputs), with the bias last
    unseen: dict[str, Any]  # how it did on real speakers who were kept out of its training

    @classmethod
    def load(cls, lang: Lang, path: Path = MODEL_FILE) -> Self:
        with np.load(path) as arrays:
            names = sorted(name for name in arrays if name.startswith(f"{lang}.layer"))
            layers = [arrays[name].astype(np.float32) for name in names]
            return cls(layers, json.loads(arrays[f"{lang}.unseen"].item()))

    def hear(self, sentences: Sequence[Contours]) -> list[np.ndarray]:
        """The number of the tone heard in each syllable of one speaker's sentences."""
        heard = []
        for windows in features(sentences):
            values = windows.reshape(len(windows), -1)
            for depth, layer in enumerate(self.layers):
                values = (values.clip(0) if depth else values) @ layer[:-1] + layer[-1]
            heard.append(values.argmax(1) + 1)
        return heard


@cache
def tone_model(lang: Lang) -> ToneModel:
    return ToneModel.load(lang)


def tone_pairs(
    sentences: Sequence[Contours], lang: Lang, model: ToneModel | None = None
) -> list[np.ndarray]:
    """(syllables, 2) for each of one speaker's sentences: the tone meant, and the tone heard."""
    heard = (model or tone_model(lang)).hear(sentences)
    pairs = (np.stack([s.meant(lang), h], 1) for s, h in zip(sentences, heard, strict=True))
    return [rows[rows[:, 0] > 0] for rows in pairs]


def tone_score(pairs: Sequence[np.ndarray]) -> float:
    meant, heard = np.concatenate(pairs).T
    return float(np.mean(meant == heard))
