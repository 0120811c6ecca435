"""Characters in place of phones, for a voice that was trained on spelt data."""

from collections.abc import Container, Iterable, Sequence
from itertools import groupby

from huamei.text.tokens import INSIDE, sounds
from huamei.text.units import Token, Unit

UNKNOWN = "<unknown>"  # a voice reads characters if, and only if, this is among its symbols

# One fixed tone for each language tells the network the language, and nothing of the reading.
_SAMPLES = {"zh": "a5", "yue": "aa1", "en": "B"}


def letters(unit: Unit) -> list[str]:
    return [c for c in unit.text.lower() if c.isalnum()] or [UNKNOWN]


def spell(tokens: Iterable[Token], units: Sequence[Unit], known: Container[str]) -> list[Token]:
    """Replace each unit's phones with its characters. Pauses and boundaries stay."""
    spelt: list[Token] = []
    for index, group in groupby(tokens, lambda token: token.unit):
        if index < 0:
            spelt += group
            continue
        unit, (*_, last) = units[index], group
        for letter in letters(unit):
            sample = "AA0" if unit.lang == "en" and letter in "aeiouy" else _SAMPLES[unit.lang]
            tone = sounds(sample, unit.lang)[0][1]
            spelt.append(Token(letter if letter in known else UNKNOWN, tone, INSIDE, index))
        spelt[-1] = spelt[-1]._replace(boundary=last.boundary)
    return spelt
