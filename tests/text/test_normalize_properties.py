import random
import re
import time
import unicodedata

import opencc
import pytest

from huamei.text import normalize as package
from huamei.text.normalize import normalize, numerals, say_as
from huamei.text.normalize.kinds import KINDS
from huamei.text.normalize.rules import outline
from huamei.text.normalize.tables import table
from huamei.text.units import LANGUAGES

SPOKEN_SYMBOLS = set("&+=%°@×÷≥≤±$¥£€₩℃‰")
PIECES = [
    *"0011223456789",
    *"..,,::--//  ~+=%°$¥£€@#&*^_'\"()[]<>|\\×≥±\n\0",
    *"年月日点分个第万元比号楼京兩點xXeEsmMkhAINπΩ²½①Ⅳ５٣℃㎡’—·👍\u200d\u0301\ud800",
    *["00", "12", "30", "1999", "2024", "138", "000", "13800138000", "9" * 20, "am", "p.m.", "km"],
    *["kg", "in", "St", "Dr.", "May", "Jan.", "th", "st", "No.", "USD", "II", "www.", ".com"],
    *["http://", "电话", "比分", "room ", "Henry ", "million", "BC", "Mon", ", CA", "Main "],
]


def texts(seed, count):
    rng = random.Random(seed)
    for _ in range(count):
        yield "".join(rng.choices(PIECES, k=rng.randint(1, 9)))


def check(text, said):
    assert len(said.spans) == len(said.text), text
    assert all(0 <= start < end <= len(text) for start, end in said.spans), text
    assert said.spans == sorted(said.spans), text
    assert all(said.text[i] in "一幺" or said.text[i].isupper() for i in said.literal), text
    for char in said.text:
        assert unicodedata.category(char) not in ("Nd", "Nl", "No", "Sc", "Cf"), text
        assert char not in SPOKEN_SYMBOLS and char not in "\0{}", text


@pytest.mark.parametrize("lang", LANGUAGES)
def test_any_text_is_spelt_out_with_ordered_spans(lang):
    for text in texts(lang, 1500):
        check(text, normalize(text, lang))


@pytest.mark.parametrize("kind", KINDS)
def test_say_as_takes_any_text(kind):
    rng = random.Random(kind)
    for text in texts(kind, 100):
        format = rng.choice([None, "ymd", "d", "ms" if kind == "time" else "my"])
        check(text, say_as(text, kind, format, rng.choice(LANGUAGES)))


def test_no_digit_or_currency_sign_of_any_script_is_left():
    for code in range(0x20000):
        if unicodedata.category(chr(code)) in ("Nd", "Nl", "No", "Sc"):
            check(chr(code), normalize(chr(code), LANGUAGES[code % 3]))


def test_the_shortcut_for_plain_sentences_changes_nothing(monkeypatch):
    words = [*table("abbreviations"), "I", "V", "II", "War", "Henry", "Oslo,", "CA", "a", "Mon"]
    rng = random.Random(0)
    samples = [
        "".join(rng.choice(words) + rng.choice("   -:") for _ in range(2)) + rng.choice(words) + end
        for end in ("", ".") * 1000
    ]
    quick = [normalize(text, "en") for text in samples]
    monkeypatch.setattr(package, "_is_plain", lambda text: False)
    assert quick == [normalize(text, "en") for text in samples]


def read_chinese(words):
    for name, size in (("亿", 10**8), ("万", 10**4), ("千", 1000), ("百", 100), ("十", 10)):
        if name in words:
            head, _, rest = words.rpartition(name)
            return (read_chinese(head) or 1) * size + read_chinese(rest)
    return numerals.HAN.index(words[-1].replace("两", "二")) if words else 0


def test_chinese_cardinals_read_back():
    rng = random.Random(0)
    for _ in range(1000):
        digits = rng.choice("123") + "".join(rng.choices("0000129", k=rng.randint(0, 15)))
        said = say_as(digits, "cardinal", None, "zh").text
        assert read_chinese(said) == int(digits)
        assert not re.search("零零|零$|零[十百千万亿](?![万一二三四五六七八九])", said)


@pytest.mark.parametrize("config", ["s2t", "s2hk", "s2tw"])
def test_cues_work_in_traditional_script(config):
    convert = opencc.OpenCC(config).convert
    for cells in table("cues").values():
        assert outline(convert(cells[0])) == cells[0]


@pytest.mark.parametrize(
    "piece",
    [
        "9",
        "1,",
        "1.",
        "1-",
        "1:",
        "1/",
        "a.",
        "a@",
        "a-",
        "a",
        " ",
        "[",
        "[a](",
        "*",
        "/a",
        "$",
        "α",
        "\\pi ",
    ],
)
@pytest.mark.parametrize("lang", ["zh", "en"])
def test_time_is_linear(piece, lang):
    def cost(count):
        text = piece * count + "1"
        start = time.process_time()
        normalize(text, lang)
        return time.process_time() - start

    cost(5)
    assert cost(800) < 24 * cost(100) + 0.02  # 8 times if linear, 64 if quadratic


def test_digits_past_the_limit_of_int():
    for text in ("7" * 5000, "$" + "7" * 5000, "7" * 5000 + "-" + "7" * 5000, "0." + "7" * 5000):
        assert normalize(text, "zh").text.count("七") == text.count("7")
        assert normalize(text, "en").text.count("seven") == text.count("7")
    assert say_as("7" * 5000, "ordinal", None, "en").text.count("seven") == 5000
