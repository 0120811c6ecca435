"""Numbers that go digit by digit: telephones, cards and IDs; and fixed readings."""

import re
from itertools import pairwise

from huamei.text.normalize.context import after, before, cues, is_count, left
from huamei.text.normalize.rules import CHINESE, DIGIT, ENGLISH, LETTER, Match, Said, rule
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
    zh 拨8820转601 -> 拨八八二零转六零幺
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
        or re.fullmatch(r"\d{3}转", left(m, 4))  # an extension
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
