"""Train the tone score's classifier on real recordings, and check it on speakers it has not seen.

    python recipes/tones.py DATA -o src/huamei/evaluation/data/tones.npz

DATA is `huamei prepare`'s output. Augmented copies, *-synthetic and *-teacher are left out.
A quarter of each corpus's speakers, drawn by a hash of their names, are unseen. Hambaanglaang has
an id for each story, and one reader may have several, so its ids are grouped by pitch: all those
under 195 Hz, where the widest gap lies, are unseen.
"""

import argparse
import json
from collections import defaultdict
from pathlib import Path
from zlib import crc32

import numpy as np
import torch
from torch import nn

from huamei.corpus.prepared import Clip, Prepared
from huamei.evaluation import tones
from huamei.evaluation.tones import POINTS, TONE_IDS, Contours, ToneModel, tone_pairs, tone_score
from huamei.text.units import Lang

STORIES, LOW_READERS = "yue-hambaanglaang", 195  # Hz
WIDTHS, BATCH = (192, 96), 256
# Cantonese has a tenth of the data.
STEPS, DROPOUT = {"zh": 4000, "yue": 1200}, {"zh": 0.1, "yue": 0.3}

Speakers = dict[tuple[str, str], list[Contours]]  # by corpus and name


def is_unseen(clips: list[Clip]) -> bool:
    if clips[0].corpus == STORIES:
        return np.exp(np.mean([clip.mean_log_f0 for clip in clips])) < LOW_READERS
    return crc32(clips[0].speaker.encode()) % 4 == 0


def read(data: Prepared, lang: Lang) -> tuple[Speakers, Speakers]:
    """The speakers to train on, and the unseen ones."""
    groups = defaultdict(list)
    for clip in data.clips:
        if (
            clip.lang == lang
            and not clip.augmented
            and not clip.corpus.endswith(("-synthetic", "-teacher"))
        ):
            groups[clip.corpus, clip.speaker].append(clip)

    def contours(clip: Clip) -> Contours:
        frames, syllables = data.load(clip), tones.recorded_syllables(data, clip)
        return tones.cut(frames.log_f0, frames.voiced, data.settings, syllables)

    seen, unseen = {}, {}
    for key, clips in groups.items():
        (unseen if is_unseen(clips) else seen)[key] = [contours(clip) for clip in clips]
    return seen, unseen


def train(speakers: Speakers, lang: Lang) -> list[np.ndarray]:
    torch.manual_seed(0)
    windows = np.concatenate([w for said in speakers.values() for w in tones.features(said)])
    meant = np.concatenate([s.meant(lang) for said in speakers.values() for s in said])
    inputs, labels = torch.tensor(windows[meant > 0]), torch.tensor(meant[meant > 0] - 1)
    print(f"{lang}: trained on {len(labels)} syllables of {len(speakers)} speaker ids")

    network, width = nn.Sequential(nn.Flatten()), inputs[0].numel()
    for outputs in WIDTHS:
        network.extend([nn.Linear(width, outputs), nn.ReLU(), nn.Dropout(DROPOUT[lang])])
        width = outputs
    network.append(nn.Linear(width, len(TONE_IDS[lang])))
    optimizer = torch.optim.AdamW(network.parameters(), weight_decay=0.05, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, 5e-3, total_steps=STEPS[lang])
    for rows in torch.randint(len(labels), (STEPS[lang], BATCH)):
        batch = inputs[rows]
        # Another speaker has another range, and a median found from few words is a little off.
        scale, shift = 0.15 * torch.randn(BATCH, 1, 1), 0.2 * torch.randn(BATCH, 1, 1)
        batch[:, :POINTS] = batch[:, :POINTS] * scale.exp() + shift * batch[:, -1:]
        optimizer.zero_grad()
        nn.functional.cross_entropy(network(batch), labels[rows]).backward()
        optimizer.step()
        schedule.step()
    linear = (layer for layer in network if isinstance(layer, nn.Linear))
    return [torch.vstack([x.weight.T, x.bias]).detach().half().numpy() for x in linear]


def check(model: ToneModel, speakers: Speakers, lang: Lang) -> dict[str, object]:
    def scored(change) -> float:
        changed = ([change(sentence) for sentence in said] for said in speakers.values())
        return tone_score([rows for said in changed for rows in tone_pairs(said, lang, model)])

    pairs = {key: np.concatenate(tone_pairs(said, lang, model)) for key, said in speakers.items()}
    every, random = np.concatenate(list(pairs.values())), np.random.default_rng(0)
    each = [tone_score([rows]) for rows in pairs.values() if len(rows) >= 100]
    return {
        "score": tone_score([every]),
        "syllables": len(every),
        "speakers": len(speakers),
        "quartiles": np.quantile(each, [0.25, 0.5, 0.75]).tolist(),  # of ids with 100 syllables
        "by_corpus": {
            corpus: tone_score([rows for key, rows in pairs.items() if key[0] == corpus])
            for corpus in sorted({corpus for corpus, _ in pairs})
        },
        "by_tone": [tone_score([every[every[:, 0] == tone]]) for tone in np.unique(every[:, 0])],
        "flattened": scored(lambda s: s._replace(pitch=np.zeros_like(s.pitch))),
        "shuffled": scored(lambda s: s._replace(pitch=random.permutation(s.pitch))),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Prepared)
    parser.add_argument("-o", "--output", type=Path, required=True)
    args = parser.parse_args()
    arrays = {"format": np.array(tones.FORMAT)}
    for lang in TONE_IDS:
        seen, unseen = read(args.data, lang)
        layers = train(seen, lang)
        figures = json.dumps(check(ToneModel(layers, {}), unseen, lang))
        print(json.loads(figures, parse_float=lambda figure: round(float(figure), 3)), flush=True)
        arrays |= {f"{lang}.layer{depth}": layer for depth, layer in enumerate(layers)}
        arrays[f"{lang}.unseen"] = np.array(figures)
    np.savez(args.output, **arrays)


if __name__ == "__main__":
    main()
