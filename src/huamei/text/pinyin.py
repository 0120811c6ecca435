"""The spelling of Mandarin syllables: lower case, `v` for ü, and a tone digit (5 is neutral)."""

import re
import unicodedata
from functools import cache
from pathlib import Path

_TONE_MARKS = {"\u0304": "1", "\u0301": "2", "\u030c": "3", "\u0306": "3", "\u0300": "4"}
_TONE_MARK = re.compile(f"[{''.join(_TONE_MARKS)}]")
_SPELLING = re.compile("([a-z]+)([0-5]?)(r?)")  # erhua is written both nar3 and na3r


@cache
def syllables() -> frozenset[str]:
    """Every syllable, without tone or erhua."""
    path = Path(__file__).parent / "mandarin" / "data" / "syllables.txt"
    return frozenset(path.read_text(encoding="utf-8").split())


def canonical(syllable: str) -> str | None:
    """Our spelling of hǎo, HAO3, lü4, lu:4, nar3 or a toneless de; None if it is not pinyin."""
    text = unicodedata.normalize("NFKD", syllable.strip()).lower()
    marks = _TONE_MARK.findall(text)
    text = _TONE_MARK.sub("", text).replace("u\u0308", "v").replace("u:", "v")
    match = _SPELLING.fullmatch(text.replace("ɑ", "a").replace("ɡ", "g"))
    if not match or len(marks) + bool(match[2]) > 1:
        return None
    letters = re.sub("^([jqxy])v", r"\1u", re.sub("^([ln])ue", r"\1ve", match[1])) + match[3]
    if letters not in syllables() and (
        letters == "err" or letters.removesuffix("r") not in syllables()
    ):
        return None
    return letters + (_TONE_MARKS[marks[0]] if marks else match[2].replace("0", "5") or "5")
