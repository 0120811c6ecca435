"""`huamei evaluate` with the bundled voice, and a stand-in for Whisper."""

import base64
import io
import json
import re

import numpy as np
import pytest
import soundfile

import huamei
from huamei.audio.mel import MelSettings, log_mel
from huamei.cli import main
from huamei.corpus import whisper
from huamei.corpus.frames import Frames, write_frames
from huamei.corpus.prepared import FRAMES, Clip, write_index

TEXTS = ["今天天气很好。", "我们一起回家。", "请把门关上吧。", "他喜欢喝绿茶。"]


@pytest.fixture
def heard(monkeypatch):
    """Set its first item to what Whisper should hear."""
    transcript = [""]

    class Recognizer:
        def __init__(self, lang):
            pass

        def transcribe(self, samples, rate):
            return transcript[0]

    monkeypatch.setattr(whisper, "Recognizer", Recognizer)
    return transcript


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    """The bundled voice, three semitones lower. The first clip is for validation."""
    folder, settings, voice = tmp_path_factory.mktemp("data"), MelSettings(), huamei.load()
    (folder / FRAMES).mkdir()
    clips = []
    for n, text in enumerate(TEXTS):
        samples = voice.say(text, lang="zh", pitch=-3).samples
        mel = log_mel(samples, settings)
        zeros = np.zeros(len(mel))
        frames = Frames(mel, zeros, zeros, zeros, samples[: len(mel) * settings.hop])
        write_frames(folder / FRAMES / str(n), frames, settings)
        split = "train" if n else "validation"
        clips.append(
            Clip(str(n), text, "zh", "low", "", split, len(mel), "", 5, "", str(n), 0, 0, 0)
        )
    write_index(folder, settings, [], np.zeros(80), np.ones(80), clips, np.zeros((0, 4)))
    return str(folder)


def evaluate(folder, *arguments):
    assert main(["evaluate", *map(str, arguments), "-o", str(folder / "report")]) == 0
    return json.loads((folder / "report" / "evaluation.json").read_bytes())


def test_sentences_get_a_report_that_stands_alone(tmp_path, heard, capsys):
    file = tmp_path / "sentences.txt"
    file.write_bytes("\ufeff今天天气很好。 \r\n\r\n<b>我们回家</b>\r\n".encode("gb18030"))
    heard[0] = "今天天氣很好 我们会家"
    report = evaluate(tmp_path, "-f", file, "--lang", "zh", "--encoding", "gb18030")
    scores = report["scores"]["zh"]
    assert [row["text"] for row in scores["details"]] == ["今天天气很好。", "<b>我们回家</b>"]
    assert scores["details"][0]["errors"] == 0 < scores["details"][1]["errors"]
    assert 2 < scores["pace"] < 8 and 3 < scores["p808"] < 5 and scores["real_time_factor"] > 0
    printed = capsys.readouterr().out
    for key in ("error_rate", "tone_score", "tone_score_real"):
        assert f"{scores[key]:.1%}" in printed
    assert scores["details"][0]["tones"] == "111423" and scores["tone_syllables"] == 10

    page = (tmp_path / "report" / "evaluation.html").read_text("utf-8")
    assert page.index("&lt;b&gt;我们回家") < page.index("今天天气很好")
    assert set(re.findall(r'(?:src|href)="(.{5})', page)) == {"data:"}
    last = re.findall(r'data:audio/mpeg;base64,([^"]+)', page)[-1]
    samples, rate = soundfile.read(io.BytesIO(base64.b64decode(last)))
    assert len(samples) / rate == pytest.approx(scores["details"][0]["seconds"], abs=0.15)


def test_validation_clips_are_compared_with_their_recordings(tmp_path, heard, data):
    heard[0] = TEXTS[0]
    report = evaluate(tmp_path, "--data", data)
    scores, alike = report["scores"]["zh"], report["similarity"]["low"]
    assert [row["text"] for row in scores["details"]] == TEXTS[:1]
    assert scores["f0_rmse_cents"] == pytest.approx(300, abs=60)
    assert 0.5 < scores["mcd"] < 6 and scores["voicing_error"] < 0.15
    few, stranger = report["notes"]
    assert "few validation clips: 1." in few and "two different voices" in stranger
    assert report["recordings"]["zh"]["error_rate"] == 0
    assert alike["voice"] == pytest.approx(alike["unadapted"])
    assert (alike["clips"], alike["real_clips"], alike["reference_clips"]) == (1, 1, 3)


def test_sentences_with_data_give_similarity(tmp_path, heard, data):
    (tmp_path / "s.txt").write_text("明天早上见。", "utf-8")
    heard[0] = "明天早上见"
    other = "lark"  # a woman, and the recordings are of the default man
    arguments = ["-f", tmp_path / "s.txt", "--lang", "zh", "--data", data, "--speaker", other]
    report = evaluate(tmp_path, *arguments)
    alike = report["similarity"]["low"]
    assert alike["voice"] < min(alike["unadapted"], alike["real"])
    assert report["scores"]["zh"]["error_rate"] == 0 and "mcd" not in report["scores"]["zh"]


@pytest.mark.parametrize(
    ("text", "arguments", "message"),
    [
        ("你好", "", "give sentences with -f"),
        ("你好", "-f s.txt", "--lang"),
        ("你好", "-f missing.txt --lang zh", "missing.txt"),
        ("\n \n", "-f s.txt --lang zh", "has 0 sentences"),
        ("你好\n\n。。。", "-f s.txt --lang zh", "line 3: there is nothing to speak"),
        ("好" * 1001, "-f s.txt --lang zh", "line 1: it has over 1000 characters"),
        ("你好", "-f s.txt --lang zh --speaker nobody -o out", "unknown speaker"),
        ("你好", "-f s.txt --lang zh -o s.txt", "cannot write s.txt"),
        ("你好", "--data .", "huamei prepare"),
        ("你好", "--data DATA --lang en", "no validation clips"),
    ],
    ids=range(10),
)
def test_bad_input_is_refused_before_whisper_loads(
    tmp_path, monkeypatch, capsys, data, text, arguments, message
):
    monkeypatch.setattr(whisper, "Recognizer", None)
    monkeypatch.chdir(tmp_path)
    (tmp_path / "s.txt").write_text(text, "utf-8")
    assert main(["evaluate", *(data if a == "DATA" else a for a in arguments.split())]) == 2
    assert message in capsys.readouterr().err
    assert [path.name for path in tmp_path.iterdir()] == ["s.txt"]
