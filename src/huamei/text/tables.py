"""What the stages of the pipeline share: their data files, and each language's reader."""

import re
import tomllib
from functools import cache
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import Any

from huamei.text.units import Lang

HAN = "\u3007\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\U00020000-\U0003ffff"  # for a [class]
HAN_RUN = re.compile(f"[{HAN}]+")
SYSTEMS: dict[Lang, str] = {"zh": "pinyin", "yue": "jyutping", "en": "ARPAbet"}
_READERS: dict[Lang, str] = {"zh": "mandarin", "yue": "cantonese", "en": "english"}


@cache
def reader(lang: Lang) -> ModuleType:
    """The module that reads `lang`, imported when the language is first met."""
    return import_module(f"huamei.text.{_READERS[lang]}")


@cache
def table(name: str) -> dict[str, Any]:
    return tomllib.loads((Path(__file__).parent / "data" / f"{name}.toml").read_text("utf-8"))


@cache
def word_sets(name: str) -> dict[str, frozenset[str]]:
    """A table whose values are all lists of words split by spaces."""
    return {key: frozenset(words.split()) for key, words in table(name).items()}
