import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from huamei.errors import TextError
from huamei.text import FrontEnd
from huamei.text.breaks import LONGEST_BREATH, clauses, syllables

FRONT_END = FrontEnd()


def marked(text, lang="auto"):
    """The units' text, with each mark, and / at a breath."""
    units = FRONT_END.read(text, lang).units
    return "".join(u.text + (u.mark or "/" * (u.boundary == 2)) for u in units)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("好，走吧！去吗？", "好,走吧!去吗?"),
        ("我……不知道……", "我,不知道."),
        ("Well... no", "Well,no"),
        ("猫、狗；鱼：鸟——虫", "猫,狗,鱼,鸟,虫"),
        ("他说“好”就走", "他说好就走"),
        ("猫（黑色）走了", "猫,黑色,走了"),
        ("a well-known cat - mine", "awellknowncat,mine"),
        ("欢迎光临 请慢走", "欢迎光临/请慢走"),
        ("我 爱 北京", "我爱北京"),
        ("3. 5个人", "三,五个人"),
        ("首先，", "首先,"),
    ],
)
def test_punctuation(text, expected):
    assert marked(text).replace("-", "") == expected


@pytest.mark.parametrize(
    "text",
    [
        "住在山脚下的那位老木匠每天早上都会带着他的小孙子沿着河边慢慢走到镇上的集市去买菜。",
        "住喺山腳嗰個老木匠每日朝早都會帶住佢個孫仔沿住河邊慢慢行去鎮上面嘅街市買餸。",
        "The old carpenter who lives at the foot of the hill walks along the river every morning "
        "because he likes to buy his vegetables before the market gets busy.",
    ],
)
def test_a_long_clause_breathes_between_words(text):
    phrases = clauses(FRONT_END.read(text).units)
    assert len(phrases) > 1
    assert all(4 <= sum(map(syllables, phrase)) <= LONGEST_BREATH for phrase in phrases)
    assert not {phrase[0].text for phrase in phrases} & set("的了着嘅")
    assert not {phrase[-1].text for phrase in phrases} & {"the", "of", "to", "his"}


def test_sandhi_stops_at_a_breath():
    units = FRONT_END.read("老李想买好酒" * 12).units
    assert {unit.spoken[-1] for unit in units if unit.boundary >= 2} == {"3"}


def test_short_clauses_and_numbers_do_not_breathe():
    assert "/" not in marked("他每天早上都去河边散步，然后回家吃早饭。")
    assert "/" not in marked("The old man walks along the river every day.")
    assert "/" not in marked("4,610,732,519.25", "zh")


@pytest.mark.parametrize("text", ["", "  \n", "。。。", "…", "---"])
def test_nothing_to_speak_has_no_units(text):
    assert FRONT_END.read(text)[1:] == ([], [])


def test_what_cannot_be_read_is_reported_where_it_stands():
    reading = FRONT_END.read("好。\n说สวัสดี和Привет吧\ud800", "zh")
    assert reading.skipped == [("สวัสดี", 4, 10), ("Привет", 11, 17), ("\ud800", 18, 19)]
    assert [(unit.text, unit.start) for unit in reading.units] == [
        *[("好", 0), ("说", 3), ("和", 10), ("吧", 17)]
    ]


def test_markup_is_plain_text_unless_asked():
    assert "break" in [unit.text for unit in FRONT_END.read('a <break time="1s"/> b').units]


@pytest.mark.parametrize("text", [None, b"bytes", ["a", 1]])
def test_only_text_is_taken(text):
    with pytest.raises(TextError, match="must be"):
        list(FRONT_END.sentences(text))


def test_threads_can_share_one():
    texts = ["银行行长有2个孩子。", "佢去銀行行街。", "Dr. Lee read 3 books."] * 8
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(FRONT_END.read, texts)) == [FRONT_END.read(text) for text in texts]


def test_a_language_is_loaded_only_when_it_is_met():
    script = (
        "import sys, huamei.text\n"
        "assert 'huamei.text.frontend' not in sys.modules\n"
        "huamei.text.FrontEnd().read('Good morning.')\n"
        "names = 'huamei.text.mandarin', 'huamei.text.cantonese', 'opencc', 'defusedxml'\n"
        "print([name for name in names if name in sys.modules])"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "[]"
