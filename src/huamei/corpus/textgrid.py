"""Praat TextGrids: taking their times in place of the aligner's, and writing ours."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

import numpy as np
from praatio import textgrid
from praatio.utilities.errors import PraatioException

from huamei.audio.files import atomic_path
from huamei.corpus.utterance import Unusable
from huamei.text.tables import HAN
from huamei.text.units import Token, Unit

_PAUSE = re.compile(r"sil\w?|sp\d?|pau|<(eps|sil)>|[\W_]*", re.IGNORECASE)
_PIECE = re.compile(rf"[{HAN}]|(?:(?![{HAN}])[\w'’])+")  # a character, or a word of letters
_PINYIN_PART = re.compile(r"([a-z]{1,2})|[a-z]+[1-6]")
_REASON = "unusable TextGrid"


class Interval(NamedTuple):
    start: float
    end: float
    label: str


@dataclass
class TextGrid:
    """The intervals that are not pauses. Either tier may be empty."""

    words: list[Interval]
    phones: list[Interval]

    def text(self) -> str:
        joined = " ".join(word.label for word in self.words or _syllables(self.phones))
        return re.sub(f"(?<=[{HAN}]) (?=[{HAN}])", "", joined)

    def windows(self, units: Sequence[Unit], tokens: Sequence[Token]) -> tuple[np.ndarray, bool]:
        """The seconds that each token must keep to, (tokens, 2), and whether it fills them.

        Phones that match ours one to one are taken as they are. Another phone set still gives
        the edges of its words or syllables, and leaves what is inside them to the aligner.
        """
        spoken = [at for at, token in enumerate(tokens) if token.unit >= 0]
        exact = len(self.phones) == len(spoken)
        if exact:
            intervals = self.phones
        elif by_unit := _by_unit(self.words, units) or _by_unit(_syllables(self.phones), units):
            intervals = [by_unit[tokens[at].unit] for at in spoken]
        else:
            raise Unusable(
                _REASON,
                f"its {len(self.words)} words and {len(self.phones)} phones do not match the "
                f"text's {len(units)} words or syllables and {len(spoken)} phones",
            )
        windows = np.zeros((len(tokens), 2))
        windows[spoken] = [interval[:2] for interval in intervals]
        for at in set(range(len(tokens))) - set(spoken):
            before = windows[at - 1, 1] if at else 0
            windows[at] = before, windows[at + 1, 0] if at + 1 < len(tokens) else np.inf
        return windows, exact


def read_textgrid(path: Path) -> TextGrid:
    try:
        grid = textgrid.openTextgrid(str(path), False, "silence", "rename")
    except (OSError, ValueError, LookupError, AttributeError, PraatioException) as error:
        raise Unusable(_REASON, f"cannot read {path} as a TextGrid in UTF-8 or UTF-16") from error
    tiers = {
        tier.name.lower(): [Interval(*e) for e in tier.entries if not _PAUSE.fullmatch(e.label)]
        for tier in grid.tiers
        if isinstance(tier, textgrid.IntervalTier)
    }
    words = next((t for name, t in tiers.items() if "word" in name or "syllab" in name), None)
    phones = next((tier for name, tier in tiers.items() if "phon" in name), None)
    if words is None and phones is None:  # tiers with other names: the finest holds the phones
        ordered = sorted(tiers.values(), key=len)
        words, phones = (ordered[-2] if len(ordered) > 1 else []), (ordered[-1] if ordered else [])
    if not (words or phones):
        raise Unusable(_REASON, f"{path} has no labelled intervals")
    return TextGrid(words or [], phones or [])


def write_textgrid(
    path: Path, units: Sequence[Unit], tokens: Sequence[Token], edges: np.ndarray
) -> None:
    """`edges` is the second at which each token starts, and then the end of the last."""
    times = edges.round(5).tolist()
    spoken = [(at, token) for at, token in enumerate(tokens) if token.unit >= 0]
    phones = [(times[at], times[at + 1], token.phone) for at, token in spoken]
    words = []
    for index, members in groupby(spoken, lambda pair: pair[1].unit):
        places = [at for at, _ in members]
        words.append((times[places[0]], times[places[-1] + 1], units[index].text or "?"))
    grid = textgrid.Textgrid(times[0], times[-1])
    for name, entries in ("words", words), ("phones", phones):
        grid.addTier(textgrid.IntervalTier(name, entries, times[0], times[-1]))
    path.parent.mkdir(parents=True, exist_ok=True)
    with atomic_path(path) as temporary:
        grid.save(str(temporary), "long_textgrid", includeBlankSpaces=True)


def _syllables(phones: list[Interval]) -> list[Interval]:
    """Join each pinyin initial to its final. Empty if the labels are anything else."""
    syllables: list[Interval] = []
    initial = None
    for phone in phones:
        if not (part := _PINYIN_PART.fullmatch(phone.label)):
            return []
        if initial:
            phone = Interval(initial.start, phone.end, initial.label + phone.label)
        initial = phone if part[1] else None
        syllables += [] if initial else [phone]
    return syllables


def _by_unit(words: list[Interval], units: Sequence[Unit]) -> list[Interval] | None:
    """The stretch that holds each unit, if the words add up to the units."""
    slots = [word for word in words for _ in _PIECE.findall(word.label)]
    if len(slots) == len(units):
        return slots
    ends = np.cumsum([max(1, len(_PIECE.findall(unit.text))) for unit in units])
    if len(slots) != ends[-1]:
        return None
    starts = [0, *ends[:-1]]
    return [slots[a]._replace(end=slots[b - 1].end) for a, b in zip(starts, ends, strict=True)]
