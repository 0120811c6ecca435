import argparse
import io
import json
import subprocess
import sys

import pytest

from huamei.cli import COMMANDS, main, source, tell
from huamei.errors import HuameiError


def read(*argv):
    parser = argparse.ArgumentParser()
    source.add_text_arguments(parser)
    return source.read_text(parser.parse_args(map(str, argv)))


@pytest.mark.parametrize("encoding", ["utf-8", "gb18030", "utf-16-le"])
def test_a_bom_and_line_ends_make_no_difference(tmp_path, monkeypatch, encoding):
    data = "\ufeff你好\r\n再见\r".encode(encoding)
    (tmp_path / "a.txt").write_bytes(data)
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(data)))
    assert read("-f", tmp_path / "a.txt", "--encoding", encoding) == "你好\n再见\n"
    assert read("--encoding", encoding) == "你好\n再见\n"


@pytest.mark.parametrize(
    ("data", "options", "message"),
    [
        ("你好".encode("big5"), [], r"a\.txt is not utf-8.*--encoding"),
        ("hello".encode("utf-16-le"), [], r"a\.txt is not utf-8.*--encoding"),
        (b"hello", ["--encoding", "klingon"], "unknown --encoding 'klingon'"),
        (b"hello", ["--encoding", "hex"], "unknown --encoding 'hex'"),
        (b"x" * 101, [], "over the limit"),
        (None, [], r"cannot read .*a\.txt: No such file"),
    ],
)
def test_unreadable_text_names_the_cause(tmp_path, monkeypatch, data, options, message):
    monkeypatch.setattr(source, "MAX_BYTES", 100)
    if data:
        (tmp_path / "a.txt").write_bytes(data)
    with pytest.raises(HuameiError, match=message):
        read("-f", tmp_path / "a.txt", *options)


@pytest.mark.parametrize("encoding", ["ascii", "cp1252", "gbk"])
def test_what_stdout_cannot_hold_is_escaped_and_json_stays_json(monkeypatch, encoding):
    monkeypatch.setattr(sys, "stdout", io.TextIOWrapper(io.BytesIO(), encoding))
    assert main(["phonemes", "--json", "你好ก𐌰"]) == 0
    printed = json.loads(sys.stdout.buffer.getvalue().decode(encoding))
    assert [unit["text"] for unit in printed["units"]] == ["你", "好"]
    assert "".join(part["text"] for part in printed["skipped"]) == "ก𐌰"


def test_help_lists_the_commands_and_imports_none():
    command = [sys.executable, "-X", "importtime", "-m", "huamei", "--help"]
    result = subprocess.run(command, capture_output=True, text=True, check=True)
    assert all(name in result.stdout for name in COMMANDS)
    assert "numpy" not in result.stderr


def test_version(capsys):
    with pytest.raises(SystemExit, match="0"):
        main(["--version"])
    assert capsys.readouterr().out.startswith("huamei 0.")


def test_quoted_text_cannot_steer_the_terminal(capsys):
    tell("你\x1b[2J好")
    assert capsys.readouterr().err == "huamei: 你\\x1b[2J好\n"
