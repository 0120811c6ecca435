"""Real `huamei serve` processes, on free ports of 127.0.0.1."""

import http.client
import json
import os
import re
import shutil
import socket
import subprocess
import sys
import time
from contextlib import ExitStack, contextmanager

import pytest
from prometheus_client.parser import text_string_to_metric_families

from huamei.engine.manifest import BUNDLED

PATIENCE = 120  # seconds; the machine may be busy


def wait_for(condition):
    deadline = time.monotonic() + PATIENCE
    while not (result := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.05)
    return result


class Server:
    wait_for = staticmethod(wait_for)

    def __init__(self, process, log, key):
        self.process, self._log, self.key = process, log, key
        wait_for(lambda: "Wyoming on" in self.log or process.poll() is not None)
        assert process.poll() is None, self.log
        self.port, self.wyoming_port = map(int, re.findall(r"//127\.0\.0\.1:(\d+)", self.log))
        self.url = f"http://127.0.0.1:{self.port}"
        self.socket_url = f"ws://127.0.0.1:{self.port}/v1/audio/stream"

    @property
    def log(self):
        return self._log.read_text("utf-8")

    def send(self, path, body=None, headers=None):
        """The response, with its body not yet read."""
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=PATIENCE)
        usual = {"Authorization": f"Bearer {self.key}"} if self.key else {}
        body = json.dumps(body) if isinstance(body, dict) else body
        headers = {"Connection": "close", **(usual if headers is None else headers)}
        connection.request("GET" if body is None else "POST", path, body, headers)
        return connection.getresponse()

    def speak(self, text, **fields):
        return self.send("/v1/audio/speech", {"input": text, "response_format": "pcm", **fields})

    def events(self, text, **fields):
        blocks = self.speak(text, stream_format="sse", **fields).read().decode().split("\n\n")
        return [json.loads(block.removeprefix("data: ")) for block in blocks if block]

    def connect(self, port=None):
        return socket.create_connection(("127.0.0.1", port or self.port), PATIENCE)

    def metric(self, name, **labels):
        families = text_string_to_metric_families(self.send("/metrics").read().decode())
        samples = [sample for family in families for sample in family.samples]
        return sum(
            s.value
            for s in samples
            if s.name == f"huamei_{name}" and labels.items() <= s.labels.items()
        )

    def wait_for_streams(self, count):
        wait_for(lambda: self.metric("streams") == count)


@contextmanager
def running(folder, *arguments, keys=()):
    log = folder / "log.txt"
    command = [sys.executable, "-m", "huamei", "serve", "--port", "0", "--wyoming-port", "0"]
    environment = os.environ | {"HUAMEI_API_KEYS": " , ".join(keys)}
    with log.open("wb") as file:
        process = subprocess.Popen(
            [*command, *map(str, arguments)], stdout=file, stderr=file, env=environment
        )
    try:
        yield Server(process, log, keys[0] if keys else None)
        process.terminate()
        assert process.wait(PATIENCE) == 0
        assert "Traceback" not in log.read_text("utf-8")
        assert "in a request" not in log.read_text("utf-8")
    finally:
        process.kill()
        process.wait()


@pytest.fixture
def start(tmp_path):
    with ExitStack() as stack:
        yield lambda *args, **more: stack.enter_context(running(tmp_path, *args, **more))


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    """With every default, but for one synthesis thread, which nothing may hold."""
    with running(tmp_path_factory.mktemp("server"), "--threads", 1) as server:
        yield server


@pytest.fixture(scope="session")
def guarded(tmp_path_factory):
    """With keys, tight limits, a lexicon, no watermark and a second voice."""
    folder = tmp_path_factory.mktemp("guarded")
    (folder / "lexicon.tsv").write_text("银行\tyin2 xing2\n", "utf-8")
    other = shutil.copytree(BUNDLED, folder / "other", ignore=shutil.ignore_patterns("*.safet*"))
    manifest = json.loads((other / "voice.json").read_bytes())
    manifest["name"] = "other"
    manifest["audio"]["rate"] = 22050
    (other / "voice.json").write_text(json.dumps(manifest))
    arguments = ["--voice", BUNDLED, "--voice", other, "--lexicon", folder / "lexicon.tsv"]
    arguments += ["--max-streams", 2, "--max-seconds", 300, "--timeout", 2, "--no-watermark"]
    with running(folder, *arguments, keys=["first-secret", "second-secret"]) as server:
        yield server


@pytest.fixture(scope="session")
def pcm():
    """What the library says, as 16-bit bytes are compared: within a step or two of rounding."""
    import numpy as np

    import huamei

    voice = huamei.load(threads=1)

    class Expected:
        def __init__(self, text, **options):
            self.speech = voice.say(text, **options)

        def __eq__(self, data):
            got, wanted = np.frombuffer(data, "<i2") / 32768, self.speech.samples
            return len(got) == len(wanted) and bool(np.abs(got - wanted).max() < 0.01)

    return Expected
