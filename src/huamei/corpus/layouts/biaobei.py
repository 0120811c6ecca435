"""Biaobei (CSMSC): Wave/, and ProsodyLabeling/*.txt with a line of text and a line of pinyin."""

import re

from huamei.corpus.layouts.folder import Folder
from huamei.corpus.utterance import Corpus, LeftOut, Unusable, Utterance

_ENTRY = re.compile(r"^[^\S\n]*(\d+)[^\S\n]+(.+)(?:\n\s*([A-Za-z].*))?", re.MULTILINE)


def read(folder: Folder) -> Corpus | None:
    labels = sorted(folder.path.glob("ProsodyLabeling/[!.]*.[tT][xX][tT]"))
    if folder.chosen or not labels:
        return None
    corpus = Corpus("Biaobei, with its pinyin")
    for path in labels:
        for name, text, pinyin in _ENTRY.findall(folder.text(path)):
            text, reading = text.strip(), " ".join(pinyin.split())
            try:
                audio = folder.audio(name)
                corpus.utterances.append(Utterance(name, audio, text, lang="zh", reading=reading))
            except Unusable as problem:
                corpus.left_out.append(LeftOut(name, text, problem.reason, problem.detail))
    return corpus
