"""`say --plot`: a picture of the waveform, the mel spectrogram and the words."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from huamei.audio.files import AtomicWriter, StrPath
from huamei.audio.mel import MelSettings, log_mel, mel_bank
from huamei.audio.resampling import resample
from huamei.cli import tell
from huamei.engine.speech import Speech, Timing
from huamei.errors import FileError, needs_extra

LONGEST = 30.0  # seconds drawn
_MEL = MelSettings()


class PlotWriter(AtomicWriter):
    def __init__(self, path: StrPath) -> None:
        super().__init__(path)
        self._format = Path(path).suffix.lower()[1:]
        if self._format not in ("png", "svg", "pdf"):
            raise FileError(f"cannot write {path}: a plot must end in .png, .svg or .pdf")
        with needs_extra("plot", "--plot"):
            from matplotlib.figure import Figure
        self._figure = Figure(layout="constrained")
        self._chunks: list[Speech] = []
        self._duration = 0.0

    def write(self, chunk: Speech) -> None:
        self._duration = chunk.start + chunk.duration
        if chunk.start < LONGEST:
            self._chunks.append(chunk)

    def _end(self) -> None:
        seconds = min(self._duration, LONGEST)
        samples = np.concatenate([chunk.samples for chunk in self._chunks])
        samples = resample(samples, self._chunks[0].rate, _MEL.rate)[: int(seconds * _MEL.rate)]
        words = [w for chunk in self._chunks for w in chunk.words if w.end_time <= seconds + 1e-3]
        phones = [phone for chunk in self._chunks for phone in chunk.phones]

        self._figure.set_size_inches(max(8, 2.2 * seconds), 5.5)
        wave, tier, spectrum = self._figure.subplots(3, sharex=True, height_ratios=(3, 1, 6))
        if seconds < self._duration:
            wave.set_title(f"the first {seconds:.0f} of {self._duration:.0f} seconds", loc="left")
        wave.plot(np.arange(len(samples)) / _MEL.rate, samples, linewidth=0.4)
        wave.set(ylabel="amplitude", ylim=(-1, 1))

        mel = log_mel(samples, _MEL)
        extent = (0, len(mel) * _MEL.hop / _MEL.rate, -0.5, _MEL.mels - 0.5)
        spectrum.imshow(mel.T, origin="lower", aspect="auto", extent=extent, cmap="magma")
        centres = mel_bank(_MEL.rate, _MEL.fft, _MEL.mels).argmax(0) * _MEL.rate / _MEL.fft
        kilohertz = np.array([0.5, 1, 2, 4, 8])
        spectrum.set_yticks(np.searchsorted(centres, 1000 * kilohertz), map(str, kilohertz))
        spectrum.set(xlabel="seconds", ylabel="kHz (mel scale)", xlim=(0, seconds))

        characters = {c for word in words for c in word.text}
        family, drawable = _best_font(characters)
        if drawable != characters:
            tell("warning: the plot shows phones for words that no font has; install Noto Sans CJK")
        tier.set(yticks=[], ylim=(0, 1), ylabel="words")
        for word in words:
            label = word.text if set(word.text) <= drawable else _spell(word, phones)
            tier.axvspan(word.start_time, word.end_time, facecolor="0.93", edgecolor="0.6")
            crowded = 0.04 * len(label) > word.end_time - word.start_time
            tier.text(
                (word.start_time + word.end_time) / 2,
                0.5,
                label,
                family=family,
                ha="center",
                va="center",
                rotation=90 if crowded else 0,
                parse_math=False,
            )
        self._figure.savefig(self._file, format=self._format, dpi=110)


def _spell(word: Timing, phones: Sequence[Timing]) -> str:
    """A word's phones, to stand in for characters that no installed font has."""
    middles = ((p.text, (p.start_time + p.end_time) / 2) for p in phones)
    return "".join(text for text, time in middles if word.start_time <= time < word.end_time)


def _best_font(characters: set[str]) -> tuple[str, set[str]]:
    """The installed family that has the most of these characters, and those that it has."""
    from matplotlib import font_manager

    files = {font.name: font.fname for font in font_manager.fontManager.ttflist}
    best: tuple[str, set[str]] = ("DejaVu Sans", {c for c in characters if c.isascii()})
    for family, file in sorted(files.items(), key=lambda item: "Sans" not in item[0]):
        if best[1] == characters:
            break
        # Matplotlib's Last Resort font claims every character and draws a box for each.
        if "Last Resort" not in family and Path(file).exists():
            font = font_manager.get_font(file)
            covered = {c for c in characters if font.get_char_index(ord(c))}
            best = max(best, (family, covered), key=lambda choice: len(choice[1]))
    return best
