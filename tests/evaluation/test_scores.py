import numpy as np
import pytest

from huamei.errors import TextError
from huamei.evaluation import dnsmos
from huamei.evaluation.scores import Sample, score
from huamei.evaluation.tones import Syllable

RATE = 8000


class Scripted:
    """Stands in for Whisper: gives these transcripts in turn."""

    def __init__(self, *transcripts):
        self.transcripts, self.seconds = list(transcripts), []

    def transcribe(self, samples, rate):
        self.seconds.append(len(samples) / rate)
        return self.transcripts.pop(0)


@pytest.fixture(autouse=True)
def quality_is_length(monkeypatch):
    monkeypatch.setattr(dnsmos, "p808", lambda samples, rate: len(samples) / rate)


def tone(seconds, silence=0):
    return np.pad(0.1 * np.sin(np.arange(seconds * RATE)), silence * RATE)


def test_errors_are_pooled_and_the_worst_sentence_is_first():
    samples = [("今天很冷。", tone(1), RATE), ("我想买三本书。", tone(3), RATE)]
    scores = score(samples, "zh", recognizer=Scripted("今天很冷,我想賣3本書"))
    assert [(row.errors, row.tokens) for row in scores.sentences] == [(0, 4), (1, 6)]
    assert [sample.text for _, sample in scores.worst] == ["我想买三本书。", "今天很冷。"]
    assert scores.summary() == pytest.approx(
        {"sentences": 2, "tokens": 10, "errors": 1, "error_rate": 0.1, "pace": 2.5, "p808": 2}
    )


def test_pace_counts_english_syllables_and_leaves_out_the_quiet_ends():
    sample = Sample("A yellow banana.", tone(2, silence=1), RATE, synthesis_seconds=1)
    summary = score([sample], "en", recognizer=Scripted("a yellow banana")).summary()
    assert (summary["pace"], summary["real_time_factor"]) == pytest.approx((3, 0.25))


def test_noise_around_the_syllables_counts_in_neither_pace_nor_distortion():
    clean, said = tone(1, silence=1).astype(np.float32), [Syllable(1.05, 1.95, 1)]
    noise = np.random.default_rng(0).normal(0, 0.02, len(clean)).astype(np.float32)
    noisy = np.where(clean == 0, noise, clean)

    def summary(samples, **more):
        return score(
            [Sample("天", samples, RATE, **more)], "zh", recognizer=Scripted("天")
        ).summary()

    assert summary(noisy, syllables=said)["pace"] == pytest.approx(1 / 0.9, rel=0.02)
    blind = summary(clean, recording=noisy)["mcd"]
    timed = summary(clean, recording=noisy, syllables=said, recorded_syllables=said)["mcd"]
    assert timed < 0.5 < 3 < blind


def test_stretches_fit_whispers_window_and_hold_no_sentence_twice():
    recognizer = Scripted("red green", "blue", "blue", "white")
    lengths = [("red", 10), ("green", 10), ("blue", 10), ("blue", 1), ("white", 40)]
    scores = score(((t, tone(s), RATE) for t, s in lengths), "en", recognizer=recognizer)
    assert recognizer.seconds == pytest.approx([20.8, 10.4, 1.4, 40.4])
    assert scores.summary()["errors"] == 0


@pytest.mark.parametrize(("alone", "errors"), [("good night", 0), ("", 2), ("a b c", 3)])
def test_a_skipped_sentence_is_heard_again_and_that_verdict_stands(alone, errors):
    samples = [("Thank you.", tone(1), RATE), ("Good night.", tone(1), RATE)]
    scores = score(samples, "en", recognizer=Scripted("thank you", "thank you", alone))
    assert [row.errors for row in scores.sentences] == [0, errors]


@pytest.mark.parametrize("samples", [[], [("……", tone(1), RATE)]])
def test_nothing_to_score_is_an_error(samples):
    with pytest.raises(TextError):
        score(samples, "zh", recognizer=Scripted())
