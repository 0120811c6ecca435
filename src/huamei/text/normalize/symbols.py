"""Maths, and the symbols that no other rule has claimed."""

import re
import unicodedata

from huamei.text.normalize.context import after, cues, in_formula, left, right
from huamei.text.normalize.rules import ANY_SYMBOL, CHINESE, LETTER, Match, Said, rule
from huamei.text.normalize.tables import column
from huamei.text.normalize.units import inflect, unit_name
from huamei.text.normalize.words import Words

OPERAND_BEFORE = r"(?:[\d)%°Α-ω]|(?<![A-Za-z])[A-Za-z]) ?$"
OPERAND_AFTER = r" ?(?:[-$¥£€]?\.?[\d(√Α-ω]|[A-Za-z](?![A-Za-z]))"


def _operands(m: Match) -> tuple[bool, bool]:
    """Whether a number or a variable stands on the left, and on the right."""
    return bool(re.search(OPERAND_BEFORE, left(m, 3))), bool(re.match(OPERAND_AFTER, right(m, 4)))


@rule("^*", r"(?:\^|(?<=\d)\*\*)(?P<sign>[-+]?)(?P<power>\d{1,9}(?:\.\d{1,9})?(?!\d)|[a-z]\b)")
def power(m: Match, say: Words) -> Said:
    """
    zh x²+2^10 -> X的平方加二的十次方
    en 10⁻³ -> ten to the power of negative three
    """
    said = say.letters(m["power"]) if m["power"].isalpha() else say.number(m["power"])
    if not (left(m).isalnum() or _operands(m)[0]):
        return said
    if m["power"] in ("2", "3") and not m["sign"]:
        return say("^" + m["power"])
    return say("power", say.join(say("sign -") if m["sign"] == "-" else "", said))


@rule(LETTER + "*×", r"[xX](?![A-Za-z])|[*×]", needs="xX*×")
def times(m: Match, say: Words) -> Said:
    """
    zh 1920x1080 -> 一千九百二十乘一千零八十
    en a 4 x 6 photo -> a four by six photo
    en 3*4=12 -> three times four equals twelve
    """
    if m[0].isalpha():
        has_left = re.search(r"\d ?(?:[cm]?m|ft|in|\")? ?$", left(m, 5))
        if not (has_left and re.match(r" ?\d", right(m, 2))):
            return None
    elif m[0] == "*" and not (all(_operands(m)) or re.fullmatch(r"\dm\d", left(m, 2) + right(m))):
        return ""
    is_size = m[0] != "*" and not in_formula(m) and not right(m, 4).strip().startswith("10^")
    return say("by" if is_size and re.match(r" ?\d", right(m, 2)) else "times")


@rule(LETTER, r"[A-Za-z](?![A-Za-z'])", needs="=+^<>≤≥≠≈×÷&")
def variable(m: Match, say: Words) -> Said:
    """
    en a+b=c -> A plus B equals C
    en cats & a dog -> cats and a dog
    """
    is_joined = not set(left(m) + right(m)).isdisjoint("=+^≤≥≠≈×÷&")
    return say.letters(m[0]) if is_joined or (in_formula(m) and left(m) != "'") else None


@rule("+", r"(?<=\d0)\+(?![\d A-Za-z(+]|$)", CHINESE)
def or_more(m: Match, say: Words) -> Said:
    """
    zh 500+家门店 -> 五百多家门店
    """
    return "多" if after(m, "measure") else None


@rule("/", r"/ ?(?P<unit>[A-Za-zμ]{1,9}(?:\^?[23])?\b)?")
def slash(m: Match, say: Words) -> Said:
    """
    zh 15元/斤 -> 十五元每斤
    zh 5mg/L -> 五毫克每升
    en $9/month -> nine dollars per month
    en $5/100 pages -> five dollars per one hundred pages
    en and/or -> and/or
    """
    mark = (m.start(), m.start() + 1)
    if in_formula(m) and _operands(m)[0]:
        return {mark: say("divided by")}
    unit = m["unit"] or ""
    name = unit_name(unit, say)
    has_amount = re.search(r"\d[^\d,，/]{0,10}(?:/[^\W\d]{1,3})?$", left(m, 16))
    if name and "{}" not in name and (has_amount or re.search(r"\b[kmc]?[mg]$", left(m, 3))):
        return {mark: say("per"), m.span("unit"): name}
    if has_amount and (unit.lower() in cues("per") or after(m, "per") or after(m, "measure")):
        return {mark: say("per")}
    if re.search(r"[$¥£€][\d.]+$", left(m, 10)) and m.string[mark[1] : mark[1] + 1].isdigit():
        return {mark: say("per")}
    is_named = not say.chinese and re.fullmatch(r"[A-Za-z] / [A-Za-z]", left(m, 2) + m[0][:3])
    return {mark: column("marks", say.lang)["/"]} if is_named else None


@rule("<>=!-+§", r"<=>|<?-{1,2}>|=>|[<>!=]=|<>|\+/-|§§")
def digraph(m: Match, say: Words) -> Said:
    """
    zh a>=b -> A大于等于B
    en x != 0 -> X is not equal to zero
    """
    sign = {"<=": "≤", ">=": "≥", "!=": "≠", "<>": "≠", "==": "=", "+/-": "±", "§§": "§"}.get(m[0])
    return column("symbols", say.lang)[sign] if sign else _arrow(m, say)


@rule("→←↔⇒➡", r".")
def arrow(m: Match, say: Words) -> Said:
    """
    en 3→5 -> three to five
    zh 设置→通用 -> 设置，通用
    """
    return _arrow(m, say)


def _arrow(m: Match, say: Words) -> str:
    return say("to") if all(_operands(m)) else say("comma") if left(m) else ""


@rule("-<>~", r".")
def operator(m: Match, say: Words) -> Said:
    """Marks that are said only beside numbers.

    zh 5-3=2 -> 五减三等于二
    zh pH<7 -> pH小于七
    en ~20 min -> about twenty minutes
    en <name> -> name
    en File > Save -> File, Save
    """
    has_left, has_right = _operands(m)
    number_follows = bool(re.match(r" ?[-$¥£€]?\.?\d", right(m, 4)))
    if m[0] == "-":
        return say("minus") if has_right and in_formula(m) else None
    if m[0] == "~":
        return say("to" if has_left else "about") if number_follows else _silence(m)
    is_tag = re.search(r"</?\w{1,12}$", left(m, 14)) or re.match(r"/?\w{1,12}>", right(m, 14))
    if (number_follows or (has_left and has_right)) and not is_tag:
        return say(m[0] + " relation" if has_left else m[0])
    if m[0] == ">" and left(m) + right(m) == "  ":  # a path through menus
        return {(m.start() - 1, m.end()): say("comma")}
    return _silence(m)


def _silence(m: Match) -> str:
    """Nothing, but the words on each side stay apart."""
    return " " if left(m).isalnum() and right(m).isalnum() else ""


@rule("#", r"#")
def hash_mark(m: Match, say: Words) -> Said:
    """
    en #1 on #music -> number one on hashtag music
    zh 3#楼按#键 -> 三号楼按井号键
    """
    if right(m).isdigit():
        return say("#1")
    if say.chinese and left(m).isdigit():
        return say("1#")
    if after(m, "key") or not (right(m).isalpha() or left(m).isalpha()):
        return column("marks", say.lang)["#"]
    return say("hashtag") if right(m).isalpha() and not say.chinese else _silence(m)


@rule("_|\\^", r"[_\\^]+|\|[| ]*")
def separator(m: Match, say: Words) -> Said:
    """
    en _snake_case_ -> snake case
    zh |苹果|梨| -> 苹果，梨
    """
    is_inside = left(m).strip("\n") and right(m).strip("\n")
    return say("comma") + say.gap if m[0][0] == "|" and is_inside else _silence(m)


@rule(ANY_SYMBOL, r"[Ά-ώ]+|.")
def symbol(m: Match, say: Words) -> Said:
    """A Greek word is left for the caller to report, like any other unknown script.

    en R&D + π -> R and D plus pi
    zh α≈30° -> 阿尔法约等于三十度
    yue A&B -> A and B
    en a $ sign -> a dollar sign
    """
    names = column("symbols", say.lang)
    if m[0].isalpha():
        letters = m[0].lower()
        if len(letters) > 3 or "Ά" <= left(m) <= "ώ" or not set(letters) <= names.keys():
            return {m.span(): m[0]}
        return say.join(*(names[letter] for letter in letters))
    if m[0] == "&" and (left(m) + right(m)).isascii() and left(m).isalpha():
        return column("symbols", "en")["&"]
    if m[0] in names:
        return names[m[0]]
    if unicodedata.category(m[0]) == "Sc":
        name = column("currencies", say.lang).get(m[0])
        return inflect(name, False) if name else unicodedata.name(m[0]).lower().replace(" sign", "")
    return None
