"""The tone score, on hummed textbook tones and on the bundled voice."""

import numpy as np
import pytest

import huamei
from huamei.evaluation import tones
from huamei.evaluation.tones import TONE_IDS, Syllable, contours, tone_model, tone_pairs, tone_score
from huamei.evaluation.voice import speak

RATE, LENGTH = 16_000, 0.24
# Chao's five levels, through each tone as it is said in running speech.
LEVELS = {
    "zh": [(4.5, 4.5, 4.5), (2.5, 2.3, 4), (2.5, 1, 1), (5, 4.3, 2)],
    "yue": [(5, 5, 5), (2.2, 2.2, 4.8), (3.2, 3.1, 3), (2, 1, 0.3), (2, 2, 3.1), (2.4, 2.2, 2.1)],
}


def hummed(lang, hertz=200, spread=2.0, wrong=False):
    """The score of random sentences. `spread` is the semitones between levels."""
    random, levels, said = np.random.default_rng(0), LEVELS[lang], []
    for _ in range(8):
        meant = random.integers(len(levels), size=10)
        sung = (meant + random.integers(1, len(levels), 10)) % len(levels) if wrong else meant
        at = np.linspace(0, 2, round(LENGTH * RATE))
        level = np.concatenate([np.interp(at, (0, 1, 2), levels[tone]) for tone in sung])
        phase = np.cumsum(hertz * 2 ** ((level - 3) * spread / 12)) / RATE
        sound = sum(np.sin(2 * np.pi * n * phase) / n for n in range(1, 6)) * np.tile(at > 0.3, 10)
        syllables = [
            Syllable(n * LENGTH, (n + 1) * LENGTH, TONE_IDS[lang][tone])
            for n, tone in enumerate(meant)
        ]
        said.append(contours((0.1 * sound).astype(np.float32), RATE, syllables))
    return tone_score(tone_pairs(said, lang))


@pytest.mark.parametrize("lang", LEVELS)
def test_right_tones_score_high_at_any_pitch_and_flat_or_wrong_ones_low(lang):
    assert min(hummed(lang, hertz=110), hummed(lang, hertz=260)) > {"zh": 0.7, "yue": 0.5}[lang]
    assert hummed(lang, spread=0) < 0.35
    assert hummed(lang, spread=0.3) < 0.45
    assert hummed(lang, wrong=True) < 0.15


def test_the_voice_scores_low_when_it_is_given_other_tones():
    voice = huamei.load()
    right = ["汤姆常喝咖啡。", "明年去海边旅行。", "这条路特别长。", "他买了一件新毛衣。"]
    wrong = ["躺木唱河卡肥。", "命念区害便绿性。", "遮跳卢忒憋唱。", "塔卖乐乙煎信帽椅。"]
    meant, other = ([speak(voice, t, {"lang": "zh"}) for t in texts] for texts in (right, wrong))

    def scored(sounds):
        said = [contours(s.samples, s.rate, s.syllables) for s in sounds]
        said = [
            found._replace(tones=np.array([syllable.tone for syllable in sample.syllables]))
            for found, sample in zip(said, meant, strict=True)
        ]
        return tone_score(tone_pairs(said, "zh"))

    assert scored(meant) > 0.6 and scored(other) < 0.25


def test_the_spoken_tone_is_meant_and_english_is_only_a_neighbour():
    sample = speak(huamei.load(), "很好，OK。哪儿？", {"lang": "zh", "rate": 44_100})
    (pairs,) = tone_pairs([contours(sample.samples, sample.rate, sample.syllables)], "zh")
    assert len(sample.syllables) == 4 and pairs[:, 0].tolist() == [2, 3, 3]


def test_what_is_heard_does_not_depend_on_what_was_meant():
    sample = speak(huamei.load(), "今天天气很好。", {"lang": "zh"})
    said = contours(sample.samples, sample.rate, sample.syllables)
    one, other = (tone_model("zh").hear([s])[0] for s in (said, said._replace(tones=None)))
    assert one.tolist() == other.tolist()


def test_a_recording_has_a_syllable_for_each_character(prepared):
    clip = next(c for c in prepared.clips if c.lang == "zh" and not c.augmented)
    found = tones.recorded_syllables(prepared, clip)
    units = huamei.load().front_end.read(clip.text, "zh").units
    assert [syllable.tone for syllable in found] == [int(unit.spoken[-1]) for unit in units]
    edges = np.ravel([syllable[:2] for syllable in found])
    assert (np.diff(edges) >= 0).all()
    assert 0 < edges[0] < edges[-1] < clip.frames * prepared.settings.hop / prepared.settings.rate


@pytest.mark.parametrize("samples", [np.zeros(0, np.float32), np.zeros(8000, np.float32)])
def test_silence_and_syllables_of_no_length_are_scored(samples):
    said = contours(samples, RATE, [Syllable(0, 0, 1), Syllable(0, 9, 2)])
    assert np.isfinite(said.pitch).all() and tone_pairs([said], "zh")[0].shape == (2, 2)


@pytest.mark.parametrize("lang", LEVELS)
def test_the_model_is_small_and_knows_how_real_speakers_did(lang):
    unseen = tone_model(lang).unseen
    assert unseen["score"] > 1.5 * max(unseen["flattened"], unseen["shuffled"])
    assert tones.MODEL_FILE.stat().st_size < 200_000
