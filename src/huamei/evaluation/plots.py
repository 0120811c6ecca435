"""The pictures of an evaluation, as Matplotlib figures."""

from typing import Any

import numpy as np

from huamei.audio.mel import MelSettings, log_mel
from huamei.audio.resampling import resample
from huamei.errors import needs_extra
from huamei.evaluation.distortion import FRAME_SECONDS, warp
from huamei.evaluation.scores import Sample, Scores

_MEL = MelSettings()


def _panels(rows: int, columns: int, width: float, height: float) -> tuple[Any, Any]:
    with needs_extra("evaluate", "The report"):
        from matplotlib.figure import Figure

    figure = Figure((width, height), layout="constrained")
    return figure, figure.subplots(rows, columns, squeeze=False).ravel()


def overview(scores: Scores) -> Any:
    rows = scores.sentences
    columns = {
        "errors in 100 tokens": [100 * row.errors / row.tokens for row in rows],
        "DNSMOS P.808": [row.p808 for row in rows],
        "syllables a second": [row.syllables / row.speech_seconds for row in rows],
    }
    if distances := [row.distortion.mcd for row in rows if row.distortion]:
        columns["MCD, dB"] = distances
    figure, panels = _panels(1, len(columns), 12, 2.2)
    for panel, (label, values) in zip(panels, columns.items(), strict=True):
        panel.hist(values, 12, range=(min(values), max(*values, min(values) + 1)), rwidth=0.9)
        panel.set(xlabel=label, ylabel="sentences")
        panel.locator_params("y", integer=True)
    return figure


def spectrograms(sample: Sample) -> Any:
    sounds = {"voice": sample.samples}
    if sample.recording is not None:
        sounds["recording"] = sample.recording
    count = 2 * len(sounds) - 1
    figure, panels = _panels(count, 1, 7.5, 0.4 + 1.5 * count)
    longest = max(map(len, sounds.values())) / sample.rate
    for panel, (label, sound) in zip(panels, sounds.items(), strict=False):
        mel = log_mel(resample(sound, sample.rate, _MEL.rate), _MEL)
        extent = (0, len(sound) / sample.rate, 0, _MEL.mels)
        panel.imshow(mel.T, "magma", origin="lower", aspect="auto", extent=extent, vmin=-10, vmax=1)
        panel.set(ylabel=label, yticks=[], xlim=(0, longest))
    panels[-1].set(xlabel="seconds")
    if both := sample.compared():
        real, made = both
        in_real, in_made = warp(real.cepstra, made.cepstra)
        for label, f0 in (("voice", made.f0[in_made]), ("recording", real.f0[in_real])):
            panels[-1].plot(in_real * FRAME_SECONDS, np.where(f0 > 0, f0, np.nan), label=label)
        panels[-1].set(ylabel="F0, Hz", xlabel="seconds of the recording's speech, aligned")
        figure.legend(loc="outside lower right", ncols=2, frameon=False)
    return figure
