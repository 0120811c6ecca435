import pytest

from huamei.text.pinyin import canonical


@pytest.mark.parametrize(
    ("typed", "ours"),
    [
        ("hǎo", "hao3"),
        ("ha\u030co", "hao3"),
        ("HAO3", "hao3"),
        ("ｈａｏ３", "hao3"),
        ("lü4", "lv4"),
        ("lu:4", "lv4"),
        ("lǜ", "lv4"),
        ("nue4", "nve4"),
        ("jü3", "ju3"),
        ("nar3", "nar3"),
        ("na3r", "nar3"),
        ("nǎr", "nar3"),
        ("er2", "er2"),
        (" de ", "de5"),
        ("de0", "de5"),
    ],
)
def test_spellings(typed, ours):
    assert canonical(typed) == ours


@pytest.mark.parametrize(
    "typed", ["", "3", "r5", "err2", "hao6", "hǎo3", "nǐhǎo", "gwong2", "好", "hao 3"]
)
def test_what_is_not_one_syllable(typed):
    assert canonical(typed) is None
