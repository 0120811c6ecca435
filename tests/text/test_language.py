import pytest

from huamei.errors import OptionError
from huamei.text import FrontEnd


def languages(text, lang="auto"):
    return " ".join(s.lang for s in FrontEnd().sentences(text, lang) if s.units)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("我们明天去看电影。", "zh"),
        ("我們明天去看電影，這跟他沒有關係。", "zh"),
        ("銀行今日休息。", "zh"),
        ("他在仲裁委员会旁边的饮水机那里。", "zh"),
        ("我哋聽日去睇戲。", "yue"),
        ("我哋听日去睇戏。", "yue"),
        ("你食飯未？", "yue"),
        ("我send個email畀你。", "yue"),
        ("请把pull request发给我review一下。", "zh"),
        ("The sign on the door said 你好 in red.", "en"),
        ("Hello", "en"),
        ("iPhone 15", "en"),
        ("123", "zh"),
        ("佢走咗。多謝。123。我们也走吧。谢谢。", "yue yue yue zh zh"),
        ("We counted them. 123. 我数过了。123。", "en en zh zh"),
        ("佢嚟咗。That is very good. 多謝。", "yue en yue"),
        ("我买了新手机。iPhone 15。", "zh zh"),
        ("多謝。你哋真係好人。", "yue yue"),
        ("2024\n\nIt was a good year.", "en en"),
    ],
)
def test_auto(text, expected):
    assert languages(text) == expected


def test_a_given_language_holds_and_other_scripts_are_still_read():
    assert languages("佢走咗。Good morning to you.", "zh") == "zh zh"
    units = FrontEnd().read("Say 你 to 2 cats", "en").units
    assert [(unit.text, unit.lang) for unit in units[1:4]] == [
        ("你", "zh"),
        ("to", "en"),
        ("two", "en"),
    ]


def test_an_unknown_language_is_refused_at_once():
    with pytest.raises(OptionError, match=r"'fr'.*auto, zh, yue, en"):
        FrontEnd().sentences("bonjour", "fr")


def test_an_opening_that_leans_to_mandarin_is_not_swayed_by_cantonese_after_it():
    sentences = FrontEnd().sentences("你好，我是画眉。我哋一齊學廣東話啦。")
    assert [sentence.lang for sentence in sentences] == ["zh", "yue"]
