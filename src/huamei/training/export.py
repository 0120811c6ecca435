"""Two networks in, a voice folder out."""

import tempfile
import warnings
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, replace
from itertools import cycle
from pathlib import Path

import numpy as np
import onnx

from huamei.engine.direction import direct
from huamei.engine.manifest import FILE, Manifest
from huamei.engine.options import Request
from huamei.engine.voice import Voice
from huamei.errors import FileError, SkippedTextWarning, VoiceError
from huamei.models.families import save_network
from huamei.models.interface import Network, VocoderModel
from huamei.text.units import LANGUAGES
from huamei.training.quantize import Quantizer, quantize_loops
from huamei.training.rehearsal import script
from huamei.training.source import CARD, Billing
from huamei.training.tracing import trace

LOUDNESS = -20.0  # LUFS
_PROBES = 4  # sentences a language that a voice is calibrated on
_EXTREMES = ((0, 1), (-6, 0.6), (6, 2))  # pitch and speed, which stretch the activations' ranges
_STAND_IN_ITERATIONS = 4  # of Griffin-Lim, which finds the mel's loudness for a slow vocoder


def write_voice(
    acoustic: Network, vocoder: Network, billing: Billing, folder: Path, int8: bool = True
) -> None:
    """Write a voice whole, or leave `folder` as it was."""
    check_pairing(acoustic, vocoder)
    assert isinstance(vocoder, VocoderModel)
    schema = acoustic.schema
    manifest = Manifest(
        name=billing.name,
        licence=billing.licence,
        languages=billing.languages,
        default_speaker=next(iter(billing.speakers)),
        speakers={name: replace(entry, gain={}) for name, entry in billing.speakers.items()},
        prosodies=list(schema.prosodies),
        paces=billing.paces,
        styles=list(schema.styles[1:]),
        symbols=list(schema.symbols),
        audio=schema.audio,
        mel_mean=acoustic.mel_mean.double().round(decimals=4).tolist(),
        mel_deviation=acoustic.mel_deviation.double().round(decimals=4).tolist(),
        acoustic=acoustic.kind,
        vocoder=vocoder.kind,
        graphs={},
        vocoder_settings=vocoder.settings(),
    )
    with _replacing(folder) as draft:
        graphs: dict[str, onnx.ModelProto] = {}
        for half, network in (("acoustic", acoustic), ("vocoder", vocoder)):
            network.cpu().eval()
            save_network(network, draft / f"{half}.safetensors")
            graphs |= {stem: trace(network, graph) for stem, graph in network.graphs().items()}
        if int8:
            slow = graphs.pop("vocoder", None) if vocoder.slow else None
            graphs = _quantized(graphs, manifest)
            graphs |= {"vocoder": quantize_loops(slow)} if slow else {}
        for stem, graph in graphs.items():
            content = graph.SerializeToString()
            (draft / f"{stem}.onnx").write_bytes(content)
            manifest.graphs[stem] = zlib.crc32(content)
        settings = {"iterations": _STAND_IN_ITERATIONS}
        stand_in = replace(manifest, vocoder="griffin-lim", vocoder_settings=settings)
        (stand_in if vocoder.slow else manifest).write(draft)
        voice = Voice(draft, threads=1)
        for name, speaker in manifest.speakers.items():
            speaker.gain.update({lang: _gain(voice, name, lang) for lang in LANGUAGES})
        manifest.write(draft)
        (draft / CARD).write_text(billing.card, "utf-8")


def check_pairing(acoustic: Network, vocoder: Network) -> None:
    ours, theirs = asdict(acoustic.schema.audio), asdict(vocoder.schema.audio)
    if clashes := [f"{k} {ours[k]} and {theirs[k]}" for k in ours if ours[k] != theirs[k]]:
        raise VoiceError(
            f"the acoustic model and the vocoder have different mel settings: {'; '.join(clashes)}"
        )


def _quantized(graphs: dict[str, onnx.ModelProto], voice: Manifest) -> dict[str, onnx.ModelProto]:
    quantizers = {stem: Quantizer(graph) for stem, graph in graphs.items()}
    sentences = [sentence for lang in LANGUAGES for sentence in script(lang)[:_PROBES]]
    trials = [(sentence, pitch, speed) for pitch, speed in _EXTREMES for sentence in sentences]
    casts = [(speaker, style) for speaker in voice.speakers for style in (None, *voice.styles)]
    rounds = zip(range(max(len(trials), len(casts))), cycle(trials), cycle(casts), strict=False)
    for _, (sentence, pitch, speed), (speaker, style) in rounds:
        request = Request.of(
            {"speaker": speaker, "style": style, "pitch": pitch, "speed": speed}, voice
        )
        values = direct(voice, sentence, request, joined=False).feeds
        for quantizer in quantizers.values():
            values |= quantizer.observe({"mel": values.get("frames", np.zeros(0)), **values})
    return {stem: quantizer.quantized() for stem, quantizer in quantizers.items()}


def _gain(voice: Voice, speaker: str, lang: str) -> float:
    """The dB that bring a speaker to the standard loudness, so that speaking need not measure."""
    import pyloudnorm

    headroom = 12  # keeps the limiter out of the measurement
    count = _PROBES if len(voice.info.speakers) < 10 else 1
    text = " ".join(sentence.source for sentence in script(lang)[:count])
    with warnings.catch_warnings(action="ignore", category=SkippedTextWarning):  # not their text
        speech = voice.say(text, lang=lang, speaker=speaker, volume=-headroom, watermark=False)
    if not np.isfinite(speech.samples).all():
        raise VoiceError("the networks make sound that is not finite; their weights are unusable")
    padded = np.pad(speech.samples, (0, speech.rate // 2))  # the meter needs 0.4 s
    loudness = pyloudnorm.Meter(speech.rate).integrated_loudness(padded) + headroom
    return round(float(np.clip(LOUDNESS - loudness, -20, 20)), 2)


@contextmanager
def _replacing(folder: Path) -> Iterator[Path]:
    """Yield an empty folder that takes the place of `folder` if the block succeeds."""
    try:
        if folder.exists() and any(folder.iterdir()):
            names = {path.name for path in folder.iterdir()}
            ours = {name for name in names if name.endswith((".onnx", ".safetensors"))}
            if FILE not in names or names - ours - {FILE, CARD}:
                raise FileError(
                    f"{folder} holds files that are not a voice's; choose another folder"
                )
        folder = folder.resolve()
        folder.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".huamei-", dir=folder.parent) as scratch:
            (draft := Path(scratch, "new")).mkdir()
            yield draft
            if folder.exists():
                folder.rename(Path(scratch, "old"))
            draft.rename(folder)
    except OSError as error:
        raise FileError(f"cannot write {folder}: {error.strerror or error}") from error
