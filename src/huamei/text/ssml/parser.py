"""Walks the elements of a document."""

import re
from collections.abc import Mapping
from typing import Any, NamedTuple
from xml.sax import SAXParseException
from xml.sax.handler import ContentHandler

from defusedxml import DefusedXmlException
from defusedxml.expatreader import DefusedExpatParser

from huamei.errors import TextError
from huamei.text.corrections import Given, SayAs, infer_reading
from huamei.text.normalize import say_as
from huamei.text.ssml import values
from huamei.text.ssml.runs import Run
from huamei.text.units import LANGUAGES, Delivery, Lang

MAX_DEPTH = 32
MAX_BREAK, MAX_SILENCE = 30, 1800  # seconds at one place, and in a whole document

_ROOT = re.compile(r"(?:<!--.*?-->\s*)*+(?:<\?xml|<!DOCTYPE|<speak\b)", re.DOTALL)
_UNSPOKEN = ("desc", "meta", "metadata", "lexicon")
_TEXT_ONLY = {"phoneme": "ph", "say-as": "interpret-as", "sub": "alias"}  # and what each needs
_TRAILING = (
    ",.!?;:，。！？；：、…”’」』）》)"  # goes with the words before it, whatever stands between
)
_ENGLISH_WORDS = re.compile(r"[A-Za-z'’\s-]+")
_Char = tuple[str, int, int]  # and its span in the markup


class _Scope(NamedTuple):
    name: str
    attributes: Mapping[str, str]
    start: int
    lang: Lang | None
    delivery: Delivery
    spoken: bool


def parse(markup: str, chinese: Lang) -> list[Run]:
    """The document's runs. A reading that is both pinyin and jyutping is taken as `chinese`."""
    body = markup.lstrip("\ufeff \t\r\n")
    before, after = ("", "") if _ROOT.match(body) else ("<speak>", "</speak>")
    parser = DefusedExpatParser(forbid_dtd=True)
    walker = _Walker(markup, len(markup) - len(body), len(before), parser, chinese)
    parser.setContentHandler(walker)
    try:
        parser.feed(before + body + after)
        parser.close()
    except SAXParseException as error:
        hint = "; write & as &amp; and < as &lt;" if "token" in error.getMessage() else ""
        raise TextError(f"bad SSML at {walker.place()}: {error.getMessage()}{hint}") from None
    except TextError as error:
        raise TextError(f"bad SSML at {walker.place()}: {error}") from None
    except DefusedXmlException:
        raise TextError("bad SSML: a DOCTYPE is not allowed; remove it") from None
    except UnicodeEncodeError:
        raise TextError("bad SSML: it holds a lone surrogate") from None
    return walker.runs


class _Walker(ContentHandler):
    def __init__(self, markup: str, lead: int, added: int, locator: Any, chinese: Lang) -> None:
        """The parser sees the markup less its first `lead` characters, after `added` others."""
        super().__init__()
        self.runs: list[Run] = []
        self._markup, self._where, self._chinese = markup, locator, chinese
        self._lines = [lead - added]
        self._lines += [end.end() for end in re.compile(r"\r\n?|\n").finditer(markup, lead)]
        self._scopes = [_Scope("", {}, 0, None, Delivery(), True)]
        self._held: list[_Char] | None = None  # the content of an element that holds only text
        self._silence = 0.0
        self._at = 0  # of the latest element, for errors

    def _offset(self) -> int:
        return int(self._lines[self._where.getLineNumber() - 1] + self._where.getColumnNumber())

    def place(self) -> str:
        before = self._markup[: max(self._at, self._offset())]
        line, column = before.count("\n") + 1, len(before) - before.rfind("\n")
        return f"line {line}, column {column}"

    def startElement(self, name: str, attrs: Any) -> None:
        outer, attributes = self._scopes[-1], dict(attrs)
        lang, delivery = outer.lang, outer.delivery
        self._at = self._offset()
        if len(self._scopes) > MAX_DEPTH:
            raise TextError(f"elements are nested more than {MAX_DEPTH} deep")
        if self._held is not None and (name in _TEXT_ONLY or name == "break"):
            raise TextError(f"<{name}> cannot stand inside phoneme, say-as or sub")
        spoken = outer.spoken and name not in _UNSPOKEN
        if spoken:
            if tag := attributes.get("xml:lang"):
                lang = values.language(tag)
            if name == "prosody":
                delivery = values.prosody(attributes, delivery)
            elif name == "voice":
                delivery = delivery._replace(speaker=attributes.get("name", delivery.speaker))
            elif name == "break":
                self._break(values.break_seconds(attributes))
            elif name in ("p", "s"):
                self._close()
            elif name in _TEXT_ONLY:
                if _TEXT_ONLY[name] not in attributes:
                    raise TextError(f"<{name}> needs the attribute {_TEXT_ONLY[name]}")
                self._held = []
        self._scopes.append(_Scope(name, attributes, self._at, lang, delivery, spoken))

    def endElement(self, name: str) -> None:
        if name in ("p", "s"):
            self._close()
        elif name in _TEXT_ONLY and self._held is not None:
            held, self._held = self._held, None
            inked = [index for index, (char, _, _) in enumerate(held) if not char.isspace()]
            first, last = (inked[0], inked[-1] + 1) if inked else (0, 0)
            self._say(held[:first])
            self._override(self._scopes[-1], held[first:last])
            self._say(held[last:])
        self._scopes.pop()

    def characters(self, content: str) -> None:
        if not self._scopes[-1].spoken:
            return
        at = self._offset()
        if self._markup[at] == "&" and len(content) == 1 and self._is_reference(at):
            chars = [(content, at, self._markup.index(";", at) + 1)]
        else:
            chars = [(char, index, index + 1) for index, char in enumerate(content, at)]
        if self._held is None:
            self._say(chars)
        else:
            self._held += chars

    def _is_reference(self, at: int) -> bool:
        """False for a bare ampersand in a CDATA section."""
        return bool(re.match(r"&#?\w+;", self._markup[at : at + 12]))

    def _override(self, scope: _Scope, chars: list[_Char]) -> None:
        get, text = scope.attributes.get, "".join(char for char, _, _ in chars)
        if scope.name == "sub":
            span = (chars[0][1], chars[-1][2]) if chars else (scope.start, self._offset())
            self._say([(char, *span) for char in get("alias", "")])
        elif chars:
            run = self._run()
            start, end = len(run.chars), len(run.chars) + len(chars)
            usual = scope.lang if scope.lang in ("zh", "yue") else self._chinese
            if scope.name == "say-as":
                kind, order = get("interpret-as", ""), get("format")
                say_as(text[:40], kind, order, usual)  # so that a bad attribute is refused now
                run.overrides.append(SayAs(start, end, kind, order))
            else:
                named = get("alphabet")
                langs = [values.alphabet(named)] if named else [usual, *LANGUAGES]
                reading = re.sub("[-.]", " ", get("ph", ""))
                run.overrides.append(Given(start, end, *infer_reading(text, reading, langs)))
            for char in chars:
                run.add(*char)
        elif scope.name == "phoneme":
            raise TextError("<phoneme> must hold the text that it stands for")

    def _say(self, chars: list[_Char]) -> None:
        last = self.runs[-1] if self.runs else None
        for index, char in enumerate(chars):
            trails = last and last.chars and not last.closed and char[0] in _TRAILING
            decimal = char[0] == "." and index + 1 < len(chars) and chars[index + 1][0].isdigit()
            if not char[0].isspace() and (not trails or decimal):
                run = self._run("".join(char[0] for char in chars[index:]))
                for rest in chars[index:]:
                    run.add(*rest)
                return
            if last and last.chars:
                last.add(*char)

    def _run(self, text: str = "") -> Run:
        """The run that `text` joins: the last one, unless something has ended it."""
        scope, last = self._scopes[-1], self.runs[-1] if self.runs else None
        if last and last.pause is None and not last.closed and last.delivery == scope.delivery:
            # English words are read in any language, so marking them need not split a sentence.
            inline = scope.lang == "en" and _joins(last, text)
            if inline or last.lang == scope.lang:
                return last
        self.runs.append(Run(scope.lang, scope.delivery))
        return self.runs[-1]

    def _close(self) -> None:
        if self.runs:
            self.runs[-1].closed = True

    def _break(self, seconds: float | None) -> None:
        if seconds is None:
            return
        if not self.runs:
            self.runs.append(Run())
        run = self.runs[-1]
        run.pause, self._silence = (run.pause or 0) + seconds, self._silence + seconds
        if run.pause > MAX_BREAK:
            raise TextError(f"a break may last {MAX_BREAK} seconds at most")
        if self._silence > MAX_SILENCE:
            raise TextError(f"the breaks of a document may last {MAX_SILENCE} seconds in all")


def _joins(run: Run, text: str) -> bool:
    ending = "".join(run.chars[-40:]).rstrip()[-1:]
    return bool(_ENGLISH_WORDS.fullmatch(text)) and ending not in ".!?。！？"
