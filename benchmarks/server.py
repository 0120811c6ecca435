"""Load `huamei serve` over loopback, with the clients on the same cores. Use a quiet machine.

    pip install piper-tts flask                  # for the part `throughput`
    python benchmarks/server.py SENTENCES_DIR    # holds test.zh.txt, test.yue.txt, test.en.txt

Options that it does not know, such as --workers 2, are passed to the server.
"""

import argparse
import asyncio
import itertools
import sys
import time
from collections import Counter
from contextlib import aclosing
from pathlib import Path

import numpy as np
import psutil
import uvloop
from clients import SPEECH, Refused, post, running

PCM_BYTES = 48000  # a second


async def together(count: int, client) -> list:
    return await asyncio.gather(*(client() for _ in range(count)))


async def latency(port: int, lines: list[str], seconds: float) -> None:
    """From opening the connection to the first samples; both formats begin with them."""
    texts = itertools.cycle(lines)

    async def one(format: str) -> float:
        began, first = time.perf_counter(), 0.0
        async for _ in post(port, {"input": next(texts), "response_format": format}):
            first = first or time.perf_counter() - began
        return first

    async def in_bursts(format: str, end: float) -> list[float]:
        waits = []
        while time.perf_counter() < end:
            waits += await together(16, lambda: one(format))
        return waits

    async def back_to_back(format: str, end: float) -> list[float]:
        waits = []

        async def client() -> None:
            while time.perf_counter() < end:
                waits.append(await one(format))

        await together(16, client)
        return waits

    print("| 16 clients | Format | Requests | First audio, median | 95th percentile |")
    for pattern, format in itertools.product((back_to_back, in_bursts), ("pcm", "mp3")):
        waits = await pattern(format, time.perf_counter() + seconds / 4)
        median, high = 1000 * np.percentile(waits, [50, 95])
        name = pattern.__name__.replace("_", " ")
        print(f"| {name} | {format} | {len(waits)} | {median:.0f} ms | {high:.0f} ms |")


async def streams(port: int, lines: list[str], seconds: float, count: int) -> None:
    """All start together. Each plays from its first byte, and reads at most a second ahead."""
    texts = itertools.cycle(lines)

    async def listener() -> tuple[float, float]:
        text = "\n".join(itertools.islice(texts, int(seconds) + 20))
        asked, began, held, least = time.perf_counter(), 0.0, 0.0, 1.0
        async with aclosing(post(port, {"input": text, "response_format": "pcm"})) as parts:
            async for part in parts:
                now = time.perf_counter()
                if began:
                    least = min(least, held - (now - began))
                began, held = began or now, held + len(part) / PCM_BYTES
                if now - began > seconds:
                    return least, began - asked
                await asyncio.sleep(max(0, held - (now - began) - 1))
        sys.exit("a stream ended early")

    least, waits = np.array(await together(count, listener)).T
    print(
        f"{count} streams for {seconds:.0f} s: {(least < 0).sum()} starved; the least sound in "
        f"hand was {1000 * least.min():.0f} ms; the last started after {1000 * waits.max():.0f} ms"
    )


async def throughput(port: int, lines: list[str], seconds: float) -> None:
    """Seconds of English WAV a second. Each server is judged by its better number of clients."""
    from speed import piper_model

    async def rate(port: int, path: str, field: str, clients: int, seconds: float) -> float:
        texts, began = itertools.cycle(lines), time.perf_counter()

        async def client() -> float:
            made = 0.0
            while not made or time.perf_counter() < began + seconds:
                body = {field: next(texts), "response_format": "wav"}
                wav = b"".join([part async for part in post(port, body, path)])
                made += (len(wav) - 44) / int.from_bytes(wav[28:32], "little")
            return made

        return sum(await together(clients, client)) / (time.perf_counter() - began)

    with running("piper.http_server", "-m", piper_model()) as (piper_port, _):
        servers = {"Piper": (piper_port, "/synthesize", "text"), "huamei": (port, SPEECH, "input")}
        await rate(*servers["Piper"], 1, 0)
        best = dict.fromkeys(servers, 0.0)
        for clients, name in itertools.product((4, 16), servers):
            speed = await rate(*servers[name], clients, seconds / 4)
            best[name] = max(best[name], speed)
            print(f"{name}, {clients} clients: {speed:.1f} s of sound a second")
    print(f"{best['huamei'] / best['Piper']:.1f} times Piper's server")


async def memory(port: int, server: psutil.Process, lines: list[str], count: int) -> None:
    """Short requests in every format: a fifth are bad, and a fifth are left half way."""
    numbers, outcomes = iter(range(1, count + 1)), Counter()
    bad = [b"{", b'{"input": "..."}', b'{"input": "a", "speed": 9}', b'{"input": "a", "voice": 1}']
    formats = ["pcm", "mp3", "wav", "flac", "pcm", "mp3", "opus"]

    async def client() -> None:
        for number in numbers:
            line, leaves = lines[number % len(lines)], number % 5 == 1
            text = line * 3 if leaves else line[: 12 if line.isascii() else 3] + "ก" * (number % 2)
            body = {"input": text, "response_format": formats[number % 7]}
            body |= {"stream_format": "sse", "timestamps": True} if number % 3 == 0 else {}
            try:
                async with aclosing(post(port, body if number % 5 else bad[number % 4])) as parts:
                    async for _ in parts:
                        if leaves:
                            break
                outcomes["abandoned" if leaves else "200"] += 1
            except Refused as status:
                outcomes[str(status)] += 1
            if number % (count // 10) == 0:
                size = sum(p.memory_info().rss for p in [server, *server.children()])
                print(f"after {number} requests: {size / 2**20:.1f} MiB", flush=True)

    await together(8, client)
    print(dict(outcomes))


async def measure(args: argparse.Namespace, port: int, server: psutil.Process) -> None:
    files = [args.sentences / f"test.{lang}.txt" for lang in ("zh", "yue", "en")]
    zh, yue, en = (file.read_text("utf-8").splitlines() for file in files)
    mixed = [line for row in zip(zh, yue, en, strict=False) for line in row]

    async def warm_up() -> None:
        async for _ in post(port, {"input": "Ready?"}):
            pass

    for _ in range(20):
        await together(4, warm_up)
        await asyncio.sleep(0.05)
    parts = {
        "latency": lambda: latency(port, mixed, args.seconds),
        "streams": lambda: streams(port, mixed, args.seconds, args.streams),
        "throughput": lambda: throughput(port, en, args.seconds),
        "memory": lambda: memory(port, server, mixed, args.requests),
    }
    for name in args.part or parts:
        await parts[name]()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("sentences", type=Path)
    names = ["latency", "streams", "throughput", "memory"]
    parser.add_argument("--part", action="append", choices=names, help="default: all")
    parser.add_argument("--seconds", type=float, default=20, help="of each timed part")
    parser.add_argument("--streams", type=int, default=100)
    parser.add_argument("--requests", type=int, default=10_000, help="of the part `memory`")
    args, options = parser.parse_known_args()
    with running("huamei", "serve", *options) as (port, server):
        uvloop.run(measure(args, port, server))


if __name__ == "__main__":
    main()
