"""Trains huamei.text.classifier's models: softmax over each example's labels, by plain SGD.

    examples = [Example(["行 after 银"], ["xing2", "hang2"], "hang2"), ...]
    train(examples).save(path)

Plain SGD moves a weight in proportion to how often it is seen, so common features and votes do
most of the work and rare ones only mend what is left. That is all the regularising it needs.
"""

from array import array
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numba
import numpy as np

from huamei.text.classifier import Classifier, Votes, weight_keys


class Example(NamedTuple):
    features: Sequence[str]
    labels: Sequence[str]
    answer: str  # one of `labels`
    votes: Votes | None = None
    weight: float = 1.0


def train(
    examples: Iterable[Example],
    *,
    epochs: int = 12,
    rate: float = 0.1,
    dropout: float = 0.1,
    smallest: float = 0.02,
    max_weights: int = 300_000,
) -> Classifier:
    """Fit a model, and keep the `max_weights` largest weights that reach `smallest`.

    `dropout` is the share of features hidden at each step. The result depends only on the input.
    """
    keys = array("I")
    rows: list[int] = []  # a row is one label of one example; where its keys begin
    first_rows, answers, sizes, example_weights = [], [], [], []
    for example in examples:
        example_keys, starts = weight_keys(example.features, example.labels, example.votes)
        first_rows.append(len(rows))
        answers.append(example.labels.index(example.answer))
        sizes.append(len(example.features))
        example_weights.append(example.weight)
        rows += [len(keys) + start for start in starts]
        keys.extend(example_keys)
    unique, columns = np.unique(np.asarray(keys, np.uint32), return_inverse=True)
    weights = _descend(
        columns.astype(np.int32),
        np.array([*rows, len(keys)]),
        np.array([*first_rows, len(rows)]),
        np.array(answers),
        np.array(sizes),
        np.array(example_weights, np.float64),
        epochs,
        rate,
        dropout,
    )
    largest = np.sort(np.argsort(-np.abs(weights), kind="stable")[:max_weights])
    kept = largest[np.abs(weights[largest]) >= smallest]
    return Classifier(unique[kept], weights[kept].astype(np.float16))


@numba.njit(cache=True)
def _descend(columns, rows, first_rows, answers, sizes, example_weights, epochs, rate, dropout):
    np.random.seed(0)
    weights = np.zeros(columns.max() + 1, np.float32)
    scale = np.ones((rows[1:] - rows[:-1]).max())
    for epoch in range(epochs):
        step = rate * (1 - epoch / epochs)
        for example in np.random.permutation(len(answers)):
            first, count = first_rows[example], first_rows[example + 1] - first_rows[example]
            scale[:] = 1  # a row is the bias, the features, then the votes
            for k in range(1, sizes[example] + 1):
                scale[k] = (np.random.random() >= dropout) / (1 - dropout)
            scores = np.zeros(count)
            for label in range(count):
                start = rows[first + label]
                for k in range(rows[first + label + 1] - start):
                    scores[label] += weights[columns[start + k]] * scale[k]
            errors = np.exp(scores - scores.max())
            errors /= errors.sum()
            errors[answers[example]] -= 1
            for label in range(count):
                start = rows[first + label]
                change = step * example_weights[example] * errors[label]
                for k in range(rows[first + label + 1] - start):
                    weights[columns[start + k]] -= change * scale[k]
    return weights
