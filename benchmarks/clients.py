"""Starts a server on loopback for the benchmarks, and asks it for speech in each protocol."""

import asyncio
import json
import socket
import subprocess
import sys
import time
from collections.abc import AsyncIterator, Iterator
from contextlib import contextmanager

import psutil
from websockets.asyncio.client import connect
from wyoming.client import AsyncTcpClient
from wyoming.event import Event

SPEECH = "/v1/audio/speech"


class Refused(Exception):
    pass


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


@contextmanager
def running(*command: str) -> Iterator[tuple[int, psutil.Process]]:
    port = free_port()
    address = ["--host", "127.0.0.1", "--port", str(port)]
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    process = psutil.Popen([sys.executable, "-m", *command, *address], **quiet)
    try:
        for _ in range(600):
            with socket.socket() as probe:
                if process.poll() is not None or not probe.connect_ex(("127.0.0.1", port)):
                    break
            time.sleep(0.1)
        if process.poll() is not None:
            sys.exit(f"{command[0]} did not start")
        yield port, process
    finally:
        if process.poll() is None:
            process.terminate()
        process.wait()


async def post(port: int, body: dict | bytes, path: str = SPEECH) -> AsyncIterator[bytes]:
    """The body's parts, on a new connection. An HTTP library would cost more than the server."""
    data = json.dumps(body).encode() if isinstance(body, dict) else body
    reader, writer = await asyncio.open_connection("127.0.0.1", port)
    try:
        head = f"POST {path} HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\n"
        writer.write(f"{head}Content-Length: {len(data)}\r\n\r\n".encode() + data)
        answer = await reader.readuntil(b"\r\n\r\n")
        if answer[9:12] != b"200":
            raise Refused(answer[9:12].decode())
        if b"chunked" not in answer:
            yield await reader.read()
            return
        while size := int(await reader.readline(), 16):
            yield (await reader.readexactly(size + 2))[:-2]
    finally:
        writer.close()


async def websocket(port: int, text: str, manner: dict) -> AsyncIterator[bytes]:
    """The text goes in fragments of four characters, as a language model would send it."""
    fragments = [{"type": "text", "text": text[at : at + 4]} for at in range(0, len(text), 4)]
    address = f"ws://127.0.0.1:{port}/v1/audio/stream"
    async with connect(address, proxy=None, max_size=None) as connection:
        for message in [{"type": "start", **manner}, *fragments, {"type": "end"}]:
            await connection.send(json.dumps(message))
        async for message in connection:
            if isinstance(message, bytes):
                yield message
            elif (kind := json.loads(message)["type"]) == "done":
                return
            elif kind == "error":
                break
        raise Refused(message)


async def wyoming(port: int, text: str, language: str, ssml: bool) -> AsyncIterator[bytes]:
    asked = {"text": text, "voice": {"language": language}, "text_format": "ssml" if ssml else None}
    async with AsyncTcpClient("127.0.0.1", port) as client:
        await client.write_event(Event("synthesize", asked))
        while (event := await client.read_event()) and event.type != "error":
            if event.type == "audio-stop":
                return
            if event.payload:
                yield event.payload
        raise Refused(event)


def drain(parts: AsyncIterator[bytes]) -> float:
    """The seconds that it takes to connect and read a whole answer."""

    async def read() -> float:
        began = time.perf_counter()
        if not sum([len(part) async for part in parts]):
            raise Refused("the answer is empty")
        return time.perf_counter() - began

    return asyncio.run(read())
