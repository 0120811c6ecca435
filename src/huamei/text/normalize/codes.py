"""Numbers that name rather than count: telephones, IDs, versions, plates, rooms and models."""

import re
from itertools import pairwise

from huamei.text.normalize.context import after, before, cues, in_formula, is_count, left, right
from huamei.text.normalize.rules import CHINESE, DIGIT, END, ENGLISH, LETTER, Match, Said, rule
from huamei.text.normalize.tables import column
from huamei.text.normalize.words import Words

TELEPHONE = (
    r"(?P<plus>\(?\+\d{1,3}\)?[ .-]?)?(?P<area>\(\d{2,4}\)[ -]?)?"
    r"\d{1,24}(?:[-.]\d{1,12}| \d{2,12}){0,7}(?![\d%]|[,:/]\d)"
)
# Lengths of the groups of digits that make a telephone or card number with no other cue.
SHAPES = ([3, 3, 4], [1, 3, 3, 4], [3, 4, 4], [4, 4, 4, 4], [4, 4, 4, 4, 3])


def spell_groups(m: Match, say: Words) -> dict[tuple[int, int], str]:
    """Digit by digit, with a pause where the writer left one."""
    said = {}
    for piece in re.finditer(r"\d+|\+|[^\d+]+", m[0]):
        text, start = piece[0], m.start() + piece.start()
        if text.isdigit():
            cuts = (0, 3, 7, 11) if _is_mobile(text) and say.chinese else (0, len(text))
            for a, b in pairwise(cuts):
                said[start + a, start + b] = (say("pause") if a else "") + say.code(text[a:b])
        elif text == "+":
            said[start, start + 1] = say("plus")
        else:
            said[start, start + len(text)] = say("pause") + say.gap if piece.start() else ""
    return said


def _is_mobile(digits: str) -> bool:
    return len(digits) == 11 and "13" <= digits[:2] <= "19"


@rule(DIGIT + LETTER, r"\w{1,4}(?:/\w{0,2}|\([a-z]\)|-\d\d|#)?(?![\w/]|[.-]\d)", needs="/(#-kK")
def idiom(m: Match, say: Words) -> Said:
    """The fixed readings of data/idioms.tsv.

    en open 24/7 -> open twenty four seven
    zh 用C#写 -> 用C sharp写
    """
    said = column("idioms", say.lang).get(m[0])
    return said and re.sub(r"\b[A-Z]\b", lambda letter: say.letters(letter[0]), said)


@rule(LETTER, r"(?P<a>[BCOPG])2(?P<b>[BCOPG])\b", needs="2")
def two_as_to(m: Match, say: Words) -> Said:
    """
    zh P2P平台 -> P to P平台
    """
    return f"{say.letters(m['a'])} to {say.letters(m['b'])}"


@rule(DIGIT + "(+", TELEPHONE)
def telephone(m: Match, say: Words) -> Said:
    """
    zh 13912345678 -> 幺三九 幺二三四 五六七八
    zh 客服400-820-8820 -> 客服四零零 八二零 八八二零
    zh 验证码是4821 -> 验证码是四八二幺
    zh 快打120 -> 快打幺二零
    yue 打9123 4567 -> 打九一二三 四五六七
    en (212) 555-0147 -> two one two, five five five, zero one four seven
    en dial 911 -> dial nine one one
    """
    groups = re.findall(r"\d+", m[0])
    shape, size = [len(group) for group in groups], sum(map(len, groups))
    if size < 3 or (len(groups) < 3 and "." in m[0]):
        return None
    if m[0] in cues("hotline"):
        is_known = say.chinese and size > 3 and not is_count(m)
        is_code = is_known or before(m, "dial") or after(m, "service")
        if is_code and not after(m, "money"):
            return spell_groups(m, say)
    is_round = all(group.endswith("00") for group in groups)
    is_code = (
        ((m["plus"] or m["area"]) and size > 7 and not is_round)
        or (shape in SHAPES and not is_round)
        or (m[0].count("-") > 1 and size > 7)
        or (m[0][0] == "0" and size > 6 and "." not in m[0])
    )
    is_likely = (
        before(m, "code", linked=True)
        or (say.chinese and _is_mobile(m[0]) and not m[0].endswith("000000"))
        or (shape == [3, 4] and "-" in m[0] and not say.chinese and int(groups[1]) % 50)
        or (shape == [4, 4] and say.lang == "yue" and m[0][0] != "1" and not is_round)
    )
    return spell_groups(m, say) if is_code or (is_likely and not is_count(m)) else None


@rule(DIGIT, r"\d{3,6}\*{3,12}\d{2,4}(?!\d)", needs="*")
def masked(m: Match, say: Words) -> Said:
    """
    zh 139****5678 -> 幺三九 五六七八
    """
    return spell_groups(m, say)


@rule(DIGIT, r"1-8(?P<digit>\d)(?P=digit)(?:-[A-Z\d]{1,10}){1,4}\b", ENGLISH, needs="-")
def toll_free(m: Match, say: Words) -> Said:
    """
    en 1-800-FLOWERS -> one, eight hundred, FLOWERS
    """
    groups = (say.digits(group) if group.isdigit() else group for group in m[0].split("-"))
    said = ", ".join(groups).replace("eight zero zero", "eight hundred", m["digit"] == "0")
    return None if re.search(r"\d", said) else said


@rule(DIGIT, r"\d{17}[Xx]\b", CHINESE, needs="Xx")
def identity_number(m: Match, say: Words) -> Said:
    """
    zh 11010120000101001X -> 幺幺零幺零幺二零零零零幺零幺零零幺X
    """
    return say.code(m[0][:-1]) + say.letters("X")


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


@rule(DIGIT, r"(?P<month>\d\d?)·(?P<day>\d\d?)(?!\d)", CHINESE, needs="·")
def named_day(m: Match, say: Words) -> Said:
    """
    zh 3·15晚会 -> 三一五晚会
    """
    return say.cardinal(m["month"]) + say.digits(m["day"])


@rule(LETTER, r"[A-Za-z](?=\d|-\d)|(?<=\d)[A-Za-z](?![A-Za-z])", needs="0123456789")
def code_letter(m: Match, say: Words) -> Said:
    """A lone letter beside a digit is said by name.

    en seat 14a -> seat fourteen A
    """
    is_times = m[0] in "xX" and left(m).isdigit() and right(m).isdigit() and left(m, 2) != " 0"
    return None if is_times and left(m, 2) != "0" else say.letters(m[0])


@rule(DIGIT + "-", rf"-(?=\d)|(?P<digits>\d{{1,24}}){END}(?![%/:])")
def label(m: Match, say: Words) -> Said:
    """A number joined to letters, or beside a word such as "room" or 航班.

    zh G1234次 -> G幺二三四次
    zh 住在302房间 -> 住在三零二房间
    zh RTX 4090显卡 -> RTX 四零九零显卡
    zh 歼-20 -> 歼二十
    en COVID-19 -> COVID nineteen
    en room 405 -> room four oh five
    en an A380 -> an A three eighty
    en ticket xk4172 -> ticket xk four one seven two
    """
    digits, previous = m["digits"], left(m)
    is_joined = previous.isascii() and previous.isalpha() and not re.search(r"\d[xX]$", left(m, 2))
    if m[0][0] == "-":
        is_name = (is_joined and not in_formula(m)) or before(m, "model")
        return {(m.start(), m.start() + 1): say.gap} if is_name else None
    is_joined = is_joined or bool(re.fullmatch(r"[A-Z]-", left(m, 2)))
    if digits in ("720", "1080", "1440", "2160") and re.match(r"(?a)[pP]\b", right(m, 2)):
        return say.label(digits)
    if after(m, "labelled") and len(digits) > 2 and left(m) != "第":
        return say.code(digits) if digits[-2:] != "00" else say.label(digits)
    if is_count(m) and not (is_joined and len(digits) > 2 and after(m, "train")):
        return None
    if is_joined:
        is_year = "1900" < digits < "2100" and len(digits) == 4
        if is_year and left(m, 3).isalpha() and left(m, 3).isascii():
            return say.year(digits)
        return say.code(digits) if len(digits) > 3 and digits[-2:] != "00" else say.label(digits)
    is_model = (
        say.chinese and re.fullmatch(r"[A-Za-z] ", left(m, 2)) and not 1900 < int(digits) < 2100
    )
    if len(digits) > 4 and re.search(r"[A-Za-z]-?\d{1,4}[-/]$", left(m, 7)):
        return say.code(digits)
    if len(digits) > 2 and (is_model or before(m, "label", linked=True)):
        return say.label(digits)
    return None


@rule(
    DIGIT,
    r"(?P<number>\d{1,5})(?: (?P<side>[NSEW]\b\.?))?"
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
