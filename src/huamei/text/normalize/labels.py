"""Numbers that name rather than count: versions, plates, models, rooms and houses."""

import re

from huamei.text.normalize import numerals
from huamei.text.normalize.context import after, before, cues, in_formula, is_count, left, right
from huamei.text.normalize.rules import CHINESE, DIGIT, END, ENGLISH, LETTER, Match, Said, rule
from huamei.text.normalize.tables import column
from huamei.text.normalize.words import Words

LABEL = rf"\d{{1,24}}{END}(?![%/:])"


@rule(DIGIT, r"\d{1,9}(?:\.\d{1,9}){1,7}(?!\d)", needs=".")
def version(m: Match, say: Words) -> Said:
    """
    zh 升级到3.11.2 -> 升级到三点十一点二
    en Python 3.12 -> Python three point twelve
    """
    if m[0].count(".") < 2 and not before(m, "version", linked=True):
        return None
    parts = (say.digits(part) if part[0] == "0" else say.cardinal(part) for part in m[0].split("."))
    return (say.gap + say("point") + say.gap).join(parts)


@rule(LETTER, r"[A-Z][ ·]?(?=[A-Z]{0,4}\d)[A-Z\d]{5,6}\b", CHINESE, needs="0123456789")
def plate(m: Match, say: Words) -> Said:
    """
    zh 沪A·12B09 -> 沪A幺二B零九
    """
    if not before(m, "province"):
        return None
    pieces = re.findall(r"\d+|[A-Z]+", m[0].replace(" ", "").replace("·", ""))
    return "".join(say.code(p) if p.isdigit() else say.letters(p) for p in pieces)


@rule(DIGIT, rf"\d\d?(?:-\d\d?){{1,3}}{END}", needs="-")
def figure(m: Match, say: Words) -> Said:
    """
    zh 见表3-1 -> 见表三杠一
    en Figure 2-4 -> Figure two dash four
    """
    joint = say.gap + column("marks", say.lang)["-"] + say.gap
    is_figure = before(m, "figure") and not is_count(m)
    return joint.join(map(say.cardinal, m[0].split("-"))) if is_figure else None


@rule(DIGIT, r"(?P<month>1?\d)[·.](?P<day>[0-3]?\d)(?!\d)", CHINESE, needs="·.")
def named_day(m: Match, say: Words) -> Said:
    """
    zh 3·15晚会 -> 三一五晚会
    zh 9.18事变，7.8级 -> 九一八事变，七点八级
    """
    if "." in m[0] and not after(m, "occasion"):
        return None
    return say.cardinal(m["month"]) + say.digits(m["day"])


@rule(DIGIT + LETTER, r"(?P<floor>\d{1,3}|G)/F\b", CHINESE, needs="F")
def floor(m: Match, say: Words) -> Said:
    """
    yue 喺23/F同G/F -> 喺二十三樓同地下
    """
    return say("ground floor") if m["floor"] == "G" else say("floor", say.cardinal(m["floor"]))


@rule(LETTER, r"[A-Za-z](?=\d|-\d)|(?<=\d)[A-Za-z](?![A-Za-z])", needs="0123456789")
def code_letter(m: Match, say: Words) -> Said:
    """A lone letter beside a digit is said by name.

    en seat 14a -> seat fourteen A
    """
    is_times = m[0] in "xX" and left(m).isdigit() and right(m).isdigit()
    is_hexadecimal = left(m, 2).strip() == "0"
    return None if is_times and not is_hexadecimal else say.letters(m[0])


@rule("-", r"-(?=\d)")
def model_hyphen(m: Match, say: Words) -> Said:
    """
    zh 歼-20 -> 歼二十
    en COVID-19 -> COVID nineteen
    """
    follows_letter = left(m).isascii() and left(m).isalpha() and not in_formula(m)
    return say.gap if follows_letter or before(m, "model") else None


@rule(DIGIT, r"(?:(?<=[A-Z])|(?<=[A-Z]-))(?P<number>[1-9]\d{0,2})s\b", ENGLISH, needs="s")
def models(m: Match, say: Words) -> Said:
    """
    en MP3s and B-52s -> MP threes and B fifty twos
    """
    return numerals.plural(say.label(m["number"]))


@rule(DIGIT, rf"(?:(?<=[A-Za-z])(?<!\d[xX])|(?<=[A-Z]-)){LABEL}")
def model_number(m: Match, say: Words) -> Said:
    """A number joined to the letters before it.

    zh G1234次 -> G幺二三四次
    zh GDP100亿 -> GDP一百亿
    en an A380 -> an A three eighty
    en ticket xk4172 -> ticket xk four one seven two
    """
    digits = m[0]
    is_train = after(m, "train") and (len(digits) > 2 or re.search(r"(?a)\b[GDKTZ]$", left(m, 2)))
    if say.chinese and is_count(m) and not is_train:
        return None
    if _is_year(digits) and re.search(r"[A-Za-z]{3}$|FY$", left(m, 3)):
        return say.year(digits)
    return say.code(digits) if len(digits) > 3 and digits[-2:] != "00" else say.label(digits)


@rule(DIGIT, rf"(?=\d{{3}}){LABEL}")
def label(m: Match, say: Words) -> Said:
    """A number beside a word such as "room" or 航班, or at the end of a model's name.

    zh 住在302房间 -> 住在三零二房间
    zh RTX 4090显卡 -> RTX 四零九零显卡
    en room 405 -> room four oh five
    en 1080p -> ten eighty P
    """
    is_resolution = m[0] in cues("resolution") and re.match(r"(?a)[pP]\b", right(m, 2))
    if is_resolution or (after(m, "labelled") and left(m) != "第"):
        return say.label(m[0])
    is_model = say.chinese and re.fullmatch(r"[A-Za-z] ", left(m, 2)) and not _is_year(m[0])
    is_part = len(m[0]) > 4 and re.search(r"[A-Za-z]-?\d{1,4}[-/]$", left(m, 7))
    is_flat = re.search(r"\d[楼栋幢座]$", left(m, 2))
    is_label = is_model or is_part or is_flat or before(m, "label", linked=True)
    return say.label(m[0]) if is_label and not is_count(m) else None


def _is_year(digits: str) -> bool:
    return len(digits) == 4 and "1900" < digits < "2100"


@rule(
    DIGIT,
    r"(?P<number>\d{1,5})[A-D]?(?: (?P<side>[NSEW]\b\.?))?"
    r"(?: (?:[A-Z][A-Za-z]{0,19}\.?|\d{1,3}[a-z]{2}|st\b)){2,5}",
    ENGLISH,
)
def house_number(m: Match, say: Words) -> Said:
    """
    en 1600 Pennsylvania Avenue -> sixteen hundred Pennsylvania Avenue
    en 221 W. 57th St -> two twenty one West fifty seventh Street
    """
    if cues("street").isdisjoint(m[0].lower().replace(".", "").split()[2:]):
        return None
    said = {"number": say.label(m["number"])}
    return said | {"side": say(m["side"][0], "").strip().title()} if m["side"] else said
