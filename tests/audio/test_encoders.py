import io
import struct

import av
import numpy as np
import pytest

from huamei.audio.encoders import StreamEncoder
from huamei.audio.files import read_audio
from huamei.errors import OptionError

FORMATS = ["wav", "mp3", "opus", "plain opus", "flac", "aac"]


def encode(format, rate, seconds=2):
    """A 440 Hz tone, fed a tenth of a second at a time."""
    tone = 0.5 * np.sin(2 * np.pi * 440 * np.arange(seconds * rate) / rate, dtype=np.float32)
    encoder = StreamEncoder(format, rate)
    pieces = [tone[:0], *np.array_split(tone, 10 * seconds)]
    return [*map(encoder.encode, pieces), encoder.finish()]


def decode(data):
    frames = list(av.open(io.BytesIO(data)).decode(audio=0))
    samples = np.concatenate([frame.to_ndarray()[0] for frame in frames])
    return samples / (32768 if samples.dtype == np.int16 else 1), frames[0].sample_rate


@pytest.mark.parametrize("rate", [8000, 22050, 24000, 31415, 96000])
@pytest.mark.parametrize("format", FORMATS, indirect=True)
def test_two_decoders_read_the_joined_stream(tmp_path, format, rate):
    data = b"".join(encode(format, rate))
    (tmp_path / f"a.{format}").write_bytes(data)
    for samples, coded_rate in (decode(data), read_audio(tmp_path / f"a.{format}")):
        assert 1.999 <= len(samples) / coded_rate < 2.25
        middle = samples[coded_rate // 2 :][:coded_rate]
        assert np.abs(np.fft.rfft(middle)).argmax() == 440
        assert np.std(middle) == pytest.approx(0.5 / np.sqrt(2), rel=0.08)


@pytest.mark.parametrize("format", FORMATS, indirect=True)
def test_sound_comes_out_as_it_goes_in(format):
    samples, rate = decode(b"".join(encode(format, 24000)[:6]))  # after half a second
    assert len(samples) / rate > 0.3


def test_wav_is_one_open_ended_header_and_then_pcm():
    wav, pcm = (b"".join(encode(format, 24000)) for format in ("wav", "pcm"))
    assert wav[44:] == pcm
    assert len(pcm) == 2 * 48000
    assert struct.unpack("<4xI32xI", wav[:44]) == (0xFFFFFFFF, 0xFFFFFFFF)


def test_loud_samples_clip_and_do_not_wrap():
    data = StreamEncoder("pcm", 24000).encode(np.array([1, -1, 3, -3, 0.5]))
    assert struct.unpack("<5h", data) == (32767, -32768, 32767, -32768, 16384)


def test_an_unknown_format_names_the_known_ones():
    with pytest.raises(OptionError, match=r"'wma'.*mp3, opus"):
        StreamEncoder("wma", 24000)
