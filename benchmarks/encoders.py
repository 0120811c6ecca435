"""CPU time and bit rate of each streamed format: python benchmarks/encoders.py SENTENCES"""

import sys
import time
from pathlib import Path

import huamei
from huamei.audio.encoders import MEDIA_TYPES, StreamEncoder

lines = Path(sys.argv[1]).read_text("utf-8").splitlines()[:30]
voice = huamei.load(threads=1)
streams = [[chunk.samples for chunk in voice.stream(line)] for line in lines]
seconds = sum(len(chunk) for chunks in streams for chunk in chunks) / voice.rate
for format in MEDIA_TYPES:
    StreamEncoder(format, voice.rate).finish()  # imports its library
    start, size = time.process_time(), 0
    for chunks in streams:
        encoder = StreamEncoder(format, voice.rate)
        size += sum(len(encoder.encode(chunk)) for chunk in chunks) + len(encoder.finish())
    cost = 1000 * (time.process_time() - start) / seconds
    print(f"{format:5}{cost:6.1f} ms a second {size / seconds / 125:5.0f} kb/s")
