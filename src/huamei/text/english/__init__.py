"""Latin-letter words to ARPAbet."""

import re
from collections.abc import Sequence
from functools import cache
from pathlib import Path

from huamei.text.units import Correction, Normalized, Unit

_PHONE = re.compile(
    r"(?:A[AEHOWY]|E[HRY]|I[HY]|O[WY]|U[HW])[012]|[CDJSTZ]H|HH|NG|[BDFGKLMNPRSTVWYZ]"
)


def is_reading(token: str) -> bool:
    """Whether this is one ARPAbet phone; a vowel needs its stress digit."""
    return _PHONE.fullmatch(token) is not None


@cache
def _lexicon() -> dict[str, str]:
    lines = Path(__file__).with_name("cmudict.dict").read_text("utf-8").splitlines()
    return dict(line.split(" #")[0].split(" ", 1) for line in lines)


def read(sentence: Normalized, corrections: Sequence[Correction] = ()) -> list[Unit]:
    """One unit for each Latin-letter word of the sentence."""
    text, lexicon = sentence.text, _lexicon()
    found = list(corrections)
    for start, end, _ in corrections:
        text = text[:start] + " " * (end - start) + text[end:]
    for match in re.finditer(r"[A-Za-z]+(?:'[A-Za-z]+)*", text):
        word = match[0].lower()
        reading = lexicon.get(word) or " ".join(lexicon[c + "."] for c in word if c != "'")
        found.append(Correction(*match.span(), reading))
    return [Unit(sentence.text[a:b], a, b, "en", r, r) for a, b, r in sorted(found)]
