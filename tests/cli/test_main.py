import argparse
import io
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
