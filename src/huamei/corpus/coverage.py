"""Which of a language's sounds and tones the training clips hold."""

import tomllib
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np

from huamei.corpus.prepared import Prepared
from huamei.text.tokens import INSIDE, sounds
from huamei.text.units import LANGUAGES, Lang

RARE = 5  # times heard
TONE_IDS: dict[Lang, range] = {"zh": range(1, 6), "yue": range(6, 12), "en": range(12, 16)}


class Coverage(NamedTuple):
    lang: Lang
    missing: list[str]  # phones, each with an example
    rare: list[str]
    tones: dict[int, int]  # syllables of each tone, as pinyin or jyutping numbers them


def examples(lang: Lang) -> dict[str, str]:
    """Each phone of a language, and a word that has it."""
    table = tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))
    found: dict[str, str] = {}
    for word, reading in (pair.split("=") for pair in table[lang].split()):
        for phone, _ in sounds(reading, lang):
            found.setdefault(phone, f"{word} {reading}")
    return found


def coverage(data: Prepared) -> Iterator[Coverage]:
    """For each language that is heard, if only as a word in another's sentence."""
    clips = [clip for clip in data.clips if clip.split == "train" and not clip.augmented]
    rows = np.concatenate([data.rows(clip) for clip in clips])
    for lang in LANGUAGES:
        own = rows[np.isin(rows[:, 1], TONE_IDS[lang])]
        if not len(own):
            continue
        counts = np.bincount(own[:, 0], minlength=len(data.symbols))
        heard = {
            f"{p} ({word})": counts[data.symbols.index(p)] for p, word in examples(lang).items()
        }
        syllables = own[own[:, 2] != INSIDE, 1]
        tones = {n: int((syllables == tone).sum()) for n, tone in enumerate(TONE_IDS[lang], 1)}
        yield Coverage(
            lang,
            [name for name, count in heard.items() if not count],
            [name for name, count in heard.items() if 0 < count < RARE],
            {} if lang == "en" else tones,
        )
