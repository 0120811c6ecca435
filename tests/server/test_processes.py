import json
import socket
import subprocess
import sys

import psutil
import pytest
from websockets.sync.client import connect

TEXT = "今天早上我去公园散步。" * 12


def refuses(server):
    try:
        server.connect().close()
    except ConnectionError:
        return True
    return False


@pytest.mark.parametrize("workers", [1, 2])
def test_sigterm_lets_streams_finish(start, pcm, workers):
    server = start("--workers", workers)
    with server.speak(TEXT) as response, connect(server.socket_url) as live:
        live.send(json.dumps({"type": "text", "text": "还没"}))
        server.wait_for_streams(2)
        server.process.terminate()
        server.wait_for(lambda: refuses(server))
        assert response.read() == pcm(TEXT)
        live.send(json.dumps({"type": "text", "text": "写完。"}))
        live.send(json.dumps({"type": "end"}))
        sound = b""
        while isinstance(message := live.recv(120), bytes) or json.loads(message)["type"] != "done":
            sound += message if isinstance(message, bytes) else b""
        assert sound == pcm("还没写完。")
        assert server.process.wait(120) == 0


def test_workers_share_metrics_and_the_rate_limit_and_are_replaced(start):
    server = start("--workers", 2, "--rate-limit", 2, keys=["one", "two"])
    children = psutil.Process(server.process.pid).children()
    first, second = (child for child in children if "spawn_main" in " ".join(child.cmdline()))

    def alone(paused):
        """The response of the other worker."""
        paused.suspend()
        try:
            return server.speak(TEXT)
        finally:
            paused.resume()

    with alone(first) as one, alone(second) as two:
        assert one.status == two.status == 200
        refused = alone(first)
        assert refused.status == 429
        assert 1 <= int(refused.headers["Retry-After"]) <= 30
        server.wait_for_streams(2)
        assert server.metric("http_responses_total", route="/v1/audio/speech") == 3
        first.kill()
        server.wait_for(lambda: "starting another" in server.log)
        server.wait_for_streams(1)
    server.key = "two"
    assert alone(second).read()
    assert server.metric("http_responses_total", route="/v1/audio/speech") == 4


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["--port", "TAKEN"], "cannot listen"),
        (["--workers", "0"], "--workers must be"),
        (["--port", "0", "--workers", "2", "--lexicon", "missing.tsv"], "missing.tsv"),
    ],
)
def test_a_bad_start_is_one_message(tmp_path, arguments, words):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        arguments = [part.replace("TAKEN", str(taken.getsockname()[1])) for part in arguments]
        command = [sys.executable, "-m", "huamei", "serve", *arguments]
        done = subprocess.run(command, capture_output=True, text=True, cwd=tmp_path, timeout=120)
    assert done.returncode == 2
    assert words in done.stderr
    assert len(done.stderr.splitlines()) == 1
