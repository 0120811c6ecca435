"""Simplified and traditional Chinese, converted character for character so that offsets hold."""

import re
from collections.abc import Callable
from functools import cache

from huamei.text.tables import HAN_RUN

# Forms of Taiwan and Hong Kong that OpenCC's standard table leaves alone.
_REGIONAL = str.maketrans("妳牠祂衞綫敍枱粧擡痺姪菸", "你它他卫线叙台妆抬痹侄烟")
# Taiwan writes 著 for 着 as well. It stays 著 (zhù) only in the words for writings and fame.
_ZHE = re.compile(
    "(?<![显卓昭土名巨原专论编合译遗所新拙撰钜共旧])(?<!见微知)"
    "著(?![名称述录]|作(?![业为用战品])|书立)"
)


@cache
def _converter(config: str) -> Callable[[str], str]:
    import opencc

    return opencc.OpenCC(config).convert


def _convert(text: str, config: str) -> str:
    def convert_run(run: re.Match[str]) -> str:
        convert = _converter(config)
        converted = convert(run[0])
        if len(converted) == len(run[0]):
            return converted
        return "".join(convert(character)[:1] or character for character in run[0])

    return HAN_RUN.sub(convert_run, text)


def to_simplified(text: str) -> str:
    """`text` in simplified characters, with the same length. It may be in either script."""
    return _ZHE.sub("着", _convert(text, "t2s").translate(_REGIONAL))


def to_traditional(text: str) -> str:
    """`text` in the commonest traditional forms (為, 說, 裡), with the same length.

    着 is kept apart from 著, as in Hong Kong, because they are read differently.
    """
    converted = _convert(text, "s2tw")
    if "着" not in text:
        return converted
    return "".join(old if old == "着" else new for old, new in zip(text, converted, strict=True))
