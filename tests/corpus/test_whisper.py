"""The cache of converted models, with stand-ins for the download and the converter."""

import sys

import huggingface_hub
import pytest

from huamei.corpus import whisper_weights
from huamei.corpus.whisper import Recognizer, converted_model
from huamei.errors import FileError, MissingExtraError, OptionError


def test_a_model_is_converted_once_and_never_left_half_made(tmp_path, monkeypatch):
    outcomes = [OSError("no space left"), None]

    def convert(source, target):
        (target / "model.bin").write_text("int8")
        if failure := outcomes.pop(0):
            raise failure

    monkeypatch.setattr(whisper_weights, "convert", convert)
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
