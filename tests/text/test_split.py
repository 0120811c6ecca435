import textwrap

import pytest

from huamei.text import FrontEnd
from huamei.text.cut import CUT_PAUSE, LONGEST

FRONT_END = FrontEnd()


def spoken(text, lang="auto"):
    return [sentence for sentence in FRONT_END.sentences(text, lang) if sentence.units]


def sound(text):
    return [[(u.spoken, u.boundary, u.mark) for u in sentence.units] for sentence in spoken(text)]


# A sentence ends at each ‖.
@pytest.mark.parametrize(
    "marked",
    [
        "你好。‖吃了吗？‖吃了！",
        "他说：“走吧。”‖我们就走了。",
        '他说："走吧。"‖我们就走了。',
        "「得唔得？！」‖佢問。",
        "圆周率是3.14。‖对吗?‖对.‖很好",
        "我想……还是算了。",
        "Dr. Lee paid $3.50 for it.‖ Mrs. Wu did not.",
        "It is on 42nd St.‖ We live at No. 5, near St. Paul's.",
        "J. K. Rowling left the U.S. in May.‖ So did I.‖ Then it rained.",
        "Bring pens, e.g. Bic ones, etc. and paper.",
        '"Really?" she asked.‖ "Yes."‖ He left.',
        "Wait... what?‖ see example.com/a?b=1 now.‖ it works",
        "So am I.‖ Bob is not.",
        "apples‖\npears‖\nplums",
        "It took 20 ms.‖ Nobody noticed.",
        "First paragraph‖\n\nsecond paragraph‖\r\n \r\nthird",
        "# Setting up‖\nrun the installer",
        "You need:‖\n- two eggs‖\n- milk‖\n1. Mix them.‖\n2. Bake.",
        "Chapter One‖\nIt was a dark and stormy night in the hills.",
        "第一章 出发‖\n那天很冷。",
        "春天的故事‖\n那一年的春天来得特别早，河上的冰很快就化了。",
        "床前明月光‖\n疑是地上霜‖\n举头望明月‖\n低头思故乡",
        "注意事项：‖\n一、关门‖\n二、关灯",
        "I spoke with\nJohn and Dr.\nLee today.",
        "我们去银\n行取钱，\n然后回家。",
    ],
)
def test_where_sentences_end(marked):
    text = marked.replace("‖", "")
    assert [sentence.source for sentence in spoken(text)] == marked.split("‖")
    assert [sentence.source for sentence in spoken(iter(text))] == marked.split("‖")


@pytest.mark.parametrize("newline", ["\n", "\r\n", "  \n  "])
@pytest.mark.parametrize(
    ("text", "widths"),
    [
        (
            "When the ferry reached Lantau Island on Monday morning, Captain Alice Wong told "
            "Mr. Brown that the well-known harbour had been closed since 1998. Nobody on the "
            "upper deck believed Captain Wong until the Marine Police came aboard at noon.",
            range(40, 81, 4),
        ),
        (
            "那天早上我们坐船去岛上看望外婆，银行的王行长也在船上，他说码头从2019年起就一直在修。"
            "大家都不相信他的话，直到船长用喇叭放出通知才慢慢安静下来等着靠岸。",
            range(12, 41, 2),
        ),
    ],
)
def test_hard_wrapped_text_sounds_like_the_unwrapped(text, widths, newline):
    whole = sound(text)
    for width in widths:
        lines = textwrap.wrap(text, width)
        assert sound(newline.join(lines)) == whole, lines


@pytest.mark.parametrize(
    ("fragments", "needed"),
    [
        (["你好", "。", "再见"], 2),
        (["“你好。", "”", "他", "说"], 3),
        (["It is 3.", "14", ". ", "Next"], 3),
        (["Ask Dr. ", "Lee. ", "Next"], 2),
        (["Title\n", "\n", "Text"], 2),
    ],
)
def test_a_sentence_comes_as_soon_as_its_end_is_certain(fragments, needed):
    stream = iter(fragments)
    assert next(FRONT_END.sentences(stream)).units
    assert list(stream) == fragments[needed:]


def test_an_endless_run_is_read_as_it_comes():
    stream = iter("山下的小河慢慢流过村子" * 300)
    first = next(FRONT_END.sentences(stream, "zh"))
    assert len(list(stream)) > 3000
    assert (first.units[-1].mark, first.units[-1].boundary, first.pause) == (",", 2, CUT_PAUSE)


@pytest.mark.parametrize(
    ("text", "units"), [("山下的小河慢慢流过村子" * 280, 3080), ("the cat sat down " * 200, 800)]
)
def test_a_run_without_punctuation_is_all_said_in_bounded_parts(text, units):
    sentences = spoken(text)
    assert sum(len(sentence.units) for sentence in sentences) == units
    assert all(8 <= len(sentence.units) <= LONGEST for sentence in sentences)


def test_a_long_sentence_is_cut_at_its_commas():
    sentences = spoken("山下的小河慢慢地流过了我们的村子，" * 12 + "到了海里。")
    assert len(sentences) > 3
    assert all(sentence.source.endswith("，") for sentence in sentences[:-1])
    assert [sentence.pause for sentence in sentences[-2:]] == [CUT_PAUSE, None]


@pytest.mark.parametrize(
    ("piece", "lang"), [("又花了1,234,567.89元", "zh"), ("and 1,234.5 ", "en")]
)
def test_a_number_is_never_cut(piece, lang):
    sentences, alone = spoken(piece * 60, lang), spoken(piece, lang)[0]
    assert len(sentences) > 5
    assert [u.text for s in sentences for u in s.units] == [u.text for u in alone.units] * 60
    number = piece.strip("又花了元and ")
    assert sum(sentence.source.count(number) for sentence in sentences) == 60


def test_a_number_too_long_for_one_part_is_still_all_said():
    sentences = spoken("7" * 1000, "zh")
    assert sum(unit.text == "七" for s in sentences for unit in s.units) == 1000
    assert max(len(sentence.units) for sentence in sentences) <= LONGEST
