"""Han characters to jyutping."""

import re
from collections.abc import Sequence

from huamei.text.units import Correction, Normalized, Unit

_SYLLABLE = re.compile(
    r"(?:(?:[gk]w|ng|[bpmfdtnlgkhwzcsj])?"
    r"(?:(?:aa|a|e)(?:ng|[iumnptk])?|i(?:ng|[umnptk])?|o(?:ng|[iumnptk])?|u(?:ng|[imnptk])?"
    r"|oe(?:ng|[tk])?|eo[int]|yu[nt]?)|h?(?:m|ng))[1-6]"
)


def is_reading(token: str) -> bool:
    """Whether this is one jyutping syllable with its tone."""
    return _SYLLABLE.fullmatch(token) is not None


def read(sentence: Normalized, corrections: Sequence[Correction] = ()) -> list[Unit]:
    """One unit for each syllable of the sentence's Han characters."""
    import ToJyutping

    readings = [reading or "" for _, reading in ToJyutping.get_jyutping_list(sentence.text)]
    for start, end, reading in corrections:
        readings[start:end] = reading.split()
    return [
        Unit(sentence.text[i], i, i + 1, "yue", syllable, syllable)
        for i, reading in enumerate(readings)
        for syllable in reading.split()
    ]
