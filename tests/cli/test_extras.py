import subprocess
import sys

import pytest

WITHOUT_EXTRAS = """import sys
sys.modules.update(dict.fromkeys(
    "fastapi filelock matplotlib numba onnx prometheus_client pydantic safetensors scipy "
    "starlette torch uvicorn".split()
))
from huamei.cli import main
sys.exit(main())"""


@pytest.mark.parametrize(
    ("command", "extra"),
    [
        ("prepare recordings -o data", "train"),
        ("train data -o run", "train"),
        ("export run -o voice", "train"),
        ("evaluate -f sentences.txt --lang zh", "evaluate"),
        ("serve --port 0", "serve"),
    ],
)
def test_a_command_without_its_extra_names_the_install_command(tmp_path, command, extra):
    arguments = [sys.executable, "-c", WITHOUT_EXTRAS, *command.split()]
    done = subprocess.run(arguments, cwd=tmp_path, capture_output=True, text=True, timeout=120)
    assert done.returncode == 2
    assert f'pip install ".[{extra}]"' in done.stderr
    assert "Traceback" not in done.stderr
