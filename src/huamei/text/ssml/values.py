"""The values of SSML's attributes."""

import math
import re
from collections.abc import Mapping

from huamei.errors import TextError
from huamei.text.tables import table
from huamei.text.units import Delivery, Lang

_QUANTITY = re.compile(r"([+-]?)(\d{1,9}(?:\.\d*)?|\.\d+)\s*(%|[a-z]*)")
_USUAL_PITCH = 200  # Hz; what a change in Hz is measured against, as the speaker is not known here
_EXAMPLES = {
    "time": "500ms or 2s",
    "rate": "120%, +20% or 1.2",
    "pitch": "+2st, -10% or +20Hz",
    "volume": "+6dB or -50%",
}


def _refuse(name: str, value: str) -> TextError:
    choices = [*table("ssml").get(name, ()), *filter(None, [_EXAMPLES.get(name)])]
    return TextError(f"{name}={value[:40]!r} is not valid; write {', '.join(choices)}")


def _quantity(name: str, value: str) -> float:
    text = value.strip().lower()
    if text in table("ssml").get(name, ()):
        return float(table("ssml")[name][text])
    if match := _QUANTITY.fullmatch(text):
        sign, unit, number = match[1], match[3], float(match[1] + match[2])
        ratio = bool(sign) + number / (_USUAL_PITCH if unit == "hz" else 100)
        match name, unit:
            case ("time", "s" | "ms") if number >= 0:
                return number / 1000 if unit == "ms" else number
            case ("rate", "") if number > 0:
                return number
            case ("rate", "%") if ratio > 0:
                return ratio
            case ("pitch", "st") | ("volume", "db"):
                return number
            case ("pitch" | "volume", "%" | "hz") if number == 0:
                return 0.0
            case ("pitch", "%" | "hz") if ratio > 0:
                return 12 * math.log2(ratio)
            case ("volume", "%") if ratio > 0:
                return 20 * math.log10(ratio)
    raise _refuse(name, value)


def break_seconds(attributes: Mapping[str, str]) -> float | None:
    """None for a break of no strength, which leaves the sentence whole."""
    if "time" in attributes:
        return _quantity("time", attributes["time"])
    return _quantity("strength", attributes.get("strength", "medium")) or None


def prosody(attributes: Mapping[str, str], outer: Delivery) -> Delivery:
    """Nested elements add up; `default` undoes the outer ones."""
    rate, pitch, volume = (attributes.get(name, "medium") for name in ("rate", "pitch", "volume"))
    return outer._replace(
        speed=1.0 if rate == "default" else outer.speed * _quantity("rate", rate),
        pitch=0.0 if pitch == "default" else outer.pitch + _quantity("pitch", pitch),
        volume=0.0 if volume == "default" else outer.volume + _quantity("volume", volume),
    )


def language(tag: str) -> Lang:
    first, *rest = re.split("[-_]", tag.strip().lower())
    if first == "yue" or (first == "zh" and "cmn" not in rest and {"yue", "hk", "mo"} & {*rest}):
        return "yue"
    if first in ("zh", "cmn", "en"):
        return "en" if first == "en" else "zh"
    raise TextError(f"xml:lang={tag[:40]!r} is not spoken; write zh-CN, yue, zh-HK or en-US")


def alphabet(name: str) -> Lang:
    lang: Lang | None = table("ssml")["alphabet"].get(name.strip().lower())
    if not lang:
        raise TextError(f"alphabet={name[:40]!r} is not read; write pinyin, jyutping or arpabet")
    return lang
