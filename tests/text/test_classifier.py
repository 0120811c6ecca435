from pathlib import Path

import pytest

from huamei.text.classifier import Classifier


@pytest.fixture(scope="module")
def model():
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(Path(__file__).parents[2] / "recipes")
        from classifier import Example, train
    examples = [
        Example(["after a"], ["x", "y"], "x"),
        Example(["after b"], ["x", "y"], "y"),
        Example([], ["p", "q"], "p", {"p": ["listed"]}),
        Example([], ["p", "q"], "q", {"q": ["listed"]}),
    ]
    return train(examples * 10)


def test_features_choose_the_label(model):
    assert model.best(["after a", "unseen"], ["y", "x"]) == "x"
    assert model.best(["after b", "\ud800"], ["x", "y"]) == "y"


def test_a_vote_carries_over_to_new_labels(model):
    assert model.best([], ["m", "n"]) == "m"
    assert model.best([], ["m", "n"], {"n": ["listed"]}) == "n"


def test_a_saved_model_scores_the_same(model, tmp_path):
    model.save(tmp_path / "model.npz")
    scores = Classifier.load(tmp_path / "model.npz").scores(["after a"], ["x", "y"])
    assert scores.tolist() == model.scores(["after a"], ["x", "y"]).tolist()
    assert scores[0] > scores[1]
