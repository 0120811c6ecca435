import json

from huamei.cli import main


def objects(capsys, *arguments):
    assert main(["phonemes", "--json", *map(str, arguments)]) == 0
    return [json.loads(line) for line in capsys.readouterr().out.splitlines()]


def test_json(capsys):
    (found,) = objects(capsys, "哪儿OKก，2%")
    assert found["normalized"] == "哪儿OK，百分之二"
    assert found["skipped"] == [{"text": "ก", "start": 4, "end": 5}]
    first, second, third, *_, last = found["units"]
    names = "text", "start", "end", "lang", "lexical", "spoken", "break"
    assert first == dict(zip(names, ("哪儿", 0, 2, "zh", "na3", "nar3", 1), strict=True))
    assert [second[name] for name in ("text", "lang", "break")] == ["OK", "en", 2]
    assert third == dict(zip(names, ("百", 6, 8, "zh", "bai3", "bai3", 0), strict=True))
    assert (last["start"], last["end"], last["break"]) == (6, 8, 3)


def test_one_object_for_each_line_with_offsets_into_it(capsys, tmp_path):
    (tmp_path / "text").write_bytes("\ufeff好\r\n\r\n  Go. Stop.\r\n".encode())
    first, blank, last = objects(capsys, "-f", tmp_path / "text")
    assert first["units"][0]["start"] == 0
    assert blank == {"normalized": "", "skipped": [], "units": []}
    assert (last["normalized"], [unit["start"] for unit in last["units"]]) == ("Go. Stop.", [2, 6])


def test_lexicon_and_a_document_of_several_lines(capsys, tmp_path):
    (tmp_path / "words").write_text("好\thao4\n", "utf-8")
    markup = '<speak>\n好<phoneme ph="hang2">行</phoneme>\n</speak>'
    (found,) = objects(capsys, markup, "--ssml", "--lexicon", tmp_path / "words")
    assert [unit["spoken"] for unit in found["units"]] == ["hao4", "hang2"]


def test_plain_output_warns_of_what_is_skipped(capsys):
    assert main(["phonemes", "你好，catก"]) == 0
    out, err = capsys.readouterr()
    assert out == "你好，cat\nni2-hao3 | {K AE1 T} ||\n"
    assert "ก" in err


def test_bad_markup_names_its_line(capsys):
    assert main(["phonemes", "--ssml", "好\n<p>"]) == 2
    assert "line 2" in capsys.readouterr().err
