"""POST /v1/audio/readings: how a text will be read, and how else each unit could be."""

from functools import lru_cache
from typing import Any

from huamei.text.scripts import to_simplified
from huamei.text.units import Reading, Sentence


def describe(sentences: list[Sentence]) -> dict[str, Any]:
    """What `huamei phonemes --json` prints, with `choices` for each unit."""
    reading = Reading.of(sentences).as_json()
    for unit in reading["units"]:
        choices = _choices(unit["text"][:32].lower(), unit["lang"])
        unit["choices"] = list(dict.fromkeys([*choices, unit["lexical"]]))
    return reading


@lru_cache(4096)
def _choices(text: str, lang: str) -> tuple[str, ...]:
    if lang == "en":
        from huamei.text.english.homographs import choices

        return tuple(choices().get(text, {}).values())
    if len(text) != 1:
        return ()
    if lang == "zh":
        from huamei.text.mandarin.dictionary import dictionary

        return dictionary().readings(text) or dictionary().readings(to_simplified(text))
    from huamei.text.cantonese import context, words

    (word,) = words.segment(words.standard(text))
    names = [f"{register} {word.spelling}" for register in (context.VERNACULAR, context.WRITTEN)]
    others = [reading for name in names for reading in context.choices().get(name, ())]
    return tuple(filter(None, [word.reading, *others]))
