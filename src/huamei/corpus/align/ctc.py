"""An aligner trained from nothing by connectionist temporal classification (Graves, 2006).

Plain CTC learns to fill nearly every frame with its blank, and to mark each phone with one spike,
which gives no durations. Here each score is divided by its label's prior, so a path gains nothing
by the blank's being common (Huang and others, 2024). Pauses are a label too, apart from the blank.
"""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from tqdm import tqdm

from huamei.corpus.align import Example
from huamei.corpus.align.hmm import PHONE_INDEX, SILENCE, Chain
from huamei.corpus.align.network import Network, features, mean_spectrum
from huamei.corpus.align.trainable import Trainable, sample, torch
from huamei.text.tokens import PAUSES, PHONES
from huamei.text.units import Token

_BLANK, _PAUSE = SILENCE, len(PAUSES) - 1  # the search may skip the first, as it does a silence
_EPOCHS, _FEWEST_STEPS = 8, 150
_BATCH_FRAMES = 1200
_PRIOR = 0.5  # with all of it, rare phones would take their neighbours' frames
_PRIOR_MEMORY = 0.9  # from one step to the next


class CtcNetwork(Network):
    """Its outputs are the blank, a pause and the phones."""

    @staticmethod
    def chain(tokens: Sequence[Token]) -> Chain:
        """A blank may follow each label, and counts as part of it."""
        state = np.full(2 * len(tokens) - 1, _BLANK)
        state[::2] = _labels(tokens)
        return Chain(state, np.arange(len(state)) // 2)


def train(examples: Sequence[Example], cache: Path) -> CtcNetwork:
    if not cache.exists():
        fit_network(examples).save(cache)
    return CtcNetwork.load(cache)


def fit_network(examples: Sequence[Example], prior: float = _PRIOR) -> CtcNetwork:
    """`prior` is the power to which the priors are raised; 0 gives plain CTC."""
    items = sorted(sample(examples), key=lambda item: len(item[0]))
    usual = np.mean([mean_spectrum(magnitudes) for magnitudes, _ in items], 0)
    numbers = np.cumsum([len(magnitudes) for magnitudes, _ in items]) // _BATCH_FRAMES
    batches = [np.flatnonzero(numbers == number) for number in np.unique(numbers)]
    epochs, random = max(_EPOCHS, _FEWEST_STEPS // len(batches)), np.random.default_rng(0)
    order = np.concatenate([random.permutation(len(batches)) for _ in range(epochs)])
    model, shares = Trainable(len(PHONES), len(order)), torch.full([len(PHONES)], 1 / len(PHONES))
    for number in tqdm(order, "Training the aligner", disable=None, leave=False):
        sounds, texts = zip(*(items[at] for at in batches[number]), strict=True)
        x = [
            np.pad(features(s, usual), ((0, len(sounds[-1]) - len(s)), (0, 0)), "edge")
            for s in sounds
        ]
        logs = model(torch.from_numpy(np.stack(x))).log_softmax(2)
        shares = shares.lerp(logs.detach().exp().mean((0, 1)), 1 - _PRIOR_MEMORY)
        log_prior = prior * (shares + 1e-3).log()
        model.learn(_loss(logs - log_prior, [_labels(tokens) for tokens in texts]))
    return CtcNetwork({**model.weights(), "usual": usual, "log_prior": log_prior.numpy()})


def _loss(scores: torch.Tensor, labels: list[np.ndarray]) -> torch.Tensor:
    """`scores` is (batch, frames, labels). Padding repeats the last frame, of the final pause."""
    batch, frames, _ = scores.shape
    loss = torch.nn.functional.ctc_loss(
        scores.transpose(0, 1),
        torch.from_numpy(np.concatenate(labels)),
        (frames,) * batch,
        tuple(map(len, labels)),
        _BLANK,
        "sum",
    )
    # PyTorch adds exp(scores) to the gradient, which cancels only if they are probabilities.
    return (loss - scores.exp().sum()) / (batch * frames)


def _labels(tokens: Sequence[Token]) -> np.ndarray:
    return np.array([max(_PAUSE, PHONE_INDEX[token.phone]) for token in tokens])
