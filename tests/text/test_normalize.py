import re
from pathlib import Path

import pytest

from huamei.errors import TextError
from huamei.text.normalize import GRAMMAR, normalize, say_as
from huamei.text.normalize.edits import apply, untouched
from huamei.text.normalize.rules import Grammar


def examples(rule):
    return re.findall(r"(?m)^ *(zh|yue|en) (.+) -> (.+)$", rule.function.__doc__)


def cases():
    lines = Path(__file__).with_name("normalize_cases.tsv").read_text("utf-8").splitlines()
    return [line.replace("\\n", "\n").split("\t") for line in lines[1:]]


@pytest.mark.parametrize("rule", GRAMMAR.rules, ids=lambda rule: rule.function.__name__)
def test_a_rule_gives_its_examples_and_they_need_it(rule):
    others = Grammar()
    others.rules = [other for other in GRAMMAR.rules if other is not rule]
    changed = False
    for lang, written, spoken in examples(rule):
        assert normalize(written, lang).text == spoken
        source = untouched(written)
        with_it, without = (g.edits(written, lang) for g in (GRAMMAR, others))
        changed |= apply(source, with_it) != apply(source, without)
    assert changed


@pytest.mark.parametrize(("lang", "written", "spoken"), cases())
def test_cases(lang, written, spoken):
    assert normalize(written, lang).text == spoken


def sources(text, lang):
    said = normalize(text, lang)
    return [text[start:end] for start, end in said.spans]


def test_spans_are_as_tight_as_is_natural():
    assert sources("涨2%", "zh") == ["涨"] + ["2%"] * 4
    assert sources("2024年5月", "zh") == ["2024"] * 4 + ["年", "5", "月"]
    assert sources("38cm", "zh") == ["38"] * 3 + ["cm"] * 2
    assert sources("a 2", "en") == ["a", " ", "2", "2", "2"]


def test_spans_count_the_characters_that_were_dropped_or_folded():
    assert sources("✅**共１２\u200b人**", "zh") == ["共", "１２", "１２", "人"]
    assert normalize("[看](http://a.cn)好", "zh").spans == [(1, 2), (16, 17)]


@pytest.mark.parametrize(
    ("lang", "text", "marked"),
    [
        ("zh", "1个", "一个"),
        ("zh", "100", "一百"),
        ("zh", "1万", "一万"),
        ("zh", "1kg", "一千克"),
        ("zh", "11个", "十[一]个"),
        ("zh", "第1天", "第[一]天"),
        ("zh", "1月1日", "[一]月[一]日"),
        ("zh", "1.1米", "[一]点[一]米"),
        ("zh", "2011年", "二零[一][一]年"),
        ("zh", "1楼", "[一]楼"),
        ("zh", "A4纸", "[A]四纸"),
        ("en", "a 1 a.m. call", "a one [A] [M] call"),
        ("en", "A cat", "A cat"),
    ],
)
def test_characters_said_by_name(lang, text, marked):
    said = normalize(text, lang)
    shown = (f"[{char}]" if i in said.literal else char for i, char in enumerate(said.text))
    assert "".join(shown) == marked


@pytest.mark.parametrize(
    ("kind", "format", "lang", "written", "spoken"),
    [
        ("cardinal", None, "en", "1984", "one thousand nine hundred and eighty four"),
        ("cardinal", None, "zh", "13800138000", "一百三十八亿零十三万八千"),
        ("cardinal", None, "en", "XIV", "fourteen"),
        ("number", None, "yue", "-1,200.5", "負一千二百點五"),
        ("number", "ordinal", "en", "2", "second"),
        ("ordinal", None, "en", "21st", "twenty first"),
        ("ordinal", None, "zh", "2", "第二"),
        ("ordinal", None, "zh", "第2", "第二"),
        ("digits", None, "zh", "１２０", "一二零"),
        ("digits", None, "en", "120", "one two zero"),
        ("characters", None, "en", "api-2", "A P I dash two"),
        ("Spell-Out", None, "zh", "nasa1", "N A S A一"),
        ("telephone", None, "zh", "1234567", "幺二三四五六七"),
        ("telephone", None, "en", "+44 20", "plus four four, two zero"),
        ("date", "dmy", "en", "1/2/2024", "the first of February twenty twenty four"),
        ("date", "mdy", "zh", "1/2/2024", "二零二四年一月二日"),
        ("date", "yyyymmdd", "yue", "20240102", "二零二四年一月二日"),
        ("date", "md", "en", "3/4", "March fourth"),
        ("date", "y", "zh", "5000", "五零零零年"),
        ("date", None, "en", "2024-01", "January twenty twenty four"),
        ("date", "ymd", "en", "tomorrow", "tomorrow"),
        ("time", None, "zh", "2.30", "两点三十分"),
        ("time", "hms12", "en", "2:30pm", "two thirty P M"),
        ("time", "ms", "en", "2:30", "two minutes and thirty seconds"),
        ("currency", None, "en", "$3.50", "three dollars fifty cents"),
        ("fraction", None, "en", "24/7", "twenty four sevenths"),
        ("fraction", None, "zh", "1+1/2", "一又二分之一"),
        ("unit", None, "en", "30 in", "thirty inches"),
        ("measure", None, "zh", "2m", "两米"),
    ],
)
def test_say_as(kind, format, lang, written, spoken):
    assert say_as(written, kind, format, lang).text == spoken


def test_spelt_letters_are_said_by_name_from_their_own_places():
    said = say_as("ab", "characters", None, "en")
    assert (said.text, said.literal) == ("A B", {0, 2})
    assert (said.spans[0], said.spans[2]) == ((0, 1), (1, 2))


def test_say_as_names_what_it_does_not_know():
    with pytest.raises(TextError, match=r"'colour'.*cardinal"):
        say_as("1", "colour", None, "en")
    with pytest.raises(TextError, match="'julian'"):
        say_as("1", "date", "julian", "en")
