import http.client
import json
import time

import pytest
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

from huamei.errors import OptionError
from huamei.server.refusal import Refusal
from huamei.server.service import RateLimit
from huamei.server.settings import Settings

LONG = "今天早上我去公园散步。" * 70  # about three minutes


@pytest.mark.parametrize("host", ["0.0.0.0", "::", "", "example.invalid", "127.0.0.1.invalid"])
def test_only_loopback_goes_without_keys(host):
    with pytest.raises(OptionError, match="HUAMEI_API_KEYS"):
        Settings(host=host)
    settings = Settings(host=host, keys=("secret",))
    assert settings.wyoming_host == Settings().host == "127.0.0.1"
    assert "secret" not in repr(settings)


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Host": "localhost:9", "Origin": "http://localhost:9"}, 200),
        ({"Host": "[::1]:9"}, 200),
        ({"Origin": "https://site.invalid"}, 403),
        ({"Origin": "null"}, 403),
        ({"Host": "localhost:9", "Origin": "http://localhost:8"}, 403),
        ({"Host": "site.invalid", "Origin": "http://site.invalid"}, 403),
        ({"Host": "localhost.invalid"}, 403),
    ],
)
def test_without_keys_other_sites_are_refused(server, headers, status):
    assert server.send("/v1/audio/speech", {"input": "好"}, headers).status == status


def test_other_sites_cannot_open_the_websocket(server):
    with pytest.raises(InvalidStatus, match="403"):
        connect(server.socket_url, origin="https://site.invalid")


def test_keys(guarded):
    for path in ("/v1/audio/speech", "/v1/audio/voices", "/v1/models", "/metrics", "/nothing"):
        for wrong in ("", "Bearer", "Bearer first", "Bearer é", "Basic first-secret"):
            response = guarded.send(path, headers={"Authorization": wrong})
            assert (response.status, json.load(response)["error"]["code"]) == (
                401,
                "invalid_api_key",
            )
    assert guarded.send("/health", headers={}).status == guarded.send("/", headers={}).status == 200
    proxied = {"Authorization": "bearer second-secret", "Host": "speech.invalid"}
    assert guarded.send("/v1/models", headers=proxied).status == 200
    with pytest.raises(InvalidStatus, match="401"):
        connect(guarded.socket_url)
    with connect(guarded.socket_url, subprotocols=["huamei", "key.first-secret"]) as socket:
        assert socket.subprotocol == "huamei"
    assert "secret" not in guarded.log


def test_a_large_body_is_refused_before_it_has_all_arrived(server):
    head = b"POST /v1/audio/speech HTTP/1.1\r\nHost: localhost\r\n"
    declared = b"Content-Length: 999999999\r\n\r\n"
    chunked = b"Transfer-Encoding: chunked\r\n\r\n50000\r\n" + b" " * 0x50000
    for rest in (declared, chunked):
        with server.connect() as socket:
            socket.sendall(head + rest)
            assert socket.recv(100).startswith(b"HTTP/1.1 413")


def test_a_client_that_writes_before_it_reads_hears_its_refusal(server):
    assert server.send("/v1/audio/speech", b" " * 20_000_000).status == 413


def test_endless_headers_are_refused(server):
    with server.connect() as socket:
        socket.sendall(b"GET / HTTP/1.1\r\nX: " + b"x" * 66000)
        assert socket.recv(100).startswith(b"HTTP/1.1 400")


def test_a_request_that_never_arrives_is_dropped(guarded):
    head = b"POST /v1/audio/speech HTTP/1.1\r\nHost: localhost\r\n"
    head += b"Authorization: Bearer first-secret\r\n"
    starts = [b"", head, head + b"Content-Length: 9\r\n\r\n{"]
    sockets = [guarded.connect() for _ in starts]
    for socket, start in zip(sockets, starts, strict=True):
        socket.sendall(start)
    for socket in sockets:
        with socket:
            assert socket.recv(100) == b""


def test_a_client_that_does_not_read_costs_little_and_one_that_leaves_nothing(server):
    server.wait_for_streams(0)
    made, left = server.metric("audio_seconds_total"), {"outcome": "abandoned"}
    abandoned = server.metric("requests_total", **left)
    with server.speak(LONG):
        assert server.speak("好").read()  # the only thread is free
        time.sleep(1)
        assert server.metric("streams") == 1
    server.wait_for_streams(0)
    assert server.metric("audio_seconds_total") - made < 40
    assert server.metric("requests_total", **left) == abandoned + 1


def test_a_full_server_says_when_to_retry_and_drops_stalled_clients(guarded):
    guarded.wait_for_streams(0)
    with guarded.speak(LONG) as stalled, guarded.speak(LONG):
        response = guarded.speak("好")
        assert (response.status, response.headers["Retry-After"]) == (429, "1")
        guarded.wait_for_streams(0)
        with pytest.raises((http.client.IncompleteRead, ConnectionError)):
            stalled.read()
    assert guarded.speak("好").status == 200


def test_sound_that_outgrows_the_limit_never_looks_complete(start):
    server = start("--max-seconds", 3)
    assert server.speak("好" * 30).status == 400
    with pytest.raises(http.client.IncompleteRead):
        server.speak("7777元7777元", pause=0).read()
    assert server.events("7777元7777元", pause=0)[-1]["error"]["code"] == "audio_too_long"


def test_the_rate_limit_refills_and_is_for_each_client():
    limit = RateLimit(3, [0.0, 0.0])
    for _ in range(3):
        limit.spend(0, now=1000)
    with pytest.raises(Refusal) as caught:
        limit.spend(0, now=1005)
    assert caught.value.retry_after == 15
    limit.spend(1, now=1005)
    limit.spend(0, now=1020)


def test_a_fault_is_logged_without_its_message(caplog):
    private = "what the user " + "typed"
    try:
        raise KeyError(private)
    except KeyError as error:
        refusal = Refusal.of(error)
    assert refusal.status == 500
    assert "KeyError" in caplog.text
    assert private not in caplog.text + str(refusal)
