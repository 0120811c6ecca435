"""Train the network that guesses unknown English words (about three minutes on one core).

python recipes/english_guess.py cmudict.dict
"""

import argparse
import re
import zlib
from collections import Counter, defaultdict
from pathlib import Path

import numpy as np

from huamei.text.english import guess

EMBEDDING, HIDDEN, BATCH = 16, 448, 512


def read_cmudict(path):
    """Each word's first pronunciation."""
    lines = Path(path).read_text("utf-8").splitlines()
    entries = (line.split(" #")[0].split(" ", 1) for line in lines)
    return {word: phones for word, phones in entries if "(" not in word}


def is_held_out(word):
    """One word in 25, each with its inflections."""
    return zlib.crc32(re.sub(r"(e?s|ed|ing|e)$", "", word).encode()) % 25 == 0


def align(entries):
    """The phones of each letter, by Viterbi training. Words of one shape are aligned together."""
    names = sorted({p.rstrip("012") for _, phones in entries for p in phones})
    ids, n = {name: i for i, name in enumerate(names)}, len(names)
    shapes = defaultdict(list)
    for word, phones in entries:
        shapes[len(word), len(phones)].append((word, phones))
    counts = np.full((26, 1 + n + n * n), 0.01)  # silent, one phone, two phones
    groups = []
    for group in shapes.values():
        letters = np.array([[ord(c) - ord("a") for c in word] for word, _ in group])
        one = np.array([[ids[p.rstrip("012")] for p in phones] for _, phones in group])
        sounds = np.zeros((3, len(group), one.shape[1] + 1), int)  # (width, word, end)
        sounds[1, :, 1:], sounds[2, :, 2:] = 1 + one, 1 + n + one[:, :-1] * n + one[:, 1:]
        groups.append((group, letters, sounds))
        if letters.shape == one.shape:
            np.add.at(counts, (letters, 1 + one), 1)
    counts[:, 0] = counts.sum(axis=1) / 10
    for _ in range(4):
        odds = np.log(counts / counts.sum(axis=1, keepdims=True))
        counts, aligned = np.full_like(counts, 0.01), []
        for group, letters, sounds in groups:
            best = np.full(sounds.shape[1:], -np.inf)
            best[:, 0], steps = 0, []
            for letter in letters.T:
                ways = np.full(sounds.shape, -np.inf)
                for width in range(3):
                    ways[width, :, width:] = best[:, : best.shape[1] - width]
                ways += odds[letter[:, None], sounds]
                best = ways.max(axis=0)
                steps.append(ways.round(6).argmax(axis=0))
            rows, ends = np.arange(len(group)), [np.full(len(group), best.shape[1] - 1)]
            for letter, step in zip(letters.T[::-1], steps[::-1], strict=True):
                width = step[rows, ends[-1]]
                np.add.at(counts, (letter, sounds[width, rows, ends[-1]]), 1)
                ends.append(ends[-1] - width)
            aligned += zip(group, np.array(ends[::-1]).T.tolist(), strict=True)
    return [
        (word, [" ".join(phones[cuts[i] : cuts[i + 1]]) for i in range(len(word))])
        for (word, phones), cuts in aligned
    ]


def examples(aligned, sounds):
    """One row a letter: its window, the earlier choices, the main stresses so far, the answer."""
    ids = {sound: i for i, sound in enumerate(sounds)}
    letters, rest = [], []
    for word, said in aligned:
        if all(sound in ids for sound in said):
            letters.append(guess.windows(word))
            chosen, stresses = [len(sounds)] * guess.HISTORY, 0
            for sound in reversed(said):
                rest.append([*chosen[-guess.HISTORY :], min(stresses, 2), ids[sound]])
                chosen.append(ids[sound])
                stresses += "1" in sound
    return np.hstack([np.concatenate(letters), np.array(rest)]).astype(np.int16)


def train(rows, sounds, epochs):
    import torch
    from torch.nn.functional import cross_entropy, embedding

    torch.manual_seed(0)
    torch.set_flush_denormal(True)
    window = 2 * guess.WINDOW + 1
    w = {
        "letters": torch.randn(27, EMBEDDING),
        "choices": torch.randn(sounds + 1, EMBEDDING),
        "stresses": torch.zeros(3, HIDDEN),
        "from_letters": torch.randn(window * EMBEDDING, HIDDEN) * 0.03,
        "from_choices": torch.randn(guess.HISTORY * EMBEDDING, HIDDEN) * 0.03,
        "hidden": torch.randn(HIDDEN, HIDDEN) * 0.03,
        "hidden_bias": torch.zeros(HIDDEN),
        "output": torch.randn(HIDDEN, sounds) * 0.02,
        "output_bias": torch.zeros(sounds),
    }
    weights = [weight.requires_grad_() for weight in w.values()]
    optimizer = torch.optim.AdamW(weights, weight_decay=0.1, fused=True)
    batches = len(rows) // BATCH
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimizer, 4e-3, total_steps=epochs * batches, pct_start=0.05, anneal_strategy="linear"
    )
    rows = torch.from_numpy(rows)
    for epoch in range(epochs):
        total = 0.0
        for batch in torch.randperm(len(rows))[: batches * BATCH].view(batches, BATCH):
            x = rows[batch].long()
            hidden = torch.relu(
                embedding(x[:, :window], w["letters"]).flatten(1) @ w["from_letters"]
                + embedding(x[:, window:-2], w["choices"]).flatten(1) @ w["from_choices"]
                + embedding(x[:, -2], w["stresses"])
            )
            hidden = hidden + torch.relu(hidden @ w["hidden"] + w["hidden_bias"])
            loss = cross_entropy(hidden @ w["output"] + w["output_bias"], x[:, -1])
            optimizer.zero_grad()
            loss.backward()
            optimizer.step()
            schedule.step()
            total += loss.item()
        print(f"epoch {epoch + 1}: loss {total / batches:.3f}", flush=True)
    return {name: weight.detach().half().numpy() for name, weight in w.items()}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cmudict", type=Path)
    parser.add_argument("--epochs", type=int, default=6)
    args = parser.parse_args()
    entries = [
        (word, phones.split())
        for word, phones in read_cmudict(args.cmudict).items()
        if re.fullmatch("[a-z]{3,}", word) and not is_held_out(word)
    ]
    aligned = align([(word, phones) for word, phones in entries if len(phones) <= len(word) + 1])
    counts = Counter(sound for _, said in aligned for sound in said)
    sounds = sorted(sound for sound, count in counts.items() if count >= 25)
    print(f"{len(aligned)} words, {len(sounds)} sounds; for example {aligned[5000]}", flush=True)
    weights = train(examples(aligned, sounds), len(sounds), args.epochs)
    stressed = np.array(["1" in sound for sound in sounds])
    np.savez(guess.WEIGHTS, sounds=np.array(sounds), stressed=stressed, **weights)


if __name__ == "__main__":
    main()
