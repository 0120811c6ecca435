"""Readings of unlisted words that are built from listed ones, or from pinyin syllables."""

import re
from collections.abc import Callable, Iterator
from functools import cache

from huamei.text.english.lexicon import Entry, lookup, spelling

Lookup = Callable[[str], Entry]
_HISSING = {"S", "Z", "SH", "ZH", "CH", "JH"}
_VOICELESS = {"P", "T", "K", "F", "TH", "S", "SH", "CH"}
_CHINESE_LOOK = re.compile("x[iu]|qi|qu$|qun|zh|iao|[iu]ang|iong|uo|[eo]ng[^aeiou]|[aeo]ng$|ao")
SURELY_PINYIN = re.compile("^x[iu]|qi|zh")


def with_s(phones: str) -> str:
    last = phones.rpartition(" ")[2]
    return phones + (" IH0 Z" if last in _HISSING else " S" if last in _VOICELESS else " Z")


def with_ed(phones: str) -> str:
    last = phones.rpartition(" ")[2]
    return phones + (" IH0 D" if last in ("T", "D") else " T" if last in _VOICELESS else " D")


def weakened(phones: str) -> str:
    return phones.replace("1", "2")


def _stems(word: str, suffix: str) -> Iterator[str]:
    """How the word may have been spelt before it took the suffix, likeliest first."""
    stem = word.removesuffix(suffix)
    if stem == word or len(stem) < 3:
        return
    if stem[-1] == "i" and suffix != "s":
        yield stem[:-1] + "y"
    if suffix == "es":
        if stem.endswith(("s", "x", "z", "ch", "sh", "o")):
            yield stem
    elif suffix[0] in "aei":
        if re.search("[^aeiou][aeiou][^aeiouwxy]$|[cgsuvz]$", stem):  # hoped, not hopped
            yield from (stem + "e", stem)
        else:
            yield from (stem, stem + "e")
        if stem[-1] == stem[-2]:
            yield stem[:-1]
    elif not (suffix == "s" and stem[-1] in "su"):
        yield stem


def derive(word: str, find: Lookup = lookup, depth: int = 2) -> str:
    """Phones from a listed stem and up to `depth` + 1 affixes or other stems; else empty."""

    def known(part: str) -> str:
        return find(part).phones or (derive(part, find, depth - 1) if depth else "")

    for suffix, inflect in ("s", with_s), ("es", with_s), ("ed", with_ed):
        for stem in _stems(word, suffix):
            if phones := known(stem):
                return inflect(phones)
    for suffix, sound in spelling()["suffixes"].items():
        for stem in _stems(word, suffix):
            if (len(stem) > 4 or find(stem).is_common) and (phones := known(stem)):
                if suffix == "ly":
                    phones = phones.removesuffix(" L")
                return f"{phones} {sound}"
    for prefix, sound in spelling()["prefixes"].items():
        rest = word.removeprefix(prefix)
        is_stem = (
            rest != word
            and len(rest) > (5 if prefix in ("co", "de") else 3)
            and (len(rest) > 6 or find(rest).is_common)
        )
        if is_stem and (phones := known(rest)):
            return f"{sound} {phones}"
    cuts = range(3, len(word) - 2) if len(word) > 6 else ()
    for cut in sorted(cuts, key=lambda cut: abs(2 * cut - len(word))):
        head, tail = word[:cut], word[cut:]
        if tail[0] not in "aeiou" and find(head).is_common and find(tail).is_common:
            return f"{find(head).phones} {weakened(find(tail).phones)}"
    return ""


@cache
def _syllable() -> re.Pattern[str]:
    initials, finals = ("|".join(spelling()[part]) for part in ("initials", "finals"))
    impossible = "[jqx][aeo]|[gkhfw]i|(?:[zcs]h?|r)i[aeoun]|[bpmfw]u[aeio]"
    return re.compile(f"(?!{impossible})({initials})({finals})(?![aeiou])(?=$|{initials})")


def from_pinyin(word: str) -> str:
    """Phones for a word that looks like a Chinese name; else empty."""
    if len(word) > 18 or not _CHINESE_LOOK.search(word):
        return ""

    def parse(at: int) -> list[str] | None:
        if at == len(word):
            return []
        for end in range(min(at + 6, len(word)), at + 1, -1):
            match = _syllable().fullmatch(word, at, end)
            if match and (rest := parse(end)) is not None:
                first, final = spelling()["initials"][match[1]], spelling()["finals"][match[2]]
                if match[1] in "jqx":
                    final = final.removeprefix("Y ")
                return [f"{first} {final}", *rest]
        return None

    syllables = parse(0) or []
    return " ".join([*map(weakened, syllables[:-1]), *syllables[-1:]])
