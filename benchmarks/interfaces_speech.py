"""The first table of interfaces.py: text to sound."""

import html
import statistics
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from itertools import groupby, islice, product
from pathlib import Path

import clients
from processes import launch

import huamei
from huamei.engine.subtitles import SubtitleWriter

COLUMNS = (
    "Sentence, ms / long text, ms a second",
    *("Python", "Command line", "HTTP", "WebSocket", "Wyoming"),
)
SMALL, LARGE = 5, 60  # sentences: alone, for a median, and in one text
ENTRIES = 100_000


@dataclass(frozen=True)
class Feature:
    lang: str = "zh"  # "auto" is Mandarin with English words, among Cantonese and English
    format: str = "wav"
    ssml: bool = False
    subtitles: bool = False
    lexicon: bool = False

    def text(self, pools: dict[str, list[str]], first: int, count: int) -> str:
        def line(number: int) -> str:
            if self.lang != "auto":
                return pools[self.lang][number]
            zh, yue, en = (pools[lang][number] for lang in ("zh", "yue", "en"))
            return (f"{zh[:4]}{en.split()[-1][:-1]}{zh[4:]}", yue, en)[number % 3]

        lines = [line(number) for number in range(first, first + count)]
        if not self.ssml:
            return "\n\n".join(lines)
        tagged = '<s><prosody pitch="+1st">{}</prosody><break time="200ms"/></s>'
        return f"<speak>{''.join(tagged.format(html.escape(x)) for x in lines)}</speak>"

    def manner(self) -> dict:
        return {"language": self.lang, "response_format": self.format, "ssml": self.ssml}


FEATURES = {
    "mandarin": Feature(),
    "cantonese": Feature("yue"),
    "english": Feature("en"),
    "mixed": Feature("auto"),
    "ssml": Feature(ssml=True),
    "subtitles": Feature(subtitles=True),
    **{format: Feature(format=format) for format in ("pcm", "flac", "mp3", "aac", "opus")},
    "lexicon": Feature(lexicon=True),
}


class Interfaces:
    """Each method speaks a text to its end, and returns the seconds that took."""

    def __init__(self, stack: ExitStack, folder: Path, lexicon: Path | None) -> None:
        self.voice, self._folder = huamei.load(lexicon=lexicon), folder
        self._lexicon = ["--lexicon", str(lexicon)] if lexicon else []
        self._wyoming_port = clients.free_port()
        options = ["--wyoming-port", str(self._wyoming_port), "--max-characters", "100000"]
        server = clients.running("huamei", "serve", *options, *self._lexicon)
        self._port, _ = stack.enter_context(server)

    def offering(self, feature: Feature) -> list[Callable[[Feature, str], float] | None]:
        """A WebSocket has word times but no subtitles, and Wyoming has only raw samples."""
        plain = feature.format in ("wav", "pcm") and not feature.subtitles
        websocket = None if feature.subtitles else self.websocket
        return [self.python, self.command, self.http, websocket, self.wyoming if plain else None]

    def python(self, feature: Feature, text: str) -> float:
        began = time.perf_counter()
        speech = self.voice.say(text, lang=feature.lang, ssml=feature.ssml)
        speech.save(self._folder / f"out.{feature.format}")
        if feature.subtitles:
            with SubtitleWriter(self._folder / "out.srt", text) as writer:
                writer.write(speech)
        return time.perf_counter() - began

    def command(self, feature: Feature, text: str) -> float:
        options = ["--lang", feature.lang, "-o", self._folder / f"out.{feature.format}"]
        options += ["--ssml"] * feature.ssml
        options += ["--subtitles", self._folder / "out.srt"] * feature.subtitles
        return launch("huamei", "say", *options, *self._lexicon, "--", text).seconds

    def http(self, feature: Feature, text: str) -> float:
        timed = {"stream_format": "sse", "timestamps": True} if feature.subtitles else {}
        return clients.drain(clients.post(self._port, {"input": text, **feature.manner(), **timed}))

    def websocket(self, feature: Feature, text: str) -> float:
        return clients.drain(clients.websocket(self._port, text, feature.manner()))

    def wyoming(self, feature: Feature, text: str) -> float:
        return clients.drain(clients.wyoming(self._wyoming_port, text, feature.lang, feature.ssml))


def rows(names: list[str], pools: dict[str, list[str]], folder: Path) -> Iterator[list[str]]:
    for corrected, group in groupby(names, lambda name: FEATURES[name].lexicon):
        with ExitStack() as stack:
            lexicon = write_lexicon(pools["zh"], folder) if corrected else None
            interfaces = Interfaces(stack, folder, lexicon)
            for name in group:
                yield [name, *cells(interfaces, FEATURES[name], pools)]


def cells(interfaces: Interfaces, feature: Feature, pools: dict[str, list[str]]) -> Iterator[str]:
    small, large = [feature.text(pools, n, 1) for n in range(SMALL)], feature.text(pools, 9, LARGE)
    seconds = interfaces.voice.say(large, lang=feature.lang, ssml=feature.ssml).duration
    for speak in interfaces.offering(feature):
        if not speak:
            yield ""
            continue
        one = statistics.median(speak(feature, text) for text in small)
        yield f"{1000 * one:.0f} / {1000 * speak(feature, large) / seconds:.1f}"


def write_lexicon(lines: list[str], folder: Path) -> Path:
    """Pairs of the text's own characters, so that some entries match and many nearly do."""
    characters = dict.fromkeys(c for c in "".join(lines) if "一" <= c <= "龥")
    pairs = islice(product(characters, repeat=2), ENTRIES)
    path = folder / "lexicon.tsv"
    path.write_text("".join(f"{a}{b}\thua4 mei2\n" for a, b in pairs), "utf-8")
    return path
