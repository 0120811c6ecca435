"""Quantities, alone or in ranges, and the scores that look like ranges."""

import re

from huamei.text.normalize.amounts import AMOUNT, Amount, parse, spell
from huamei.text.normalize.context import after, before, in_formula, is_count, left, near, right
from huamei.text.normalize.rules import (
    ANY_SYMBOL,
    CHINESE,
    DIGIT,
    END,
    LETTER,
    TO,
    Match,
    Said,
    rule,
)
from huamei.text.normalize.words import Words, words_of


@rule(
    DIGIT,
    r"(?P<number>\d{1,3}(?:,\d{3}){1,4}|\d{1,16})(?P<suffix>(?i:st|nd|rd|th))(?P<s>s?)\b"
    rf"(?P<to>{TO}(?=\d{{1,4}}[snrt][tdh]\b))?",
)
def ordinal(m: Match, say: Words) -> Said:
    """The suffix makes it English in any sentence. One that does not fit makes no ordinal.

    en her 103rd birthday -> her one hundred third birthday
    en 1st-3rd -> first to third
    zh 他的1st专辑 -> 他的first专辑
    """
    said = words_of("en").ordinal(m["number"].replace(",", ""))
    if not said.endswith(m["suffix"].lower()):
        return None
    return said + m["s"] + (" to" if m["to"] else "")


@rule(DIGIT, r"(?P<number>\d(?:\.\d{1,20})?)[eE](?P<sign>[-+]?)(?P<power>\d{1,3})\b", needs="eE")
def scientific(m: Match, say: Words) -> Said:
    """
    zh 1.6e-19 -> 一点六乘十的负十九次方
    en 3E8 -> three times ten to the power of eight
    """
    power = say.join(say("sign -") if m["sign"] == "-" else "", say.cardinal(m["power"]))
    return say.join(say.number(m["number"]), say("times"), say.cardinal("10"), say("power", power))


@rule(DIGIT, rf"(?P<a>\d{{1,4}}(?:\.\d\d?)?)/(?P<b>\d{{1,4}}(?:\.\d\d?)?){END}(?!/\d)", needs="/")
def quotient(m: Match, say: Words) -> Said:
    """Marks, blood pressures and divisions, which are not fractions.

    en rated 4.5/5 -> rated four point five out of five
    zh 血压120/80 -> 血压一百二十，八十
    zh 10/2=5 -> 十除以二等于五
    """
    if in_formula(m) and ("." in m[0] or float(m["a"]) > float(m["b"])):
        word = say("divided by")
    elif near(m, "pressure"):
        word = say("over")
    elif "." in m[0] or (not say.chinese and near(m, "mark")):
        word = say("out of")
    else:
        return None
    return {m.span("a"): say.number(m["a"]), (m.end("a"), m.start("b")): word}


@rule(
    DIGIT, rf"(?P<low>\d{{1,4}}(?:\.\d)?)(?P<k>[Kk])(?P<to>{TO})(?=[\d.]{{1,6}}[Kk]\b)", needs="Kk"
)
def thousands_range(m: Match, say: Words) -> Said:
    """
    zh 月薪8K-12K -> 月薪八K到十二K
    """
    return {"low": say.number(m["low"]), "k": say.letters("K"), "to": say("to")}


@rule("-~—", TO, CHINESE)
def chinese_range(m: Match, say: Words) -> Said:
    """A range whose first end has its own unit.

    zh 3月-5月 -> 三月到五月
    zh 周一~周五 -> 周一到周五
    """
    unit = re.search(r"\d([^\x00-\x7f，。、；]{1,3})$", left(m, 4))
    is_repeated = unit and re.match(rf"[\d.,]+{re.escape(unit[1])}", right(m, 16))
    is_time = unit and unit[1][-1] in "年月日号点时分半" and right(m).isdigit()
    is_week = re.search(r"(?:周|期|拜)[一二三四五六日]$", left(m, 2)) and after(m, "weekday")
    return say("to") if is_repeated or is_time or is_week else None


def _is_sign(m: Match) -> bool:
    """Whether the mark that opens the match is a sign, and not a dash or an operator."""
    previous = left(m)
    if previous == " " and m["sign"] == "+":
        previous = left(m, 2)[0] if in_formula(m) else previous
    if previous.isascii() and previous.isalnum():
        return False
    if previous and previous in ")%°'\"+-" and not in_formula(m):
        return False
    is_sum = m["sign"] == "+" and re.search(r"\d[^\x00-\x7f，、；]{1,2}$", left(m, 3))
    return not (previous == ")" or is_sum or before(m, "model"))


def _range(first: Amount, say: Words) -> Said:
    text = first.m.string
    joint = re.compile(TO).match(text, first.end)
    m = joint and re.compile(AMOUNT, re.ASCII).match(text, joint.end())
    last = parse(m, say, first.currency) if m else None
    if not joint or not last or (joint[0].strip() == "-" and in_formula(joint)):
        return None
    low, high = first.m[0].replace(",", ""), last.m[0].replace(",", "")
    is_bare = (low + high).isdigit() and first.end == first.m.end() and last.end == last.m.end()
    if is_bare and "~" not in joint[0]:
        if re.match(r"-\d", right(last.m, 2)) or re.match(r"(?a)\w-", left(first.m, 2)):
            return None
        rises = (len(low), low) < (len(high), high) and high[0] != "0"
        follows_team = len(low + high) == 2 and left(first.m) > "\u4dff" and left(first.m).isalpha()
        follows_team = follows_team and not (before(first.m, "range") or right(last.m).isalpha())
        is_score = not rises or follows_team or near(joint, "score")
        could_be_score = max(len(low), len(high)) < 4 and abs(len(low) - len(high)) < 2
        if could_be_score and (after(last.m, "beat") or (is_score and not is_count(last.m))):
            return {
                first.m.span(): say.number(low),
                joint.span(): say("versus"),
                last.m.span(): say.number(high),
            }
        if not rises and not is_count(last.m):
            return None
    said = spell(first, say, last) | {joint.span(): say("to")} | spell(last, say)
    if is_bare and before(first.m, "rank"):
        said[last.m.span()] = say.number(high)
    return said


@rule(DIGIT + LETTER + ANY_SYMBOL, AMOUNT, needs="0123456789")
def quantity(m: Match, say: Words) -> Said:
    """Any number that no other rule has claimed.

    zh 2个人住2楼，第2天 -> 两个人住二楼，第二天
    zh 1,234.5万 -> 一千二百三十四点五万
    zh 10-20% -> 百分之十到百分之二十
    zh -5~3℃ -> 零下五到三摄氏度
    zh 2-3天 -> 两到三天
    zh 以2-0取胜 -> 以二比零取胜
    zh 限速80km/h -> 限速每小时八十公里
    zh €2万 -> 两万欧元
    yue $38 -> 三十八蚊
    en -0.5 at -4°F -> negative zero point five at minus four degrees Fahrenheit
    en 2½ lbs -> two and a half pounds
    en a 5 kg bag -> a five kilogram bag
    en £3.01 -> three pounds one penny
    en $5-10m -> five to ten million dollars
    en 007 -> zero zero seven
    """
    amount = parse(m, say)
    if amount is None or (m["sign"] and not _is_sign(m)):
        return None
    return _range(amount, say) or spell(amount, say)
