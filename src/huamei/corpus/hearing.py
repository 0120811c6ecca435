"""Reading an utterance's text, and laying that reading over its sound."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from huamei.audio.mel import MelSettings, log_mel
from huamei.audio.resampling import resample
from huamei.corpus.align import pretrained
from huamei.corpus.align.hmm import with_pauses
from huamei.corpus.frames import Frames
from huamei.corpus.layouts.columns import is_reading
from huamei.corpus.pieces import FEWEST, fitted
from huamei.corpus.textgrid import read_textgrid
from huamei.corpus.utterance import Unusable, Utterance
from huamei.errors import TextError
from huamei.text import FrontEnd
from huamei.text.corrections import parse_reading
from huamei.text.tables import HAN, SYSTEMS
from huamei.text.tokens import tokenize
from huamei.text.units import Lang, Sentence, Token, Unit

ALIGNED_AT = MelSettings()  # aligners and pieces.py count in these frames, whatever the data's are
FRAME_SECONDS = ALIGNED_AT.hop / ALIGNED_AT.rate
WRONG = "wrong transcript"
_MOST_CHARACTERS = 50  # for each second of sound; fast English has 20
_HAN, _LETTER = re.compile(f"[{HAN}]"), re.compile("[A-Za-z]")


class Heard(NamedTuple):
    """One reading of a transcript, laid over the sound."""

    sentence: Sentence
    tokens: list[Token]
    alignment: pretrained.Alignment


def hear(
    utterance: Utterance, mel: np.ndarray, languages: Sequence[Lang], front_end: FrontEnd
) -> Heard:
    """In whichever of `languages` fits best, unless the utterance tells. `mel` is at ALIGNED_AT."""
    scores = pretrained.scores_of(mel)
    seconds = len(scores) * FRAME_SECONDS
    no_room = Unusable(WRONG, f"the text is too long to be said in {seconds:.1f} s")
    if len(utterance.text) > _MOST_CHARACTERS * (seconds + 1):
        raise no_room
    if utterance.lang:
        languages = [utterance.lang]
    elif _LETTER.search(utterance.text) and not is_chinese(utterance.text):
        languages = ["en"]
    found, problems = [], []
    for lang in languages:
        try:
            sentence, tokens = _read(utterance, lang, front_end)
            if not (alignment := _align(utterance, scores, sentence, tokens)):
                raise no_room
            found.append(Heard(sentence, tokens, alignment))
        except Unusable as problem:
            problems.append(problem)
    if not found:
        raise problems[0]
    return min(found, key=lambda heard: heard.alignment.gaps.mean())


def _read(utterance: Utterance, lang: Lang, front_end: FrontEnd) -> tuple[Sentence, list[Token]]:
    try:
        if is_reading(utterance.text) and not _HAN.search(utterance.text) and lang != "en":
            sentence = _from_syllables(utterance.text, lang)
        else:
            sentence = front_end.transcript(utterance.text, lang, utterance.reading)
        tokens = with_pauses(tokenize(sentence.units, breaths=False))
    except TextError as error:
        raise Unusable("unreadable text", str(error)) from error
    if lost := [part.text for part in sentence.skipped if any(map(str.isalnum, part.text))]:
        raise Unusable("unreadable text", f"there is no reading for {' '.join(lost)}")
    if not sentence.units:
        raise Unusable("no transcript", "its text has nothing to say")
    return sentence, tokens


def aligner_mel(frames: Frames, settings: MelSettings) -> np.ndarray:
    if settings == ALIGNED_AT:
        return frames.mel
    return log_mel(resample(frames.samples, settings.rate, ALIGNED_AT.rate), ALIGNED_AT)


def _align(
    utterance: Utterance, scores: np.ndarray, sentence: Sentence, tokens: list[Token]
) -> pretrained.Alignment | None:
    if not utterance.textgrid:
        return pretrained.align(scores, tokens)
    seconds, exact = read_textgrid(utterance.textgrid).windows(sentence.units, tokens)
    windows = (seconds - utterance.start) / FRAME_SECONDS
    if windows[-1, 0] > len(scores) + FEWEST:
        raise Unusable("unusable TextGrid", f"{utterance.textgrid} is longer than the recording")
    windows = np.rint(windows.clip(0, len(scores))).astype(int)
    aligned = pretrained.align(scores, tokens, windows)
    if not (aligned and exact):
        return aligned
    least = np.array([token.unit >= 0 for token in tokens], int)
    least[[0, -1]] = 1
    durations = np.diff(np.maximum.accumulate(windows[:, 1]), prepend=0)
    return aligned._replace(durations=fitted(durations, len(scores), least))


def _from_syllables(text: str, lang: Lang) -> Sentence:
    """A transcript that is only pinyin or jyutping, as other aligners want theirs."""
    units = []
    for word in re.finditer(r"((?:u:|\w)+)\s*([,.?!]?)", text):
        if not (reading := parse_reading(word[1], lang)):
            raise TextError(f"{word[1]!r} is not {SYSTEMS[lang]}")
        units.append(Unit(word[1], *word.span(1), lang, reading, reading, mark=word[2]))
    return Sentence(lang, text, units, [], 0, text)


def is_chinese(text: str) -> bool:
    return bool(_HAN.search(text)) or is_reading(text)
