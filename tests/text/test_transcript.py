import pytest

from huamei.errors import TextError
from huamei.text import FrontEnd

transcript = FrontEnd().transcript


def test_marks_set_the_breaks():
    text = "小明的#1猫#2在睡觉#3，真乖#4。"
    sentence = transcript(text, "zh")
    assert [unit.boundary for unit in sentence.units] == [0, 0, 1, 2, 0, 0, 2, 0, 3]
    assert [text[unit.start : unit.end] for unit in sentence.units] == list("小明的猫在睡觉真乖")
    assert (sentence.source, sentence.normalized) == (text, "小明的猫在睡觉，真乖。")


def test_a_number_sign_is_not_a_mark():
    assert transcript("We are #1 now", "en").units[-2].text == "one"


def test_a_clip_is_never_cut():
    sentence = transcript("Mr. Lee left. " * 40, "en")
    assert [(unit.mark, unit.boundary) for unit in sentence.units] == [
        ("", 1),
        ("", 1),
        (".", 3),
    ] * 40


@pytest.mark.parametrize(
    ("text", "lang", "reading", "expected"),
    [
        ("你好", "zh", "ni2 hao3", "你:ni3:ni2 好:hao3:hao3"),
        ("你好", "zh", "你 ni6 好 hao3", "你:ni3:ni2 好:hao3:hao3"),
        ("行", "zh", "hang2", "行:hang2:hang2"),
        ("去哪儿", "zh", "qu4 nar3", "去:qu4:qu4 哪儿:na3:nar3"),
        ("哪儿", "zh", "na3 er5", "哪:na3:na3 儿:er5:er5"),
        ("好玩", "zh", "hao3 wanr2", "好:hao3:hao3 玩:wan2:wanr2"),
        ("绿B", "zh", "lu:4 B IY1", "绿:lv4:lv4 B:B IY1:B IY1"),
        ("你好", "yue", "lei5hou2", "你:lei5:lei5 好:hou2:hou2"),
    ],
)
def test_a_reading_is_taken_as_spoken(text, lang, reading, expected):
    units = transcript(text, lang, reading).units
    assert " ".join(f"{unit.text}:{unit.lexical}:{unit.spoken}" for unit in units) == expected


@pytest.mark.parametrize(
    ("reading", "cause"),
    [
        ("ni3 hao3", "3 syllables, but its reading has 2"),
        ("ni3 hao3 qq1", "'qq1' in the reading is not pinyin"),
        ("da4 jia1 lai2", "another text"),
    ],
)
def test_a_reading_that_does_not_match(reading, cause):
    with pytest.raises(TextError, match=cause):
        transcript("你好吗", "zh", reading)
