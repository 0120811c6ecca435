import re
import subprocess
import sys
from pathlib import Path

import soundfile

PAGE = Path(__file__).parents[2] / "docs" / "serving.md"


def test_the_clients_in_the_docs_run(server, tmp_path):
    """They are fenced as `py`, since the other pages' test has no server to run them against."""
    blocks = re.findall(r"^```py\n(.*?)^```", PAGE.read_text("utf-8"), re.M | re.S)
    code = "\n".join(blocks).replace("127.0.0.1:8000", f"127.0.0.1:{server.port}")
    subprocess.run([sys.executable, "-c", code], cwd=tmp_path, check=True, timeout=120)
    assert len(soundfile.read(tmp_path / "hello.mp3")[0]) > 12000
    assert (tmp_path / "reply.pcm").stat().st_size > 48000
