import itertools

import pytest

from huamei.errors import TextError
from huamei.text import FrontEnd, cantonese, pinyin
from huamei.text.tokens import PHONES, TONES, sounds, tokenize
from huamei.text.units import Token, Unit


def unit(spoken, lang="zh", boundary=1, mark=""):
    return Unit("", 0, 1, lang, spoken, spoken, boundary, mark=mark)


def phones(units, **options):
    return " ".join(token.phone for token in tokenize(units, **options))


def test_the_order_that_trained_voices_rely_on_is_kept():
    assert PHONES[:8] == ["^", "_", ",", ".", "?", "!", "p", "ph"]
    assert [PHONES.index(phone) for phone in ("j", "a", "ou")] == [41, 47, 68]
    assert len(set(PHONES)) == len(PHONES)


def test_tokens_carry_tone_boundary_and_unit():
    units = [unit("ni2", boundary=0), unit("sik6", "yue", 2, ","), unit("OW1 K AH0", "en", 3, "?")]
    assert tokenize(units) == [
        Token(*fields)
        for fields in [
            ("^", 0, 0, -1),
            *[("n", 2, 0, 0), ("i", 2, 1, 0)],
            *[("s", 11, 0, 1), ("I", 11, 0, 1), ("k}", 11, 2, 1), (",", 0, 0, -1)],
            *[("ou", 13, 0, 2), ("kh", 15, 0, 2), ("@", 12, 2, 2), ("?", 0, 0, -1)],
        ]
    ]


def test_an_unmarked_phrase_break_is_a_breath_unless_told_otherwise():
    units = [unit("a1", boundary=2), unit("a1", boundary=2)]
    assert phones(units) == "^ a _ a ."
    assert phones(units, breaths=False) == "^ a a ."


@pytest.mark.parametrize(
    ("reading", "lang", "expected"),
    [
        ("yi1", "zh", "j i"),
        ("yuan2", "zh", "yw E n"),
        ("xun2", "zh", "c y n"),
        ("shi4", "zh", "sr iii"),
        ("gui4", "zh", "k w ei"),
        ("er2", "zh", "er"),
        ("nar3", "zh", "n a er"),
        ("dianr3", "zh", "t j a er"),
        ("wanr2", "zh", "w a er"),
        ("hair2", "zh", "x a er"),
        ("ger1", "zh", "k G er"),
        ("ng2", "zh", "@ ng"),
        ("n2", "zh", "@ n"),
        ("hm5", "zh", "x @ m"),
        ("yo1", "zh", "j o"),
        ("ê4", "zh", "E"),
        ("m4", "yue", "m"),
        ("ng5", "yue", "ng"),
        ("ngo5", "yue", "ng o"),
        ("gwok3", "yue", "k w o k}"),
        ("deu6", "yue", "t E w"),
    ],
)
def test_syllables(reading, lang, expected):
    assert phones([unit(reading, lang)]) == f"^ {expected} ."


def test_every_valid_syllable_has_phones():
    mandarin = [f"{base}{r}3" for base in pinyin.syllables() for r in ("", "r") if base != "er"]
    parts = (
        ["-", "b", "gw", "kw", "ng", "h", "j"],
        ["-", "aa", "a", "e", "i", "o", "u", "oe", "eo", "yu"],
        ["-", "i", "u", "m", "n", "ng", "p", "t", "k"],
    )
    spelt = ("".join(part).replace("-", "") + "6" for part in itertools.product(*parts))
    readings = [(s, "zh") for s in mandarin] + [
        (s, "yue") for s in spelt if cantonese.is_reading(s)
    ]
    assert len(readings) > 1000
    for reading in readings:
        assert all(phone in PHONES and 0 < tone < TONES for phone, tone in sounds(*reading))


@pytest.mark.parametrize("lang", ["zh", "yue"])
def test_every_common_character_can_be_said_or_is_reported(lang):
    text = "".join(map(chr, range(0x4E00, 0xA000, 7)))
    for sentence in FrontEnd().sentences(text, lang):
        covered = {
            at for one in sentence.units + sentence.skipped for at in range(one.start, one.end)
        }
        assert len(covered) == len(sentence.source)
        assert len(tokenize(sentence.units)) > len(sentence.units)


def test_a_reading_that_is_none_is_named():
    with pytest.raises(TextError, match="'xq1' is not pinyin"):
        tokenize([unit("xq1")])


@pytest.mark.parametrize(
    ("text", "ending"),
    [
        ("Did you find it?", "?"),
        ("Where did you find it?", "!"),
        ("And who's there?", "!"),
        ("When you go, will you call?", "?"),
        ("What?", "?"),
        ("However did it end?", "?"),
        ("What a day.", "."),
    ],
)
def test_an_english_question_that_falls_ends_as_an_exclamation(text, ending):
    assert tokenize(FrontEnd().transcript(text, "en").units)[-1].phone == ending
