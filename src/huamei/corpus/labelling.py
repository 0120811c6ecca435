"""From an utterance's frames and text to checked pieces with durations."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

import numpy as np

from huamei.audio.files import resample
from huamei.audio.mel import MelSettings, log_mel
from huamei.corpus.align import pretrained
from huamei.corpus.align.hmm import with_pauses
from huamei.corpus.frames import Frames, read_frames
from huamei.corpus.layouts.columns import is_reading
from huamei.corpus.pieces import FEWEST, LONGEST_PHONE, MOST, Piece, cut, fitted
from huamei.corpus.signal import frames_path
from huamei.corpus.textgrid import read_textgrid, write_textgrid
from huamei.corpus.utterance import LeftOut, Unusable, Utterance
from huamei.errors import TextError
from huamei.text import FrontEnd
from huamei.text.corrections import parse_reading
from huamei.text.tables import HAN, SYSTEMS
from huamei.text.tokens import tokenize
from huamei.text.units import Lang, Sentence, Token, Unit

CHINESE: tuple[Lang, ...] = ("zh", "yue")
ALIGNED_AT = MelSettings()  # aligners and pieces.py count in these frames, whatever the data's are
_FRAME_SECONDS = ALIGNED_AT.hop / ALIGNED_AT.rate
_MOST_CHARACTERS = 50  # for each second of sound; fast English has 20
_BESIDE = 40  # frames on each side of a piece, where words that its text lacks would be
_HAN, _LETTER = re.compile(f"[{HAN}]"), re.compile("[A-Za-z]")
WRONG = "wrong transcript"


class Heard(NamedTuple):
    """One reading of a transcript, laid over the sound."""

    sentence: Sentence
    tokens: list[Token]
    alignment: pretrained.Alignment


@dataclass
class Labelled:
    pieces: list[Piece] = field(default_factory=list)
    left_out: list[LeftOut] = field(default_factory=list)
    mel_sums: np.ndarray | float = 0.0  # (2, mels): of the pieces' mels, and of their squares


@dataclass
class Labeller:
    """It keeps no state, so threads can share it."""

    folder: Path  # of frames
    settings: MelSettings
    front_end: FrontEnd
    max_misfit: float = pretrained.MAX_MISFIT

    def languages(self, utterances: Sequence[Utterance]) -> tuple[Lang, ...]:
        """The Chinese languages that a sample of a corpus is spoken in, by how well each fits.

        The text cannot tell: standard Chinese is read aloud in Cantonese too.
        """
        chinese = [u for u in utterances if u.key and not u.lang and _is_chinese(u.text)]
        if not chinese:
            return CHINESE[:1] if any(_is_chinese(u.text) for u in utterances) else ("en",)
        votes: Counter[Lang] = Counter()
        for utterance in chinese[:: 1 + len(chinese) // 24]:
            try:
                heard = self._hear(utterance, self._frames(utterance), CHINESE)
            except Unusable:
                continue
            if heard.alignment.misfit(slice(MOST)) <= self.max_misfit:
                votes[heard.sentence.lang] += 1
        return tuple(lang for lang in CHINESE if votes[lang] or not votes)

    def label(
        self, utterance: Utterance, languages: Sequence[Lang], export: Path | None = None
    ) -> Labelled:
        """`languages` are those it may be in, if it does not say. `export` names a TextGrid."""
        frames = self._frames(utterance)
        try:
            sentence, tokens, alignment = heard = self._hear(utterance, frames, languages)
            pieces = cut(utterance, sentence, tokens, alignment.durations)
            misfits = [0.0 if utterance.textgrid else alignment.misfit(_around(p)) for p in pieces]
            # A few bad pieces of a long recording are misread words. More cast doubt on the rest.
            if 3 * sum(misfit > self.max_misfit for misfit in misfits) >= len(pieces):
                raise self._wrong(heard, pieces[int(np.argmax(misfits))])
        except Unusable as problem:
            return Labelled(left_out=[problem.about(utterance)])
        if export and not export.exists():
            edges = np.concatenate([[0], np.cumsum(alignment.durations)]) * _FRAME_SECONDS
            write_textgrid(export, sentence.units, tokens, edges + _start(utterance))
        result = Labelled()
        for piece, misfit in zip(pieces, misfits, strict=True):
            fault = (
                self._wrong(heard, piece) if misfit > self.max_misfit else _length_problem(piece)
            )
            self._move(piece, len(frames.mel))
            log_f0 = frames.log_f0[piece.stretch][frames.voiced[piece.stretch]]
            if fault or not len(log_f0):
                fault = fault or Unusable("no pitch", "it is whispered, or buried in noise")
                whole = fault.about(utterance)
                result.left_out.append(
                    whole._replace(id=piece.id, text=piece.text, stretch=piece.stretch)
                )
                continue
            piece.mean_log_f0 = round(float(log_f0.mean()), 4)
            mel = frames.mel[piece.stretch]
            result.mel_sums += np.stack([mel.sum(0, float), np.square(mel).sum(0, float)])
            result.pieces.append(piece)
        return result

    def _frames(self, utterance: Utterance) -> Frames:
        return read_frames(frames_path(self.folder, utterance.key), self.settings)

    def _wrong(self, heard: Heard, piece: Piece) -> Unusable:
        sentence, tokens, alignment = heard
        at = alignment.owners[alignment.worst_frame(_around(piece))]
        unit = max(0, *(token.unit for token in tokens[max(0, at - 1) : at + 1]))
        near = sentence.units[max(0, unit - 1) : unit + 2]
        words = " ".join(sentence.source[near[0].start : near[-1].end].split())
        misfit = alignment.misfit(_around(piece))
        return Unusable(
            WRONG, f"misfit {misfit:.2f}, over {self.max_misfit:g}; worst near “{words}”"
        )

    def _hear(self, utterance: Utterance, frames: Frames, languages: Sequence[Lang]) -> Heard:
        """The language that fits best."""
        scores = pretrained.scores_of(aligner_mel(frames, self.settings))
        seconds = len(scores) * _FRAME_SECONDS
        no_room = Unusable(WRONG, f"the text is too long to be said in {seconds:.1f} s")
        if len(utterance.text) > _MOST_CHARACTERS * (seconds + 1):
            raise no_room
        if utterance.lang:
            languages = [utterance.lang]
        elif _LETTER.search(utterance.text) and not _is_chinese(utterance.text):
            languages = ["en"]
        found, problems = [], []
        for lang in languages:
            try:
                sentence, tokens = self._read(utterance, lang)
                if not (alignment := _align(utterance, scores, sentence, tokens)):
                    raise no_room
                found.append(Heard(sentence, tokens, alignment))
            except Unusable as problem:
                problems.append(problem)
        if not found:
            raise problems[0]
        return min(found, key=lambda heard: heard.alignment.gaps.mean())

    def _read(self, utterance: Utterance, lang: Lang) -> tuple[Sentence, list[Token]]:
        try:
            if is_reading(utterance.text) and not _HAN.search(utterance.text) and lang != "en":
                sentence = _from_syllables(utterance.text, lang)
            else:
                sentence = self.front_end.transcript(utterance.text, lang, utterance.reading)
            tokens = with_pauses(tokenize(sentence.units, breaths=False))
        except TextError as error:
            raise Unusable("unreadable text", str(error)) from error
        if lost := [part.text for part in sentence.skipped if any(map(str.isalnum, part.text))]:
            raise Unusable("unreadable text", f"there is no reading for {' '.join(lost)}")
        if not sentence.units:
            raise Unusable("no transcript", "its text has nothing to say")
        return sentence, tokens

    def _move(self, piece: Piece, frames: int) -> None:
        """From the aligner's frames to the data's own, of which the recording has `frames`."""
        ratio = self.settings.rate / ALIGNED_AT.rate
        piece.first_frame = int(piece.first_frame * ratio)
        count = min(round(piece.frames * ratio), frames - piece.first_frame)
        piece.rows[:, 3] = fitted(piece.rows[:, 3], count)


def _length_problem(piece: Piece) -> Unusable | None:
    seconds, longest = piece.frames * _FRAME_SECONDS, int(piece.rows[:, 3].max())
    if piece.frames < FEWEST:
        return Unusable("too short", f"it is {seconds:.2f} s from pause to pause")
    if piece.frames > MOST:
        return Unusable("too long", f"it has no pause in {seconds:.1f} s")
    if longest > LONGEST_PHONE:
        return Unusable("drawn-out sound", f"one sound lasts {longest * _FRAME_SECONDS:.1f} s")
    return None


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
    windows = (seconds - _start(utterance)) / _FRAME_SECONDS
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


def _around(piece: Piece) -> slice:
    return slice(max(0, piece.first_frame - _BESIDE), piece.stretch.stop + _BESIDE)


def _is_chinese(text: str) -> bool:
    return bool(_HAN.search(text)) or is_reading(text)


def _start(utterance: Utterance) -> float:
    return utterance.span[0] if utterance.span else 0.0
