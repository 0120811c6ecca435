import json
import re
import unicodedata
from itertools import pairwise

import av
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from huamei.engine.cues import COLUMNS, LONGEST, Cue, CueMaker
from huamei.engine.speech import Speech, Timing
from huamei.engine.subtitles import SubtitleWriter, format_cue
from huamei.errors import FileError


def timed(text, each=0.25):
    """A word for each Chinese character or English word outside tags, and two for a number."""
    found = re.finditer(r"<[^>]*>|&\w+;|([一-龥]|[A-Za-z]+|\d[\d.]*\d%?)", text)
    spans = [m.span() for m in found if m[1] for _ in range(1 + m[1][0].isdigit())]
    return [Timing(text[a:b], i * each, (i + 1) * each, a, b) for i, (a, b) in enumerate(spans)]


def cues(text, each=0.25, ssml=False):
    maker, words = CueMaker(text, ssml=ssml), timed(text, each)
    return [*(cue for w in words for cue in maker.add([w])), *maker.finish(len(words) * each)]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("涨了3.5%。“真的？”他问。", ["涨了3.5%。", "“真的？”", "他问。"]),
        ('Dr. Wu left. "Why?" (No idea.)', ["Dr. Wu left.", '"Why?"', "(No idea.)"]),
        ("第一章\n\n  天亮了", ["第一章", "天亮了"]),
        ("===\n好。\n\n------\n\n“走！”\n* * *\n", ["好。", "“走！”"]),
        ("我们去银 \n 行，\n取钱。", ["我们去银行，取钱。"]),
        ('He said "go \n home,\nnow." Fine.', ['He said "go home, now."', "Fine."]),
        (
            "明天早上八点我们在学校门口集合，然后一起坐车去博物馆。",
            ["明天早上八点我们在学校门口集合，", "然后一起坐车去博物馆。"],
        ),
        (
            "When the rain stopped at last, we walked down to the harbour.",
            ["When the rain stopped at last,\nwe walked down to the harbour."],
        ),
        ("好" + "ก" * 500 + "的", ["好กกกกกก…กกกกกก的"]),
    ],
)
def test_cues_show_the_text_as_typed(text, expected):
    assert [cue.text for cue in cues(text)] == expected


def test_a_line_break_where_the_voice_pauses_ends_a_cue():
    maker = CueMaker("渡口\n天")
    words = [Timing("渡", 0, 1, 0, 1), Timing("口", 1, 2, 1, 2), Timing("天", 2.4, 3, 3, 4)]
    assert [cue.text for cue in [*maker.add(words), *maker.finish(3)]] == ["渡口", "天"]


def test_colour_codes_are_not_shown():
    maker = CueMaker("\x1b[32m好\x1b[0m")
    maker.add([Timing("好", 0, 1, 5, 6)])
    assert [cue.text for cue in maker.finish(1)] == ["好"]


def test_chinese_without_punctuation_is_cut_between_words():
    assert {cue.text[:2] for cue in cues("图书馆博物馆天文台" * 5)} <= {"图书", "博物", "天文"}


def test_markup_is_not_shown():
    text = '<speak>\n <s>Tom &amp;\n <emphasis level="a">Jo</emphasis>.</s><s>好。</s></speak>'
    assert [cue.text for cue in cues(text, ssml=True)] == ["Tom & Jo.", "好。"]


PIECES = [
    "天",
    "气",
    "word ",
    "12.5%",
    "，",
    "。",
    "“",
    "”",
    " ",
    "\n",
    "x" * 100 + " ",
    "好" * 250,
]


@settings(derandomize=True, max_examples=60, deadline=None, database=None)
@given(st.lists(st.sampled_from(PIECES), max_size=12), st.sampled_from([0.1, 0.9]))
def test_cues_are_bounded_and_in_order_and_lose_nothing(pieces, each):
    text = "起" + "".join(pieces)
    made = cues(text, each)
    assert "".join("".join(cue.text for cue in made).split()) == "".join(text.split())
    assert all(a.end_time <= b.start_time for a, b in pairwise(made))
    for cue in made:
        assert 0 < cue.end_time - cue.start_time <= LONGEST + 0.5
        assert cue.text.count("\n") <= 1
        for line in cue.text.split("\n"):
            assert 0 < sum(1 + (unicodedata.east_asian_width(c) in "WF") for c in line) <= COLUMNS


def test_text_cannot_become_markup():
    cue = Cue(r"<b>a</b> --> {\an8} &lt; 1 < 2", 3599.9996, 3661.5, 0, 0)
    assert format_cue(cue, 7, "vtt") == (
        "7\n01:00:00.000 --> 01:01:01.500\n"
        "&lt;b&gt;a&lt;/b&gt; --&gt; {\\an8} &amp;lt; 1 &lt; 2\n\n"
    )
    _, times, shown, *_ = format_cue(cue, 7, "srt").split("\n")
    assert times == "01:00:00,000 --> 01:01:01,500"
    assert shown.replace("\u2060", "") == cue.text
    assert not re.search(r"<b|</|-->|\{\\|\\a|&l", shown)


def write(path, text):
    words = timed(text)
    with SubtitleWriter(path, text) as writer:
        writer.write(Speech(np.zeros(5), 10, 0.0, words=words[:2], phones=words[:1]))
        writer.write(Speech(np.zeros(15), 10, 0.5, words=words[2:]))


@pytest.mark.parametrize("ending", ["srt", "vtt"])
def test_a_player_reads_the_file(tmp_path, ending):
    write(tmp_path / f"a.{ending}", "你好。Bye now!")
    with av.open(tmp_path / f"a.{ending}") as file:
        read = [(p.pts, p.duration, bytes(p).decode()) for p in file.demux() if p.size]
    assert read == [(0, 500, "你好。"), (500, 1000, "Bye now!")]


def test_json_has_cues_words_and_phones(tmp_path):
    write(tmp_path / "a.json", '你好。"Bye"')
    data = json.loads((tmp_path / "a.json").read_text("utf-8"))
    assert data["duration"] == 2
    assert [cue["text"] for cue in data["cues"]] == ["你好。", '"Bye"']
    assert data["words"][2] == {
        "text": "Bye",
        "start_time": 0.5,
        "end_time": 0.75,
        "start": 4,
        "end": 7,
    }
    assert len(data["phones"]) == 1


def test_an_unknown_ending_is_refused(tmp_path):
    with pytest.raises(FileError, match=r"\.srt, \.vtt or \.json"):
        SubtitleWriter(tmp_path / "a.ass", "好")
