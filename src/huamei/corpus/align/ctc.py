"""An aligner trained from nothing by connectionist temporal classification (Graves, 2006).

Plain CTC learns to fill nearly every frame with its blank, and to mark each phone with one spike,
which gives no durations. Here each score is divided by its label's prior, so a path gains nothing
by the blank's being common (Huang and others, 2024). Pauses are a label too, apart from the blank.
"""

from collections.abc import Sequence

import numpy as np
from tqdm import tqdm

from huamei.corpus.align import Example
from huamei.corpus.align.hmm import PHONE_INDEX, SILENCE, Chain, best_path
from huamei.corpus.align.network import Network, bands, features, mean_spectrum
from huamei.corpus.align.trainable import Trainable, sample, spread, torch
from huamei.text.tokens import PAUSES, PHONES
from huamei.text.units import Token

_BLANK, _PAUSE = SILENCE, len(PAUSES) - 1  # the search may skip the first, as it does a silence
_EPOCHS, _FEWEST_STEPS = 8, 80
_GUIDED_STEPS = 25  # of even durations, or a small corpus is learnt by heart, with any timing
_BATCH_FRAMES = 1200
_PRIOR = 0.5  # its power; at 1, rare phones would take their neighbours' frames
_PRIOR_MEMORY = 0.9  # from one step to the next


class CtcNetwork(Network):
    """Its outputs are the blank, a pause and the phones."""

    def durations(self, mel: np.ndarray, tokens: Sequence[Token]) -> np.ndarray | None:
        """The two labels beside a run of blanks share it, but a pause takes all of it."""
        state = np.full(2 * len(tokens) - 1, _BLANK)
        state[::2] = labels = _labels(tokens)
        path = best_path(self.scores(bands(mel)), Chain(state, np.arange(len(state)) // 2))
        if path is None:
            return None
        lengths = np.bincount(path)
        share = (1 - np.diff(1 * (labels == _PAUSE))) / 2  # that the first of the two gets
        edges = lengths.cumsum()[:-1:2] + (share * lengths[1::2]).astype(int)
        return np.diff(edges, prepend=0, append=len(path))


load = CtcNetwork.load


def fit(examples: Sequence[Example]) -> CtcNetwork:
    items = sorted(sample(examples), key=lambda item: len(item[0]))
    usual = np.mean([mean_spectrum(magnitudes) for magnitudes, _ in items], 0)
    numbers = np.cumsum([len(magnitudes) for magnitudes, _ in items]) // _BATCH_FRAMES
    batches = [np.flatnonzero(numbers == number) for number in np.unique(numbers)]
    epochs, random = max(_EPOCHS, _FEWEST_STEPS // len(batches)), np.random.default_rng(0)
    order = np.concatenate([random.permutation(len(batches)) for _ in range(epochs)])
    model, shares = Trainable(len(PHONES), len(order)), torch.full([len(PHONES)], 1 / len(PHONES))
    for step, number in enumerate(tqdm(order, "Training the aligner", disable=None, leave=False)):
        batch = [items[at] for at in batches[number]]
        frames = len(batch[-1][0])
        sounds = [np.pad(sound, ((0, frames - len(sound)), (0, 0)), "edge") for sound, _ in batch]
        labels = [_labels(tokens) for _, tokens in batch]
        x = torch.from_numpy(np.stack([features(sound, usual) for sound in sounds]))
        logs = model(x).log_softmax(2)
        shares = shares.lerp(logs.detach().exp().mean((0, 1)), 1 - _PRIOR_MEMORY)
        log_prior = _PRIOR * (shares + 1e-3).log()
        if step < _GUIDED_STEPS:
            even = np.stack([spread(*pair, _PAUSE) for pair in zip(labels, sounds, strict=True)])
            model.learn(torch.nn.functional.nll_loss(logs.mT, torch.from_numpy(even)))
        else:
            model.learn(_loss(logs - log_prior, labels))
    return CtcNetwork({**model.weights(), "usual": usual, "log_prior": log_prior.numpy()})


def _loss(scores: torch.Tensor, labels: list[np.ndarray]) -> torch.Tensor:
    """`scores` is (batch, frames, labels). Padding repeats the last frame, of the final pause."""
    batch, frames, _ = scores.shape
    loss = torch.nn.functional.ctc_loss(
        scores.transpose(0, 1),
        torch.from_numpy(np.concatenate(labels)),
        torch.full([batch], frames),
        torch.tensor([len(own) for own in labels]),
        _BLANK,
        "sum",
    )
    # PyTorch adds exp(scores) to the gradient, which cancels only if they are probabilities.
    return (loss - scores.exp().sum()) / (batch * frames)


def _labels(tokens: Sequence[Token]) -> np.ndarray:
    return np.array([max(_PAUSE, PHONE_INDEX[token.phone]) for token in tokens])
