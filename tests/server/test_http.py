import base64
import io
import json

import av
import numpy as np
import openai
import pytest

from huamei.audio.watermark import detect
from huamei.server.catalog import named_style, openai_speaker
from huamei.server.production import UNUSUAL
from huamei.text import FrontEnd

TEXT = "今天早上我去公园散步，看到很多人在跑步。Then we all went home."


@pytest.fixture
def client(server):
    with openai.OpenAI(base_url=f"{server.url}/v1", api_key="unused", max_retries=0) as client:
        yield client


def decode(data):
    with av.open(io.BytesIO(data)) as container:
        stream = container.streams.audio[0]
        samples = np.concatenate([frame.to_ndarray()[0] for frame in container.decode(stream)])
        return stream.codec_context.name, samples.astype(np.float32), stream.codec_context.rate


@pytest.mark.parametrize(
    ("format", "codec", "kind"),
    [
        (openai.omit, "mp3", "audio/mpeg"),
        ("opus", "opus", "audio/ogg"),
        ("flac", "flac", "audio/flac"),
        ("aac", "aac", "audio/aac"),
        ("wav", "pcm_s16le", "audio/wav"),
    ],
)
def test_every_format_is_streamed_whole_and_marked(client, pcm, format, codec, kind):
    create = client.audio.speech.with_streaming_response.create
    with create(model="tts-1", voice="alloy", input=TEXT, response_format=format) as response:
        assert response.headers["content-type"] == kind
        assert response.headers["transfer-encoding"] == "chunked"
        name, samples, rate = decode(response.read())
    assert name.startswith(codec)
    assert len(samples) / rate == pytest.approx(pcm(TEXT).speech.duration, abs=0.15)
    assert detect(samples, rate).found


def test_pcm_is_what_the_library_says_and_wav_has_one_header(server, pcm):
    options = {"speed": 1.5, "pitch": 2, "volume": -3, "pause": 0.5}
    raw = server.speak(TEXT, language="zh-HK", **options).read()
    assert raw == pcm(TEXT, lang="yue", **options)
    wav = server.speak(TEXT, lang="yue", response_format="wav", **options).read()
    assert wav[4:8] == wav[40:44] == b"\xff" * 4
    assert wav[44:] == raw


def test_pcm_is_24_khz_whatever_the_voice(guarded):
    wav = guarded.speak("你好。", model="other", response_format="wav").read()
    assert int.from_bytes(wav[24:28], "little") == 22050
    for fields, rate in (({}, 24000), ({"sample_rate": 8000}, 8000)):
        raw = guarded.speak("你好。", model="other", **fields).read()
        assert len(raw) == pytest.approx((len(wav) - 44) * rate / 22050, abs=4)


def test_voices_and_models(client, server, guarded, pcm):
    assert [model.id for model in client.models.list()] == ["huamei"]
    assert client.models.retrieve("tts-1").id == "tts-1"
    voices = json.load(server.send("/v1/audio/voices"))["voices"]
    last = voices[-1]["id"]
    for voice in (last, {"id": last}):
        said = client.audio.speech.create(
            model="any", voice=voice, input="Hi.", response_format="pcm", instructions="Be nice."
        )
        assert said.content == pcm("Hi.", speaker=last)
    assert server.speak("Hi.", voice="ballad").status == 200
    both = [voice["id"] for voice in json.load(guarded.send("/v1/audio/voices"))["voices"]]
    assert both == [v["id"] for v in voices] + [f"other/{v['id']}" for v in voices]
    by_model = guarded.speak("Hi.", model="other", voice=last).read()
    assert by_model == guarded.speak("Hi.", voice=f"other/{last}").read()


def test_openai_names_go_to_speakers_of_the_same_sex():
    speakers = {"a": "female, young", "b": "male", "c": "Female"}
    names = ["alloy", "coral", "Nova", "onyx", "echo", "a"]
    assert [openai_speaker(name, speakers) for name in names] == ["a", "c", "a", "b", "b", None]
    assert openai_speaker("onyx", {"mine": ""}) == "mine"


@pytest.mark.parametrize(
    ("instructions", "style"),
    [("Sound Sad, then calm.", "sad"), ("an ambassador", None), ("请用开心的语气", "开心")],
)
def test_instructions_name_a_style(instructions, style):
    assert named_style(instructions, ["calm", "sad", "开心"]) == style


def test_server_sent_events(client, pcm):
    with client.audio.speech.with_streaming_response.create(
        model="m", voice="ash", input=TEXT, response_format="pcm", stream_format="sse"
    ) as response:
        *deltas, done = (json.loads(line[6:]) for line in response.iter_lines() if line)
    assert {event["type"] for event in deltas} == {"speech.audio.delta"}
    assert done["type"] == "speech.audio.done"
    assert b"".join(base64.b64decode(event["audio"]) for event in deltas) == pcm(TEXT)


def test_timestamps_and_subtitles_keep_text_as_text(server):
    text = "😀<b>你好</b>。再见。"
    *deltas, done = server.events(text, timestamps=True)
    words = [word for event in deltas for word in event.get("words", ())]
    assert [text[word["start"] : word["end"]] for word in words[-2:]] == ["再", "见"]
    assert 0 < words[0]["start_time"] < words[-1]["end_time"] <= done["duration"]
    assert done["subtitles"]["vtt"].startswith("WEBVTT\n\n1\n00:00:00.")
    assert "你好" in done["subtitles"]["srt"]
    assert "<b>" not in done["subtitles"]["srt"] + done["subtitles"]["vtt"]


def test_ssml(server, pcm):
    markup = '<speak>你好<break time="7s"/>再见</speak>'
    assert server.speak(markup, ssml=True).read() == pcm(markup, ssml=True)


def test_skipped_text_is_told_to_the_client_and_not_to_the_log(server):
    text = "你好。再见สวัสดี。"
    assert server.speak(text).headers["X-Huamei-Skipped"] == "5-11"
    skipped = [part for event in server.events(text) for part in event.get("skipped", ())]
    assert skipped == [{"text": "สวัสดี", "start": 5, "end": 11}]
    assert "สวัสดี" not in server.log


@pytest.mark.parametrize("lang", ["zh", "yue"])
def test_text_that_is_not_read_ahead_has_nothing_to_skip(lang):
    usual = UNUSUAL.sub("", "".join(map(chr, range(0x10000))))
    assert len(usual) > 20000
    assert FrontEnd().read(usual, lang).skipped == []


def test_readings_and_corrections_that_last_one_request(server, guarded):
    def read(server, **fields):
        response = server.send("/v1/audio/readings", {"input": "银行", **fields})
        return json.load(response)["units"][1]

    assert read(server, lexicon=[["银行", "yin2 xing2"]])["lexical"] == "xing2"
    assert read(server)["lexical"] == "hang2"
    assert {"hang2", "xing2"} <= set(read(server)["choices"])
    assert {"hong4", "haang4"} <= set(read(server, language="yue")["choices"])
    assert read(guarded)["lexical"] == read(guarded, model="other")["lexical"] == "xing2"


@pytest.mark.parametrize(
    ("fields", "param", "words"),
    [
        ({"input": ""}, "input", "nothing to speak"),
        ({"input": " 。。。"}, "input", "nothing to speak"),
        ({"input": 5}, "input", "string"),
        ({"input": "好" * 4097}, "input", "4096 characters"),
        ({"input": "好" * 4000, "speed": 0.25}, "input", "1800 seconds"),
        ({"input": "好。" * 200, "pause": 10}, "input", "1800 seconds"),
        ({"input": "<speak>好", "ssml": True}, "input", ""),
        ({"input": '<speak>好。<voice name="x">好</voice></speak>', "ssml": True}, "voice", "'x'"),
        ({"voice": "../voices/default"}, "voice", "unknown voice"),
        ({"speed": 5}, "speed", "0.25 to 4"),
        ({"speed": True}, "speed", "number"),
        ({"sample_rate": 95999}, "sample_rate", "8000"),
        ({"language": "fr"}, "language", "yue"),
        ({"style": "none such"}, "style", "unknown style"),
        ({"response_format": "ogg"}, "response_format", "opus"),
        ({"timestamps": True}, "timestamps", "sse"),
        ({"lexicon": [["好", "???"]]}, "lexicon", "entry 1"),
        ({"lexicon": "words.tsv"}, "lexicon", "array"),
        ({"watermark": False}, "watermark", "operator"),
    ],
)
def test_bad_requests_are_400_in_the_shape_of_openai(client, fields, param, words):
    with pytest.raises(openai.BadRequestError) as caught:
        client.audio.speech.create(model="m", voice="alloy", input="好", extra_body=fields)
    assert caught.value.body.keys() == {"message", "type", "param", "code"}
    assert caught.value.param == param
    assert words in caught.value.body["message"]


@pytest.mark.parametrize(
    ("path", "body", "status"),
    [
        *(
            ("/v1/audio/speech", body, 400)
            for body in (b"", b"[]", b"{", b"\xff", b'{"input": "\\ud800"}', b"[" * 9999)
        ),
        ("/v1/audio/speech", b'{"input": "a", "speed": NaN}', 400),
        ("/v1/audio/speech", None, 405),
        ("/docs", None, 404),
    ],
    ids=lambda value: str(value)[:24],
)
def test_other_mistakes_have_that_shape_too(server, path, body, status):
    response = server.send(path, body)
    assert response.status == status
    assert json.load(response)["error"]["type"] == "invalid_request_error"


def test_the_operator_can_turn_the_watermark_off(guarded, pcm):
    assert guarded.speak(TEXT).read() == pcm(TEXT, watermark=False)
    assert guarded.speak(TEXT).read() != pcm(TEXT)
