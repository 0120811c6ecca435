import pytest

from huamei.errors import FileError, TextError
from huamei.text import FrontEnd


def said(entries, text, lang="auto"):
    return [unit.spoken for unit in FrontEnd().with_entries(entries).read(text, lang).units]


@pytest.mark.parametrize(
    ("entry", "text", "lang", "expected"),
    [
        (("单于", "shàn yù"), "單于", "zh", "shan4|yu4"),
        (("單于", "Shan4yu4"), "单于", "zh", "shan4|yu4"),
        (("一个", "yi1 ge4"), "一个", "zh", "yi1|ge4"),
        (("不", "bu4"), "不对", "zh", "bu4|dui4"),
        (("法国", "fa3 guo3"), "法国", "zh", "fa2|guo3"),
        (("个", "ge5"), "2个", "zh", "liang3|ge5"),
        (("哪儿", "na3 er2"), "哪儿", "zh", "na3|er2"),
        (("女儿", "nür3"), "女儿", "zh", "nvr3"),
        (("儿", "ren2"), "哪儿", "zh", "na3|ren2"),
        (("瓩", "qian1 wa3"), "瓩", "zh", "qian1|wa3"),
        (("ก", "ge1"), "ก", "zh", "ge1"),
        (("单", "sin6"), "單", "yue", "sin6"),
        (("单", "sin6"), "单位", "zh", "dan1|wei4"),
        (("你", "ni2", "zh"), "你", "yue", "nei5"),
        (("行", "hang2"), "行", "zh", "hang2"),
        (("銀行", "ngan4 hong2"), "銀行", "yue", "ngan4|hong2"),
        (("行", "hong4"), "行", "yue", "hong4"),
        (("行", "hong4"), "行", "zh", "xing2"),
        (("nginx", "EH1 N JH IH0 N"), "用NGINX", "zh", "yong4|EH1 N JH IH0 N"),
        (("Ng", "ih1 ng"), "Ng’s", "en", "IH1 NG Z"),
        (("C++", "S IY1"), "用c++写", "zh", "yong4|S IY1|xie3"),
        (("3M", "TH R IY1"), "３Ｍ", "en", "TH R IY1"),
        (("3M", "san1 mu3"), "买3M", "zh", "mai3|san1|mu3"),
        (("New York", "N AY1"), "“new\nyork”", "en", "N AY1"),
        (("微信", "W IY1"), "微信", "zh", "W IY1"),
        (("❤", "ai4"), "我❤你", "zh", "wo3|ai4|ni3"),
    ],
)
def test_an_entry_wins(entry, text, lang, expected):
    assert "|".join(said([entry], text, lang)) == expected


@pytest.mark.parametrize(
    ("word", "text"), [("cat", "cats bobcat"), ("don", "don't"), ("3M", "1.3M")]
)
def test_an_entry_matches_only_whole_words(word, text):
    assert said([(word, "Z UW1")], text, "en") == said([], text, "en")


def test_the_longest_entry_and_the_exact_spelling_win():
    assert said([("大", "da1"), ("大夫", "dai4 fu2")], "大夫大") == ["dai4", "fu2", "da1"]
    assert said([("US", "Y UW1"), ("us", "AH1")], "US us") == ["Y UW1", "AH1"]


def test_offsets_and_neighbours_survive_a_protected_word():
    reading = FrontEnd().with_entries([("C++", "S IY1")]).read("I use C++ 2 days, ok", "en")
    assert reading.normalized == "I use C++ two days, ok"
    assert [(unit.start, unit.end) for unit in reading.units[2:4]] == [(6, 9), (10, 11)]


def test_added_entries_win_and_leave_the_first_front_end_alone():
    first = FrontEnd().with_entries([("大", "da1"), ("人", "ren1")])
    second = first.with_entries([("大", "da2")])
    assert [unit.spoken for unit in second.read("大人").units] == ["da2", "ren1"]
    assert first.read("大").units[0].spoken == "da1"


@pytest.mark.parametrize(
    "content",
    [
        "单于\tshan4 yu4\nC#\tS IY1\ten\n",
        '"单于"\t"shan4 yu4"\n"C#"\t"S IY1"\t""\n',
        "\ufeff单于\tshan4 yu4\r\n\r\nC#\tS IY1\tEN",
        "Language\tReading\tNote\tWord\n\tshan4 yu4\ta title\t单于\nen\tS IY1\t\tC#\n",
        "word\treading\tlanguage\n# names\n 单于 \t shan4  yu4 \t\n\t\t\nC#\t\tS IY1\n",
    ],
)
def test_a_file_as_people_save_it(tmp_path, content):
    path = tmp_path / "words.tsv"
    path.write_bytes(content.encode())
    assert [unit.spoken for unit in FrontEnd(path).read("单于C#").units] == [
        "shan4",
        "yu4",
        "S IY1",
    ]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("单于 chan2 yu2", "a tab"),
        ("单于\tchan2", "2 characters.*1 syllable"),
        ("nginx\t\ten", "a language but no reading"),
        ("单于\tchan yu", "no tones"),
        ("单于\tchan2 qq2", "not pinyin or jyutping or ARPAbet"),
        ("单于\tsin4 jyu1\tzh", "not pinyin"),
        ("单于\tchan2 yu2\tfr", "unknown language 'fr'"),
        ("a" * 65 + "\tEY1", "64 characters"),
    ],
)
def test_a_bad_line_is_named(tmp_path, line, cause):
    path = tmp_path / "words.tsv"
    path.write_text(f"好\thao3\n\n{line}\n", "utf-8")
    with pytest.raises(TextError, match=rf"words\.tsv, line 3: .*{cause}"):
        FrontEnd(path)


def test_an_accent_saved_apart_from_its_letter_still_matches(tmp_path):
    (tmp_path / "words.tsv").write_text("Zoe\u0308\tZ UW1\n", "utf-8")
    assert FrontEnd(tmp_path / "words.tsv").read("Zoë").units[0].spoken == "Z UW1"


def test_a_file_that_cannot_be_read(tmp_path):
    with pytest.raises(FileError, match=r"none\.tsv"):
        FrontEnd(tmp_path / "none.tsv")
    (tmp_path / "gb.tsv").write_bytes("单于\tchan2 yu2".encode("gb18030"))
    with pytest.raises(FileError, match="not UTF-8"):
        FrontEnd(tmp_path / "gb.tsv")


@pytest.mark.parametrize("entry", ["ab", ("a",), ("a", 1), ("", "hao3"), None])
def test_a_bad_entry_is_named(entry):
    with pytest.raises(TextError, match="entry 2"):
        FrontEnd().with_entries([("好", "hao3"), entry])


def test_a_link_whose_label_is_corrected_still_says_only_its_label():
    entries = [("nginx", "EH1 N")]
    assert said(entries, "Try [nginx](https://nginx.org/a).") == said(entries, "Try nginx.")
