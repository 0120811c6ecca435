import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from huamei.text.scripts import to_simplified, to_traditional


@pytest.mark.parametrize(
    ("traditional", "simplified"),
    [
        ("為什麼頭髮很亂", "为什么头发很乱"),
        ("麵條在裡面", "面条在里面"),
        ("乾隆的餅乾", "乾隆的饼干"),
        ("說 OK，顯著", "说 OK，显著"),
    ],
)
def test_both_ways(traditional, simplified):
    assert to_simplified(traditional) == to_simplified(simplified) == simplified
    assert to_traditional(simplified) == to_traditional(traditional) == traditional


def test_taiwanese_forms():
    assert to_simplified("妳看著著名的著作，寫著作業") == "你看着著名的著作，写着作业"
    assert to_traditional("看着") == "看着"


@settings(max_examples=100, derandomize=True, deadline=None, database=None)
@given(
    st.lists(
        st.characters(min_codepoint=0x3400, max_codepoint=0x2A6DF) | st.sampled_from("\0\ud800a")
    ).map("".join)
)
def test_length_is_kept(text):
    assert len(to_simplified(text)) == len(to_traditional(text)) == len(text)
