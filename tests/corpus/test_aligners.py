"""The aligners, on made-up spectra and scores whose true durations are known."""

import numpy as np
import pytest

from huamei.corpus.align import Example, pretrained, train_aligner
from huamei.corpus.align.hmm import SILENCE, STATES, chain
from huamei.text.units import Token

SOUNDS = ["s", "m", "f", "l", "a", "i", "u", "o"]
SPECTRA = dict(zip(SOUNDS, np.random.default_rng(0).normal(-2, 1, (8, 20)), strict=True))


def utterance(rng):
    phones = ["^", *rng.permutation(SOUNDS)[:6], "."]
    durations = rng.integers(3, 16, len(phones))
    spectra = np.array([SPECTRA.get(phone, np.full(20, -8)) for phone in phones])
    mel = spectra.repeat(4, 1).repeat(durations, 0) + rng.normal(0, 0.5, (durations.sum(), 80))
    tokens = [
        Token(p, 1, 2, at) if p in SOUNDS else Token(p, 0, 0, -1) for at, p in enumerate(phones)
    ]
    return mel.astype(np.float32), tokens, durations


@pytest.mark.parametrize("name", ["flat", "ctc"])
def test_it_finds_the_boundaries_of_unseen_utterances(name, tmp_path):
    rng = np.random.default_rng(1)
    said = [utterance(rng) for _ in range(120)]
    examples = [Example(mel.copy, tokens) for mel, tokens, _ in said[:100]]
    train_aligner(name, examples, tmp_path / "weights")
    aligner = train_aligner(name, [], tmp_path / "weights")  # from the cache
    errors = np.array([(aligner.durations(*rest) - true).cumsum() for *rest, true in said[100:]])
    assert not errors[:, -1].any()
    assert np.mean(np.abs(errors[:, :-1]) <= 1) > 0.8  # even durations get 0.3
    assert aligner.durations(said[0][0][:7], said[0][1]) is None


def test_a_pause_is_not_given_to_the_stop_before_it():
    tokens = [Token("^", 0, 0, -1), Token("I", 6, 0, 0), Token("k}", 6, 2, 0), Token(".", 0, 0, -1)]
    states = chain(tokens).state
    chances = 0.9 * np.eye(STATES)[states.repeat([5, 5, 5, 3, 3, 100])] + 1e-6
    chances[chances.argmax(1) == SILENCE, states[-2]] = 0.1
    scores = np.log(chances) - pretrained.network().weights["log_prior"]
    assert scores[-1].argmax() != SILENCE
    assert pretrained.align(scores, tokens).durations.tolist() == [5, 10, 6, 100]
