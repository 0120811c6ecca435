"""Make a copy of prepared data whose tokens are characters: `characters.py DATA OUT`.

A model trained on the copy reads characters. The sound is shared by hard links, not copied.
"""

import argparse
import os
import shutil
from collections import Counter
from dataclasses import replace
from pathlib import Path

import numpy as np

from huamei.corpus.pieces import fitted
from huamei.corpus.prepared import FRAMES, Clip, Prepared, write_index
from huamei.engine.spelling import UNKNOWN, letters, spell
from huamei.errors import CorpusError, HuameiError
from huamei.text import FrontEnd
from huamei.text.tokens import PAUSES
from huamei.text.units import Token, Unit


def spelt_rows(
    data: Prepared, clip: Clip, units: list[Unit], symbols: dict[str, int]
) -> np.ndarray | None:
    """A unit's frames are shared evenly by its characters. None if the text does not fit."""
    rows = data.rows(clip).astype(int)
    spoken, ends = rows[:, 1] > 0, rows[:, 2] > 0
    if ends.sum() != len(units):
        return None
    owners = np.where(spoken, ends.cumsum() - ends, -1).tolist()
    tokens = [
        Token(data.symbols[phone], tone, boundary, owner)
        for (phone, tone, boundary, _), owner in zip(rows.tolist(), owners, strict=True)
    ]
    frames = np.bincount(np.array(owners)[spoken], rows[spoken, 3])
    pauses, spelt = iter(rows[~spoken, 3]), spell(tokens, units, symbols)
    if len(spelt) > clip.frames:
        return None
    counts = Counter(token.unit for token in spelt)
    lengths = [next(pauses) if t.unit < 0 else frames[t.unit] / counts[t.unit] for t in spelt]
    table = [(symbols[token.phone], token.tone, token.boundary) for token in spelt]
    return np.column_stack([table, fitted(np.array(lengths), clip.frames)])


def convert(source: Path, out: Path, fewest: int = 2) -> Prepared:
    """Characters seen fewer times than `fewest` train the symbol for unknown ones."""
    data, front_end = Prepared(source), FrontEnd()
    if out.exists():
        raise CorpusError(f"{out} exists; choose a new folder")
    if UNKNOWN in data.symbols:
        raise CorpusError(f"{source} already holds characters")
    units = {clip: front_end.transcript(clip.text, clip.lang).units for clip in data.clips}
    trained = [clip for clip in data.clips if clip.split == "train" and not clip.augmented]
    seen = Counter(letter for clip in trained for unit in units[clip] for letter in letters(unit))
    names = [*PAUSES, UNKNOWN, *sorted(c for c in seen if seen[c] >= fewest and c != UNKNOWN)]
    symbols = {name: row for row, name in enumerate(names)}
    clips, tables, first = [], [], 0
    for clip in data.clips:
        if (rows := spelt_rows(data, clip, units[clip], symbols)) is not None:
            clips.append(replace(clip, first_token=first, token_count=len(rows)))
            tables.append(rows)
            first += len(rows)
    if not clips:
        raise CorpusError(f"no transcript in {source} has the characters of what is said")
    try:
        shutil.copytree(source / FRAMES, out / FRAMES, copy_function=os.link)
    except OSError as error:
        shutil.rmtree(out, ignore_errors=True)
        raise CorpusError(f"cannot link to {source}; put {out} on the same disk") from error
    statistics = data.mel_mean, data.mel_deviation
    write_index(out, data.settings, names, *statistics, clips, np.concatenate(tables))
    print(f"{len(names)} symbols; kept {len(clips)} of {len(data.clips)} clips")
    return Prepared(out)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("out", type=Path)
    parser.add_argument("--fewest", type=int, default=2, help="times a character must be seen")
    args = parser.parse_args()
    try:
        convert(args.data, args.out, args.fewest)
    except HuameiError as error:
        parser.error(str(error))
