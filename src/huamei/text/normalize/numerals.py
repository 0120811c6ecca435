"""Whole numbers in words."""

from huamei.text.normalize.edits import BY_NAME

LONGEST = 16  # digits; no one says a longer number as a quantity

HAN = "零一二三四五六七八九"
ONE = BY_NAME + "一"

ONES = (  # noqa: SIM905
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen "
    "fifteen sixteen seventeen eighteen nineteen"
).split()
TENS = ("", "", "twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety")
SCALES = ("", "thousand", "million", "billion", "trillion", "quadrillion")
IRREGULAR_ORDINALS = {
    "one": "first",
    "two": "second",
    "three": "third",
    "five": "fifth",
    "eight": "eighth",
    "nine": "ninth",
    "twelve": "twelfth",
}


def chinese(number: int, two: str, wan: str, yi: str) -> str:
    """`two` is the 两 of 两千 and 两万. Only a 一 that counts 百, 千, 万 or 亿 takes sandhi."""

    def spell(number: int, leading: bool) -> str:
        for size, name in ((10**8, yi), (10**4, wan), (1000, "千"), (100, "百"), (10, "十")):
            count, rest = divmod(number, size)
            if not count:
                continue
            if count == 1:
                head = "一" if size > 10 else "" if leading else ONE
            elif count == 2 and size >= 1000 and (leading or not rest):
                head = two
            else:
                head = spell(count, leading or count < 20)
            gap = "零" if 0 < rest < size // 10 else ""
            return head + name + gap + (spell(rest, False) if rest else "")
        return ONE if number == 1 else HAN[number]

    return spell(number, True)


def english(number: int, conjoin: bool = True) -> str:
    """With `conjoin`, "and" comes before the last tens and ones, as in "one hundred and two"."""
    if number < 20:
        return ONES[number]
    if number < 100:
        return TENS[number // 10] + (f" {ONES[number % 10]}" if number % 10 else "")
    scale = (len(str(number)) - 1) // 3
    count, rest = divmod(number, 1000**scale if scale else 100)
    head = f"{english(count, False)} {SCALES[scale] or 'hundred'}"
    if not rest:
        return head
    joint = " and " if conjoin and rest < 100 and scale < 2 else " "
    return head + joint + english(rest, conjoin)


def english_ordinal(number: int) -> str:
    head, space, last = english(number, False).rpartition(" ")
    regular = last[:-1] + "ieth" if last.endswith("y") else last + "th"
    return head + space + IRREGULAR_ORDINALS.get(last, regular)


def english_pairs(number: int) -> str:
    """Three or four digits as years and house numbers are said: "nineteen oh five"."""
    head, tail = divmod(number, 100)
    if not 0 < head < 100 or (head % 10 == 0 and tail < 10):
        return english(number, False)
    if not tail:
        return f"{english(head)} hundred"
    return f"{english(head)} {'oh ' if tail < 10 else ''}{english(tail)}"


def plural(number: str) -> str:
    """Of an English number in words: "sixties", "sixes"."""
    return (
        number[:-1] + "ies" if number[-1] == "y" else number + ("es" if number[-1] == "x" else "s")
    )
