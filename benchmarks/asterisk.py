"""Lay out Asterisk's English prompts as a corpus: a clean studio speaker for testing adaptation.

apt-get download asterisk-core-sounds-en asterisk-core-sounds-en-g722
for deb in asterisk-*.deb; do dpkg -x $deb ROOT; done
python benchmarks/asterisk.py ROOT OUT
"""

import argparse
import gzip
import re
from pathlib import Path

import av
import numpy as np

from huamei.audio.files import write_audio


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("root", type=Path)
    parser.add_argument("out", type=Path)
    args = parser.parse_args()

    sounds = next(args.root.rglob("en_US_f_*"))
    script = gzip.decompress(next(args.root.rglob("core-sounds-en.txt.gz")).read_bytes()).decode()
    args.out.mkdir(parents=True, exist_ok=True)
    for name, text in re.findall(r"^([\w/-]+): *([^\[\](<\n]+)$", script, re.M):
        if len(text.split()) < 2 or not (path := sounds / f"{name}.g722").exists():
            continue
        with av.open(str(path), format="g722") as file:
            samples = np.concatenate([frame.to_ndarray()[0] for frame in file.decode(audio=0)])
        stem = args.out / name.replace("/", "-")
        write_audio(stem.with_suffix(".wav"), samples.astype(np.float32) / 32768, 16000)
        stem.with_suffix(".txt").write_text(text, "utf-8")


if __name__ == "__main__":
    main()
