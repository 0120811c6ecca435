"""The layouts that corpora come in. Each module's `read(folder)` knows one, or returns None."""

from pathlib import Path

from huamei.corpus.layouts import aishell3, beside, biaobei, common_voice, metadata
from huamei.corpus.layouts.folder import AUDIO, AUDIO_FOLDERS, Folder
from huamei.corpus.prepared import is_prepared
from huamei.corpus.utterance import Corpus
from huamei.errors import CorpusError

_LAYOUTS = (aishell3, biaobei, common_voice, metadata, beside)


def read_corpus(
    source: Path, encoding: str = "utf-8", columns: tuple[str, ...] | None = None
) -> Corpus:
    """Read a folder, a list of recordings or one recording."""
    try:
        if not source.exists():
            raise CorpusError(f"{source} does not exist")
        if is_prepared(source):
            raise CorpusError(f"{source} is prepared data already; give it to `huamei train`")
        chosen = None if source.is_dir() else source
        folder = Folder(source.parent if chosen else source, chosen, encoding, columns)
        corpus = next(filter(None, (layout.read(folder) for layout in _LAYOUTS)), None)
    except OSError as error:
        raise CorpusError(f"cannot read {error.filename or source}: {error.strerror}") from error
    if corpus is None:
        raise CorpusError(f"{source} holds no recordings ({' '.join(AUDIO)})")
    corpus.folder, home = folder.path, folder.path.resolve()
    corpus.name = (home.parent if home.name.lower() in AUDIO_FOLDERS else home).name or "recordings"
    return corpus
