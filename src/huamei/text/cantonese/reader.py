"""A normalised sentence to Cantonese units."""

import re
from collections.abc import Sequence
from itertools import pairwise

from huamei.text.cantonese.context import readings
from huamei.text.cantonese.words import Word, segment, standard
from huamei.text.units import INSIDE_WORD, WORD, Correction, Normalized, Unit

_SYLLABLE = re.compile(
    r"(?:(?:[gk]w|ng|[bpmfdtnlgkhwzcsj])?"
    r"(?:(?:aa|a|e)(?:ng|[iumnptk])?|i(?:ng|[umnptk])?|o(?:ng|[iumnptk])?|u(?:ng|[imnptk])?"
    r"|oe(?:ng|[tk])?|eo[int]|yu[nt]?)|h?(?:m|ng))[1-6]"
)


def is_reading(token: str) -> bool:
    """Whether this is one jyutping syllable with its tone."""
    return _SYLLABLE.fullmatch(token) is not None


def read(sentence: Normalized, corrections: Sequence[Correction] = ()) -> list[Unit]:
    """A unit for each syllable of the Han characters, with offsets into the sentence's text.

    A character that is said as two syllables (卅, 瓩) gives two units with the same span.
    """
    text = standard(sentence.text)
    given = {c.start: c for c in corrections}
    cuts = {0, len(text), *given, *(c.end for c in corrections)}
    cuts.update(at + side for at in sentence.literal for side in (0, 1))
    cuts.difference_update(at for c in corrections for at in range(c.start + 1, c.end))
    words = []
    for start, end in pairwise(sorted(cuts)):
        found = segment(text[start:end])
        words += [Word(text[start:end], "", 0, found[-1].pos)] if start in given else found
    units, start = [], 0
    for word, reading in zip(words, readings(text, words), strict=True):
        if start in given:
            reading = given[start].reading
        elif start in sentence.literal:
            reading = word.reading
        syllables = reading.split()
        for i, syllable in enumerate(syllables):
            at = start + min(i, len(word.spelling) - 1)
            boundary = WORD if i + 1 == len(syllables) else INSIDE_WORD
            character = sentence.text[at]
            units.append(Unit(character, at, at + 1, "yue", syllable, syllable, boundary, word.pos))
        start += len(word.spelling)
    return units
