"""Each layout's parser. The recordings here are empty files: nothing reads them yet."""

import pytest

from huamei.corpus.layouts import read_corpus
from huamei.corpus.layouts.columns import given_columns
from huamei.corpus.layouts.subtitles import cues
from huamei.corpus.sources import read_sources, settle, textgrid_name
from huamei.errors import CorpusError, FileError, OptionError

CLEAN = [("a1", '他说："好。'), ("a2", "Yes, it is."), ("a3", "再见。")]


def make(folder, files, audio=("wavs/a1.wav", "wavs/a2.wav", "wavs/a3.wav")):
    for name, content in {**dict.fromkeys(audio, ""), **files}.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return folder


def fields(corpus, *names):
    return [tuple(getattr(u, name) for name in names) for u in corpus.utterances]


def lines(form):
    return "".join(form.format(*row) for row in CLEAN)


@pytest.mark.parametrize(
    "content",
    [
        lines("{}|{}\n"),
        "\ufeff" + lines("{}|{}\r\n"),
        lines("{}|{}\r"),
        lines("  {} | {} \n\n"),
        lines("{}.wav\t{}\n"),
        lines("{}|{}||\n") + "|||\n",
        lines("{0}|{1}|{1}\n"),
        "ID|Text\n" + lines("{}|{}\n"),
        "My recordings\n\nsentence\tfile name\tnotes\n" + lines("{1}\t{0}\tgood\n"),
        'file_name,transcription\na1.wav,"他说：""好。"\na2.wav,"Yes, it is."\na3.wav,再见。',
        'a1|"他说：""好。"\na2|Yes, it is.\na3|再见。',
        lines("{},{}\n"),
        lines("{};{}\n"),
    ],
)
def test_a_list_as_people_save_it_reads_as_the_clean_one(tmp_path, content):
    corpus = read_corpus(make(tmp_path, {"metadata.csv": content}))
    assert fields(corpus, "id", "text", "speaker") == [(*row, "") for row in CLEAN]
    assert [u.audio.name for u in corpus.utterances] == ["a1.wav", "a2.wav", "a3.wav"]
    assert not corpus.left_out


@pytest.mark.parametrize(
    ("content", "how"),
    [
        ("a1|mei|你好\na2|mei|再见\na3|mei|谢谢", "id|speaker|text"),
        ("a1|p225|你好\na2|p226|再见", "id|speaker|text"),
        ("a1|mei|你好。\na2|jun|再见。", "id|speaker|text"),
        ("a1|你好。|小梅\na2|再见。|小梅", "id|text|speaker"),
        ("a1|It cost $5 a day.|It cost five dollars a day.\na2|Yes.|Yes.", "id|text|normalized"),
        ("a1|你好|ni3 hao3\na2|再见|zai4 jian4", "id|text|reading"),
        ("a1|mei|ZH|你好\na2|mei|EN|Hello", "id|speaker|lang|text"),
    ],
)
def test_plain_columns_are_told_apart(tmp_path, content, how):
    assert read_corpus(make(tmp_path, {"metadata.csv": content})).how == f"metadata.csv as {how}"


@pytest.mark.parametrize(
    "content", ["a1|小梅|你好\na2|阿俊|再见", "a1|mei|sad|你好。\na2|mei|sad|再见。"]
)
def test_doubtful_columns_are_refused_until_they_are_named(tmp_path, content):
    make(tmp_path, {"metadata.csv": content})
    with pytest.raises(CorpusError, match="--columns"):
        read_corpus(tmp_path)
    names = "id,speaker,-,text" if "sad" in content else "id,speaker,text"
    assert read_corpus(tmp_path, columns=given_columns(names)).utterances[1].text[:2] == "再见"


@pytest.mark.parametrize("names", ["id,txet", "id,speaker", "id,text,text"])
def test_bad_column_names(names):
    with pytest.raises(OptionError):
        given_columns(names)


@pytest.mark.parametrize("encoding", ["gb18030", "big5", "utf-16", "utf-16-le"])
def test_another_encoding_is_named_and_then_read(tmp_path, encoding):
    make(tmp_path, {"metadata.csv": "a1|你好嗎\n".encode(encoding)})
    with pytest.raises(FileError, match=r"metadata\.csv.*--encoding"):
        read_corpus(tmp_path)
    assert read_corpus(tmp_path, encoding).utterances[0].text == "你好嗎"


def test_bad_rows_are_left_out_by_line(tmp_path):
    rows = "id|lang|text\na1|zh|好\ngone|zh|好\na2|fr|Oui\na3|zh|\na3|zh|好|多\n|zh|好\n"
    corpus = read_corpus(make(tmp_path, {"metadata.csv": rows}))
    assert fields(corpus, "id") == [("a1",)]
    reasons = ["missing audio", "bad row", "no transcript", "bad row", "bad row"]
    assert [item.reason for item in corpus.left_out] == reasons
    assert "line 3" in corpus.left_out[0].detail


def test_recordings_are_found_by_path_and_never_guessed(tmp_path):
    rows = "x/1|一\ny\\1.wav|二\n1|三\nD:\\old\\x\\1.wav|四\nx/2|五\nV1.2|六\n"
    audio = ["x/1.flac", "y/1.wav", "y/2.wav", "v1.2.MP3"]
    corpus = read_corpus(make(tmp_path, {"metadata.csv": rows}, audio))
    found = [u.audio.relative_to(tmp_path).as_posix() for u in corpus.utterances]
    assert found == ["x/1.flac", "y/1.wav", "x/1.flac", "v1.2.MP3"]
    assert [item.text for item in corpus.left_out] == ["三", "五"]


def test_common_voice(tmp_path):
    rows = f'client_id\tpath\tsentence\tage\tlocale\n{"ab" * 64}\tc.mp3\t"早晨\t\tzh-HK\n'
    corpus = read_corpus(make(tmp_path, {"validated.tsv": rows}, ["clips/c.mp3"]))
    assert fields(corpus, "id", "speaker", "lang", "text") == [("c", "ab" * 6, "yue", '"早晨')]


def test_biaobei(tmp_path):
    labels = "000001\t你好#4。\r\n\tni2 hao3\r\n000002\t哪儿#4？\r\n\tnar3\r\n"
    audio = ["Wave/000001.wav", "Wave/000002.wav"]
    corpus = read_corpus(make(tmp_path, {"ProsodyLabeling/000001-010000.txt": labels}, audio))
    assert fields(corpus, "text", "reading") == [("你好#4。", "ni2 hao3"), ("哪儿#4？", "nar3")]


def test_aishell3(tmp_path):
    content = {"train/content.txt": "SSB00050001.wav\t去 qu4 哪儿 nar3\n\n"}
    corpus = read_corpus(make(tmp_path, content, ["train/wav/SSB0005/SSB00050001.wav"]))
    assert fields(corpus, "speaker", "text", "reading") == [("SSB0005", "去哪儿", "qu4 nar3")]


@pytest.mark.parametrize(
    ("name", "content", "audio"),
    [
        ("METADATA.CSV", "1|好", "1.wav"),
        ("content.TXT", "1.wav 好 hao3", "wav/1.wav"),
        ("validated.TSV", "path\tsentence\n1.wav\t好", "clips/1.wav"),
        ("ProsodyLabeling/1.TXT", "1\t好\n\thao3", "Wave/1.wav"),
    ],
)
def test_a_list_is_found_in_any_case(tmp_path, name, content, audio):
    assert fields(read_corpus(make(tmp_path, {name: content}, [audio])), "text") == [("好",)]


def test_an_accent_typed_in_two_ways_is_one_speaker(tmp_path):
    rows = "id|speaker|text\na1|Zo\u00eb|好\na2|Zoe\u0308|好"
    corpora = read_sources([make(tmp_path, {"metadata.csv": rows})], "zh", None, "utf-8")
    settle(corpora, None, None)
    assert fields(corpora[0], "speaker") == [("Zo\u00eb",)] * 2


def test_text_beside_audio(tmp_path):
    texts = {"a.txt": "\ufeff你好\r\n", "a.lab": "ni2 hao3", "s/b.lab": "Good\nday"}
    audio = ["a.wav", "a.mp3", "._a.wav", "s/b.flac", "c.wav"]
    corpus = read_corpus(make(tmp_path, texts, audio))
    assert fields(corpus, "id", "text", "reading") == [
        ("a", "你好", "ni2 hao3"),
        ("s/b", "Good day", ""),
    ]
    assert [(item.id, item.reason) for item in corpus.left_out] == [("c", "no transcript")]


def test_cues_are_widened_and_those_without_a_gap_are_joined():
    text = (
        "1\n00:00:00,100 --> 00:00:02,000\n<i>One</i>\ntwo\n\n"
        "2\n00:00:02,000 --> 00:00:03,000\n{\\an8}three\n"
        "3\n 00:00:03.2 --> 00:00:04.500 align:left\n2024\n\n"
        "4\n01:00:00,000 --> 01:00:01,000\nlast\n\n5\n01:00:02,000 --> 01:00:03,000\n\n"
    )
    found = [(round(c.start, 2), round(c.end, 2), c.text) for c in cues(text)]
    assert found == [(0, 3.1, "One two three"), (3.1, 4.7, "2024"), (3599.8, 3601.2, "last")]


def test_speakers_and_languages_across_corpora(tmp_path):
    sources = [
        make(tmp_path / "mei/takes", {"metadata.csv": "a1|好\na1|好"}),
        make(tmp_path / "jun/takes", {"metadata.csv": "a1|好"}),
        make(tmp_path / "lan/wavs", {"a.txt": "好"}, ["a.wav"]),
    ]
    corpora = read_sources(sources, "zh,yue,auto", None, "utf-8")
    settle(corpora, None, None)
    assert [fields(corpus, "speaker", "lang") for corpus in corpora] == [
        [("mei-takes", "zh")],
        [("jun-takes", "yue")],
        [("lan", None)],
    ]
    assert corpora[0].left_out[0].reason == "listed twice"


def test_an_id_cannot_lead_an_export_out_of_its_folder(tmp_path):
    utterance = read_corpus(make(tmp_path, {"metadata.csv": "a1|好"})).utterances[0]
    utterance.id, utterance.corpus = "/../..\\x", "c"
    assert textgrid_name(utterance).parts == ("c", "_", "_", "x.TextGrid")
