"""AISHELL-3: wav/SPEAKER/, and content.txt with each character followed by its pinyin."""

from huamei.corpus.layouts.folder import Folder, clip_id, first_named
from huamei.corpus.utterance import Corpus, LeftOut, Unusable, Utterance

_SPEAKER = 7  # characters at the start of an id, as in SSB00050001


def read(folder: Folder) -> Corpus | None:
    parts = (folder.path, folder.path / "train", folder.path / "test")
    found = (first_named(part, "content.txt") for part in parts if (part / "wav").is_dir())
    lists = [path for path in found if path and folder.chosen in (None, path)]
    if not lists:
        return None
    corpus = Corpus("AISHELL-3, with its pinyin")
    for path in lists:
        for file, *words in filter(None, map(str.split, folder.text(path).split("\n"))):
            name, text, reading = clip_id(file), "".join(words[::2]), " ".join(words[1::2])
            try:
                if not words or len(words) % 2:
                    raise Unusable("bad row", "each character must be followed by its pinyin")
                audio, speaker = folder.audio(file), name[:_SPEAKER]
                corpus.utterances.append(
                    Utterance(name, audio, text, speaker, "zh", reading=reading)
                )
            except Unusable as problem:
                corpus.left_out.append(LeftOut(name, text, problem.reason, problem.detail))
    return corpus
