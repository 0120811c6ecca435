"""The cache of converted models, with stand-ins for the download and the converter."""

import sys
from pathlib import Path
from types import SimpleNamespace

import huggingface_hub
import pytest

from huamei.corpus.whisper import Recognizer, converted_model
from huamei.errors import FileError, MissingExtraError, OptionError


def test_a_model_is_converted_once_and_never_left_half_made(tmp_path, monkeypatch):
    outcomes = [OSError("no space left"), None]

    def convert(folder, quantization):
        Path(folder).mkdir()
        (Path(folder) / "model.bin").write_text(quantization)
        if failure := outcomes.pop(0):
            raise failure

    converters = SimpleNamespace(
        TransformersConverter=lambda *_, **__: SimpleNamespace(convert=convert)
    )
    for name in ("torch", "transformers", "ctranslate2.converters"):
        monkeypatch.setitem(sys.modules, name, converters)
    monkeypatch.setattr(huggingface_hub, "cached_assets_path", lambda *_, **__: tmp_path)
    monkeypatch.setattr(huggingface_hub, "snapshot_download", lambda *_, **__: "downloaded")

    with pytest.raises(FileError, match=r"some/model.*no space left"):
        converted_model("some/model")
    assert not list(tmp_path.rglob("model.bin"))
    assert converted_model("some/model") == converted_model("some/model")
    assert (converted_model("some/model") / "model.bin").read_text() == "int8"


def test_an_unknown_language_is_refused():
    with pytest.raises(OptionError, match="zh, en, yue"):
        Recognizer("fr")


def test_a_missing_extra_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "ctranslate2", None)
    with pytest.raises(MissingExtraError, match=r"\[evaluate\]"):
        Recognizer("zh")
