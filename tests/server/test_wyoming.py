import asyncio

import pytest
from wyoming.client import AsyncTcpClient
from wyoming.info import Describe, Info
from wyoming.tts import (
    Synthesize,
    SynthesizeChunk,
    SynthesizeStart,
    SynthesizeStop,
    SynthesizeVoice,
)


def talk(server, *script):
    """Send each event of the script; at each string, read up to an event of that type."""

    async def main():
        heard = []
        async with asyncio.timeout(120), AsyncTcpClient("127.0.0.1", server.wyoming_port) as client:
            for step in script:
                if isinstance(step, str):
                    heard.append(await client.read_event())
                    while heard[-1].type != step:
                        heard.append(await client.read_event())
                else:
                    await client.write_event(step.event())
        return heard

    return asyncio.run(main())


def sound(events):
    return b"".join(event.payload for event in events if event.type == "audio-chunk")


def kinds(events):
    return [event.type for event in events if event.type != "audio-chunk"]


def test_describe_and_speak_in_a_listed_voice(server, pcm):
    (program,) = Info.from_event(talk(server, Describe(), "info")[0]).tts
    assert program.supports_synthesize_streaming
    name = [voice.name for voice in program.voices if "zh-HK" in voice.languages][-1]
    events = talk(server, Synthesize("你好。", SynthesizeVoice(name)), "audio-stop")
    assert kinds(events) == ["audio-start", "audio-stop"]
    assert [events[0].data[key] for key in ("rate", "width", "channels")] == [24000, 2, 1]
    assert sound(events) == pcm("你好。", lang="yue", speaker=name.removesuffix("-yue"))


def test_streamed_text_sounds_early_and_once(server, pcm):
    script = [SynthesizeStart(), SynthesizeChunk("你好。再"), "audio-chunk", SynthesizeChunk("见")]
    script += [Synthesize("你好。再见"), SynthesizeStop(), "synthesize-stopped"]
    events = talk(server, *script, Synthesize("Hi."), "audio-stop")
    assert kinds(events)[:4] == ["audio-start", "audio-stop", "synthesize-stopped", "audio-start"]
    end = [event.type for event in events].index("synthesize-stopped")
    assert sound(events[:end]) == pcm("你好。再见")
    assert sound(events[end:]) == pcm("Hi.")


def test_errors_leave_no_client_waiting(server):
    assert "nothing to speak" in talk(server, Synthesize(" "), "error")[0].data["text"]
    events = talk(server, Synthesize("好", SynthesizeVoice("nobody")), "error")
    assert "unknown voice" in events[0].data["text"]
    events = talk(server, SynthesizeStart(), SynthesizeStop(), "synthesize-stopped")
    assert kinds(events) == ["error", "synthesize-stopped"]


def test_a_client_that_leaves_frees_its_place(server):
    talk(server, Synthesize("今天早上我去公园散步。" * 300), "audio-chunk")
    talk(server, SynthesizeStart(), SynthesizeChunk("你好。再"), "audio-chunk")
    server.wait_for_streams(0)


@pytest.mark.parametrize(
    ("line", "answer"),
    [
        (b'{"type": "synthesize", "payload_length": 999999999}\n', b"body_too_large"),
        (b'{"type": "synthesize"}\n', b"invalid_event"),
        (b'{"type": "synthesize", "data": {"text": 1}}\n', b"invalid_event"),
        (b"[]\n", b"invalid_event"),
        pytest.param(b"[" * 9000 + b"\n", b"invalid_event", id="deep"),
        (b'POST / HTTP/1.1\r\n\r\n{"type": "describe"}\n', b""),  # as a browser would send
    ],
)
def test_bad_events_end_the_connection(server, line, answer):
    with server.connect(server.wyoming_port) as socket, socket.makefile("rb") as file:
        socket.sendall(line)
        reply = file.read()
    assert answer in reply if answer else not reply
