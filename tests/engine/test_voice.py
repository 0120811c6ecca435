import random
import subprocess
import sys
import tracemalloc
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise

import numpy as np
import pyloudnorm
import pytest

import huamei
from huamei.audio.mel import MelSettings
from huamei.audio.watermark import detect
from huamei.corpus.pitch import track
from huamei.errors import OptionError, TextError

TEXTS = {
    "zh": "圆周率约等于3.14，对吧？请打开 WiFi。下一站是终点站，请带好随身物品！",
    "yue": "我哋聽日3點半喺碼頭等。你食咗飯未呀？",
    "en": "Dr. Lee measured 3.14 meters. Was that enough?\r\n\r\nNobody knew.",
}
ZH = "远处的山上飘着几朵白云。"


@pytest.fixture(scope="module")
def voice():
    return huamei.load(threads=1)


def joined(chunks):
    return np.concatenate([chunk.samples for chunk in chunks])


def loudness(speech):
    return pyloudnorm.Meter(speech.rate).integrated_loudness(speech.samples)


def median_pitch(speech):
    log_f0, voiced = track(speech.samples, MelSettings())
    return 12 * np.median(log_f0[voiced]) / np.log(2)


@pytest.mark.parametrize("lang", TEXTS)
@pytest.mark.parametrize("options", [{}, {"speed": 0.5, "volume": 15}, {"rate": 16000}])
def test_chunks_joined_equal_say(voice, lang, options):
    whole = voice.say(TEXTS[lang], lang=lang, **options)
    chunks = list(voice.stream(TEXTS[lang], lang=lang, **options))
    assert whole.samples.dtype == np.float32
    np.testing.assert_array_equal(joined(chunks), whole.samples)
    assert [word for chunk in chunks for word in chunk.words] == whole.words
    assert whole.text == TEXTS[lang]
    for first, second in pairwise(chunks):
        assert second.start == pytest.approx(first.start + first.duration)


def test_first_chunk_is_small_and_holds_speech(voice):
    first = next(voice.stream(ZH))
    assert 0.15 < first.duration < 0.35
    assert np.abs(first.samples).max() > 0.02


@pytest.mark.parametrize("lang", TEXTS)
def test_fragments_sound_the_same_wherever_they_are_cut(voice, lang):
    text, rng = TEXTS[lang], random.Random(0)
    whole = voice.say(text, lang=lang).samples
    for cuts in (range(1, len(text)), *(sorted(rng.sample(range(len(text)), 5)) for _ in "abc")):
        fragments = (text[a:b] for a, b in pairwise([0, *cuts, len(text)]))
        np.testing.assert_array_equal(joined(voice.stream(fragments, lang=lang)), whole)


def test_sound_comes_before_the_fragments_end(voice):
    fragments = iter(["第一句说完了。", "第二", "句还", "没有说完"])
    assert next(voice.stream(fragments, lang="zh")).words[0].text == "第"
    assert list(fragments)


def test_threads_change_nothing(voice):
    text = TEXTS["zh"] * 3
    expected, shared = voice.say(text).samples, huamei.load(threads=2)
    with ThreadPoolExecutor(4) as pool:
        results = [*pool.map(shared.say, [text] * 3), *pool.map(voice.say, [text] * 3)]
    for speech in results:
        np.testing.assert_array_equal(speech.samples, expected)
    np.testing.assert_array_equal(shared.say(ZH).samples, voice.say(ZH).samples)


@pytest.mark.parametrize("speed", [0.25, 0.5, 2, 4])
def test_speed_scales_the_length_and_keeps_every_phone(voice, speed):
    plain, changed = voice.say(ZH), voice.say(ZH, speed=speed)
    assert changed.duration * speed == pytest.approx(plain.duration, rel=0.08)
    assert [phone.text for phone in changed.phones] == [phone.text for phone in plain.phones]
    assert all(phone.end_time > phone.start_time for phone in changed.phones)


@pytest.mark.parametrize("semitones", [-5, 3])
def test_pitch_moves_by_semitones_and_keeps_the_length(voice, semitones):
    plain, changed = voice.say(ZH), voice.say(ZH, pitch=semitones)
    assert median_pitch(changed) - median_pitch(plain) == pytest.approx(semitones, abs=0.7)
    assert changed.duration == plain.duration


def test_times_point_at_the_sound_and_offsets_at_the_text(voice):
    text = "涨了2%。OK，再见。"
    speech = voice.say(text, pause=1)
    typed = [text[word.start : word.end] for word in speech.words]
    assert typed == ["涨", "了", "2%", "2%", "2%", "2%", "OK", "再", "见"]

    def peak(start, end):
        return np.abs(speech.samples[int(start * speech.rate) : int(end * speech.rate)]).max()

    assert all(peak(word.start_time, word.end_time) > 0.02 for word in speech.words)
    assert all(a.end_time <= b.start_time for a, b in pairwise(speech.phones))
    before, after = speech.words[5:7]
    assert after.start_time - before.end_time > 1
    assert peak(before.end_time + 0.2, after.start_time - 0.2) < 1e-3


def test_loudness_is_steady_across_speakers_and_languages(voice):
    for speaker in voice.info.speakers:
        for lang, text in TEXTS.items():
            assert loudness(voice.say(text, lang=lang, speaker=speaker)) == pytest.approx(
                -20, abs=2
            )


def test_volume_is_in_decibels_and_never_clips(voice):
    plain = voice.say(ZH)
    assert loudness(voice.say(ZH, volume=-6)) == pytest.approx(loudness(plain) - 6, abs=0.1)
    for rate in (8000, 24000, 44100):
        loud = voice.say(ZH, volume=20, rate=rate)
        assert 0.8 < np.abs(loud.samples).max() < 0.9
        assert loud.duration == pytest.approx(plain.duration, abs=1e-3)


def test_sound_is_watermarked_unless_asked_not_to_be(voice):
    assert detect(voice.say(TEXTS["zh"]).samples, voice.rate).found
    assert not detect(voice.say(TEXTS["zh"], watermark=False).samples, voice.rate).found


def test_prosody_and_timbre_are_separate(voice):
    first, second = list(voice.info.speakers)[:2]
    same_rhythm = [voice.say(ZH, speaker=name, prosody=first) for name in (first, second)]
    assert same_rhythm[0].phones == same_rhythm[1].phones
    assert not np.allclose(same_rhythm[0].samples, same_rhythm[1].samples, atol=0.01)
    other = voice.info.speakers[first].prosody["en"]
    assert voice.say(ZH, prosody=other).phones != same_rhythm[0].phones


def test_ssml_sets_pauses_pace_and_speaker(voice):
    speech = voice.say('<speak>等一下<break time="800ms"/>好了</speak>', ssml=True)
    assert speech.words[3].start_time - speech.words[2].end_time == pytest.approx(0.85, abs=0.1)
    slow = voice.say(f'<speak><prosody rate="50%">{ZH}</prosody></speak>', ssml=True)
    assert slow.duration == pytest.approx(2 * voice.say(ZH).duration, rel=0.1)
    with pytest.raises(OptionError, match="unknown speaker 'nobody'"):
        voice.say('<speak><voice name="nobody">你好</voice></speak>', ssml=True)


@pytest.mark.parametrize("ornament", ["* * *", "***", "---", "＊＊＊", "☆ ☆ ☆", "***\n***"])
@pytest.mark.parametrize("gap", ["\n", "\r\n\r\n"])
def test_a_scene_break_is_a_long_pause(voice, ornament, gap):
    plain = voice.say(gap.join(["他走了。", "天亮了。"]), pause=0.2)
    broken = voice.say(gap.join([ornament, "他走了。", ornament, "天亮了。", ornament]), pause=0.2)
    assert broken.duration - plain.duration == pytest.approx(0.8, abs=0.001)


def test_a_widely_spaced_scene_break_is_not_a_wrapped_line(voice):
    close, wide = (voice.say(f"他说，\n＊{x}＊{x}＊\n天亮了。") for x in ("　", "　" * 4))
    assert wide.duration == close.duration


def test_a_paused_stream_holds_little_beyond_its_chunk(voice):
    text = "今天早上我去公园散步，看见很多老人在那里打太极拳，还有几个孩子在放风筝和踢球。"
    voice.say(text)
    tracemalloc.start()
    held = [(tracemalloc.get_traced_memory()[0], x.samples.nbytes) for x in voice.stream(text)]
    tracemalloc.stop()
    memory, chunk = np.max(held, 0)
    assert memory < 3 * chunk


def test_what_cannot_be_read_is_reported(voice):
    with pytest.warns(huamei.SkippedTextWarning, match="สวัสดี"):
        speech = voice.say("你好สวัสดี世界")
    assert speech.skipped == [("สวัสดี", 2, 8)]
    assert "".join(word.text for word in speech.words) == "你好世界"


def test_a_long_run_without_punctuation_is_all_spoken_in_small_chunks(voice):
    chunks = [(len(c.words), c.duration) for c in voice.stream("春夏秋冬东南西北" * 40, speed=2)]
    assert sum(words for words, _ in chunks) == 320
    assert max(seconds for _, seconds in chunks) < 8


@pytest.mark.parametrize("text", ["", " \n", "。。。", "สวัสดี", []])
def test_nothing_to_speak(voice, text):
    with pytest.raises(TextError, match="nothing to speak"):
        voice.say(text)


@pytest.mark.parametrize(
    "options",
    [
        {"speed": 0.2},
        {"speed": float("nan")},
        {"speed": "fast"},
        {"pitch": 13},
        {"pause": -1},
        {"rate": 100},
        {"lang": "fr"},
        {"speaker": "nobody"},
        {"prosody": "nobody"},
        {"style": "angry"},
        {"sped": 1},
    ],
)
def test_a_bad_option_is_named_before_any_sound_is_asked_for(voice, options):
    with pytest.raises(OptionError, match=next(iter(options))):
        voice.stream(ZH, **options)


def test_speaking_loads_no_training_library():
    code = (
        "import sys, huamei; huamei.load().say('你好。佢哋喺度。Hello.');"
        "print({'torch', 'scipy', 'pydantic', 'numba', 'onnx'} & sys.modules.keys())"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
