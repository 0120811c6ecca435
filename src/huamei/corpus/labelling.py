"""From an utterance's frames and text to checked pieces with durations."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from huamei.audio.mel import MelSettings
from huamei.corpus.align import pretrained
from huamei.corpus.characters import spelling_problem
from huamei.corpus.frames import Frames, read_frames
from huamei.corpus.hearing import (
    ALIGNED_AT,
    FRAME_SECONDS,
    WRONG,
    Heard,
    aligner_mel,
    hear,
    is_chinese,
)
from huamei.corpus.pieces import FEWEST, LONGEST_PHONE, MOST, Piece, cut, fitted
from huamei.corpus.signal import frames_path
from huamei.corpus.textgrid import write_textgrid
from huamei.corpus.utterance import LeftOut, Unusable, Utterance
from huamei.text import FrontEnd
from huamei.text.units import Lang

CHINESE: tuple[Lang, ...] = ("zh", "yue")
_BESIDE = 40  # frames on each side of a piece, where words that its text lacks would be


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
    characters: bool = False

    def languages(self, utterances: Sequence[Utterance]) -> tuple[Lang, ...]:
        """The Chinese languages that a sample of a corpus is spoken in, by how well each fits.

        The text cannot tell: standard Chinese is read aloud in Cantonese too.
        """
        chinese = [u for u in utterances if u.key and not u.lang and is_chinese(u.text)]
        if not chinese:
            return CHINESE[:1] if any(is_chinese(u.text) for u in utterances) else ("en",)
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
            edges = np.concatenate([[0], np.cumsum(alignment.durations)]) * FRAME_SECONDS
            write_textgrid(export, sentence.units, tokens, edges + utterance.start)
        result = Labelled()
        for piece, misfit in zip(pieces, misfits, strict=True):
            fault = (
                self._wrong(heard, piece) if misfit > self.max_misfit else _length_problem(piece)
            )
            self._move(piece, len(frames.mel))
            if self.characters:
                fault = fault or spelling_problem(piece)
            else:
                piece.units = ()  # they would take more memory than all else that is kept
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

    def _hear(self, utterance: Utterance, frames: Frames, languages: Sequence[Lang]) -> Heard:
        return hear(utterance, aligner_mel(frames, self.settings), languages, self.front_end)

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

    def _move(self, piece: Piece, frames: int) -> None:
        """From the aligner's frames to the data's own, of which the recording has `frames`."""
        ratio = self.settings.rate / ALIGNED_AT.rate
        piece.first_frame = int(piece.first_frame * ratio)
        count = min(round(piece.frames * ratio), frames - piece.first_frame)
        piece.rows[:, 3] = fitted(piece.rows[:, 3], count)


def _length_problem(piece: Piece) -> Unusable | None:
    seconds, longest = piece.frames * FRAME_SECONDS, int(piece.rows[:, 3].max())
    if piece.frames < FEWEST:
        return Unusable("too short", f"it is {seconds:.2f} s from pause to pause")
    if piece.frames > MOST:
        return Unusable("too long", f"it has no pause in {seconds:.1f} s")
    if longest > LONGEST_PHONE:
        return Unusable("drawn-out sound", f"one sound lasts {longest * FRAME_SECONDS:.1f} s")
    return None


def _around(piece: Piece) -> slice:
    return slice(max(0, piece.first_frame - _BESIDE), piece.stretch.stop + _BESIDE)
