"""Years, spans of years and decades."""

import re

from huamei.text.normalize import numerals
from huamei.text.normalize.context import after, before, in_formula, is_count, left, right
from huamei.text.normalize.dates import UNTIL, YEAR
from huamei.text.normalize.rules import CHINESE, DIGIT, END, ENGLISH, TO, Match, Said, rule
from huamei.text.normalize.units import unit_name
from huamei.text.normalize.words import Words


@rule(DIGIT, rf"(?P<first>{YEAR})(?P<to>{TO}|/|至|到)(?P<last>{YEAR}|\d\d){END}(?!-\d)")
def year_range(m: Match, say: Words) -> Said:
    """
    zh 2018-2022年 -> 二零一八到二零二二年
    zh 2023/24赛季 -> 二零二三到二四赛季
    en 1939–45 -> nineteen thirty nine to forty five
    en 1500-2000 people -> one thousand five hundred to two thousand people
    """
    first, last = m["first"], m["last"]
    if int(first[: 4 - len(last)] + last) <= int(first) and first[2] != "9":
        return None
    if not after(m, "year") and (is_count(m) or int(first) % 50 == int(last) % 50 == 0):
        return None
    said = {"first": say.year(first), "last": say.year(last)}
    return said if m["to"] in "至到" else said | {"to": say("to")}


@rule(DIGIT, rf"(?<=\()(?P<first>\d{{3}})(?P<to>{TO})(?P<last>\d{{3,4}})(?=年?\))", CHINESE, "(")
def lifetime(m: Match, say: Words) -> Said:
    """
    zh 李白（701—762） -> 李白（七零一到七六二）
    """
    if int(m["first"]) % 10 == int(m["last"]) % 10 == 0:
        return None
    return {"first": say.year(m["first"]), "to": say("to"), "last": say.year(m["last"])}


@rule(DIGIT, rf"\d{{2,4}}{END}", CHINESE)
def chinese_year(m: Match, say: Words) -> Said:
    """A year goes digit by digit, but a span of years is a quantity.

    zh 1949年 -> 一九四九年
    zh 距今已有2000年 -> 距今已有两千年
    zh 公元618年 -> 公元六一八年
    zh 98年出生的90后 -> 九八年出生的九零后
    zh 工作了30年 -> 工作了三十年
    yue 2026世界盃 -> 二零二六世界盃
    """
    digits, number, has_unit = m[0], int(m[0]), after(m, "year")
    if before(m, "era"):
        is_year = has_unit and len(digits) > 2
    elif len(digits) == 2 and has_unit:
        is_dated = re.match(r"年\d\d?月", right(m, 4)) or (number > 59 and after(m, "short year"))
        is_year = digits[0] == "0" or bool(is_dated)
    elif len(digits) == 2:
        is_year = number % 5 == 0 and (number > 59 or number < 11)
        is_year = is_year and bool(re.match(r"(?:[、/]\d[05])*后", right(m, 10)))
    elif len(digits) == 3:
        is_dated = re.match(r"年(?:\d\d?月|[-~—)])", right(m, 4)) or left(m) in ("(", "前")
        is_dated = is_dated or bool(re.search(r"\d{3}年[-~—]$", left(m, 5)))
        is_span = number % 10 == 0 or before(m, "span") or after(m, "span")
        is_year = has_unit and not before(m, "rank") and (bool(is_dated) or not is_span)
    elif has_unit:
        is_span = number % 100 == 0 and (before(m, "span") or after(m, "span"))
        is_span = is_span and left(m, 2) != "到了" and right(m, 3) != "年前后"
        is_year = 1000 < number < 2200 and not is_span and left(m) != "第"
    else:
        is_named = right(m) > "\u4dff" and right(m).isalpha()
        is_named = is_named or left(m) + right(m) in ("()", "〔〕", "[]") or before(m, "in year")
        is_year = 1900 < number < 2100 and number != 2000 and is_named and not is_count(m)
    return say.year(digits) if is_year else None


@rule(
    DIGIT + "'",
    rf"'?(?P<digits>[12]\d\d0|(?<=the )[1-9]\d0|[1-9]0)(?:'| (?<=\d{{4}} ))?s\b{UNTIL}",
    ENGLISH,
)
def decade(m: Match, say: Words) -> Said:
    """
    en the '60s and 1800s -> the sixties and eighteen hundreds
    en a timeout of 30s -> a timeout of thirty seconds
    """
    if len(m["digits"]) == 2 and "'" not in m[0] and before(m, "duration", linked=True):
        return None
    return say.join(numerals.plural(say.year(m["digits"])), m["to"] and say("to"))


def _next_word(m: Match) -> str:
    word = re.match(r" ([A-Za-z]{1,4})\b", right(m, 6))
    return word[1] if word and word[1] != "in" else ""


@rule(DIGIT, r"(?:10{2,3}|1,000)'?s(?= of)|1,000s\b|100's", ENGLISH)
def multitudes(m: Match, say: Words) -> Said:
    """
    en 100s of ideas -> hundreds of ideas
    """
    return say.number(m[0].rstrip("'s")).removeprefix("one ") + "s"


@rule(DIGIT + "'", rf"(?:(?<!\w)'(?P<short>\d\d)(?!')|\d{{3,4}}){END}(?![\w%°/])", ENGLISH)
def english_year(m: Match, say: Words) -> Said:
    """
    en In 1905 prices fell -> In nineteen oh five prices fell
    en 1905 soldiers -> one thousand nine hundred and five soldiers
    en class of '09 -> class of oh nine
    en 476 AD -> four seventy six AD
    """
    if m["short"]:
        return say.year(m["short"])
    if before(m, "era") or after(m, "era") or (before(m, "named year") and not is_count(m)):
        return say.year(m[0])
    if before(m, "quantity", linked=True) or re.fullmatch(r"\d[x×]", left(m, 2)):
        return None
    if not 1010 <= int(m[0]) < 2100 or m[0][0] == "0" or re.match(rf"{TO}\d{{3}}", right(m, 7)):
        return None
    is_cued = (before(m, "in year") and int(m[0]) > 1700) or 2000 < int(m[0]) < 2040
    is_cued = is_cued and not after(m, "amount") and not unit_name(_next_word(m), say)
    return say.year(m[0]) if is_cued or not (is_count(m) or in_formula(m)) else None
