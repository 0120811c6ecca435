"""What the user sees of a run: a progress bar, and TensorBoard's scalars, pictures and sound."""

from collections import defaultdict
from pathlib import Path

import numpy as np
import torch
from matplotlib.figure import Figure
from torch import Tensor
from torch.utils.tensorboard import SummaryWriter
from tqdm import tqdm

from huamei.models.interface import Batch, Outcome

_LOG_STEPS = 20  # scalars are means over this many


class Monitor:
    def __init__(self, logs: Path, step: int) -> None:
        self._writer = SummaryWriter(logs, purge_step=step + 1)  # a killed run logged past it
        self._bar = tqdm(total=1, bar_format="{l_bar}{bar}| {elapsed}{postfix}", disable=None)
        self._recent: dict[str, list[float]] = defaultdict(list)

    def step(self, step: int, progress: float, figures: dict[str, float]) -> None:
        self._bar.set_postfix_str(f"step {step}", refresh=False)
        self._bar.update(min(progress, 1) - self._bar.n)
        for name, value in figures.items():
            self._recent[name].append(value)
        if step % _LOG_STEPS == 0 or progress >= 1:
            for name, values in self._recent.items():
                self._writer.add_scalar(name, np.mean(values), step)
            self._recent.clear()

    def validation(self, step: int, figures: dict[str, float]) -> None:
        for name, value in figures.items():
            self._writer.add_scalar(f"validation/{name.replace('/', '_')}", value, step)
        shown = ", ".join(f"{name.split('/')[-1]} {value:.3f}" for name, value in figures.items())
        tqdm.write(f"step {step}, validation: {shown}")

    def pictures(self, step: int, clip: Batch, outcome: Outcome) -> None:
        """An acoustic model's mel, pitch and alignment for one clip, beside the recording's."""
        figure = Figure((9, 8), dpi=80)
        true, made, pitch, alignment = figure.subplots(4, sharex=True)
        figure.subplots_adjust(0.08, 0.06, 0.99, 0.99, hspace=0.08)
        frames = clip.mel.shape[1]
        weights = outcome.alignment
        if weights is None:  # the model was given the aligner's durations
            tokens = torch.eye(clip.durations.shape[1], device=clip.durations.device)
            weights = tokens.repeat_interleave(clip.durations[0], 0)[None]
        images = {"recorded": (true, clip.mel), "predicted": (made, outcome.made)}
        for label, (axes, image) in (images | {"token": (alignment, weights)}).items():
            if image is not None:
                extent = (0, frames, 0, image.shape[2])
                axes.imshow(_first(image).T, origin="lower", aspect="auto", extent=extent)
            axes.set_ylabel(label)
        for label, log_f0 in (("recorded", clip.log_f0), ("predicted", outcome.log_f0)):
            if log_f0 is not None:
                hz = np.where(_first(clip.voiced), np.exp(_first(log_f0)), np.nan)
                pitch.plot(hz, label=label)
        pitch.set_ylabel("Hz")
        pitch.legend(loc="upper right")
        alignment.set_xlabel("frame")
        self._writer.add_figure("validation/mel_pitch_alignment", figure, step, close=False)

    def sound(self, step: int, name: str, samples: Tensor, rate: int) -> None:
        self._writer.add_audio(f"validation/{name}", _first(samples).clip(-1, 1), step, rate)

    def close(self) -> None:
        self._bar.close()
        self._writer.close()


def _first(batch: Tensor) -> np.ndarray:
    return batch[0].float().cpu().numpy()
