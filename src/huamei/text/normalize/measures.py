"""Measures in several parts, or with marks for units: angles, heights and old money."""

import re

from huamei.text.normalize.context import after, before, is_count, left, near, right
from huamei.text.normalize.rules import CHINESE, DIGIT, END, ENGLISH, Match, Said, rule
from huamei.text.normalize.units import counted, inflect, unit_name
from huamei.text.normalize.words import Words


@rule(
    DIGIT,
    r"(?:(?P<degrees>\d{1,3}(?:\.\d{1,8})?)° ?)?(?:(?P<a>\d\d?)['′] ?)?"
    r"(?:(?P<b>\d\d?(?:\.\d{1,4})?)(?:\"|”|′′|''|(?<=['′]\d)\b|(?<=['′]\d\d)\b))?"
    r"(?: ?(?P<side>[NSEW])\b)?",
    needs="°'′",
)
def primes(m: Match, say: Words) -> Said:
    """Angles and heights.

    zh 39°54′N -> 北纬三十九度五十四分
    en 5'11" -> five feet eleven inches
    """
    if not ((m["a"] and m["b"]) or (m["degrees"] and (m["a"] or m["side"]))):
        return None
    is_angle, is_time = m["degrees"], say.chinese and not near(m, "height")
    units = ("°", "′", "′′") if is_angle or is_time else ("", "ft", "in")
    parts = zip(m.group("degrees", "a", "b"), units, strict=True)
    said = say.join(
        *(say.join(counted(n, say), unit_name(u, say, n != "1") or "") for n, u in parts if n)
    )
    said = say(m["side"], said) if m["side"] else said
    return {(m.start(), m.start() + len(m[0].rstrip())): said}


@rule(DIGIT, r"\d{1,3}(?:\.\d\d?)?(?:\"|”|′′)", needs='"”′')
def inches(m: Match, say: Words) -> Said:
    """Unless the mark closes a quotation.

    en a 27" screen -> a twenty seven inch screen
    en "I am 27" -> "I am twenty seven"
    """
    earlier = left(m, 200)
    is_size = right(m, 2).strip()[:1].isalpha() or re.search(r'\d" ?[x×] ?$', earlier)
    if "“" in earlier or re.search(r'(?<!\d)"', earlier) or not is_size:
        return None
    number = m[0].rstrip('"”′')
    is_plural = number != "1" and not before(m, "article")
    return say.join(counted(number, say), unit_name("in", say, is_plural) or "")


@rule(
    DIGIT,
    r"(?P<feet>[3-7]) ?ft ?(?P<inches>1[01]|\d)(?![\w.\"]| in\b)|(?P<alone>\d{1,4})['′]",
    ENGLISH,
    "f'′",
)
def feet(m: Match, say: Words) -> Said:
    """
    en 6ft2 and 3' wide -> six foot two and three feet wide
    """
    if m["feet"]:
        return say.join(say.number(m["feet"]), unit_name("ft", say) or "", say.number(m["inches"]))
    name = unit_name("ft", say, m["alone"] != "1") or ""
    return say.join(say.number(m["alone"]), name) if after(m, "tall") else None


@rule(DIGIT, rf"(?:(?<=[12]米)|(?<=\d秒))\d\d{END}", CHINESE, needs="米秒")
def hundredths(m: Match, say: Words) -> Said:
    """
    zh 身高1米75，跑了9秒58 -> 身高一米七五，跑了九秒五八
    """
    return None if is_count(m) else say.digits(m[0])


@rule(DIGIT, r"(?P<s>1?\d)s\.(?: (?P<d>1?\d)d\b)?", ENGLISH, needs="s")
def shillings(m: Match, say: Words) -> Said:
    """
    en £5 10s. 6d. -> five pounds ten shillings and six pence.
    """
    if not m["d"] and not re.search(r"£\d+ $", left(m, 8)):
        return None
    said = say.join(say.number(m["s"]), inflect(say("shilling"), m["s"] != "1"))
    return (
        say("and pence", said, say.number(m["d"])) if m["d"] else {(m.start(), m.end() - 1): said}
    )
