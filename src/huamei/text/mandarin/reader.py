"""A normalised sentence to Mandarin units."""

from collections.abc import Sequence

from huamei.text.pinyin import canonical
from huamei.text.scripts import to_simplified
from huamei.text.units import INSIDE_WORD, WORD, Correction, Normalized, Unit


def is_reading(token: str) -> bool:
    """Whether `token` is one syllable in our spelling, with its tone digit."""
    return canonical(token) == token


def read(sentence: Normalized, corrections: Sequence[Correction] = ()) -> list[Unit]:
    """Units for the Han characters of `sentence`, with offsets into its text."""
    import rjieba
    from pypinyin import Style, lazy_pinyin

    given = {
        c.start + i: syllable for c in corrections for i, syllable in enumerate(c.reading.split())
    }
    units = []
    at = 0
    for word, pos in rjieba.tag(to_simplified(sentence.text)):
        readings = lazy_pinyin(
            word, Style.TONE3, errors=lambda x: [""] * len(x), neutral_tone_with_five=True
        )
        for i, reading in enumerate(readings, at):
            if reading := given.get(i, reading):
                boundary = WORD if i + 1 == at + len(word) else INSIDE_WORD
                units.append(
                    Unit(sentence.text[i], i, i + 1, "zh", reading, reading, boundary, pos)
                )
        at += len(word)
    return units
