import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from huamei.text.english import is_reading, read
from huamei.text.english.guess import guess
from huamei.text.english.homographs import choices
from huamei.text.english.lexicon import DATA, additions
from huamei.text.tsv import SortedTable, rows_of
from huamei.text.units import Normalized


def units(text, literal=()):
    return read(Normalized(text, [(i, i + 1) for i in range(len(text))], set(literal)))


def said(text, word):
    return next(unit.spoken for unit in units(text) if unit.text == word)


@pytest.mark.parametrize(
    ("word", "expected"),
    [
        ("Hello", "HH AH0 L OW1"),
        ("OK", "OW2 K EY1"),
        ("workstreams", "W ER1 K S T R IY2 M Z"),
        ("unfollowed", "AH0 N F AA1 L OW0 D"),
        ("gitted", "G IH1 T IH0 D"),
        ("microservices", "M AY2 K R OW0 S ER1 V AH0 S IH0 Z"),
        ("PyTorch", "P AY1 T AO2 R CH"),
        ("iPhone", "AY1 F OW2 N"),
        ("getUserID", "G EH1 T Y UW1 Z ER0 AY2 D IY1"),
        ("GPU", "JH IY2 P IY2 Y UW1"),
        ("gpu", "JH IY2 P IY2 Y UW1"),
        ("GPUs", "JH IY2 P IY2 Y UW1 Z"),
        ("PDF's", "P IY2 D IY2 EH1 F S"),
        ("NASA", "N AE1 S AH0"),
        ("UCLA", "Y UW2 S IY2 EH2 L EY1"),
        ("Zhang", "JH AA1 NG"),
        ("Qingdao", "CH IH2 NG D AW1"),
        ("boxing", "B AA1 K S IH0 NG"),
        ("don’t", "D OW1 N T"),
        ("naïve", "N AY2 IY1 V"),
        ("nai\u0308ve", "N AY2 IY1 V"),
        ("résumé", "R EH1 Z AH0 M EY2"),
        ("re\u0301sume\u0301", "R EH1 Z AH0 M EY2"),
    ],
)
def test_words(word, expected):
    assert [(unit.text, unit.lexical) for unit in units(word)] == [(word, expected)]


@pytest.mark.parametrize(
    ("text", "word", "expected"),
    [
        ("Made in the US", "US", "Y UW2 EH1 S"),
        ("CALL US NOW", "US", "AH1 S"),
        ("BACK IN THE US AGAIN", "US", "Y UW2 EH1 S"),
        ("他在IT部门", "IT", "AY2 T IY1"),
        ("JUST DO IT", "IT", "IH1 T"),
        ("I AM HERE", "AM", "AE1 M"),
        ("at ten AM sharp", "AM", "EY2 EH1 M"),
        ("A dog barked", "A", "AH0"),
        ("Vitamin A helps", "A", "EY1"),
        ("A股", "A", "EY1"),
        ("from a to z", "a", "EY1"),
        ("the apple", "the", "DH IY0"),
        ("the hour", "the", "DH IY0"),
        ("the user", "the", "DH AH0"),
        ("I'm goin' home", "goin", "G OW1 IH0 N"),
        ("They will record a song", "record", "R AH0 K AO1 R D"),
        ("He broke the record", "record", "R EH1 K ER0 D"),
        ("You should read it", "read", "R IY1 D"),
        ("She has read it", "read", "R EH1 D"),
        ("You could polish it", "polish", "P AA1 L IH0 SH"),
        ("the Polish army", "Polish", "P OW1 L IH0 SH"),
        ("It projects an image", "projects", "P R AH0 JH EH1 K T S"),
    ],
)
def test_context(text, word, expected):
    assert said(text, word) == expected


def test_the_network_guesses_regular_spellings():
    assert guess("blick") == "B L IH1 K"
    assert guess("snarfle") == "S N AA1 R F AH0 L"


def test_only_latin_words_are_covered():
    assert [(u.text, u.start, u.end) for u in units("我send個e-mail，да 'x'")] == [
        ("send", 1, 5),
        ("e", 6, 7),
        ("mail", 8, 12),
        ("x", 17, 18),
    ]


def test_literal_letters_are_said_by_name():
    assert [u.spoken for u in units("a cat", literal=[0])] == ["EY1", "K AE1 T"]
    assert units("cats", literal=range(3))[0].spoken == "S IY2 EY2 T IY1 Z"


@pytest.mark.parametrize("word", ["ab" * 5000, "aB" * 5000, "a'" * 5000 + "s", "un" * 5000])
def test_a_huge_word_is_all_read(word):
    (unit,) = units(word)
    assert len(unit.spoken.split()) > 1000


def test_phones():
    assert all(map(is_reading, ["AH0", "ZH", "HH", "OY2"]))
    assert not any(map(is_reading, ["", "AH", "AH3", "K1", "H", "ah0", "K AE1"]))


def test_the_data_holds_only_valid_phones():
    readings = [row[1] for row in rows_of(DATA / "lexicon.tsv")] + list(additions().values())
    readings += [phones for word in choices().values() for phones in word.values()]
    assert [p for p in set(" ".join(readings).split()) if not is_reading(p)] == []


@pytest.mark.parametrize("ending", [b"\n", b"\r\n"])
def test_a_sorted_table_finds_every_row(tmp_path, ending):
    path, rows = tmp_path / "table.tsv", [["a", "1"], ["a's", "2"], ["ab", "3"], ["行", "4"]]
    SortedTable.write(path, reversed(rows))
    path.write_bytes(path.read_bytes().replace(b"\n", ending))
    table = SortedTable(path)
    assert [list(table.starting_with(key + "\t")) for key, _ in rows] == [[row] for row in rows]
    assert list(table.starting_with("a")) == rows[:3]
    assert [list(table.starting_with(key)) for key in ("A", "b", "長")] == [[], [], []]


@settings(derandomize=True, deadline=None, max_examples=300)
@given(st.text(st.one_of(st.sampled_from("aAsSeédhHxiß'’ -\u0301"), st.characters())))
def test_any_text_gives_valid_units_that_cover_its_letters(text):
    found = units(text)
    assert all(u.spoken and all(map(is_reading, u.spoken.split(" "))) for u in found)
    covered = [at for unit in found for at in range(unit.start, unit.end)]
    assert covered == sorted(set(covered))
    assert {at for at, c in enumerate(text) if c.isascii() and c.isalpha()} <= set(covered)


@pytest.mark.parametrize(
    ("drawn_out", "word"), [("Nooo", "no"), ("goood", "good"), ("shhhh", "shh"), ("Aaah", "ah")]
)
def test_a_drawn_out_word_is_not_spelt(drawn_out, word):
    assert said(drawn_out, drawn_out) == said(word, word)


def test_em_after_an_apostrophe_is_them():
    assert (said("get 'em", "em"), said("an em dash", "em")) == ("AH0 M", "EH1 M")
