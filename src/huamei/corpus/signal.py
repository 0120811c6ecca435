"""From a recording to its frames: resample, denoise, level, then mel, pitch and energy."""

import hashlib
import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

import numpy as np
import soundfile

from huamei.audio.files import open_audio
from huamei.audio.mel import MelSettings, log_mel
from huamei.audio.resampling import resample
from huamei.corpus.frames import Frames, is_whole, write_frames
from huamei.corpus.pitch import track
from huamei.corpus.utterance import LeftOut, Unusable, Utterance
from huamei.errors import FileError, needs_extra

LEVEL = -21.0  # dB of full scale while speaking: about -23 LUFS, as the bundled voice's data has
SILENT = -65.0  # dB of full scale
SHORTEST, LONGEST = 0.25, 3600  # seconds under one transcript
_LIMIT = f"one transcript covers at most {LONGEST // 60} minutes; split it, or give subtitles"
_VERSION = 2  # part of every cache key; raise it when the frames of a recording would change

Span = tuple[float, float] | None


def frames_path(folder: Path, key: str) -> Path:
    return folder / f"{key}.bin"


def cache_key(*parts: object) -> str:
    return hashlib.sha256(repr((_VERSION, *parts)).encode()).hexdigest()[:24]


def extract(
    utterances: Sequence[Utterance], folder: Path, settings: MelSettings, denoise: bool = False
) -> list[LeftOut]:
    """Write the frames of utterances that share one audio file, unless `folder` has them.

    Each usable utterance gets its `key`. The others are returned.
    """
    audio, left_out = utterances[0].audio, []
    try:
        if not any(utterance.span for utterance in utterances):
            _check_length(audio)
        digest = _digest(audio)
        waiting = []
        for utterance in sorted(utterances, key=lambda u: u.span or (0, 0)):
            key = cache_key(digest, utterance.span, settings, denoise)
            if is_whole(frames_path(folder, key)):
                utterance.key = key
            else:
                waiting.append((utterance, key))
        sounds = stretches(audio, [utterance.span for utterance, _ in waiting])
        for (utterance, key), (samples, rate) in zip(waiting, sounds, strict=False):
            try:
                samples = _clean(samples, rate, settings, denoise)
            except Unusable as problem:
                left_out.append(problem.about(utterance))
                continue
            write_frames(frames_path(folder, key), analyse(samples, settings), settings)
            utterance.key = key
    except Unusable as problem:
        return [problem.about(utterance) for utterance in utterances if not utterance.key]
    return left_out


def analyse(samples: np.ndarray, settings: MelSettings) -> Frames:
    frames, hop = len(samples) // settings.hop, settings.hop
    power = np.pad(block_power(samples, hop), (1, 0))
    energy = np.log((power[:-1] + power[1:]) / 2 + 1e-10) / 2
    mel = log_mel(samples, settings)
    return Frames(mel, *track(samples, settings), energy, samples[: frames * hop])


def block_power(samples: np.ndarray, size: int) -> np.ndarray:
    """The mean square of each whole block."""
    blocks = samples[: len(samples) // size * size].reshape(-1, size)
    return np.einsum("ij,ij->i", blocks, blocks) / size


def speech_level(samples: np.ndarray, rate: int) -> float:
    """Decibels of full scale, leaving out what is 10 dB under the mean as BS.1770 does."""
    power = block_power(samples, rate // 100).astype(float)
    return float(10 * np.log10(power[power >= power.mean() / 10].mean() + 1e-20))


def levelling_gain(samples: np.ndarray, rate: int) -> float:
    """The factor that brings speech to LEVEL."""
    return 10 ** ((LEVEL - speech_level(samples, rate)) / 20)


def _check_length(audio: Path) -> None:
    """Refuse an overlong recording by its header, if it can be read, before any is decoded."""
    with suppress(OSError, UnicodeError, soundfile.SoundFileError):
        if soundfile.info(audio).duration > LONGEST:
            raise Unusable("too long", _LIMIT)


def _digest(audio: Path) -> str:
    if not os.path.isfile(audio):  # noqa: PTH113  (Path.is_file raises on an overlong name)
        raise Unusable("missing audio", f"there is no file {audio}")
    try:
        with audio.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError as error:
        raise Unusable("unreadable audio", f"cannot read {audio}: {error.strerror}") from error


def stretches(audio: Path, spans: Sequence[Span]) -> Iterator[tuple[np.ndarray, int]]:
    """Each span's samples and their rate, from one pass over the file. Spans are by start."""
    try:
        with open_audio(audio) as (blocks, rate):
            held, offset = np.zeros(0, np.float32), 0  # `held` starts at sample `offset`
            for span in spans:
                start, end = span or (0, np.inf)
                first, last = round(start * rate), round(min(end, start + LONGEST + 1) * rate)
                parts, reached = [held], offset + len(held)
                while reached < last and (block := next(blocks, None)) is not None:
                    if reached <= first:
                        parts, offset = [], reached
                    parts.append(block)
                    reached += len(block)
                held = np.concatenate(parts)
                del parts
                yield held[first - offset : last - offset], rate
                passed = min(first - offset, len(held))
                held, offset = held[passed:], offset + passed
    except FileError as error:
        raise Unusable("unreadable audio", str(error)) from error


def _clean(samples: np.ndarray, rate: int, settings: MelSettings, denoise: bool) -> np.ndarray:
    seconds = len(samples) / rate
    if seconds < SHORTEST:
        raise Unusable("too short", f"it has {seconds:.2f} s of sound; the least is {SHORTEST} s")
    if seconds > LONGEST:
        raise Unusable("too long", _LIMIT)
    samples = resample(samples - samples.mean(), rate, settings.rate)
    if speech_level(samples, settings.rate) < SILENT:
        raise Unusable("silent", f"its level is under {SILENT:.0f} dB of full scale")
    if denoise:
        samples = _denoised(samples, settings)
    gain = levelling_gain(samples, settings.rate)
    if gain * np.abs(samples).max() > 1:  # turn it down for loud speech, but not for one click
        gain = min(gain, 1 / (float(np.quantile(np.abs(samples), 0.9999)) + 1e-9))
    samples *= gain
    return samples.clip(-1, 1, out=samples)


def _denoised(samples: np.ndarray, settings: MelSettings) -> np.ndarray:
    """Gate out steady noise, whose spectrum is taken from the quietest tenth of the sound."""
    with needs_extra("train", "Denoising"):
        from noisereduce import reduce_noise

    size = 2 * settings.fft
    power = block_power(samples, size)
    quiet = np.flatnonzero(power <= np.quantile(power, 0.1))
    noise = np.concatenate([samples[at * size : (at + 1) * size] for at in quiet])
    cleaned = reduce_noise(
        samples,
        settings.rate,
        stationary=True,
        y_noise=noise,
        prop_decrease=0.9,  # a little noise stays, which hides the gate's warble
        freq_mask_smooth_hz=50,
        time_mask_smooth_ms=20,
    )
    return np.asarray(cleaned, np.float32)
