"""Score speech in one language, whoever or whatever spoke it."""

import heapq
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache
from statistics import fmean
from typing import NamedTuple, Protocol

import numpy as np

from huamei.audio.resampling import resample
from huamei.corpus.whisper import Recognizer
from huamei.errors import TextError
from huamei.evaluation import dnsmos
from huamei.evaluation.distortion import Analysis, Distortion, analyse, distortion
from huamei.evaluation.error_rate import Pair, align, count_errors, tokens
from huamei.evaluation.features import RATE
from huamei.evaluation.tones import TONE_IDS, Contours, Syllable, contours, tone_pairs, tone_score
from huamei.text import FrontEnd
from huamei.text.units import Lang

_STRETCH_SECONDS = 24  # Whisper costs the same for one sentence as for its window of 30 seconds
_GAP_SECONDS = 0.4
_KEPT = 30  # sentences whose sound is kept for a report


class Transcriber(Protocol):
    def transcribe(self, samples: np.ndarray, rate: int) -> str: ...


class Sample(NamedTuple):
    """A sentence and its sound. A plain (text, samples, rate) will do in its place."""

    text: str
    samples: np.ndarray
    rate: int
    synthesis_seconds: float | None = None
    recording: np.ndarray | None = None  # a person saying the same, at the same rate
    syllables: Sequence[Syllable] = ()  # for the tone score, and to tell speech from noise
    speaker: str | None = None  # pitch is judged against the median of this speaker's sentences
    recorded_syllables: Sequence[Syllable] = ()

    def compared(self) -> tuple[Analysis, Analysis] | None:
        """The recording, if there is one, and this sound."""
        if self.recording is None:
            return None
        real = analyse(self.recording, self.rate, self.recorded_syllables)
        return real, analyse(self.samples, self.rate, self.syllables)


@dataclass
class SentenceScore:
    text: str
    pairs: list[Pair]  # what was meant and what was heard, folded
    syllables: int
    seconds: float
    speech_seconds: float  # without the silence at either end
    synthesis_seconds: float | None
    p808: float
    ovrl: float | None
    distortion: Distortion | None
    tones: np.ndarray | None = None  # (syllables, 2): the tone meant, and the tone heard

    @property
    def errors(self) -> int:
        return count_errors(self.pairs)

    @property
    def tokens(self) -> int:
        return sum(bool(pair.meant) for pair in self.pairs)

    def badness(self) -> tuple[float, float]:
        return self.errors / self.tokens, self.distortion.mcd if self.distortion else -self.p808


@dataclass
class Scores:
    lang: Lang
    sentences: list[SentenceScore] = field(default_factory=list)  # in the order given
    worst: list[tuple[SentenceScore, Sample]] = field(default_factory=list, repr=False)

    def summary(self) -> dict[str, float]:
        """Rates are pooled over the sentences, and the rest are means. Only what was measured."""
        rows = self.sentences
        errors, meant = sum(row.errors for row in rows), sum(row.tokens for row in rows)
        found = {
            "sentences": len(rows),
            "tokens": meant,
            "errors": errors,
            "error_rate": errors / meant,
            "pace": sum(row.syllables for row in rows) / sum(row.speech_seconds for row in rows),
        }
        if toned := [row.tones for row in rows if row.tones is not None]:
            found |= {"tone_score": tone_score(toned), "tone_syllables": sum(map(len, toned))}
        columns: dict[str, list[float | None]] = {
            "p808": [row.p808 for row in rows],
            "ovrl": [row.ovrl for row in rows],
        }
        for name in Distortion._fields:
            columns[name] = [getattr(row.distortion, name, None) for row in rows]
        for name, column in columns.items():
            if values := [value for value in column if value is not None]:
                found[name] = fmean(values)
        if timed := [row for row in rows if row.synthesis_seconds]:
            spent = sum(row.synthesis_seconds or 0 for row in timed)
            found["real_time_factor"] = spent / sum(row.seconds for row in timed)
        return found


def score(
    samples: Iterable[Sample | tuple[str, np.ndarray, int]],
    lang: Lang,
    *,
    recognizer: Transcriber | None = None,
    ovrl: bool = False,
) -> Scores:
    """Judge float mono sound against its text. `samples` may be a generator of any length."""
    scores = Scores(lang)
    pitched: dict[str | None, list[tuple[SentenceScore, Contours]]] = defaultdict(list)
    for stretch in _stretches(Sample(*sample) for sample in samples):
        meant = [scorable_tokens(sample.text, lang) for sample in stretch]
        recognizer = recognizer or Recognizer(lang)
        alignments = _hear(stretch, meant, lang, recognizer)
        rows = [_judge(s, pairs, lang, ovrl) for s, pairs in zip(stretch, alignments, strict=True)]
        scores.sentences += rows
        for row, s in zip(rows, stretch, strict=True):
            if s.syllables and lang in TONE_IDS:
                pitched[s.speaker].append((row, contours(s.samples, s.rate, s.syllables)))
        candidates = [*scores.worst, *zip(rows, stretch, strict=True)]
        scores.worst = heapq.nlargest(_KEPT, candidates, key=lambda kept: kept[0].badness())
    if not scores.sentences:
        raise TextError("there are no sentences to score")
    for said in pitched.values():
        for (row, _), pairs in zip(said, tone_pairs([c for _, c in said], lang), strict=True):
            row.tones = pairs if len(pairs) else None
    return scores


def scorable_tokens(text: str, lang: Lang) -> list[str]:
    if not (found := tokens(text, lang)) or not count_syllables(text, lang):
        raise TextError(f"there is nothing to speak in {text!r:.60}")
    return found


def _stretches(samples: Iterable[Sample]) -> Iterator[list[Sample]]:
    stretch: list[Sample] = []
    seconds = 0.0
    for sample in samples:
        length = len(sample.samples) / sample.rate + _GAP_SECONDS
        # Whisper takes a repeated sentence for a fault of its own, and writes it once.
        repeated = any(sample.text == earlier.text for earlier in stretch)
        if stretch and (repeated or seconds + length > _STRETCH_SECONDS):
            yield stretch
            stretch, seconds = [], 0.0
        stretch.append(sample)
        seconds += length
    if stretch:
        yield stretch


def _hear(
    stretch: Sequence[Sample], meant: Sequence[list[str]], lang: Lang, recognizer: Transcriber
) -> list[list[Pair]]:
    gap = np.zeros(round(_GAP_SECONDS * RATE), np.float32)
    parts = [part for s in stretch for part in (resample(s.samples, s.rate, RATE), gap)]
    alignments = align(meant, tokens(recognizer.transcribe(np.concatenate(parts), RATE), lang))
    # Whisper sometimes skips a whole sentence of a stretch, which is the fault of joining them.
    skipped = any(sum(not pair.heard for pair in pairs) >= len(pairs) / 2 for pairs in alignments)
    if not skipped or len(stretch) == 1:
        return alignments
    half = len(stretch) // 2
    return [
        *_hear(stretch[:half], meant[:half], lang, recognizer),
        *_hear(stretch[half:], meant[half:], lang, recognizer),
    ]


def _judge(sample: Sample, pairs: list[Pair], lang: Lang, ovrl: bool) -> SentenceScore:
    text, samples, rate, synthesis_seconds, *_ = sample
    both = sample.compared()
    return SentenceScore(
        text,
        pairs,
        count_syllables(text, lang),
        len(samples) / rate,
        speech_seconds(sample),
        synthesis_seconds,
        dnsmos.p808(samples, rate),
        dnsmos.overall(samples, rate) if ovrl else None,
        distortion(*both) if both else None,
    )


def speech_seconds(sample: Sample) -> float:
    """From the first to the last 10 ms that are within 35 dB of the loudest, and not beyond the
    syllables, as a recording's noise may be louder than that."""
    samples, rate, said = sample.samples, sample.rate, sample.syllables
    if said:
        samples = samples[round(said[0].start * rate) : round(said[-1].end * rate)]
    frame = rate // 100
    power = (np.pad(samples, (0, frame - len(samples) % frame)) ** 2).reshape(-1, frame).mean(1)
    loud = np.flatnonzero(power >= power.max() * 10**-3.5)
    return float(loud[-1] - loud[0] + 1) * frame / rate


def count_syllables(text: str, lang: Lang) -> int:
    """Pinyin and jyutping have a digit for each syllable, and ARPAbet one for each vowel."""
    units = (unit for sentence in _front_end().sentences(text, lang) for unit in sentence.units)
    return sum(character.isdigit() for unit in units for character in unit.spoken)


@cache
def _front_end() -> FrontEnd:
    return FrontEnd()
