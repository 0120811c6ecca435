"""Roman numerals, most of which are also words, initials or sizes."""

import re
import unicodedata
from collections.abc import Sequence
from itertools import pairwise

from huamei.text.normalize.context import after, before, cues, left, right
from huamei.text.normalize.rules import ENGLISH, LETTER, Match, Said, rule
from huamei.text.normalize.words import Words

SIGNS = "".join(map(chr, range(0x2160, 0x2180)))
VALUES = dict(zip("IVXLCDM", (1, 5, 10, 50, 100, 500, 1000), strict=True))
WELL_FORMED = r"M{0,3}(?:C[MD]|D?C{0,3})(?:X[CL]|L?X{0,3})(?:I[XV]|V?I{0,3})"


def value_of(written: str) -> int:
    """Of a numeral in capitals; 0 if it is none."""
    if not re.fullmatch(WELL_FORMED, written):
        return 0
    values = [*(VALUES[letter] for letter in written), 0]
    return sum(-value if value < following else value for value, following in pairwise(values))


def may_hold(words: Sequence[str]) -> bool:
    """Whether a rule here could change a text of only these words and punctuation."""
    if "I" in words:
        capitalised = {word.lower() for word in words if word[0].isupper()}
        named = ("numbered", "counted", "monarch", "royal")
        if len(words) == 1 or any(not cues(name).isdisjoint(capitalised) for name in named):
            return True
    return any(word != "I" and not (word.strip("IVXLCDM") and word.strip("ivxl")) for word in words)


@rule(LETTER, r"(?:[IVXLCDM]{1,12}|[ivxl]{1,8})(?![\w&/']|-[A-Za-z]|\.\w)", ENGLISH)
def numbering(m: Match, say: Words) -> Said:
    """Chapters, list items and the years of title pages, in either case.

    en CHAPTER XC, vol. ii -> CHAPTER ninety, volume two
    en IV. Home (iii) -> four. Home (three)
    en MCMXIV -> nineteen fourteen
    en the book I read -> the book I read
    """
    written = m[0]
    if not (value := value_of(written.upper())):
        return None
    if len(written) > 3 and 1400 < value < 2100:
        return say.year(str(value))
    ends = not re.match(r" [a-z]", right(m, 2))
    is_counted = before(m, "counted") and left(m) == " " and value < 400 and written != "C"
    if len(written) == 1:
        is_counted = is_counted and ends and bool(re.search(r"[A-Z][A-Za-z]+\.? $", left(m, 12)))
    is_initial = len(written) == 1 and (written != "I" or re.match(r"\. [A-Z]\.", right(m, 4)))
    opens = (
        not m.start() and right(m) == "." and value < 40 and (not is_initial or len(m.string) < 3)
    )
    is_item = left(m) + right(m) == "()" and written.islower() and value < 10 and written != "v"
    is_item = is_item and not left(m, 2)[:-1].isalpha()  # f(i)
    return say.cardinal(str(value)) if is_counted or opens or is_item else None


@rule(LETTER + SIGNS, r"[IVXL]{1,8}(?![\w&/-]|'[^s])|[Ⅰ-ⅿ]", needs="IVXL" + SIGNS)
def roman(m: Match, say: Words) -> Said:
    """Those that are also words, sizes or placeholders (I, IV, XL, XXX) need a cue.

    en Henry VIII -> Henry the eighth
    en World War I ended -> World War one ended
    en Rocky III -> Rocky three
    en the part I like in size XL -> the part I like in size XL
    zh II型糖尿病第Ⅲ期 -> 二型糖尿病第三期
    """
    written, is_sign = m[0], not m[0].isascii()
    value = int(unicodedata.numeric(written)) if is_sign else value_of(written)
    if not value or written == "L" or (written == "I" and after(m, "after I")):
        return None
    is_likely = len(written) > 1 and "L" not in written and set(written) != {"X"}
    is_sure = is_sign or (is_likely and written not in ("IV", "VI", "XI"))
    if say.chinese:
        is_cued = after(m, "grade") and (is_likely or written == "I")
        return say.cardinal(str(value)) if is_sure or is_cued else None
    name = re.search(r"(?:([A-Z][a-z]+) (?:[A-Z]\.? )?)?[A-Z][a-z]+ $", left(m, 40))
    first = (name[1] or "").lower() if name else ""
    is_heir = first in cues("royal") or (first in cues("monarch") and 1 < value < 5)
    is_shouted = len(written) > 1 and left(m, 3).isupper()
    if (name or is_shouted) and (before(m, "monarch") or is_heir):
        return f"the {say.ordinal(str(value))}"
    is_cued = before(m, "numbered") and (len(written) > 1 or name is not None)
    ends_title = name is not None and m.start() > len(name[0])
    is_heading = not m.start() and right(m) in ("", ".")
    is_number = is_sure or is_cued or (is_likely and (ends_title or is_heading))
    return say.cardinal(str(value)) if is_number else None
