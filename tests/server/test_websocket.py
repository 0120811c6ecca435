import json
from contextlib import ExitStack

import pytest
from websockets.exceptions import ConnectionClosed
from websockets.sync.client import connect


def send(socket, type, **fields):
    socket.send(json.dumps({"type": type, **fields}))


def until(socket, *types):
    """The sound and the events up to one of these types."""
    sound, events = b"", []
    while not events or events[-1]["type"] not in types:
        message = socket.recv(120)
        if isinstance(message, bytes):
            sound += message
        else:
            events.append(json.loads(message))
    return sound, events


@pytest.fixture
def socket(server):
    with connect(server.socket_url) as socket:
        yield socket


def test_a_sentence_sounds_before_the_next_is_written(socket, pcm):
    text = "今天气温是23.5度。明天会下雨"
    send(socket, "start", speed=1.2)
    for character in text[:11]:
        send(socket, "text", text=character)
    _, opening = until(socket, "words")
    first = socket.recv(120)
    assert opening[0] == {"type": "start", "response_format": "pcm", "sample_rate": 24000}
    assert "".join(word["text"] for word in opening[1]["words"]) == "今天气温是二十三点五度"
    send(socket, "text", text=text[11:])
    send(socket, "end")
    rest, events = until(socket, "done")
    expected = pcm(text, speed=1.2)
    assert first + rest == expected
    last, wanted = events[0]["words"][-1], expected.speech.words[-1]
    assert (last["start"], last["end_time"]) == (wanted.start, round(wanted.end_time, 3))


def test_utterances_and_their_errors_keep_their_order(socket, pcm):
    for text in ("One.", "。。。", "Two."):
        send(socket, "text", text=text)
        send(socket, "end")
    assert until(socket, "done", "error")[0] == pcm("One.")
    assert until(socket, "done", "error")[1][-1]["error"]["code"] == "invalid_text"
    assert until(socket, "done", "error")[0] == pcm("Two.")


def test_cancel_stops_the_sound_and_the_connection_goes_on(socket, pcm):
    send(socket, "text", text="今天早上我去公园散步。" * 300)
    until(socket, "words")
    send(socket, "cancel")
    sound, events = until(socket, "cancelled")
    assert len(sound) < 300 * 48000
    assert "done" not in [event["type"] for event in events]
    send(socket, "text", text="好的。")
    send(socket, "end")
    assert until(socket, "done")[0] == pcm("好的。")


def test_waiting_writers_hold_no_thread_and_leave_none_behind(server):
    import psutil

    server.wait_for_streams(0)
    process = psutil.Process(server.process.pid)
    threads = process.num_threads()
    with ExitStack() as stack:
        for _ in range(8):
            send(stack.enter_context(connect(server.socket_url)), "text", text="还没写完")
        server.wait_for_streams(8)
        assert server.speak("好").read()
    server.wait_for_streams(0)
    server.wait_for(lambda: process.num_threads() <= threads + 2)  # /metrics has threads too


def test_a_stalled_writer_is_heard_out(guarded):
    with connect(guarded.socket_url, subprotocols=["huamei", "key.first-secret"]) as socket:
        send(socket, "text", text="还没写完")
        assert until(socket, "done")[0]


def test_too_much_text_fails_its_utterance(socket):
    send(socket, "text", text="好" * 21000)
    assert until(socket, "error")[1][-1]["error"]["code"] == "text_too_long"


@pytest.mark.parametrize(
    "message",
    ["", "hello", b"\0", '{"type": "text"}', '{"type": "x"}', '{"type": "start", "speed": 9}'],
)
def test_a_bad_message_gets_an_error_and_ends_the_connection(socket, message):
    socket.send(message)
    assert until(socket, "error")[1][0]["error"]["type"] == "invalid_request_error"
    with pytest.raises(ConnectionClosed, match="1008"):
        socket.recv(120)
