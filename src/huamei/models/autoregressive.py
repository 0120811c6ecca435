"""What WaveRNN and WaveNet share: subbands, mu-law, the conditioning and the sample loop.

A step gives one mu-law level for each band. With four bands there are a quarter as many steps.
"""

import json
from abc import abstractmethod
from typing import Literal

import numpy as np
import onnx
import onnxruntime
import torch
from pydantic import Field, PositiveInt
from torch import Tensor, nn
from torch.nn import functional

from huamei.models.blocks import Head
from huamei.models.interface import Config, Crop, Outcome, Schema, VocoderModel
from huamei.models.sketch import Sketch

CONTEXT = 3  # frames on each side: two for the convolutions, and one to interpolate towards
_PREVIEW_FRAMES = (24, 144)  # the fewest and the most
_PREVIEW_PRODUCTS = 2e10  # a few seconds' work


class AutoregressiveConfig(Config):
    bands: Literal[1, 4] = 4
    bits: int = Field(8, ge=4, le=10)  # of the mu-law code
    conditioning: PositiveInt = 64  # width of what is read from the mel
    hidden: PositiveInt = 96  # width of the layer before the softmax
    crop: PositiveInt = 4  # frames that are learned in one example


def compand(samples: Tensor, levels: int) -> Tensor:
    """Samples from -1 to 1 -> mu-law codes from 0 to `levels` - 1."""
    bent = samples.sign() * (samples.abs().clamp(max=1) * (levels - 1)).log1p() / np.log(levels)
    return ((bent + 1) / 2 * (levels - 1)).round().long()


def filter_bank(bands: int) -> Tensor:
    """Pseudo-QMF filters, (bands, 1, taps): correlation splits, and its transpose joins again."""
    if bands == 1:
        return torch.ones(1, 1, 1)
    time, band = np.arange(-31, 32), np.arange(bands)[:, None]
    cutoff = 0.142  # of Nyquist: where this window's neighbouring bands add up flat
    prototype = cutoff * np.sinc(cutoff * time) * np.kaiser(len(time), 9)
    phase = (2 * band + 1) * np.pi / (2 * bands) * time - (-1) ** band * np.pi / 4
    return torch.tensor(2 * prototype * np.cos(phase), dtype=torch.float32)[:, None]


class Autoregressive(VocoderModel):
    """A subclass gives the core twice: over a whole crop in PyTorch, and as one cached step."""

    kind, slow = "autoregressive", True
    bank: Tensor
    bent: Tensor

    def __init__(self, config: AutoregressiveConfig, schema: Schema, width: int) -> None:
        """`width` is that of the core's output."""
        super().__init__(config, schema)
        self.bands, self.levels = config.bands, 2**config.bits
        self.crop, self.steps = config.crop + 2 * CONTEXT, schema.audio.hop // config.bands
        self.near = nn.Conv1d(schema.audio.mels, 2 * config.conditioning, 3)
        self.far = nn.Conv1d(2 * config.conditioning, config.conditioning, 3)
        self.hidden = nn.Linear(width, config.hidden)
        self.head = Head(config.hidden, self.bands * self.levels)
        self.register_buffer("bank", filter_bank(self.bands), persistent=False)
        self.register_buffer("bent", torch.linspace(-1, 1, self.levels), persistent=False)

    @abstractmethod
    def core(self, previous: Tensor, conditioning: Tensor) -> Tensor:
        """(batch, steps, bands) and (batch, steps, conditioning) -> (batch, steps, width)."""

    @abstractmethod
    def hoist(self, sketch: Sketch, conditioning: str) -> tuple[str, list[str]]:
        """Before the loop: a row for each step, of all that needs no sample; and the states."""

    @abstractmethod
    def step(
        self, body: Sketch, row: str, previous: str, states: list[str]
    ) -> tuple[str, list[str]]:
        """In the loop: the core's output, (1, width), and its next states."""

    def logits(self, mel: Tensor, previous: Tensor) -> Tensor:
        """`mel` has its context; `previous` is companded. Return (batch, steps, bands, levels)."""
        x = self.far(self.near(self.standardize(mel).mT).relu()).mT[:, 1:, None]
        ramp = torch.arange(self.steps, device=x.device)[:, None] / self.steps
        conditioning = (x[:, :-1] + (x[:, 1:] - x[:, :-1]) * ramp).flatten(1, 2)
        hidden = self.hidden(self.core(previous, conditioning)).relu()
        return self.head(hidden).unflatten(2, (self.bands, self.levels))

    def forward(self, crop: Crop) -> Outcome:
        first, end = CONTEXT * self.steps, (crop.mel.shape[1] - CONTEXT) * self.steps
        with torch.autocast(crop.mel.device.type, enabled=False):
            bands = functional.conv1d(crop.samples[:, None], self.bank, stride=self.bands)
        codes = compand(bands.mT[:, first - 1 : end], self.levels)
        logits = self.logits(crop.mel, self.bent[codes[:, :-1]])
        loss = functional.cross_entropy(logits.flatten(0, 2), codes[:, 1:].flatten())
        return Outcome({"cross_entropy": loss})

    def preview(self, crop: Crop) -> Tensor:
        """The middle of the clip, really generated: a teacher-forced pass would flatter it."""
        products = self.steps * sum(p.numel() for p in self.parameters())
        frames = int(np.clip(_PREVIEW_PRODUCTS / products, *_PREVIEW_FRAMES))
        middle = torch.arange(-CONTEXT, frames + CONTEXT) + (crop.mel.shape[1] - frames) // 2
        mel = crop.mel[:1, middle.clamp(0, crop.mel.shape[1] - 1)].float().numpy(force=True)
        shape = (1, frames * self.schema.audio.hop, self.levels)
        feeds = {"mel": mel, "noise": np.random.default_rng(0).random(shape, np.float32)}
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        model = self.graphs()["vocoder"].SerializeToString()
        session = onnxruntime.InferenceSession(model, options, ["CPUExecutionProvider"])
        states = json.loads(session.get_modelmeta().custom_metadata_map["states"])
        feeds |= {name: np.zeros(size, np.float32) for name, size in states.items()}
        return torch.from_numpy(session.run(["samples"], {**feeds, "last": np.array(1)})[0])

    def graphs(self) -> dict[str, onnx.ModelProto]:
        """`noise` is uniform, a row for each sample; the Gumbel-max trick makes it a draw."""
        sketch = Sketch()
        rows, states = self.hoist(sketch, self._conditioning(sketch))
        gumbel = sketch("Log", sketch("Neg", sketch("Log", "noise")))
        gumbel = sketch("Reshape", gumbel, [-1, self.bands * self.levels])
        offsets = sketch("Sub", self.head.bias, gumbel)

        def step(body: Sketch, index: str, states: list[str]) -> tuple[str, list[str]]:
            x, kept = self.step(body, body("Gather", rows, index), states[0], states[1:])
            x = body("Relu", body.linear(x, self.hidden.weight, self.hidden.bias))
            x = body.linear(x, self.head.weight, body("Gather", offsets, index))
            codes = body("ArgMax", body("Reshape", x, [1, self.bands, -1]), axis=2, keepdims=0)
            return (bent := body("Gather", self.bent, codes)), [bent, *kept]

        steps = sketch("Squeeze", sketch("Shape", rows, end=1))
        bent = sketch.loop(steps, [sketch.state(1, self.bands), *states], step)
        self._join(sketch, sketch("Transpose", bent, perm=[1, 0, 2], name="companded"))
        inputs = {"mel": self.schema.audio.mels, "noise": self.levels}
        notes = {"lookahead": CONTEXT, "levels": self.levels}
        return {"vocoder": sketch.model(inputs, ["samples", "companded"], **notes)}

    def _conditioning(self, sketch: Sketch) -> str:
        """(steps, conditioning)."""
        x = sketch("Div", sketch("Sub", "mel", self.mel_mean), self.mel_deviation)
        x = sketch("Conv", sketch("Transpose", x, perm=[0, 2, 1]), *self.near.parameters())
        x = sketch("Conv", sketch("Relu", x), *self.far.parameters())
        x = sketch("Transpose", x, perm=[2, 0, 1])
        now, then = sketch("Slice", x, [1], [-1]), sketch("Slice", x, [2], [1 << 62])
        ramp = torch.arange(self.steps)[:, None] / self.steps
        x = sketch("Add", now, sketch("Mul", sketch("Sub", then, now), ramp))
        return sketch("Reshape", x, [-1, self.far.out_channels])

    def _join(self, sketch: Sketch, bent: str) -> None:
        """Companded bands, (1, steps, bands), to `samples`. The filters' past is a state."""
        size = sketch("Pow", torch.tensor(float(self.levels)), sketch("Abs", bent))
        bands = sketch("Mul", sketch("Sign", bent), sketch("Sub", size, torch.tensor(1.0)))
        kept = -(-self.bank.shape[2] // self.bands)
        bands = sketch("Concat", past := sketch.state(1, kept, self.bands), bands, axis=1)
        sketch("Slice", bands, [-kept], [1 << 62], [1], name=f"next_{past}")
        filters = self.bank * self.bands / (self.levels - 1)
        pads = [kept * self.bands, self.bank.shape[2] - self.bands]
        bands = sketch("Transpose", bands, perm=[0, 2, 1])
        samples = sketch("ConvTranspose", bands, filters, strides=[self.bands], pads=pads)
        sketch("Reshape", samples, [1, -1], name="samples")
