from pathlib import Path

import numpy as np
import pytest

from huamei.corpus.align.hmm import STATES, best_path, chain, with_pauses
from huamei.corpus.coverage import examples
from huamei.corpus.pieces import MOST, Piece, cut, fitted
from huamei.corpus.utterance import Utterance
from huamei.corpus.validation import held_out
from huamei.text import FrontEnd
from huamei.text.tokens import PAUSES, PHONES, tokenize


def read(text):
    sentence = FrontEnd().transcript(text, "zh")
    return sentence, with_pauses(tokenize(sentence.units, breaths=False))


def pieces_of(text, pauses):
    """Each phone lasts 8 frames. `pauses` gives the frames of silence after some units."""
    sentence, tokens = read(text)
    durations = np.array(
        [8 if t.unit >= 0 else pauses.get(tokens[at - 1].unit, 0) for at, t in enumerate(tokens)]
    )
    durations[[0, -1]] = 25
    return cut(Utterance("u", Path(), text), sentence, tokens, durations)


def pauses_in(piece):
    return [(PHONES[phone], frames) for phone, tone, _, frames in piece.rows.tolist() if not tone]


def test_pauses_are_what_is_heard():
    (piece,) = pieces_of("妈妈，爸爸，大哥来吧？", {1: 2, 3: 20, 4: 9, 5: 15})
    assert pauses_in(piece) == [("^", 10), (",", 20), ("_", 15), ("?", 10)]
    assert (piece.first_frame, piece.frames) == (15, 16 * 8 + 2 + 20 + 9 + 15 + 20)


def test_a_long_pause_parts_the_sound_and_the_text():
    first, second = pieces_of("他说：“有25个。”", {1: 60})
    assert (first.text, second.text) == ("他说：", "“有25个。”")
    assert pauses_in(first) == [("^", 10), (",", 10)]
    assert second.first_frame == first.stretch.stop + 40
    assert [piece.text for piece in pieces_of("有25个", {2: 60})] == ["有二十", "五个"]


def test_long_speech_is_cut_at_short_pauses():
    pieces = pieces_of("妈" * 200, dict.fromkeys(range(10, 190, 13), 6))
    assert max(piece.frames for piece in pieces) <= MOST
    assert "".join(piece.text for piece in pieces) == "妈" * 200


def test_fitted_durations_sum_to_the_frames():
    rng = np.random.default_rng(0)
    for _ in range(300):
        durations = rng.integers(0, 9, rng.integers(1, 20)) ** 2
        durations[0] += 1
        frames = len(durations) + rng.integers(0, 200)
        result = fitted(durations, frames)
        assert (result.sum(), result.min() >= 1) == (frames, True)
        assert (fitted(result, frames) == result).all()


def test_the_search_follows_a_text_longer_than_its_band():
    rng = np.random.default_rng(0)
    steps = chain(read("爸爸和妈妈去看大海" * 60)[1])
    lengths = np.where(steps.state > 0, rng.integers(1, 5, len(steps.state)), 0)
    lengths[[0, -1]] = 5
    truth = np.repeat(np.arange(len(lengths)), lengths)
    assert len(lengths) > 2500
    assert (best_path(9 * np.eye(STATES)[steps.state[truth]], steps) == truth).all()
    assert best_path(np.zeros((2000, STATES)), steps) is None


@pytest.mark.parametrize(("groups", "whole"), [(10, True), (1, False)])
def test_validation_takes_whole_groups_where_it_can(groups, whole):
    utterances = [
        Utterance(str(n), Path(), "", f"s{n // 100}", group=f"g{n // 100}-{n % groups}", key=str(n))
        for n in range(201)
    ]
    pieces = [Piece(u, u.id, "", "zh", 0, np.ones((1, 4))) for u in utterances]
    held = held_out(pieces)
    sides = [{u.group for u, h in zip(utterances, held, strict=True) if h == s} for s in (0, 1)]
    assert 10 <= sum(held) <= 20
    assert sides[0].isdisjoint(sides[1]) == whole
    assert not held[200]  # a speaker's only clip
    assert held_out(pieces[::-1]) == held[::-1]


def test_the_report_has_an_example_of_every_phone():
    assert {*examples("zh"), *examples("yue"), *examples("en")} == set(PHONES) - set(PAUSES)
