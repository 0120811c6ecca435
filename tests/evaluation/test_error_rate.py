import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from huamei.evaluation.error_rate import Pair, align, count_errors, tokens


@pytest.mark.parametrize(
    ("lang", "meant", "heard"),
    [
        ("zh", "火车还有二十分钟就开了。", "火車還有20分鐘就開了"),
        ("zh", "我看了两遍。", "我看了2遍"),
        ("zh", "涨了百分之五", "涨了5%"),
        ("zh", "这个App很好", "这个 ＡＰＰ 很好!"),
        ("zh", "发一份PDF", "发一份 P D F"),
        ("yue", "你喜歡甚麼？", "你喜欢什么"),
        ("yue", "公園裏", "公園裡"),
        ("en", "Don’t wait twenty-one days!", "don't wait 21 days"),
    ],
)
def test_spelling_is_not_an_error(lang, meant, heard):
    assert tokens(meant, lang) == tokens(heard, lang) != []


@pytest.mark.parametrize(
    ("lang", "meant", "heard"),
    [("zh", "买", "卖"), ("zh", "十四", "40"), ("en", "we're here", "were here")],
)
def test_another_word_is_an_error(lang, meant, heard):
    assert tokens(meant, lang) != tokens(heard, lang)


def test_an_english_word_among_chinese_is_one_token():
    assert tokens("说了thank you。", "zh") == ["说", "了", "thank", "you"]


def test_errors_go_to_the_sentence_that_made_them():
    first, second, third = align(["abc", "def", "ghi"], "xabcydzfgi")
    assert [pair for pair in first if pair.meant != pair.heard] == [Pair("", "x"), Pair("", "y")]
    assert second == [Pair("d", "d"), Pair("e", "z"), Pair("f", "f")]
    assert third == [Pair("g", "g"), Pair("h", ""), Pair("i", "i")]


def edit_distance(one, other):
    row = list(range(len(other) + 1))
    for i, a in enumerate(one, 1):
        above, row = row, [i]
        for j, b in enumerate(other):
            row.append(min(above[j] + (a != b), above[j + 1] + 1, row[j] + 1))
    return row[-1]


@settings(derandomize=True, max_examples=100, deadline=None)
@given(st.lists(st.text("abc", min_size=1), min_size=1, max_size=4), st.text("abcd"))
def test_alignment_loses_nothing_and_is_least(sentences, heard):
    aligned = align([list(sentence) for sentence in sentences], list(heard))
    assert ["".join(pair.meant for pair in pairs) for pairs in aligned] == sentences
    assert "".join(pair.heard for pairs in aligned for pair in pairs) == heard
    assert sum(map(count_errors, aligned)) == edit_distance("".join(sentences), heard)
