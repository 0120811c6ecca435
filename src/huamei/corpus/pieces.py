"""Cutting an aligned recording into the pieces that are trained on."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise

import numpy as np

from huamei.corpus.align.hmm import PHONE_INDEX
from huamei.corpus.utterance import Utterance
from huamei.text.tokens import PHONES
from huamei.text.units import Lang, Sentence, Token, Unit

# In frames of the default settings, 10.7 ms.
EDGE = 10  # silence kept at each end
FEWEST, MOST = 40, 800  # in a piece
LONGEST_PHONE = 94
_LONG_PAUSE = 38  # always parts two pieces
_HEARD, _HEARD_MARK = 10, 3  # a shorter gap is a stop's closure, not a pause

_OPENING = "“‘「『《〈（([【"
_BREAK_MARK = re.compile(r"(?<=\S)#[1-4](?!\d)")


@dataclass(slots=True)
class Piece:
    """A stretch of an utterance's frames, from "^" to a pause."""

    utterance: Utterance
    id: str
    text: str
    lang: Lang
    first_frame: int
    rows: np.ndarray  # (tokens, 4) int16: phone, tone, boundary, duration
    owners: np.ndarray = field(default_factory=lambda: np.zeros(0))  # (tokens,) as Token.unit
    units: Sequence[Unit] = ()
    mean_log_f0: float = 0.0
    augmented: str = ""

    @property
    def frames(self) -> int:
        return int(self.rows[:, 3].sum())

    @property
    def stretch(self) -> slice:
        return slice(self.first_frame, self.first_frame + self.frames)

    def tokens(self) -> list[Token]:
        rows = zip(self.rows.tolist(), self.owners.tolist(), strict=True)
        return [Token(PHONES[phone], tone, end, unit) for (phone, tone, end, _), unit in rows]


def cut(
    utterance: Utterance, sentence: Sentence, tokens: Sequence[Token], durations: np.ndarray
) -> list[Piece]:
    """`tokens` start and end with a pause, and those between may have no frames."""
    edges = np.concatenate([[0], np.cumsum(durations)])
    pauses = np.array([token.unit < 0 for token in tokens])
    last = len(tokens) - 1
    cuts = sorted({0, last, *np.flatnonzero(pauses & (durations > _LONG_PAUSE)).tolist()})
    spans = [span for a, b in pairwise(cuts) for span in _halved(a, b, edges, durations * pauses)]
    pieces = []
    for number, (a, b) in enumerate(spans, 1):
        head, tail = (min(EDGE, durations[at] // (1 if at in (0, last) else 2)) for at in (a, b))
        first, end = tokens[a + 1].unit, tokens[b - 1].unit + 1
        rows, carried = [(PHONE_INDEX["^"], 0, 0, head, -1)], 0
        for token, frames in zip(tokens[a + 1 : b], durations[a + 1 : b], strict=True):
            if token.unit < 0 and frames < (_HEARD if token.phone == "_" else _HEARD_MARK):
                carried = frames
            else:
                sound = PHONE_INDEX[token.phone], token.tone, token.boundary
                rows.append((*sound, frames + carried, max(-1, token.unit - first)))
                carried = 0
        rows.append((PHONE_INDEX[tokens[b].phone], 0, 0, tail, -1))
        name = utterance.id if len(spans) == 1 else f"{utterance.id}+{number}"
        text, units = _text(sentence, first, end), sentence.units[first:end]
        table = np.array(rows).clip(max=np.iinfo(np.int16).max).astype(np.int16)
        start = int(edges[a + 1] - head)
        pieces.append(
            Piece(utterance, name, text, sentence.lang, start, table[:, :4], table[:, 4], units)
        )
    return pieces


def fitted(durations: np.ndarray, frames: int, least: np.ndarray | int = 1) -> np.ndarray:
    """Durations in proportion to these that sum to `frames`, each at least `least`."""
    floors = np.cumsum(np.broadcast_to(least, len(durations)))
    ends = np.rint(np.cumsum(durations) * frames / durations.sum()).astype(int)
    spare = np.maximum.accumulate((ends - floors).clip(0, frames - floors[-1]))
    return np.diff(spare + floors, prepend=0)


def _halved(a: int, b: int, edges: np.ndarray, gaps: np.ndarray) -> Iterator[tuple[int, int]]:
    """Part the tokens from pause `a` to pause `b` at long, central gaps until each part fits."""
    start, end = edges[a + 1], edges[b]
    room = np.minimum(edges[a + 1 : b] - start, end - edges[a + 2 : b + 1])
    merit = gaps[a + 1 : b] * np.sqrt(room) * (gaps[a + 1 : b] >= 2) * (room >= FEWEST)
    if end - start + 2 * EDGE <= MOST or not merit.any():
        yield a, b
        return
    middle = a + 1 + int(merit.argmax())
    yield from _halved(a, middle, edges, gaps)
    yield from _halved(middle, b, edges, gaps)


def _text(sentence: Sentence, first: int, end: int) -> str:
    """The text of some units as it was typed; spelt out, if a cut falls inside a number."""
    units, source = sentence.units, sentence.source
    if any(0 < at < len(units) and units[at].start < units[at - 1].end for at in (first, end)):
        gap = {"en": " "}
        return "".join(u.text + u.mark + gap.get(u.lang, "") for u in units[first:end]).strip()

    def before(at: int) -> int:
        if at in (0, len(units)):
            return len(source) if at else 0
        between = source[units[at - 1].end : units[at].start]
        opening = _OPENING + ("\"'" if " " in between else "")
        return units[at - 1].end + len(between.rstrip(opening))

    return _BREAK_MARK.sub("", source[before(first) : before(end)]).strip()
