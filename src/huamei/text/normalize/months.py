"""Dates that name their month or weekday in English."""

import re

from huamei.text.normalize.context import before, left, right
from huamei.text.normalize.dates import YEAR
from huamei.text.normalize.rules import DIGIT, END, ENGLISH, LETTER, STOP, TO, Match, Said, rule
from huamei.text.normalize.tables import table
from huamei.text.normalize.words import Words

TH = r"(?:st|nd|rd|th|ST|ND|RD|TH)"


@rule(
    LETTER,
    r"(?P<name>[MTWFS][a-z]{2,4})\.?(?=,? (?:[A-Z][a-z]{2,8}\.? \d|\d))",
    ENGLISH,
    "0123456789",
)
def weekday(m: Match, say: Words) -> Said:
    """
    en Sat. 12 Dec or Tue, Mar 4 -> Saturday the twelfth of December or Tuesday, March fourth
    en the Sun 5 times -> the Sun five times
    """
    words = re.findall("[a-z]+", right(m, 16).lower())[:2]
    is_dated = not table("months").keys().isdisjoint(words) or re.match(r",? \d\d?/\d", right(m, 6))
    return table("weekdays").get(m["name"].lower(), [None])[0] if is_dated else None


@rule(LETTER, rf"(?P<a>[A-Z][a-z]{{2,8}})\.?{TO}(?P<b>[A-Z][a-z]{{2,8}})\b{STOP}", needs="-~—")
def named_range(m: Match, say: Words) -> Said:
    """
    en open Mon-Fri, Jan.–Mar. -> open Monday to Friday, January to March.
    """
    for names in (table("weekdays"), table("months")):
        if m["a"].lower() in names and m["b"].lower() in names:
            return " to ".join(names[m[end].lower()][0] for end in "ab")
    return None


def _month(m: Match) -> str | None:
    """The month's full name, unless the word is more likely the verb "may" or "march"."""
    name = m["month"]
    if name in ("may", "march", "mar") and not (m["year"] or m["th"]):
        return None
    return table("months").get(name.lower(), [None])[0]


@rule(
    LETTER,
    rf"(?P<name>(?P<month>[A-Za-z]{{3,9}})\.?)(?P<gap>[ -]?)(?P<day>(?P<a>[0-3]?\d)(?P<th>{TH})?)"
    rf"(?:(?P<to>{TO})(?P<last>(?P<b>[0-3]?\d){TH}?))?(?!\w|[.:,]\d{{1,3}}\b|%)"
    rf"(?:(?:, ?| |(?P<dash>-))(?P<year>{YEAR}){END})?",
    ENGLISH,
    needs="0123456789",
)
def month_and_day(m: Match, say: Words) -> Said:
    """
    en Oct. 3, 1990 -> October third, nineteen ninety
    en June 5-7 -> June fifth to seventh
    """
    if not (month := _month(m)) or not 0 < int(m["a"]) <= 31:
        return None
    said = {"day": say.ordinal(m["a"]), "year": say.year(m["year"] or "0"), "gap": " ", "dash": " "}
    if m["name"] != month:
        said["name"] = month
    return said | {"to": say("to"), "last": say.ordinal(m["b"] or "0")}


@rule(
    DIGIT,
    rf"(?P<day>(?P<a>[0-3]?\d)(?P<th>{TH})?)(?:(?P<to>{TO})(?P<last>(?P<b>[0-3]?\d){TH}?))?"
    rf"(?P<of> of |[ -]?)(?P<name>(?P<month>[A-Za-z]{{3,9}})(?![A-Za-z]){STOP})"
    rf"(?:(?:, ?|[ -]?)(?P<year>{YEAR}|(?<=-)\d\d){END})?",
    ENGLISH,
)
def day_and_month(m: Match, say: Words) -> Said:
    """
    en 9 Nov 1989 -> the ninth of November nineteen eighty nine
    en on the 2nd of May -> on the second of May
    en only 5 may enter -> only five may enter
    """
    if not (month := _month(m)) or not 0 < int(m["a"]) <= 31:
        return None
    day = say.join("" if before(m, "the") else "the", say.ordinal(m["a"]))
    said = {"day": day, "name": month, "year": say.year(m["year"] or "0")}
    if m["of"] != " of ":
        said["last" if m["b"] else "day"] = say.join(say.ordinal(m["b"]) if m["b"] else day, "of")
    elif m["b"]:
        said["last"] = say.ordinal(m["b"])
    return said | {"to": say("to")}


@rule("-~—", rf"{TO}(?P<month>[A-Z][a-z]{{2,8}})\b", ENGLISH)
def until_month(m: Match, say: Words) -> Said:
    """
    en May 2020-June 2021 -> May twenty twenty to June twenty twenty one
    """
    is_date = m["month"].lower() in table("months") and re.search(
        r"(?:\d{4}| \d\d?) ?$", left(m, 5)
    )
    return {(m.start(), m.start("month")): say("to")} if is_date else None
