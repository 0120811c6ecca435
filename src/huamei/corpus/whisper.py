"""Speech to text by Whisper, for transcribing recordings and for judging a voice."""

import os
import sys
import tempfile
from pathlib import Path

import numpy as np

from huamei.audio.resampling import resample
from huamei.corpus import whisper_weights
from huamei.engine.threads import cores
from huamei.errors import FileError, OptionError, needs_extra

RATE = 16_000
WINDOW_SECONDS = 30
# Whisper has had a language token for Cantonese only since large-v3.
MODELS = {
    "zh": "openai/whisper-small",
    "en": "openai/whisper-small",
    "yue": "openai/whisper-large-v3-turbo",
}


class Recognizer:
    """Whisper for one language, in int8 on the CPU. The first use downloads the model."""

    def __init__(self, lang: str, threads: int | None = None) -> None:
        if lang not in MODELS:
            raise OptionError(
                f"speech is recognised in {', '.join(MODELS)}, not in {lang!r}", "lang"
            )
        with needs_extra("evaluate", "Recognising speech"):
            import ctranslate2
            from faster_whisper import WhisperModel

            folder = converted_model(MODELS[lang])
        self.lang = lang
        self.name = MODELS[lang]
        ctranslate2.set_random_seed(0)  # the temperature fallback samples
        self._model = WhisperModel(
            str(folder),
            device="cpu",
            compute_type="int8",
            cpu_threads=threads or int(os.environ.get("OMP_NUM_THREADS", cores())),
        )

    def transcribe(self, samples: np.ndarray, rate: int) -> str:
        """What Whisper hears in mono samples, in whichever script it chooses."""
        if not samples.any():  # Whisper invents words for silence
            return ""
        # Greedy and with no prompt. The temperature fallback stays on, as greedy decoding
        # sometimes loops on one character.
        segments, _ = self._model.transcribe(
            resample(samples, rate, RATE),
            language=self.lang,
            beam_size=1,
            best_of=1,
            condition_on_previous_text=False,
            without_timestamps=len(samples) <= WINDOW_SECONDS * rate,
        )
        return " ".join(segment.text.strip() for segment in segments)


def converted_model(name: str) -> Path:
    """The folder of a hub model in CTranslate2's format, made once in the user's cache."""
    from filelock import FileLock
    from huggingface_hub import cached_assets_path

    try:
        cache = cached_assets_path("huamei", namespace="whisper", subfolder=name)
        folder = cache / "int8"
        if not folder.is_dir():
            with FileLock(cache / "lock"):
                if not folder.is_dir():  # another process may have held the lock
                    _convert(name, folder)
    except OSError as error:
        raise FileError(f"cannot fetch and convert {name}: {error}") from error
    return folder


def _convert(name: str, folder: Path) -> None:
    from huggingface_hub import snapshot_download

    print(f"Fetching {name} and converting it to int8, once, in {folder}", file=sys.stderr)
    source = snapshot_download(name, allow_patterns=list(whisper_weights.FILES))
    with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
        made = Path(scratch) / folder.name
        made.mkdir()
        whisper_weights.convert(Path(source), made)
        made.rename(folder)
