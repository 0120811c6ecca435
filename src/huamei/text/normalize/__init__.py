"""Text as typed -> text with everything spelt out, and where each character came from."""

import re
from functools import cache

from huamei.errors import TextError
from huamei.text.normalize import (
    abbreviations,
    clean,
    codes,
    dates,
    labels,
    quantities,
    symbols,
    times,
    web,
    years,
)
from huamei.text.normalize.edits import apply, untouched
from huamei.text.normalize.kinds import KINDS
from huamei.text.normalize.rules import Grammar, outline
from huamei.text.normalize.words import words_of
from huamei.text.units import Lang, Normalized

__all__ = ["normalize", "say_as"]

# From the most particular to the most general: the first rule that accepts a match wins.
GRAMMAR = Grammar(web, dates, times, codes, labels, years, abbreviations, quantities, symbols)


def normalize(text: str, lang: Lang) -> Normalized:
    """Spell out one sentence."""
    source = untouched(text)
    if _is_plain(text):
        return source
    source = clean.strip_markdown(clean.fold(source))
    return _spell_out(source if lang == "en" else clean.close_gaps(source), lang)


def say_as(text: str, interpret_as: str, format: str | None, lang: Lang) -> Normalized:
    """Spell out the content of an SSML `say-as`. What is not of that kind is read as usual."""
    kind = KINDS.get(interpret_as.strip().lower())
    if kind is None:
        raise TextError(f"say-as cannot interpret text as {interpret_as!r}; use {', '.join(KINDS)}")
    source = clean.fold(untouched(text))
    edits = kind(outline(source.text), (format or "").strip().lower(), words_of(lang))
    return _spell_out(apply(source, edits, words=True), lang)


def _spell_out(source: Normalized, lang: Lang) -> Normalized:
    return apply(source, GRAMMAR.edits(source.text, lang), words=True)


def _is_plain(text: str) -> bool:
    """Whether the text is only words and punctuation, which most sentences are."""
    plain, word = _plain_patterns()
    if not plain.fullmatch(text):
        return False
    words = word.findall(text)
    return not words or abbreviations.trigger_words().isdisjoint(words)


@cache
def _plain_patterns() -> tuple[re.Pattern[str], re.Pattern[str]]:
    run = r"""[A-Za-z ,;:?!'"()\u4e00-\u9fff，。、；：？！“”（）《》「」…]*"""
    sentence = rf'{run}(?:(?<=[a-z])-(?=[a-z]){run})*(?:\.[." ]*)?\n*'
    return re.compile(sentence), re.compile("[A-Za-z]+")
