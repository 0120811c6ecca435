"""Reading every source of one command, and filling in what their layouts leave open."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from pathlib import Path
from unicodedata import normalize

from huamei.corpus.layouts import read_corpus
from huamei.corpus.layouts.columns import given_columns, language
from huamei.corpus.layouts.folder import Folder
from huamei.corpus.utterance import Corpus, Unusable, Utterance
from huamei.errors import CorpusError, OptionError

_UNSAFE = re.compile(r'[\x00-\x1f<>:"\\|?*]|^\.+')


def read_sources(
    sources: Sequence[Path],
    lang: str | Sequence[str],
    columns: str | Sequence[str] | None,
    encoding: str,
) -> list[Corpus]:
    """Each corpus gets a name of its own, and the language that was given for it."""
    if not sources:
        raise OptionError("name at least one folder of recordings", "sources")
    langs = [name.strip() for name in (lang.split(",") if isinstance(lang, str) else lang)]
    if unknown := [name for name in langs if name != "auto" and not language(name)]:
        raise OptionError(f"unknown language {unknown[0]!r}: choose auto, zh, yue or en", "lang")
    if len(langs) not in (1, len(sources)):
        raise OptionError(f"give one language, or one for each of {len(sources)} sources", "lang")
    try:
        "".encode(encoding)
    except LookupError:
        raise OptionError(f"unknown --encoding {encoding!r}", "encoding") from None
    corpora = [
        read_corpus(s, encoding, given_columns(columns) if columns else None) for s in sources
    ]
    homes = defaultdict(set)
    for corpus in corpora:
        homes[corpus.name].add(corpus.folder.resolve())
    taken: Counter[str] = Counter()
    for at, corpus in enumerate(corpora):
        corpus.lang = language(langs[at % len(langs)])
        if len(homes[corpus.name]) > 1:  # mei/takes and jun/takes are not one speaker
            corpus.name = f"{corpus.folder.resolve().parent.name}-{corpus.name}"
        corpus.speaker = _legible(corpus.name)
        corpus.name = numbered(corpus.speaker, taken)
        if corpus.untranscribed and not corpus.lang:
            raise CorpusError(
                f"found no transcripts in {sources[at]}; if a file lists them, name it in place of "
                "the folder; to have Whisper write them, add --lang zh, yue or en"
            )
    return corpora


def settle(corpora: Sequence[Corpus], speaker: str | None, textgrids: Path | None) -> None:
    """Give each utterance its corpus, speaker, language and TextGrid, and drop repeated rows."""
    grids = defaultdict(list)
    for file in Folder(textgrids).files if textgrids else []:
        if file.suffix.lower() in (".textgrid", ".interval"):
            grids[file.stem].append(file)
    seen = set()
    for corpus in corpora:
        corpus.left_out = [item._replace(corpus=corpus.name) for item in corpus.left_out]
        kept = []
        for u in corpus.utterances:
            u.corpus, u.lang = corpus.name, u.lang or corpus.lang
            u.id, u.speaker = _legible(u.id), _legible(u.speaker or speaker or corpus.speaker)
            u.speaker, u.style = (normalize("NFC", name) for name in (u.speaker, u.style))
            beside = u.audio.with_suffix(".TextGrid")
            u.textgrid = _closest(u, grids) or (beside if not u.span and beside.is_file() else None)
            if (row := (u.audio.resolve(), u.span, u.text, u.speaker)) in seen:
                corpus.left_out.append(Unusable("listed twice", "the first is used").about(u))
            else:
                seen.add(row)
                kept.append(u)
        corpus.utterances = kept
    if textgrids and not any(u.textgrid for corpus in corpora for u in corpus.utterances):
        raise CorpusError(f"{textgrids} holds no TextGrid with the name of a recording")


def textgrid_name(utterance: Utterance) -> Path:
    """A relative path that stays inside its folder, whatever the id is."""
    parts = [utterance.corpus, *re.split(r"[/\\]", f"{utterance.id}.TextGrid")]
    return Path(*(_UNSAFE.sub("_", part) for part in parts if part))


def numbered(name: str, taken: Counter[str]) -> str:
    """`name` the first time, then `name-2` and so on."""
    taken[name] += 1
    return name if taken[name] == 1 else numbered(f"{name}-{taken[name]}", taken)


def _legible(name: str) -> str:
    """A zip file made on Windows can unpack to names that are not valid UTF-8."""
    return name.encode(errors="replace").decode()


def _closest(utterance: Utterance, grids: dict[str, list[Path]]) -> Path | None:
    """Of the TextGrids with its name, the one whose folders say most plainly that it is its."""
    own = textgrid_name(utterance)
    hints = {utterance.speaker, *own.parent.parts}
    ranked = sorted((len(hints & set(file.parts)), file) for file in grids.get(own.stem, []))
    if len(ranked) > 1 and ranked[-1][0] == ranked[-2][0]:
        raise CorpusError(f"both {ranked[-2][1]} and {ranked[-1][1]} could be {utterance.id}'s")
    return ranked[-1][1] if ranked else None
