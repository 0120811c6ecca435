"""The pipeline: split, choose a language, normalise, read, cut."""

from collections.abc import Iterable, Iterator
from os import PathLike

from huamei.errors import TextError
from huamei.text import language
from huamei.text.cut import cut
from huamei.text.language import Detector, LangOption
from huamei.text.lexicon import Entry, Lexicon
from huamei.text.passage import read_passage
from huamei.text.split import Splitter
from huamei.text.units import Reading, Sentence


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
        if isinstance(text, str):
            return self._plain([text], Detector(lang, ahead=text))
        return self._plain(text, Detector(lang))

    def read(self, text: str, lang: LangOption = "auto", ssml: bool = False) -> Reading:
        """The whole of a text at once."""
        return Reading.of(self.sentences(text, lang, ssml))

    def _plain(self, fragments: Iterable[str], detect: Detector) -> Iterator[Sentence]:
        splitter = Splitter(fragments)
        while True:
            source, complete = splitter.peek()
            if not source:
                return
            passage = read_passage(source, *detect(source), self.lexicon)
            sentences = cut(passage, complete, splitter.offset)
            splitter.take(sum(len(sentence.source) for sentence in sentences))
            yield from sentences
