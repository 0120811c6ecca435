import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from huamei.text import FrontEnd
from huamei.text.mandarin import is_reading, read, word_ends
from huamei.text.mandarin.dictionary import DATA, dictionary
from huamei.text.units import Correction, Normalized


def units(text, *corrections, literal=()):
    spans = [(at, at + 1) for at in range(len(text))]
    return read(Normalized(text, spans, set(literal)), [Correction(*c) for c in corrections])


def spoken(text, *corrections, literal=()):
    return " ".join(unit.spoken for unit in units(text, *corrections, literal=literal))


def said(text, character):
    return " ".join(unit.spoken for unit in units(text) if unit.text == character)


@pytest.mark.parametrize(
    ("text", "character", "readings"),
    [
        ("这条绳子长两米，重三斤", "长", "chang2"),
        ("这条绳子长两米，重三斤", "重", "zhong4"),
        ("副行长", "长", "zhang3"),
        ("银行行长在人行道上", "行", "hang2 hang2 xing2"),
        ("他在重庆听音乐", "重", "chong2"),
        ("我还要还钱", "还", "hai2 huan2"),
        ("雪覆盖了大地", "地", "di4"),
        ("他慢慢地走", "地", "de5"),
        ("她轻轻地点了点头", "地", "de5"),
        ("你得先吃饭才跑得快", "得", "dei3 de5"),
        ("以顾客为中心，为他们提供帮助", "为", "wei2 wei4"),
        ("房租下周再还吧", "还", "huan2"),
        ("车贷还完了，卡还没还", "还", "huan2 hai2 huan2"),
        ("他还不起床，还不清楚", "还", "hai2 hai2"),
        ("你还不还书", "不", "bu4"),
        ("此事为外人所知", "为", "wei2"),
        ("他为研究所写报告", "为", "wei4"),
        ("坐船得三个钟头。", "得", "dei3"),
        ("洒得到处都是，他没得到什么", "得", "de5 de2"),
        ("夜还长着呢，他长着胡子", "长", "chang2 zhang3"),
        ("哥哥长他五岁", "长", "zhang3"),
        ("我们走罢。他说罢，走了", "罢", "ba5 ba4"),
        ("我只要两只猫", "只", "zhi3 zhi1"),
        ("曾老师曾在这里教书", "曾", "zeng1 ceng2"),
        ("你要去哪", "哪", "na3"),
        ("洪都拉斯", "都", "du1"),
        ("嗯，好的。", "嗯", "en1"),
    ],
)
def test_polyphones(text, character, readings):
    assert said(text, character) == readings


@pytest.mark.parametrize(
    ("text", "readings"),
    [
        ("銀行的會計", "yin2 hang2 de5 kuai4 ji4"),
        ("妳看著我", "ni3 kan4 zhe5 wo3"),
        ("著名", "zhu4 ming2"),
        ("別著急", "bie2 zhao2 ji2"),
        ("很乾", "hen3 gan1"),
        ("乾坤", "qian2 kun1"),
        ("幹", "gan4"),
        ("髮", "fa4"),
        ("發", "fa1"),
        ("隻", "zhi1"),
        ("這兒", "zher4"),
    ],
)
def test_traditional_characters_keep_their_own_readings(text, readings):
    assert spoken(text) == readings


@pytest.mark.parametrize(
    ("text", "tones"),
    [
        ("你好", "23"),
        ("演讲稿", "223"),
        ("小雨伞", "323"),
        ("纸老虎", "323"),
        ("我也很好", "2323"),
        ("我可以", "323"),
        ("好，走", "33"),
        ("姐姐", "35"),
        ("想想", "25"),
        ("椅子", "35"),
        ("哪儿有", "23"),
        ("我OK好", "33"),
        ("这家商场里有很多顾客", "4112323144"),
    ],
)
def test_third_tone_follows_word_structure(text, tones):
    assert "".join(syllable[-1] for syllable in spoken(text).split()) == tones


@pytest.mark.parametrize(
    ("text", "tones"),
    [
        ("一个人一起走", "24"),
        ("第一天", "1"),
        ("一月一日", "11"),
        ("看一看", "5"),
        ("十一个", "1"),
        ("一万一千", "24"),
        ("二零一一年", "11"),
        ("一点五", "1"),
        ("零点一米", "1"),
        ("三点一刻", "2"),
        ("三比一获胜", "1"),
        ("三分之一的人", "1"),
        ("统一思想", "1"),
        ("唯一一个", "12"),
        ("周一一起去", "14"),
        ("下周一定去", "2"),
        ("一一对应", "11"),
        ("一年级", "1"),
        ("这一级", "4"),
        ("天一亮", "2"),
        ("一步一步", "22"),
        ("一两个", "4"),
        ("数一数二", "1"),
    ],
)
def test_yi(text, tones):
    assert said(text, "一").split() == [f"yi{tone}" for tone in tones]


@pytest.mark.parametrize(
    ("text", "tones"),
    [
        ("不对，不好", "24"),
        ("不，是我", "4"),
        ("不一定", "4"),
        ("要不要", "5"),
        ("不要不要", "22"),
        ("看不见", "5"),
        ("一动不动", "2"),
        ("他说不去", "2"),
    ],
)
def test_bu(text, tones):
    assert said(text, "不").split() == [f"bu{tone}" for tone in tones]


def test_a_digit_said_by_name_takes_no_sandhi():
    assert spoken("一次", literal=[0]) == "yi1 ci4"


@pytest.mark.parametrize(
    ("text", "lexical", "light"),
    [
        ("衣服", "fu2", "fu5"),
        ("头发", "fa4", "fa5"),
        ("站起来", "lai2", "lai5"),
        ("我去过", "guo4", "guo5"),
        ("安静的地方", "fang1", "fang5"),
        ("桌子", "zi5", "zi5"),
        ("原子", "zi3", "zi3"),
    ],
)
def test_neutral_tones(text, lexical, light):
    last = units(text)[-1]
    assert (last.lexical, last.spoken) == (lexical, light)


def test_erhua_is_one_unit_over_two_characters():
    unit = units("去哪儿")[-1]
    assert (unit.text, unit.start, unit.end, unit.boundary) == ("哪儿", 1, 3, 1)
    assert (unit.lexical, unit.spoken) == ("na3", "nar3")


@pytest.mark.parametrize(
    "text", ["她的儿子", "女儿", "上幼儿园", "新生儿", "一对儿女", "儿", "OK儿"]
)
def test_er_is_a_syllable_where_it_means_child(text):
    assert said(text, "儿") == "er2"


def test_words_and_offsets():
    found = units("用GPU 训练，模型")
    assert [(unit.start, unit.boundary) for unit in found] == [
        (0, 1),
        (5, 0),
        (6, 1),
        (8, 0),
        (9, 1),
    ]
    assert found[-1].pos == "n"
    assert word_ends("我們 喜歡音樂。") == [2, 5, 7, 8]


def test_a_name_in_no_dictionary_is_one_word():
    assert dictionary().entry("陈雅琳") is None
    assert [(unit.boundary, unit.pos) for unit in units("陈雅琳来了")[:3]] == [
        (0, "nr"),
        (0, "nr"),
        (1, "nr"),
    ]


@pytest.mark.parametrize(
    ("text", "correction", "readings"),
    [
        ("银行", (0, 2, "yin2 xing2"), "yin2 xing2"),
        ("一个", (0, 1, "yi1"), "yi1 ge4"),
        ("不对", (0, 2, "bu4 dui4"), "bu4 dui4"),
        ("衣服", (0, 2, "yi1 fu2"), "yi1 fu2"),
        ("花儿", (0, 2, "hua1 er2"), "hua1 er2"),
        ("玩儿", (0, 1, "wan2"), "wan2 er2"),
        ("哪儿", (0, 2, "nar3"), "nar3"),
        ("行好", (0, 1, "xing3"), "xing2 hao3"),
        ("不行", (1, 2, "xing4"), "bu2 xing4"),
        ("𠮷野", (0, 1, "ji2"), "ji2 ye3"),
    ],
)
def test_corrections_win(text, correction, readings):
    assert spoken(text, correction) == readings


def test_a_corrected_span_is_one_word():
    assert [unit.boundary for unit in units("我的书", (0, 3, "wo3 de5 shu1"))] == [0, 0, 1]


def test_is_reading():
    assert all(map(is_reading, ["hao3", "lv4", "nar3", "de5", "er2"]))
    assert not any(map(is_reading, ["hao", "hǎo", "hao6", "gwong2", "hao3 ma5", ""]))


def test_every_entry_is_spelt_in_valid_syllables():
    stored = {s for text in dictionary()._reading_texts for s in text.split(" ")[1:]}
    assert {s for s in stored if not is_reading(s)} == {".", "?", "r5"}


TRICKY = "一不儿兒了的地得好想我你点十第著乾行看来去过，。 A1\0\ud800𠮷〇嗯"


@settings(max_examples=300, derandomize=True, deadline=None, database=None)
@given(st.lists(st.sampled_from(TRICKY) | st.characters(), max_size=14).map("".join))
def test_any_text_gives_valid_units_and_drops_no_known_character(text):
    found = units(text)
    covered = [at for unit in found for at in range(unit.start, unit.end)]
    assert covered == sorted(set(covered))
    assert {at for at, c in enumerate(text) if c in TRICKY[:20]} <= set(covered)
    for unit in found:
        assert unit.text == text[unit.start : unit.end]
        assert is_reading(unit.lexical) and is_reading(unit.spoken)
    assert not found or found[-1].boundary == 1


def test_a_long_run_without_punctuation():
    assert len(units("我想买好酒" * 600)) == 3000


def test_threads_agree():
    texts = ["银行行长还没还钱", "他慢慢地走了一会儿", "頭髮長得很長"] * 20
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(spoken, texts)) == [spoken(text) for text in texts]


def test_data_is_small_and_needs_no_other_dictionary():
    assert sum(path.stat().st_size for path in DATA.iterdir()) < 5_000_000
    program = (
        "import sys; from huamei.text import mandarin, units\n"
        "assert mandarin.read(units.Normalized('还行', []))\n"
        "assert not {'pypinyin', 'jieba', 'rjieba', 'torch'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", program], check=True)


@pytest.mark.parametrize(
    ("text", "reading"), [("这行不行？", "xing2"), ("你了不了解他？", "liao3")]
)
def test_both_halves_of_a_yes_or_no_question_are_one_word(text, reading):
    units = FrontEnd().read(text, "zh").units
    assert units[1].lexical == units[3].lexical == reading
