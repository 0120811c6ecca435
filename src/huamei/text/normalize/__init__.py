"""Text as typed -> text with everything spelt out, and where each character came from."""

import re

from huamei.text.normalize import numerals
from huamei.text.units import Lang, Normalized

__all__ = ["normalize", "say_as"]


def normalize(text: str, lang: Lang) -> Normalized:
    """Spell out one sentence."""
    out = Normalized("", [])
    for m in re.finditer(r"(?s)(\d{1,16})(?:\.(\d+))?(%)?|.", text):
        said = m[0]
        if m[1] and lang == "en":
            said = numerals.english(int(m[1]))
            said += " point " + " ".join(numerals.ONES[int(d)] for d in m[2]) if m[2] else ""
            said += " percent" if m[3] else ""
        elif m[1]:
            two, wan, yi, point = "两万亿点" if lang == "zh" else "兩萬億點"
            said = ("百分之" if m[3] else "") + numerals.chinese(int(m[1]), two, wan, yi)
            said += point + "".join(numerals.HAN[int(d)] for d in m[2]) if m[2] else ""
        for char in said:
            if char == numerals.BY_NAME:
                out.literal.add(len(out.spans))
            else:
                out.text += char
                out.spans.append(m.span())
    return out


def say_as(text: str, interpret_as: str, format: str | None, lang: Lang) -> Normalized:
    """Spell out the content of an SSML `say-as` element."""
    return normalize(text, lang)
