"""A number with its sign, currency, scale and unit: how it is written and how it is said."""

import re
from typing import NamedTuple

from huamei.text.normalize import numerals
from huamei.text.normalize.context import after, before, in_formula, is_count, left, near, right
from huamei.text.normalize.rules import Match
from huamei.text.normalize.tables import column, table
from huamei.text.normalize.units import counted, inflect, unit_name
from huamei.text.normalize.words import Words
from huamei.text.tables import reader

GROUPED = r"[1-9]\d{0,2}(?:(?:,\d{3}){1,7}|(?: \d{3}){0,4} 000)(?!\d)"
NUMBER = rf"(?:{GROUPED}|\d+)(?:\.\d+)?|(?<![\w.])\.\d+"
FRACTION = (
    r"(?<!\d/)(?<![$¥£€])(?:(?P<whole>[1-9]\d{0,3}) )?(?P<top>\d{1,4})(?:/|⁄| / )"
    r"(?P<bottom>[1-9]\d{0,4})(?![./]?\d)(?i:ths?\b|[nr]ds?\b)?"
)
AMOUNT = (
    r"(?P<sign>[-+±])?(?:(?P<currency>[A-Z]{0,3}[^\w\s.()-]|[A-Z]{3}|Rs\.?) ?(?P<debt>-)?)??"
    rf"(?P<number>{FRACTION}|{NUMBER})"
)
SCALE = r"[多余]?[十百千万亿]{1,3}[多余]?|[多余]|[ -]?[A-Za-z]{1,8}\b"
UNIT = (
    r"[ -]?(?P<unit>(?P<head>° ?[CFc]\b|(?:sq|fl|cu)\.? [a-z]{1,2}\b"
    r"|[A-Za-zμΩ]{1,6}(?:\^?[23])?(?!\w)|[^\w\s])(?:/[a-zA-Z]\b)?)"
)


class Amount(NamedTuple):
    m: Match  # of AMOUNT
    currency: str = ""  # as written, like the unit
    scale: str = ""  # as said
    unit: str = ""
    end: int = 0


def parse(m: Match, say: Words, currency: str = "") -> Amount | None:
    """Take in the scale or unit that follows a match of AMOUNT; `currency` is one implied."""
    currency = m["currency"] or currency
    if currency and currency not in table("currencies"):
        return None
    found = re.compile(SCALE, re.ASCII).match(m.string, m.end())
    if found and (scale := _scale(found, say, bool(currency))):
        return Amount(m, currency, scale, end=found.end())
    if currency.isalpha() and right(m).isascii() and right(m).isalpha():  # CAD 3D
        return None
    if found := re.compile(UNIT, re.ASCII).match(m.string, m.end()):
        for group in ("unit", "head"):
            unit = found[group].replace("° ", "°").replace(". ", " ")
            if unit in ("C", "F") and near(m, "temperature"):
                unit = "°" + unit
            if unit in table("currencies") and right(m) != "-" and not right(found).isdigit():
                if not currency or (currency == "$" and unit.isalpha()):
                    return Amount(m, unit, end=found.end(group))
            elif not currency and _is_unit(unit, found, say):
                return Amount(m, unit=unit, end=found.end(group))
    return Amount(m, currency, end=m.end())


def _scale(found: Match, say: Words, is_money: bool) -> str | None:
    """Without a currency, a lone letter is a scale only in 300w and "2M users"."""
    written = found[0].lstrip(" -")
    if not written.isascii():  # taken in only so that the currency's name can follow it
        return written.replace("万", say("万")).replace("亿", say("亿")) if is_money else None
    if say.chinese:
        is_scale = found[0] == "w" and not near(found, "power")
    else:
        is_scale = found[0] in ("M", "B") and is_count(found)
        is_scale = is_scale or (found[0] in ("k", "K", "m") and after(found, "crowd"))
    return column("scales", say.lang).get(written.lower()) if is_money or is_scale else None


def _is_unit(unit: str, found: Match, say: Words) -> bool:
    gap = found.string[found.start() : found.start("unit")]
    if unit.lower() == "in":  # more often a preposition
        is_height = re.search(r"ft\.? [\d.]+$", left(found, 9))
        return bool(not gap or is_height or re.match(r"\. [a-z]| [x×] ", right(found, 3)))
    if gap and (unit in ("x", "X", "t") or (gap == "-" and len(unit) == 1)):
        return False
    if unit in ("x", "X") and (in_formula(found) or "+" in left(found, 3) + right(found)):
        return False
    return unit_name(unit, say) is not None


def _number(amount: Amount, say: Words, counts: bool) -> str:
    m = amount.m
    number = m["number"]
    if m["top"]:
        return say.fraction(m["top"], m["bottom"], m["whole"])
    is_hundreds = not say.chinese and re.fullmatch(r"[1-9]\d\d", number)
    if is_hundreds and (amount.scale or after(m, "scale")):
        return numerals.english(int(number), conjoin=False)
    if amount.currency or (number.endswith(".00") and after(m, "money")):
        number = (number.rstrip("0").rstrip(".") or "0") if "." in number else number
    elif number.isdigit() and not amount.unit:
        is_long = len(number) > (12 if say.chinese else 9) and not number.endswith("000")
        if (number[0] == "0" and len(number) > 1) or (is_long and not is_count(m)):
            return say.code(number) if len(number) > 2 else say.digits(number)
    return counted(number, say) if counts else say.number(number)


def _counts(amount: Amount, say: Words) -> bool:
    """Whether the number counts something, rather than ranks or names it."""
    m = amount.m
    if not say.chinese or before(m, "rank"):
        return False
    if amount.currency or amount.scale or amount.unit:
        return amount.unit not in ("%", "‰", "‱")
    if m["number"] == "1" and after(m, "hour"):
        return False
    rest = re.compile(r"(?:[到至或]\d{1,4}|、3)?").match(m.string, amount.end)
    at = rest.end() if rest and m["number"] == "2" else amount.end
    if say.lang == "yue" and m.string.startswith("日", at):  # days, unless of a month
        return left(m) != "月"
    return after(m, "measure", at) and not after(m, "no measure", at)


def _sign(amount: Amount, say: Words, unit: str) -> str:
    m = amount.m
    sign = m["sign"] or m["debt"]
    if not sign:
        return ""
    is_cold = unit in ("°C", "°F", "°c") or after(m, "degrees") or near(m, "temperature")
    if sign == "-" and is_cold and unit != "%":
        return "" if before(m, "below zero") else say("below zero")
    if sign == "-" and amount.currency and not say.chinese:
        return say("minus")
    is_gain = left(m).isalpha() and not (unit or before(m, "link"))  # 经验+100
    if sign == "+" and is_gain:
        return say("plus")
    return say(f"sign {sign}")


def _money(amount: Amount, say: Words, number: str, plural: bool) -> str:
    m = amount.m
    name = column("currencies", say.lang)[amount.currency]
    if after(m, "money", amount.end):
        return say.join(number, amount.scale)
    whole, _, cents = m["number"].replace(",", "").partition(".")
    small = table("currencies")[amount.currency][3:]
    has_cents = small and len(cents.rstrip("0")) in (1, 2)
    if say.chinese or amount.scale or not has_cents:
        return say.join(number, amount.scale, inflect(name, plural))
    cents = cents.ljust(2, "0")[:2]
    large = f"{say.cardinal(whole)} {inflect(name, whole != '1')}" if whole.strip("0") else ""
    return say.join(large, say.cardinal(cents), inflect(small[0], cents != "01"))


def _is_adjective(amount: Amount, say: Words) -> bool:
    """As in "a 5 kg bag" and "the $5 bills", where the unit is singular."""
    m = amount.m
    word = re.compile(r" ([A-Za-z]+)").match(m.string, amount.end)
    if say.chinese or not word or not (amount.unit or amount.currency):
        return False
    if after(m, "no noun", amount.end):
        return False
    return before(m, "article") or (before(m, "determiner") and reader("en").is_noun(word[1]))


def spell(amount: Amount, say: Words, last: Amount | None = None) -> dict[tuple[int, int], str]:
    """`last` is the other end of a range, whose unit this end shares."""
    m, start = amount.m, amount.m.start()
    sign = _sign(amount, say, (last or amount).unit)
    number = _number(amount, say, _counts(amount, say) or bool(last and _shares(amount, last, say)))
    is_one = m["number"] in ("1", "1.00") or bool(m["top"] and not m["whole"])
    plural = (not is_one or bool(amount.scale)) and not _is_adjective(amount, say)
    if amount.currency and last and not last.m["currency"]:
        return {(start, amount.end): say.join(sign, number, amount.scale)}
    if amount.currency:
        return {(start, amount.end): say.join(sign, _money(amount, say, number, plural))}
    name = unit_name(amount.unit, say, plural and m.string[m.end() : m.end() + 1] != "-") or ""
    if last and say.chinese and last.unit in ("%", "‰") and not amount.unit:
        name = unit_name(last.unit, say) or ""
    if name and m["top"] and not m["whole"] and not say.chinese and amount.unit.isalpha():
        name = f"of {'an' if name.startswith(('in', 'ou', 'hou')) else 'a'} {name}"
    if "{}" in name or amount.unit == "%":
        said = name.format(number) if "{}" in name else say.join(number, name)
        return {(start, amount.end): say.join(sign, said)}
    return {m.span(): say.join(sign, number), (m.end(), amount.end): amount.scale or name}


def _shares(first: Amount, last: Amount, say: Words) -> bool:
    return _counts(last, say) and first.m["number"] == "2" and not before(first.m, "rank")
