"""The pipeline: split, choose a language, normalise, read, cut."""

from collections.abc import Iterable, Iterator
from os import PathLike
from typing import TYPE_CHECKING

from huamei.errors import TextError
from huamei.text import language
from huamei.text.cut import cut
from huamei.text.language import Detector, LangOption
from huamei.text.lexicon import Entry, Lexicon
from huamei.text.lookahead import blocks
from huamei.text.passage import read_passage
from huamei.text.split import Splitter
from huamei.text.units import Reading, Sentence

if TYPE_CHECKING:
    from huamei.text.ssml import Run


class FrontEnd:
    """Text to sentences of units. It keeps no state between calls, so threads can share it."""

    def __init__(self, lexicon: str | PathLike[str] | Lexicon | None = None) -> None:
        if lexicon is None:
            lexicon = Lexicon()
        self.lexicon = lexicon if isinstance(lexicon, Lexicon) else Lexicon.load(lexicon)

    def with_entries(self, entries: Iterable[Entry]) -> "FrontEnd":
        """A front end with more corrections, which win over this one's."""
        return FrontEnd(Lexicon(entries, base=self.lexicon))

    def sentences(
        self, text: str | Iterable[str], lang: LangOption = "auto", ssml: bool = False
    ) -> Iterator[Sentence]:
        """Each sentence of a text or of its fragments, as soon as its end is certain."""
        language.check(lang)
        if not isinstance(text, Iterable):
            raise TextError(f"text must be a str or an iterable of str, not {type(text).__name__}")
        if ssml:
            return self._marked_up(text if isinstance(text, str) else "".join(blocks(text)), lang)
        if isinstance(text, str):
            return self._plain([text], Detector(lang, ahead=text))
        return self._plain(text, Detector(lang))

    def read(self, text: str, lang: LangOption = "auto", ssml: bool = False) -> Reading:
        """The whole of a text at once."""
        return Reading.of(self.sentences(text, lang, ssml))

    def transcript(self, text: str, lang: LangOption, reading: str | None = None) -> Sentence:
        """One clip's text, never cut, with its `#1` to `#4` marks and its `reading` as spoken."""
        from huamei.text.transcript import read_transcript

        language.check(lang)
        return read_transcript(text, lang, reading, self.lexicon)

    def _plain(
        self, fragments: Iterable[str], detect: Detector, run: "Run | None" = None
    ) -> Iterator[Sentence]:
        splitter = Splitter(fragments)
        while True:
            source, complete = splitter.peek()
            if not source:
                return
            start, end = splitter.offset, splitter.offset + len(source)
            if run:
                source, overrides = "".join(run.chars[start:end]), run.overrides_in(start, end)
                passage = read_passage(source, *detect(source, run.lang), self.lexicon, overrides)
            else:
                passage = read_passage(source, *detect(source), self.lexicon)
            sentences = cut(passage, complete, start)
            detect.mid_sentence = False
            splitter.take(sum(len(sentence.source) for sentence in sentences))
            yield from sentences

    def _marked_up(self, markup: str, lang: LangOption) -> Iterator[Sentence]:
        """The whole document is parsed first, so that a mistake is found before any sound."""
        from huamei.text import ssml

        runs = ssml.parse(markup, chinese=Detector(lang, ahead=markup)("")[1])
        detect = Detector(lang, ahead=" ".join("".join(run.chars) for run in runs))
        return ssml.sentences(markup, runs, detect, self._plain)
