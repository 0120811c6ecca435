"""Have a voice speak, and judge it: on sentences, against prepared data, or both."""

import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, TypeVar, cast

import numpy as np
from tqdm import tqdm

from huamei.audio.resampling import resample
from huamei.corpus.prepared import Clip, Prepared
from huamei.corpus.signal import levelling_gain
from huamei.corpus.whisper import Recognizer
from huamei.engine.options import Options, Request
from huamei.engine.speech import Speech
from huamei.engine.voice import Voice, load
from huamei.errors import CorpusError, OptionError, TextError
from huamei.evaluation.scores import Sample, Scores, Transcriber, scorable_tokens, score
from huamei.evaluation.similarity import embed, similarity
from huamei.evaluation.tones import recorded_syllables, spoken_syllables
from huamei.text.language import LangOption
from huamei.text.units import Lang

_MOST_CLIPS = 100  # of each language for scores, and of each speaker for similarity
_FEW_CLIPS = 10
_T = TypeVar("_T")


class Similarity(NamedTuple):
    """Cosines with the mean embedding of a speaker's recordings."""

    voice: float
    unadapted: float  # the bundled voice's, on the same sentences
    real: float | None  # other recordings of the speaker; None if there is only one
    clips: int  # spoken by each voice
    real_clips: int
    reference_clips: int


@dataclass
class Evaluation:
    voice: Voice
    options: Options
    scores: dict[Lang, Scores] = field(default_factory=dict)
    recordings: dict[Lang, Scores] = field(default_factory=dict)  # the validation clips' own
    similarity: dict[str, Similarity] = field(default_factory=dict)  # by speaker in the data
    notes: list[str] = field(default_factory=list)  # what a reader of the figures must know


class _Line(NamedTuple):
    text: str
    options: Options
    speaker: str | None  # whom it should sound like, in the data
    clip: Clip | None = None


def evaluate(
    voice: Voice,
    sentences: Sequence[str] | None = None,
    lang: Lang | None = None,
    *,
    data: Prepared | None = None,
    options: Options | None = None,
    ovrl: bool = False,
    recognizers: Callable[[Lang], Transcriber] = Recognizer,
) -> Evaluation:
    """Judge `sentences` or, if there are none, the validation clips of `data`.

    With `data`, speaker similarity is measured too. `options` are those of `say`.
    """
    options = options or {}
    request = Request.of(options, voice.info)
    if sentences is not None:
        if lang is None:
            raise OptionError("name the sentences' language with --lang: zh, yue or en", "lang")
        speaker = _speaker_in(data, request.speaker) if data else None
        lines = {lang: [_Line(text, {**options, "lang": lang}, speaker) for text in sentences]}
    elif data is not None:
        lines = _validation_lines(data, voice, lang, options)
    else:
        raise OptionError("give sentences with -f and --lang, or prepared data with --data")
    for language, group in lines.items():
        if not group:
            raise TextError("there are no sentences to score")
        for line in group:
            scorable_tokens(line.text, language)

    result = Evaluation(voice, options, notes=list(_notes(lines, request.speaker)))
    for language, group in lines.items():
        recognizer = recognizers(language)
        spoken = _speak(voice, group, data)
        result.scores[language] = score(spoken, language, recognizer=recognizer, ovrl=ovrl)
        if data and (clips := [line.clip for line in group if line.clip]):
            real = (_recorded(data, clip) for clip in _progress(clips, "recordings"))
            result.recordings[language] = score(real, language, recognizer=recognizer, ovrl=ovrl)
    if data:
        every = [line for group in lines.values() for line in group]
        bundled = load(threads=voice.threads)
        for name in sorted({line.speaker for line in every if line.speaker is not None}):
            own = _spread([line for line in every if line.speaker == name])
            result.similarity[name] = _similarity(voice, bundled, own, data)
    return result


def speak(voice: Voice, text: str, options: Options) -> Sample:
    """One sentence, timed, with all that `score` can use."""
    start = time.perf_counter()
    speech = voice.say(text, **options)
    seconds = time.perf_counter() - start
    request = Request.of(options, voice.info)
    units = voice.front_end.read(text, cast(LangOption, request.lang), request.ssml).units
    syllables = spoken_syllables(speech, units)
    return Sample(text, speech.samples, speech.rate, seconds, None, syllables, request.speaker)


def _notes(lines: dict[Lang, list[_Line]], usual_speaker: str) -> Iterator[str]:
    for lang, group in lines.items():
        if group[0].clip and len(group) < _FEW_CLIPS:
            yield (
                f"The figures for {lang} are rough, as the data has few validation clips: "
                f"{len(group)}. Add sentences with -f for steadier ones."
            )
    clipped = [line for group in lines.values() for line in group if line.clip]
    if any(line.speaker != line.options.get("speaker") for line in clipped):
        yield (
            f"{usual_speaker!r} says clips that another speaker recorded, so MCD and F0 RMSE "
            "compare two different voices."
        )


def _speaker_in(data: Prepared, speaker: str) -> str:
    names = sorted({clip.speaker for clip in data.clips})
    if speaker not in names and len(names) > 1:
        raise OptionError(
            f"{data.path} has {len(names)} speakers, such as {names[0]}, and none is {speaker}; "
            "choose one that the voice has too with --speaker",
            "speaker",
        )
    return speaker if speaker in names else names[0]


def _validation_lines(
    data: Prepared, voice: Voice, lang: Lang | None, options: Options
) -> dict[Lang, list[_Line]]:
    """Each clip is said by its own speaker and in its own style, if the voice has them."""
    clips = [c for c in data.clips if c.split == "validation" and not c.augmented]
    clips = [c for c in clips if lang in (None, c.lang)]
    if any(clip.speaker == options.get("speaker") for clip in data.clips):
        clips = [clip for clip in clips if clip.speaker == options["speaker"]]
    if not clips:
        which = " of that language and speaker" if lang or options.get("speaker") else ""
        raise CorpusError(f"{data.path} has no validation clips{which}; add sentences with -f")
    lines: dict[Lang, list[_Line]] = {}
    for clip in clips:
        own: Options = {**options, "lang": clip.lang}
        if not own.get("speaker") and clip.speaker in voice.info.speakers:
            own["speaker"] = clip.speaker
        if not own.get("style") and clip.style in voice.info.styles:
            own["style"] = clip.style
        lines.setdefault(clip.lang, []).append(_Line(clip.text, own, clip.speaker, clip))
    return {language: _spread(group) for language, group in lines.items()}


def _speak(voice: Voice, lines: Sequence[_Line], data: Prepared | None) -> Iterator[Sample]:
    voice.say(lines[0].text, **lines[0].options)  # untimed, as the first call loads things
    for line in _progress(lines, "voice"):
        sample = speak(voice, line.text, line.options)
        if data and line.clip:
            recording = resample(data.load(line.clip).samples, data.settings.rate, sample.rate)
            syllables = recorded_syllables(data, line.clip)
            sample = sample._replace(recording=recording, recorded_syllables=syllables)
        yield sample


def _recorded(data: Prepared, clip: Clip) -> Sample:
    sample = Sample(clip.text, data.load(clip).samples, data.settings.rate)
    return sample._replace(syllables=recorded_syllables(data, clip), speaker=clip.speaker)


def _similarity(voice: Voice, bundled: Voice, lines: Sequence[_Line], data: Prepared) -> Similarity:
    """A mean of more clips scores higher, so real speech gets as many as the voices, if it can."""
    clips = [c for c in data.clips if c.speaker == lines[0].speaker and not c.augmented]
    said = {line.clip for line in lines}
    count = min(len(lines), len(clips) // 2)
    held_out = [clip for clip in clips if clip in said][:count] or _spread(clips, count)
    rest = _spread([clip for clip in clips if clip not in held_out])

    def recorded(clips: Sequence[Clip]) -> list[np.ndarray]:
        return [embed(data.load(clip).samples, data.settings.rate) for clip in clips]

    reference, made, unadapted = recorded(rest), [], []
    for line in _progress(lines, "similarity"):
        made.append(_embed_levelled(voice.say(line.text, **line.options)))
        unadapted.append(_embed_levelled(bundled.say(line.text, lang=line.options["lang"])))
    return Similarity(
        similarity(made, reference),
        similarity(unadapted, reference),
        similarity(recorded(held_out), reference) if held_out else None,
        len(lines),
        len(held_out),
        len(rest),
    )


def _embed_levelled(speech: Speech) -> np.ndarray:
    """The encoder hears loudness, so speech gets the level that `prepare` gave the recordings."""
    return embed(speech.samples * levelling_gain(speech.samples, speech.rate), speech.rate)


def _spread(items: Sequence[_T], most: int = _MOST_CLIPS) -> list[_T]:
    """At most `most`, evenly spaced."""
    count = min(most, len(items))
    return [items[n * len(items) // count] for n in range(count)]


def _progress(items: Sequence[_T], label: str) -> "tqdm[_T]":
    return tqdm(items, label, unit="sentence", leave=False, disable=None)
