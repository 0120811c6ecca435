"""The names of units and currencies, and numbers as they are said before them."""

from huamei.text.normalize.edits import BY_NAME
from huamei.text.normalize.tables import column
from huamei.text.normalize.words import Words

LENGTHS = ("nm", "μm", "mm", "cm", "dm", "m", "km", "in", "ft", "yd", "mi")


def counted(number: str, say: Words) -> str:
    """A number that counts what follows: in Chinese 2 is then 两, and 一 takes sandhi."""
    if say.chinese and number == "2":
        return say("two")
    said = say.number(number)
    return said.lstrip(BY_NAME) if number == "1" else said


def inflect(entry: str, plural: bool) -> str:
    """`meter(s)` and `foot|feet` give both forms of a name."""
    one, _, many = entry.partition("|")
    return (many or one.replace("(s)", "s")) if plural else one.replace("(s)", "")


def unit_name(written: str, say: Words, plural: bool = False) -> str | None:
    """Case matters in one-letter units, and where it tells two units apart."""
    names = column("units", say.lang)
    written = written.replace("^", "")
    entry = names.get(written) or (names.get(written.lower()) if len(written) > 1 else None)
    if not entry and len(written) > 1 and written[-1] in "23":
        base = written[:-1].lower()
        shape = "square" if written[-1] == "2" else "cubic"
        return say(shape, inflect(names[base], plural)) if base in LENGTHS else None
    return inflect(entry, plural) if entry else None
