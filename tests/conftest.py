"""Fixtures for every package: a small corpus spoken by the bundled voice, and its prepared data."""

import pytest

from huamei.audio.files import write_audio

# id, speaker, language, style, text. The styles are made by changing pace and pitch.
ROWS = [
    ("zh1", "mei", "zh", "calm", "今天早上我去公园散步。"),
    ("zh2", "mei", "zh", "calm", "请把桌子上的那本书递给我。"),
    ("zh3", "mei", "zh", "calm", "外面下雨了，别忘记带伞。"),
    ("zh4", "mei", "zh", "calm", "我们坐火车去南京看朋友。"),
    ("zh5", "mei", "zh", "lively", "这家饭馆的菜真好吃！"),
    ("zh6", "mei", "zh", "lively", "你周末想不想一起去爬山？"),
    ("zh7", "jun", "zh", "calm", "他每天晚上都要练习写字。"),
    ("zh8", "jun", "zh", "calm", "孩子们正在操场上踢足球。"),
    ("zh9", "jun", "zh", "calm", "厨房里还有3个苹果。"),
    ("yue1", "mei", "yue", "calm", "我哋聽日一齊去飲茶。"),
    ("yue2", "mei", "yue", "calm", "佢今日冇返學，喺屋企休息。"),
    ("en1", "mei", "en", "calm", "Please leave the window open tonight."),
    ("en2", "mei", "en", "calm", "The children found a shell on the beach."),
]


@pytest.fixture(scope="session")
def spoken_rows():
    """Each row of the corpus by its id: (row, Speech), which holds the true times."""
    import huamei

    voice, spoken = huamei.load(), {}
    for row in ROWS:
        name, speaker, lang, style, text = row
        lively = style == "lively"
        pitch = 2 * lively - 4 * (speaker == "jun")
        spoken[name] = row, voice.say(text, lang=lang, speed=1.15 if lively else 1.0, pitch=pitch)
    return spoken


@pytest.fixture(scope="session")
def corpus(tmp_path_factory, spoken_rows):
    """A folder with wavs/ and a metadata.csv that has a header. Copy it before changing it."""
    folder = tmp_path_factory.mktemp("corpus") / "recordings"
    (folder / "wavs").mkdir(parents=True)
    for name, (_, speech) in spoken_rows.items():
        write_audio(folder / "wavs" / f"{name}.wav", speech.samples, speech.rate)
    lines = ["id|speaker|lang|style|text", *map("|".join, ROWS)]
    (folder / "metadata.csv").write_text("\n".join(lines) + "\n", "utf-8")
    return folder


@pytest.fixture(scope="session")
def prepared(tmp_path_factory, corpus):
    """That corpus as a `Prepared`; its folder is `.path`. Copy it before changing it."""
    from huamei.corpus import prepare

    return prepare(corpus, tmp_path_factory.mktemp("prepared") / "data").data
