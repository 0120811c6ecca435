import json
import shutil

import huggingface_hub
import numpy as np
import pytest

import huamei
from huamei.engine.manifest import BUNDLED
from huamei.errors import VoiceError


@pytest.fixture
def folder(tmp_path):
    return shutil.copytree(BUNDLED, tmp_path / "voice", ignore=shutil.ignore_patterns("*.safet*"))


def edit(folder, **changes):
    entries = json.loads((folder / "voice.json").read_bytes()) | changes
    text = json.dumps({k: v for k, v in entries.items() if v is not None}, sort_keys=True, indent=2)
    (folder / "voice.json").write_text(text, "utf-8-sig", newline="\r\n")


def test_a_copy_saved_again_by_an_editor_sounds_the_same(folder):
    edit(folder)
    np.testing.assert_array_equal(
        huamei.load(folder).say("你好").samples, huamei.load().say("你好").samples
    )


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"format": 2}, "has format 2.*upgrade huamei"),
        ({"format": None}, "lacks 'format'"),
        ({"symbols": None}, "symbols"),
        ({"symbols": 7}, "list of names"),
        ({"default_speaker": "nobody"}, "default_speaker"),
        ({"prosodies": []}, "prosody"),
        ({"audio": {"rate": 0}}, "audio"),
        ({"graphs": {"../plan": 1}}, "graphs"),
        ({"vocoder": "future"}, "newer huamei"),
    ],
)
def test_a_faulty_manifest_names_its_fault(folder, changes, cause):
    edit(folder, **changes)
    with pytest.raises(VoiceError, match=cause):
        huamei.load(folder)


@pytest.mark.parametrize("name", ["voice.json", "plan.onnx", "decoder.onnx", "vocoder.onnx"])
def test_a_cut_or_missing_file_is_named(folder, name):
    (folder / name).write_bytes((folder / name).read_bytes()[:1000])
    with pytest.raises(VoiceError, match=name):
        huamei.load(folder)
    (folder / name).unlink()
    with pytest.raises(VoiceError, match=name):
        huamei.load(folder)


def test_only_what_cannot_be_a_local_path_goes_to_the_hub(folder, monkeypatch):
    asked = []

    def download(hub_id, name):
        asked.append(hub_id)
        if hub_id != "owner/voice":
            raise OSError
        return folder / name

    monkeypatch.setattr(huggingface_hub, "hf_hub_download", download)
    monkeypatch.setattr(huggingface_hub, "snapshot_download", lambda *_, **__: None)
    monkeypatch.chdir(folder.parent)
    assert huamei.load("owner/voice").folder == folder
    for name in ("nothing", "voice/typo", "./a/b", "x" * 5000, "owner/unknown"):
        with pytest.raises(VoiceError, match="unknown voice"):
            huamei.load(name)
    assert asked == ["owner/voice", "owner/unknown"]
