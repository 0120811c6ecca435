"""What is written for the eye: footnote marks, faces, stammers and blanked names."""

import re

from huamei.text.normalize.context import after, before, left, right
from huamei.text.normalize.rules import CHINESE, ENGLISH, LETTER, Match, Said, rule
from huamei.text.normalize.tables import column
from huamei.text.normalize.words import Words

NOTE = r"[1-9]\d{0,2}(?:[-,，] ?\d{1,3}){0,5}"
FACE = r"\^[_.oω-]{1,3}\^|[TQ]_T|Q_Q|QAQ|>[_.]<|-_-|=_=|@_@|\*_\*|∩_∩|⊙[_oO﹏]⊙|≧[▽∇ω]≦"


@rule(
    "[〔【",
    rf"\[(?P<mark>{NOTE}|[A-Z])\]|[\[〔【](?:注 ?\d{{0,3}}|(?:Pg|Page) \d{{1,4}})[]〕】]"
    r"|【\d[\d:]{0,6}†[^】]{0,80}】",
)
def footnote(m: Match, say: Words) -> Said:
    """An index, an interval or a note that is spoken of is read.

    zh 据报道[1][2-4]，他走了[注2] -> 据报道，他走了
    zh 区间[1,2]见文献[3] -> 区间[一,二]见文献[三]
    en He left.[A] So did a[1] -> He left. So did a[one]
    """
    if mark := m["mark"]:
        is_index = re.search(r"(?:(?<![A-Za-z'])[A-Za-z]|[_=∈] ?|[a-z]\[\d\])$", left(m, 4))
        is_apart = left(m) in ("", " ") and not mark.isdigit()
        is_spoken_of = before(m, "referred") and not (left(m).isascii() and left(m).isalpha())
        if is_index or is_apart or is_spoken_of or re.match(r" ?[=+]", right(m, 2)):
            return None
    return " " if right(m).isascii() and right(m).isalnum() and left(m).strip() else ""


@rule(
    LETTER + "(^>-=@*∩⊙≧:",
    rf"[Oo]?\([*#]?(?:{FACE})[*#]?\)[Oo]?|(?<![A-Za-z])(?:{FACE})(?![A-Za-z])"
    r"|(?<![!-~]):-?[DP](?![!-~])(?! ?\w)",
    needs="^_<⊙≧Q:",
)
def face(m: Match, say: Words) -> Said:
    """
    zh 哈哈O(∩_∩)O好吧T_T -> 哈哈好吧
    en Nice :D -> Nice
    """
    return {(m.start() - (left(m) == " " and not right(m)), m.end()): ""}


@rule(LETTER, r"(?<![\w'-])(?P<start>[B-DF-HJ-NP-TV-Yb-df-hj-np-tv-y][hlrt]?)-", ENGLISH, "-")
def stammer(m: Match, say: Words) -> Said:
    """Its letters would be said by name.

    en W-w-what, a t-test? -> what, a t-test?
    """
    repeats = re.compile(rf"(?:{m['start'].lower()}[hlrt]?-){{0,5}}(?={m['start'].lower()}[a-z])")
    found = repeats.match(m.string, m.end())
    return {(m.start(), found.end()): ""} if found and not after(m, "no stammer") else None


@rule("×", r"×{2,4}(?!×)", CHINESE)
def blank(m: Match, say: Words) -> Said:
    """
    zh 住在××街 -> 住在某某街
    """
    return "某" * len(m[0])


@rule(LETTER, r"(?<![A-Za-z])(?:[oO][\u4e00-\u9fff]|[Dd](?![\w.+-]))", ("yue",), needs="oODd")
def typed_cantonese(m: Match, say: Words) -> Said:
    """Stand-ins for characters that keyboards once lacked.

    yue 我o既書平D，放喺D座 -> 我嘅書平啲，放喺D座
    """
    if len(m[0]) == 1:
        return "啲" if before(m, "di") and not after(m, "no di") else None
    return column("idioms", say.lang).get(m[0].lower())
