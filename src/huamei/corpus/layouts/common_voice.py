"""Mozilla Common Voice: clips/ and tab-separated lists with a header."""

import re

from huamei.corpus.layouts.folder import Folder, first_named
from huamei.corpus.layouts.metadata import read_list
from huamei.corpus.utterance import Corpus

_LISTS = ("validated.tsv", "train.tsv")  # the first holds all that listeners have approved
_HASH = re.compile("[0-9a-f]{128}")


def read(folder: Folder) -> Corpus | None:
    path = folder.chosen or first_named(folder.path, *_LISTS)
    if not path or path.suffix.lower() != ".tsv" or not (folder.path / "clips").is_dir():
        return None
    corpus = read_list(folder, path)
    corpus.how = f"Common Voice, from {path.name}"
    for utterance in corpus.utterances:
        if _HASH.fullmatch(utterance.speaker):
            utterance.speaker = utterance.speaker[:12]  # short enough to type after --speaker
    return corpus
