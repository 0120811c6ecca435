"""A small network that guesses the phones of a word that no lexicon has.

Each letter stands for none, one or two phones. Letters are read from last to first, because
endings decide stress, and each sees a window of letters and the choices already made.
"""

from functools import cache, lru_cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

WEIGHTS = Path(__file__).with_name("data") / "guess.npz"
WINDOW = 7  # letters seen on each side
HISTORY = 5  # earlier choices seen
BEAM = 5
BLOCK = 64  # columns of a weight matrix that are multiplied at once
LONGEST = 30  # letters; longer words are guessed in pieces


def windows(word: str) -> NDArray[np.int64]:
    """(letters, 2 * WINDOW + 1) ids for a word of a to z, last letter first; 0 is outside it."""
    ids = np.pad([ord(letter) - ord("a") + 1 for letter in reversed(word)], WINDOW)
    return np.lib.stride_tricks.sliding_window_view(ids, 2 * WINDOW + 1)


@cache
def _weights() -> dict[str, np.ndarray]:
    with np.load(WEIGHTS) as stored:
        w = {k: v.astype(np.float32) if v.dtype == np.float16 else v for k, v in stored.items()}
    w["input"] = np.vstack([w.pop("from_letters"), w.pop("from_choices")])
    for name in "input", "hidden":
        w[name] = np.stack(np.hsplit(w[name], w[name].shape[1] // BLOCK))
    return w


def _product(rows: np.ndarray, blocks: np.ndarray) -> np.ndarray:
    """(beams, inputs) by (blocks, inputs, BLOCK) to (beams, outputs).

    BLAS shares a larger product among threads, which is many times slower on a busy machine.
    """
    return (rows @ blocks).swapaxes(0, 1).reshape(len(rows), -1)


@lru_cache(4096)
def _search(word: str) -> str:
    w = _weights()
    chosen = np.full((BEAM, HISTORY), len(w["sounds"]))  # (beams, steps)
    stresses, scores = np.zeros(BEAM, np.int64), np.array([0.0] + [-np.inf] * (BEAM - 1))
    for letters in w["letters"][windows(word)].reshape(len(word), 1, -1):
        history = w["choices"][chosen[:, -HISTORY:]].reshape(BEAM, -1)
        seen = np.hstack([letters.repeat(BEAM, axis=0), history])
        hidden = np.maximum(_product(seen, w["input"]) + w["stresses"][stresses], 0)
        hidden += np.maximum(_product(hidden, w["hidden"]) + w["hidden_bias"], 0)
        logits = hidden @ w["output"] + w["output_bias"]
        logits -= logits.max(axis=1, keepdims=True)
        totals = logits + (scores - np.log(np.exp(logits).sum(axis=1)))[:, None]
        best = np.argpartition(totals, -BEAM, axis=None)[-BEAM:]
        beams, sounds = np.unravel_index(best, totals.shape)
        scores = totals[beams, sounds]
        chosen = np.column_stack([chosen[beams], sounds])
        stresses = np.minimum(stresses[beams] + w["stressed"][sounds], 2)
    scores -= 5 * (stresses != 1)  # a word has one main stress
    return " ".join(filter(None, w["sounds"][chosen[scores.argmax(), HISTORY:][::-1]]))


def guess(word: str) -> str:
    """ARPAbet for a word of the letters a to z; empty if the network hears none of them."""
    pieces = (_search(word[i : i + LONGEST]) for i in range(0, len(word), LONGEST))
    return " ".join(filter(None, pieces))
