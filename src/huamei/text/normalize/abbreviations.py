"""Abbreviations, initials and Roman numerals. In a Chinese sentence the first two stay English."""

import re
import unicodedata
from functools import cache

from huamei.text.normalize.context import after, before, cues, left, right
from huamei.text.normalize.rules import ENGLISH, LETTER, STOP, Match, Said, rule
from huamei.text.normalize.tables import table
from huamei.text.normalize.words import Words

ROMAN_SIGNS = "".join(map(chr, range(0x2160, 0x2180)))


@cache
def roman_numerals() -> dict[str, int]:
    """Those up to 89: beyond that they are rare, and C, D and M spell too many other things."""
    tens = ("", "X", "XX", "XXX", "XL", "L", "LX", "LXX", "LXXX")
    ones = ("", "I", "II", "III", "IV", "V", "VI", "VII", "VIII", "IX")
    return {tens[n // 10] + ones[n % 10]: n for n in range(1, 90)}


@cache
def trigger_words() -> frozenset[str]:
    """Without one of these, no rule here changes a text of only words and final punctuation."""
    before_numeral = (word.title() for word in cues("numbered") | cues("monarch") | cues("royal"))
    spelt_out = (
        word for word, (_, when, *_) in table("abbreviations").items() if "number" not in when
    )
    return frozenset({*spelt_out, *table("states"), *roman_numerals(), *before_numeral} - {"I"})


def _applies(when: str, m: Match) -> bool:
    has_dot = m.string.startswith(".", m.end("word"))
    name_follows = bool(re.match(r" ?[A-Z]", right(m, 2)))
    if when.endswith("number"):
        return bool(re.match(r" ?#?\d", right(m, 3))) and (has_dot or when == "number")
    if when == "street":
        name = re.search(r"\b([A-Z][a-z']*|\d+[a-z]{2}) $", left(m, 24))
        if not name or before(m, "no street"):
            return False
        opens_sentence = m.start() == len(name[0]) and not name[0][0].isdigit()
        return (
            not name_follows or (m["word"] != "Dr" and not opens_sentence) or name[0][0].isdigit()
        )
    is_title = has_dot and (name_follows or not right(m, 2).strip()[:1].isalnum())
    return {"always": True, "dot": has_dot, "name": name_follows, "title": is_title}[when]


@rule(LETTER, rf"(?P<word>[A-Za-z]{{1,6}}(?:\.[A-Za-z](?![A-Za-z]))?)(?![A-Za-z']){STOP}")
def abbreviation(m: Match, say: Words) -> Said:
    """
    en Dr. Wu of St. Louis lives on Elm Dr. -> Doctor Wu of Saint Louis lives on Elm Drive.
    en fruit, e.g. figs, etc. -> fruit, for example figs, et cetera.
    en No. 7 said no. -> Number seven said no.
    zh Mr. Li来了 -> Mister Li来了
    """
    cells = table("abbreviations").get(m["word"], [])
    for said, when in zip(cells[::2], cells[1::2], strict=True):
        if _applies(when, m):
            if say.chinese and when.endswith("number"):
                return say("number") if said.lower() == "number" else None
            return say.letters(said) if said.isupper() else said
    return None


@rule(LETTER, r"(?<=[a-z], )(?P<state>[A-Z]{2})\b(?: (?P<zip>\d{5})\b)?", ENGLISH, needs=",")
def state(m: Match, say: Words) -> Said:
    """One that is also a word or a degree needs its ZIP code.

    en Austin, TX 78701 -> Austin, Texas seven eight seven zero one
    en Fine, OK -> Fine, OK
    """
    name, *ambiguous = table("states").get(m["state"], [""])
    follows_town = re.search(r"\b[A-Z][a-z]{2,}, $", left(m, 24))
    ends_phrase = not ambiguous and not re.match(r" [A-Z]|-", right(m, 2))
    if not name or not follows_town or not (m["zip"] or ends_phrase):
        return None
    return {"state": name, "zip": say.digits(m["zip"] or "")}


@rule(
    LETTER,
    rf"[A-Za-z](?:\.[A-Za-z](?![A-Za-z])){{1,9}}{STOP}|(?P<initial>[A-Z])\.(?= [A-Z])",
    needs=".",
)
def initials(m: Match, say: Words) -> Said:
    """The dots go, so that they are not heard as pauses.

    en the U.S.A. team -> the U S A team
    en J. A. Smith -> J A Smith
    en A. Yes -> A. Yes
    """
    if m["initial"] and not m.start() and right(m, 3)[2:] != ".":
        return {"initial": say.letters(m["initial"])}
    return say.letters(m[0].replace(".", ""))


@rule(LETTER + ROMAN_SIGNS, r"[IVXL]{1,8}(?![\w&/-]|'[^s])|[Ⅰ-ⅿ]", needs="IVXL" + ROMAN_SIGNS)
def roman(m: Match, say: Words) -> Said:
    """Those that are also words, sizes or placeholders (I, IV, XL, XXX) need a cue.

    en Henry VIII -> Henry the eighth
    en World War I ended -> World War one ended
    en Rocky III -> Rocky three
    en the part I like in size XL -> the part I like in size XL
    zh II型糖尿病第Ⅲ期 -> 二型糖尿病第三期
    """
    written, is_sign = m[0], not m[0].isascii()
    value = int(unicodedata.numeric(written)) if is_sign else roman_numerals().get(written)
    if value is None or written == "L" or (written == "I" and after(m, "after I")):
        return None
    is_likely = len(written) > 1 and "L" not in written and set(written) != {"X"}
    is_sure = is_sign or (is_likely and written not in ("IV", "VI", "XI"))
    if say.chinese:
        is_cued = after(m, "grade") and (is_likely or written == "I")
        return say.cardinal(str(value)) if is_sure or is_cued else None
    name = re.search(r"(?:([A-Z][a-z]+) (?:[A-Z]\.? )?)?[A-Z][a-z]+ $", left(m, 40))
    first = (name[1] or "").lower() if name else ""
    is_heir = first in cues("royal") or (first in cues("monarch") and 1 < value < 5)
    if name and (before(m, "monarch") or is_heir):
        return f"the {say.ordinal(str(value))}"
    is_cued = before(m, "numbered") and (len(written) > 1 or name is not None)
    ends_title = name is not None and m.start() > len(name[0])
    is_heading = not m.start() and right(m) in ("", ".")
    is_number = is_sure or is_cued or (is_likely and (ends_title or is_heading))
    return say.cardinal(str(value)) if is_number else None
