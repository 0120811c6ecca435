from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from huamei.text.cantonese import is_reading, read
from huamei.text.cantonese.words import DATA
from huamei.text.tsv import rows_of
from huamei.text.units import Correction, Normalized


def units(text, corrections=(), literal=()):
    return read(Normalized(text, [(i, i + 1) for i in range(len(text))], set(literal)), corrections)


def said(text, **options):
    return " ".join(unit.spoken for unit in units(text, **options))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("佢嘅書", "keoi5 ge3 syu1"),
        ("去銀行行街", "heoi3 ngan4 hong4 haang4 gaai1"),
        ("食嗮啲飯", "sik6 saai3 di1 faan6"),
        ("校長好長氣", "haau6 zoeng2 hou2 coeng4 hei3"),
        ("你唱下歌啦", "nei5 coeng3 haa5 go1 laa1"),
        ("畀返我", "bei2 faan1 ngo5"),
        ("三十九", "saam1 sap6 gau2"),
        ("七分之四", "cat1 fan6 zi1 sei3"),
        ("三十分之一", "saam1 sap6 fan6 zi1 jat1"),
        ("十分之七", "sap6 fan6 zi1 cat1"),
        ("區先生住這區", "au1 sin1 saang1 zyu6 ze5 keoi1"),
        ("三十分開會", "saam1 sap6 fan1 hoi1 wui2"),
        ("第十九屆", "dai6 sap6 gau2 gaai3"),
    ],
)
def test_readings(text, expected):
    assert said(text) == expected


@pytest.mark.parametrize(
    "spellings",
    [
        ("醫院服務員", "医院服务员", "醫院服务員"),
        ("廣場的價錢", "广场的价钱"),
        ("幾多隻貓", "几多只猫"),
        ("因為裡面說", "因爲裏面説"),
        ("穿著衣服", "穿着衣服"),
        ("更加", "\uf901加"),
    ],
)
def test_scripts_and_variants_read_alike(spellings):
    assert len({said(text) for text in spellings}) == 1
    assert all("".join(unit.text for unit in units(text)) == text for text in spellings)


def test_traditional_characters_that_simplify_alike_stay_apart():
    assert [said(text) for text in ("乾", "幹", "隻")] == ["gon1", "gon3", "zek3"]


@pytest.mark.parametrize(
    ("text", "character", "expected"),
    [
        ("他從北方來了", "來", "loi4"),
        ("在這棵樹下", "下", "haa6"),
        ("今日得十四度咋", "度", "dou6"),
        ("佢走咗喇", "喇", "laa3"),
        ("你講得啱", "啱", "ngaam1"),
    ],
)
def test_the_habits_of_one_corpus_do_not_leak(text, character, expected):
    assert units(text)[text.index(character)].spoken == expected


def test_words_and_parts_of_speech():
    found = units("我哋去香港")
    assert [unit.boundary for unit in found] == [0, 1, 1, 0, 1]
    assert [unit.pos for unit in found] == ["r", "r", "v", "ns", "ns"]


def test_only_known_han_characters_are_covered():
    assert [(u.text, u.start) for u in units("我send，ก𨋢\U00030000好")] == [
        ("我", 0),
        ("𨋢", 7),
        ("好", 9),
    ]


def test_a_character_of_two_syllables_gives_two_units():
    assert [(u.spoken, u.start, u.boundary) for u in units("瓩")] == [
        ("cin1", 0, 0),
        ("ngaa5", 0, 1),
    ]


def test_a_correction_wins_and_is_one_word():
    found = units("去銀行街", [Correction(2, 4, "hang6 gaai2")])
    assert [(u.spoken, u.boundary) for u in found[1:]] == [("ngan4", 1), ("hang6", 0), ("gaai2", 1)]


def test_digits_said_by_name_form_no_words():
    assert [(u.spoken, u.boundary) for u in units("一一", literal=[0, 1])] == [("jat1", 1)] * 2


@pytest.mark.parametrize("token", ["m4", "ng5", "hm1", "gwong2", "jyut6", "deoi3", "lem2"])
def test_valid_syllables(token):
    assert is_reading(token)


@pytest.mark.parametrize("token", ["", "nei", "nei7", "zhong1", "xi3", "nei5 hou2", "si1\n"])
def test_invalid_syllables(token):
    assert not is_reading(token)


def test_the_data_holds_only_valid_syllables():
    readings = [row[2] for row in rows_of(DATA / "words.tsv")]
    readings += [reading for row in rows_of(DATA / "choices.tsv") for reading in row[1:]]
    assert [s for s in set(" ".join(readings).split()) if not is_reading(s)] == []


@settings(derandomize=True, deadline=None, max_examples=150)
@given(st.text(st.one_of(st.sampled_from("行長呢咪卅一只干，？a\t\n\ud800"), st.characters())))
def test_any_text_gives_valid_units_in_order(text):
    found = units(text)
    assert all(is_reading(u.spoken) and text[u.start : u.end] == u.text for u in found)
    assert [u.start for u in found] == sorted(u.start for u in found)


def test_threads_agree():
    texts = ["佢為咗你行咗好長嘅路", "重要的会议"] * 20
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(said, texts)) == list(map(said, texts))
