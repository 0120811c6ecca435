"""Dates written in numbers."""

import re

from huamei.text.normalize.context import after, before, in_formula, is_count, left, right
from huamei.text.normalize.rules import (
    CHINESE,
    DIGIT,
    END,
    ENGLISH,
    LETTER,
    STOP,
    TO,
    Match,
    Said,
    rule,
)
from huamei.text.normalize.tables import table
from huamei.text.normalize.words import Words

YEAR = r"(?:1\d|20)\d\d"
UNTIL = rf"(?P<to>{TO}(?=\d))?"


def spell_date(say: Words, year: str, month: str, day: str, day_first: bool = False) -> str | None:
    """Any part may be empty. None if there is no such month or day."""
    if not (0 < int(month or 1) <= 12 and 0 < int(day or 1) <= 31):
        return None
    year = year and say.year(year)
    if say.chinese:
        parts = (year, month and say.cardinal(month), day and say.cardinal(day))
        return "".join(part + unit for part, unit in zip(parts, "年月日", strict=True) if part)
    month, day = month and table("months")[str(int(month))][0], day and say.ordinal(day)
    if day and day_first:
        return say.join("the", day, month and "of", month, year)
    return say.join(month, day, year)


def _dated(m: Match, say: Words, said: str | None) -> Said:
    if said is None:
        return None
    if say.chinese and m.string.startswith(("日", "号", "月"), m.end("date")):
        said = said[:-1]
    return {"date": said.removeprefix("the ") if before(m, "the") else said, "to": say("to")}


@rule(
    DIGIT,
    r"(?P<date>(?P<a>\d{4}|\d\d?)(?P<mark>[-/.·])(?P<b>\d\d?)(?P=mark)(?P<c>\d{4}|\d\d?))"
    rf"(?!\d|\.\d){UNTIL}",
    needs="-/.·",
)
def full_date(m: Match, say: Words) -> Said:
    """With the year last, the month is first unless it cannot be.

    zh 2025/1/9-2025/2/1 -> 二零二五年一月九日到二零二五年二月一日
    yue 25/12/2024 -> 二零二四年十二月二十五日
    en 2025-03-09 -> the ninth of March twenty twenty five
    en 7/4/99 -> July fourth ninety nine
    """
    a, b, c = m["a"], m["b"], m["c"]
    if before(m, "code", linked=True):
        return None
    if len(a) == 4:
        return _dated(m, say, spell_date(say, a, b, c, True) if len(c) < 3 else None)
    if len(c) < 4:
        is_padded = len(a + b + c) == 6 and "0" in (a[0], b[0], c[0])
        is_likely = len(c) == 2 and (m["mark"] == "/" or is_padded)
        if not (is_likely or before(m, "date", linked=True)):
            return None
        if say.lang == "zh":
            return _dated(m, say, spell_date(say, a, b, c))
    if int(a) > 12 or (say.lang == "yue" and int(b) <= 12):
        return _dated(m, say, spell_date(say, c, b, a, True))
    return _dated(m, say, spell_date(say, c, a, b))


@rule(
    DIGIT,
    rf"(?P<date>(?P<a>\d{{4}}|\d\d?)(?P<mark>[-/.])(?P<b>\d{{4}}|\d\d?))(?!\w|[./]\d){UNTIL}",
    needs="-/.",
)
def short_date(m: Match, say: Words) -> Said:
    """Two numbers are a date only with a recent year, a padded month or a cue.

    zh 2019.06-2021.10 -> 二零一九年六月到二零二一年十月
    zh 03/15 -> 三月十五日
    zh 1999.10元 -> 一千九百九十九点一零元
    en due 12/25 -> due December twenty fifth
    """
    a, b, mark = m["a"], m["b"], m["mark"]
    if is_count(m, m.end("date")) or (mark == "." and not say.chinese) or in_formula(m):
        return None
    year, month = (a, b) if len(a) == 4 else (b, a)
    if len(year) == 4:
        is_season = year == a and int(month) == int(year) % 100 + 1 and mark != "."
        is_month = len(month) == 2 and (month[0] == "0" or mark != "." or year == a)
        is_month = is_month or (year == a and mark == "/")
        opens_range = re.match(rf"{YEAR}\.\d|-?至今", right(m, 6))
        closes_range = re.search(r"\.\d\d?[-~]$", left(m, 4))
        is_month = is_month or (year == a and bool(opens_range or closes_range))
        if not 1900 < int(year) < 2100 or is_season or not is_month:
            return None
        return _dated(m, say, spell_date(say, year, month, ""))
    is_padded = len(a + b) == 4 and (a[0] == "0" or (b[0] == "0" and mark == "/"))
    is_cued = before(m, "date", linked=True) or after(m, "weekday")
    if not (is_padded or (mark == "/" and is_cued and (say.chinese or int(b) > 4))):
        return None
    said = spell_date(say, "", a, b), spell_date(say, "", b, a, True)
    return _dated(m, say, said[1] or said[0] if say.lang == "yue" else said[0] or said[1])


@rule(DIGIT, rf"(1?\d)\.(\d\d?){TO}(1?\d)\.(\d\d?){END}", CHINESE, needs=".")
def period(m: Match, say: Words) -> Said:
    """
    zh 假期：10.1-10.7 -> 假期：十月一日到十月七日
    """
    first, last = spell_date(say, "", m[1], m[2]), spell_date(say, "", m[3], m[4])
    is_dated = before(m, "period", linked=True) and not is_count(m) and not right(m).isalpha()
    return first + say("to") + last if first and last and is_dated else None


@rule(DIGIT, rf"(?P<year>{YEAR})(?P<month>[01]\d)(?P<day>[0-3]\d){END}")
def compact_date(m: Match, say: Words) -> Said:
    """Eight digits that could be a date go one by one, which is also right for an ID.

    zh 20250131 -> 二零二五零一三一
    """
    is_date = m["year"] > "1900" and spell_date(say, m[1], m[2], m[3]) and not is_count(m)
    return say.digits(m[0]) if is_date else None


@rule(
    DIGIT,
    r"(?P<year>\d{1,4})(?:年(?:(?P<month>\d\d?)月(?:(?P<day>\d\d?)[日号])?)?)? ?"
    rf"(?i:(?P<AD>a\.?d|c\.?e)|b\.?c(?:\.?e)?)(?!\w){STOP}",
    CHINESE,
    needs="cCdD",
)
def era(m: Match, say: Words) -> Said:
    """
    zh 建于221 BC -> 建于公元前二二一年
    """
    date = spell_date(say, m["year"], m["month"] or "", m["day"] or "")
    return date and say("AD" if m["AD"] else "BC") + date


@rule(LETTER, r"(?<=-\d\d)T(?=\d\d:\d\d)", needs="T")
def timestamp(m: Match, say: Words) -> Said:
    """
    zh 2024-05-06T14:30 -> 二零二四年五月六日，十四点三十分
    """
    return say("comma") + say.gap


@rule(DIGIT, rf"{YEAR}(?=[QH][1-4]\b)", CHINESE, needs="QH")
def fiscal_year(m: Match, say: Words) -> Said:
    """
    zh 2024Q1 -> 二零二四Q一
    """
    return say.year(m[0])


@rule(DIGIT, rf"(?P<part>[1-4](?=Q)|[12])(?P<of>[QH])(?P<year>{YEAR}|\d\d)\b", ENGLISH, "QH")
def fiscal_period(m: Match, say: Words) -> Said:
    """
    en 3Q24 -> the third quarter of twenty four
    """
    period = "quarter" if m["of"] == "Q" else "half"
    said = f"{say.ordinal(m['part'])} {period} of {say.year(m['year'])}"
    return said if before(m, "the") else f"the {said}"
