import subprocess
import sys
import zipfile
from pathlib import Path

import soundfile

ROOT = Path(__file__).parents[1]


def test_the_wheel_is_small_and_speaks_outside_the_checkout(tmp_path):
    build = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path]
    subprocess.run(build, cwd=ROOT, check=True)
    (wheel,) = tmp_path.glob("*.whl")
    assert wheel.stat().st_size <= 50_000_000
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall(tmp_path)
    code = (
        "import huamei; huamei.load().say('你好。佢哋喺度。Zorblax.').save('a.wav'); print(huamei)"
    )
    printed = subprocess.check_output([sys.executable, "-c", code], cwd=tmp_path, text=True)
    assert str(tmp_path) in printed
    assert soundfile.info(tmp_path / "a.wav").duration > 1.5
