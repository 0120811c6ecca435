"""How each language says numbers, letters and the small words between them."""

from abc import ABC, abstractmethod
from functools import cache

from huamei.text.normalize import numerals
from huamei.text.normalize.edits import BY_NAME
from huamei.text.normalize.tables import column
from huamei.text.units import Lang


class Words(ABC):
    """Numbers come as strings of ASCII digits, of any length."""

    chinese: bool
    gap: str  # between words

    def __init__(self, lang: Lang) -> None:
        self.lang = lang

    def __call__(self, key: str, *parts: str) -> str:
        """A phrase from data/words.tsv, with its blanks filled."""
        return column("words", self.lang)[key].format(*parts)

    def join(self, *parts: str) -> str:
        return self.gap.join(filter(None, parts))

    def cardinal(self, digits: str) -> str:
        if len(digits) > numerals.LONGEST:
            return self.digits(digits)
        return self._whole(int(digits))

    def number(self, written: str) -> str:
        """A whole or decimal number, with or without commas."""
        whole, _, decimals = written.replace(",", "").replace(" ", "").partition(".")
        head = self.cardinal(whole or "0") if whole or self.chinese else ""
        return self.join(head, self("point"), self.digits(decimals)) if decimals else head

    def letters(self, letters: str) -> str:
        return " ".join(BY_NAME + letter for letter in letters.upper())

    @abstractmethod
    def _whole(self, number: int) -> str: ...

    @abstractmethod
    def digits(self, digits: str) -> str:
        """One by one."""

    def code(self, digits: str) -> str:
        """One by one, as in a telephone number."""
        return self.digits(digits)

    @abstractmethod
    def label(self, digits: str) -> str:
        """A number that names something: a room, a flight, a model."""

    @abstractmethod
    def ordinal(self, digits: str) -> str: ...

    @abstractmethod
    def year(self, digits: str) -> str: ...

    @abstractmethod
    def fraction(self, top: str, bottom: str, whole: str | None = None) -> str: ...


class Chinese(Words):
    chinese = True
    gap = ""

    def _whole(self, number: int) -> str:
        said = numerals.chinese(number, self("two"), self("10^4"), self("10^8"))
        if said.startswith("二百") and str(number).rstrip("0") == "2":
            return self("200") + said[2:]
        return said

    def digits(self, digits: str) -> str:
        return "".join(numerals.HAN[int(digit)] for digit in digits).replace("一", numerals.ONE)

    def code(self, digits: str) -> str:
        return self.digits(digits).replace("一", self("one in a code"))

    def label(self, digits: str) -> str:
        is_short = len(digits) < 3 or (len(digits) < 5 and len(digits.rstrip("0")) == 1)
        return self.cardinal(digits) if is_short and digits[0] != "0" else self.code(digits)

    def ordinal(self, digits: str) -> str:
        return "第" + self.cardinal(digits)

    def year(self, digits: str) -> str:
        return self.digits(digits)

    def fraction(self, top: str, bottom: str, whole: str | None = None) -> str:
        said = f"{self.cardinal(bottom)}分之{self.cardinal(top)}"
        return f"{self.cardinal(whole)}又{said}" if whole else said


class English(Words):
    chinese = False
    gap = " "

    def _whole(self, number: int) -> str:
        return numerals.english(number)

    def digits(self, digits: str) -> str:
        return " ".join(numerals.ONES[int(digit)] for digit in digits)

    def label(self, digits: str) -> str:
        if len(digits) > 4 or digits[0] == "0":
            return self.digits(digits)
        return numerals.english_pairs(int(digits))

    def ordinal(self, digits: str) -> str:
        if len(digits) > numerals.LONGEST:
            return self.digits(digits)
        return numerals.english_ordinal(int(digits))

    def year(self, digits: str) -> str:
        if len(digits) == 2 and digits[0] == "0":
            return f"oh {self.cardinal(digits)}"
        return self.label(digits)

    def fraction(self, top: str, bottom: str, whole: str | None = None) -> str:
        count = self.cardinal(top)
        if bottom in ("0", "1"):
            said = f"{count} over {self.cardinal(bottom)}"
        else:
            part = {"2": "half", "4": "quarter"}.get(bottom) or self.ordinal(bottom)
            part = part.removeprefix("one ") if bottom.rstrip("0") == "1" else part
            if top != "1":
                part = "halves" if bottom == "2" else part + "s"
            elif whole:
                count = "an" if part[0] == "e" else "a"
            said = f"{count} {part}"
        return f"{self.cardinal(whole)} and {said}" if whole else said


@cache
def words_of(lang: Lang) -> Words:
    return English(lang) if lang == "en" else Chinese(lang)
