"""SSML's `say-as`, where the caller names the kind that the rules would have to guess."""

import re
from collections.abc import Callable, Iterable, Iterator

from huamei.errors import TextError
from huamei.text.normalize import amounts, codes, dates, romans, times
from huamei.text.normalize.edits import BY_NAME, Edit
from huamei.text.normalize.tables import column
from huamei.text.normalize.units import counted, unit_name
from huamei.text.normalize.words import Words

# Each gives the edits that its kind forces. The ordinary rules then read whatever is left.
Kind = Callable[[str, str, Words], Iterable[Edit]]


def _numbers(text: str) -> Iterator[tuple[int, int, str]]:
    if value := romans.value_of(text.strip()):
        yield 0, len(text), str(value)
    for m in re.finditer(rf"(?a)(?:(?<!\w)-)?(?:{amounts.NUMBER})", text):
        yield m.start(), m.end(), m[0]


def _cardinal(text: str, format: str, say: Words) -> Iterator[Edit]:
    if format in ("ordinal", "digits", "telephone"):  # SSML 1.0's number:ordinal and its like
        yield from KINDS[format](text, "", say)
        return
    for start, end, number in _numbers(text):
        sign = say("sign -") if number[0] == "-" else ""
        yield start, end, say.join(sign, say.number(number.lstrip("-")))


def _ordinal(text: str, format: str, say: Words) -> Iterator[Edit]:
    for start, end, number in _numbers(text):
        if (digits := number.replace(",", "")).isdigit():
            said = say.ordinal(digits)
            end += 2 * (text[end : end + 2].lower() in ("st", "nd", "rd", "th"))
            yield start, end, said.removeprefix("第") if text[start - 1 : start] == "第" else said


def _digits(text: str, format: str, say: Words) -> Iterator[Edit]:
    for m in re.finditer(r"[0-9]|(?<=[0-9])\.(?=[0-9])", text):
        yield m.start(), m.end(), say("point") if m[0] == "." else say.digits(m[0])


def _characters(text: str, format: str, say: Words) -> Iterator[Edit]:
    marks = column("marks", say.lang)
    for index, char in enumerate(text):
        if char.isascii() and char.isalnum():
            yield index, index + 1, say.digits(char) if char.isdigit() else say.letters(char)
        elif char in marks or char == "一":
            yield index, index + 1, marks.get(char, BY_NAME + char)


def _telephone(text: str, format: str, say: Words) -> Iterator[Edit]:
    for m in re.finditer(r"[(+]{0,2}[0-9]+(?:[-. ()]{1,3}[0-9]+)*", text):
        yield from ((*span, said) for span, said in codes.spell_groups(m, say).items())


def _date(text: str, format: str, say: Words) -> Iterator[Edit]:
    order = "".join(dict.fromkeys(re.findall("[ymd]", format)))
    if set(format) - set("ymd-/. "):
        raise TextError(f"say-as date format {format!r} is not an order of y, m and d, like 'ymd'")
    m = re.fullmatch(r"\s*([0-9]{1,8}(?:[-/. ][0-9]{1,4}){0,2})\s*", text)
    if not m:
        return
    fields = re.findall("[0-9]+", m[1])
    if len(fields) == 1 and len(m[1]) == 8:
        order = order or "ymd"
        sizes = "".join("(....)" if field == "y" else "(..)" for field in order)
        fields = list(found.groups()) if (found := re.fullmatch(sizes, m[1])) else fields
    elif not order and len(m[1]) > 2:
        order = "ymd"[: len(fields)] if len(fields[0]) == 4 else "md" if len(fields) == 2 else ""
    if len(fields) == len(order):
        part = dict(zip(order, fields, strict=True))
        year, month, day = (part.get(field, "") for field in "ymd")
        if said := dates.spell_date(say, year, month, day, order[0] == "d"):
            yield m.start(1), m.end(1), said


def _time(text: str, format: str, say: Words) -> Iterator[Edit]:
    if format == "ms" and (m := re.fullmatch(r"\s*([0-9]{1,3}):([0-5][0-9])\s*", text)):
        yield m.start(1), m.end(2), times.spell_duration(say, min=m[1], s=m[2])
        return
    for m in re.finditer(rf"(?a)(?<![\d:.]){times.CLOCK}", text):
        if m["mark"] or m["half"] or m[0] == text.strip():
            yield m.start("time"), m.end("time"), times.spell_time(m, say)
            if m["to"]:
                yield m.start("to"), m.end("to"), say("to")


def _fraction(text: str, format: str, say: Words) -> Iterator[Edit]:
    for m in re.finditer(r"(?a)(?<![\d.])(-)?(?:(\d+)[+ ])?(\d+) ?[/⁄] ?(\d+)", text):
        sign = say("sign -") if m[1] else ""
        yield m.start(), m.end(), say.join(sign, say.fraction(m[3], m[4], m[2]))


def _measure(text: str, format: str, say: Words) -> Iterator[Edit]:
    m = re.fullmatch(r"\s*([0-9]+(?:\.[0-9]+)?) ?([A-Za-z]+)\s*", text)
    if m and (name := unit_name(m[2], say, m[1] != "1")) and "{}" not in name:
        yield m.start(1), m.end(2), say.join(counted(m[1], say), name)


def _currency(text: str, format: str, say: Words) -> Iterable[Edit]:
    """A currency's sign or code already settles the reading; a bare amount is not a year."""
    return _cardinal(text, "", say) if text.strip().isdigit() else ()


KINDS: dict[str, Kind] = {
    "cardinal": _cardinal,
    "number": _cardinal,
    "ordinal": _ordinal,
    "digits": _digits,
    "characters": _characters,
    "spell-out": _characters,
    "verbatim": _characters,
    "telephone": _telephone,
    "date": _date,
    "time": _time,
    "currency": _currency,
    "fraction": _fraction,
    "unit": _measure,
    "measure": _measure,
}
