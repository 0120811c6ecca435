"""Units to the tokens of an acoustic model: one phone set for the three languages."""

import re
from collections.abc import Sequence
from functools import lru_cache

from huamei.errors import TextError
from huamei.text.tables import SYSTEMS, table
from huamei.text.units import INSIDE_WORD, PHRASE, Lang, Token, Unit

_DATA = table("phones")

PAUSES: list[str] = _DATA["pauses"].split()
PHONES: list[str] = PAUSES + _DATA["phones"].split()
TONES = 16
INSIDE, SYLLABLE_END, WORD_END = range(3)  # a token's boundary
_CANTONESE_TONES, STRESSES, _CONSONANT = 5, 12, 15  # where each kind of tone id starts

_PINYIN = re.compile(r"([zcs]h|[bpmfdtnlgkhjqxrzcs])??(er|[aeiouvê][a-z]*?|ng|n|m)(r?)([1-5])")
_JYUTPING = re.compile(
    r"(ng|gw|kw|[bpmfdtnlgkhwzcsj])??((aa|oe|eo|yu|[aeiou])(ng|[iumnptk])?|m|ng)([1-6])"
)
_ZERO_ONSET = re.compile(r"^(yu|yi?|wu?)")
_OPEN_QUESTION = re.compile(
    r"((and|but|so|then|well|at|by|for|from|in|on|to|with) )*"
    r"(how|what|when|where|which|who|whom|whose|why)(['’]\w+)? [a-z]",
    re.IGNORECASE,
)
_RESPELT = {"yu": "v", "yi": "i", "y": "i", "wu": "u", "w": "u"}

Sounds = tuple[tuple[str, int], ...]  # (phone, tone id)


def _tables(section: str) -> dict[str, dict[str, list[str]]]:
    return {
        name: {key: value.split("+") for key, value in (pair.split("=") for pair in text.split())}
        for name, text in _DATA[section].items()
    }


_ZH, _YUE, _EN = _tables("pinyin"), _tables("jyutping"), _tables("arpabet")


def _pinyin(syllable: str) -> Sounds | None:
    match = _PINYIN.fullmatch(_ZERO_ONSET.sub(lambda m: _RESPELT[m[0]], syllable))
    if not match:
        return None
    onset, rime, erhua, tone = match.groups("")
    if onset in ("j", "q", "x") and rime[0] == "u":
        rime = "v" + rime[1:]
    if onset and rime == "er":  # ger1 is ge1 with erhua
        rime, erhua = "e", "r"
    if rime not in _ZH["rimes"]:
        return None
    body = _ZH["rimes"][rime]
    if rime == "i" and onset in ("z", "c", "s", "zh", "ch", "sh", "r"):
        body = ["ii" if onset in ("z", "c", "s") else "iii"]
    if erhua:
        body = _ZH["erhua"].get(rime) or [phone for phone in body if phone not in ("n", "ng")]
        body = [*body, "er"]
    start = _ZH["onsets"].get(onset, [onset]) if onset else _ZH["glides"].get(body[0], [])
    return tuple((phone, int(tone)) for phone in start + body)


def _jyutping(syllable: str) -> Sounds | None:
    match = _JYUTPING.fullmatch(syllable)
    if not match:
        return None
    onset, rime, vowel, coda, tone = match.groups("")
    start = _YUE["onsets"].get(onset, [onset]) if onset else []
    end = _YUE["codas"].get(coda, [coda]) if coda else []
    body = _YUE["rimes"].get(rime) or _YUE["vowels"].get(vowel, [vowel]) + end
    return tuple((phone, _CANTONESE_TONES + int(tone)) for phone in start + body)


def _arpabet(sound: str) -> Sounds | None:
    base = sound.rstrip("012")
    stress = int(sound[len(base) :][:1] or 1)
    tone = STRESSES + stress if base[:1] in "AEIOU" else _CONSONANT
    phones = _EN["sounds"].get(sound) or _EN["sounds"].get(base, [base.lower()])
    return tuple((phone, tone) for phone in phones) if phones[0] in PHONES else None


@lru_cache(maxsize=8192)
def sounds(reading: str, lang: Lang) -> Sounds:
    """The phones and tone ids of one pinyin or jyutping syllable, or of one ARPAbet phone."""
    found = {"zh": _pinyin, "yue": _jyutping, "en": _arpabet}[lang](reading)
    if not found:
        raise TextError(f"{reading!r} is not {SYSTEMS[lang]}")
    return found


def tokenize(units: Sequence[Unit], breaths: bool = True) -> list[Token]:
    """The tokens of one sentence. Without `breaths`, unmarked phrase breaks get no pause."""
    tokens = [Token("^", 0, INSIDE, -1)]
    for index, unit in enumerate(units):
        inner = INSIDE if unit.lang == "en" else SYLLABLE_END
        for reading in unit.spoken.split():
            tokens += [Token(*sound, INSIDE, index) for sound in sounds(reading, unit.lang)]
            if inner:
                tokens[-1] = Token(*tokens[-1][:2], inner, index)
        joined = unit.boundary == INSIDE_WORD and not unit.mark and index < len(units) - 1
        if tokens[-1].unit == index:
            tokens[-1] = Token(*tokens[-1][:2], SYLLABLE_END if joined else WORD_END, index)
        if index < len(units) - 1 and (unit.mark or (breaths and unit.boundary >= PHRASE)):
            tokens.append(Token(unit.mark or "_", 0, INSIDE, -1))
    tokens.append(Token(_ending(units), 0, INSIDE, -1))
    return tokens


def _ending(units: Sequence[Unit]) -> str:
    """English questions that ask who, what or why start high and fall, as exclamations do.

    A model hears only the last few words, so the token has to tell the two kinds apart.
    """
    mark = (units[-1].mark if units else "") or "."
    if mark != "?":
        return mark
    first = max((at + 1 for at, unit in enumerate(units[:-1]) if unit.mark), default=0)
    return "!" if _OPEN_QUESTION.match(" ".join(unit.text for unit in units[first:])) else mark
