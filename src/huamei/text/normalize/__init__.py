"""Text as typed -> text with everything spelt out, and where each character came from."""

import re
from functools import cache

from huamei.errors import TextError
from huamei.text.normalize import (
    abbreviations,
    asides,
    clean,
    codes,
    dates,
    labels,
    measures,
    months,
    quantities,
    romans,
    symbols,
    times,
    web,
    years,
)
from huamei.text.normalize.edits import apply, untouched
from huamei.text.normalize.kinds import KINDS
from huamei.text.normalize.latex import strip_latex
from huamei.text.normalize.markdown import strip_markdown
from huamei.text.normalize.rules import Grammar, outline
from huamei.text.normalize.tags import strip_tags
from huamei.text.normalize.words import words_of
from huamei.text.units import Lang, Normalized

__all__ = ["normalize", "say_as"]

# From the most particular to the most general: the first rule that accepts a match wins.
GRAMMAR = Grammar(
    asides,
    web,
    dates,
    months,
    times,
    codes,
    labels,
    measures,
    years,
    romans,
    abbreviations,
    quantities,
    symbols,
)


def normalize(text: str, lang: Lang) -> Normalized:
    """Spell out one sentence."""
    source = untouched(text)
    if _is_plain(text):
        return source
    source = strip_markdown(strip_latex(clean.fold(strip_tags(source))))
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
    if not _plain_sentence().fullmatch(text):
        return False
    words = re.findall("[A-Za-z]+", text)
    if words and re.search("[\u4e00-\u9fff]", text):  # Cantonese may type 啲 as D
        return False
    return not words or (abbreviations.triggers().isdisjoint(words) and not romans.may_hold(words))


@cache
def _plain_sentence() -> re.Pattern[str]:
    run = r"""[A-Za-z ,;:?!'"()\u4e00-\u9fff，。、；：？！“”（）《》「」…]*"""
    return re.compile(rf'(?!.*:[DP]|.*QAQ){run}(?:(?<=[a-z]{{3}})-(?=[a-z]){run})*(?:\.[." ]*)?\n*')
