"""Abbreviations and initials. In a Chinese sentence they stay English."""

import re
from functools import cache

from huamei.text.normalize.context import before, left, right
from huamei.text.normalize.rules import ENGLISH, LETTER, STOP, Match, Said, rule
from huamei.text.normalize.tables import table
from huamei.text.normalize.words import Words


@cache
def triggers() -> frozenset[str]:
    """Without one of these, no rule here changes a text of only words and final punctuation."""
    spelt_out = (
        word for word, (_, when, *_) in table("abbreviations").items() if "number" not in when
    )
    return frozenset({*spelt_out, *table("states")})


def _applies(when: str, m: Match) -> bool:
    has_dot = m.string.startswith(".", m.end("word"))
    name_follows = bool(re.match(r" ?[A-Z]", right(m, 2)))
    if when.endswith("number"):
        return bool(re.match(r" ?#?\d| [ivxlIVXL]{2,6}\b", right(m, 8))) and (
            has_dot or when == "number"
        )
    if when == "year":
        return has_dot and bool(re.match(r" ?1\d{3}\b| ?20\d\d\b", right(m, 6))) and bool(m.start())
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
    en Wm. Orr (b. 1950) -> William Orr (born nineteen fifty)
    zh Mr. Li来了 -> Mister Li来了
    """
    cells = table("abbreviations").get(m["word"], [])
    for said, when in zip(cells[::2], cells[1::2], strict=True):
        if _applies(when, m):
            if say.chinese and when.endswith("number"):
                return say("number") if said.lower() == "number" else None
            return say.letters(said) if said.isupper() else said
    return None


@rule(LETTER, r"[A-Z]{2}(?=&[A-Z]\b)", needs="&")
def partners(m: Match, say: Words) -> Said:
    """
    en AT&T -> A T and T
    """
    return say.letters(m[0])


@rule("&", rf"&c\b{STOP}", ENGLISH)
def et_cetera(m: Match, say: Words) -> Said:
    """
    en hats, &c., and more -> hats, et cetera, and more
    """
    return None if left(m).isalpha() else table("abbreviations")["etc"][0]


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
