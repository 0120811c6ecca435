"""Recordings with their text beside them, in a file of the same name; or with no text at all."""

from pathlib import Path

from huamei.corpus.layouts.columns import is_reading
from huamei.corpus.layouts.folder import Folder
from huamei.corpus.layouts.subtitles import cues
from huamei.corpus.textgrid import read_textgrid
from huamei.corpus.utterance import Corpus, LeftOut, Unusable, Utterance

_ENDINGS = (".srt", ".vtt", ".txt", ".lab", ".textgrid")  # the first that is there counts


def read(folder: Folder) -> Corpus | None:
    files = list(folder.path.iterdir()) if folder.chosen else folder.files
    recordings = [folder.chosen] if folder.chosen else folder.recordings
    if not recordings:
        return None
    named = {(file.parent, file.stem, file.suffix.lower()): file for file in files}
    corpus, used = Corpus(""), set()
    for audio in recordings:
        texts = [
            named[key]
            for ending in _ENDINGS
            for stem in (audio.stem, audio.name, f"{audio.stem}.normalized")
            if (key := (audio.parent, stem, ending)) in named
        ]
        name = audio.relative_to(folder.path).with_suffix("").as_posix()
        try:
            if not texts:
                raise Unusable("no transcript", "no .txt, .lab or .srt file has its name")
            used.add(texts[0].suffix)
            corpus.utterances += _utterances(folder, name, audio, texts)
        except Unusable as problem:
            corpus.left_out.append(LeftOut(name, "", problem.reason, problem.detail, audio=audio))
    if not used:
        return Corpus("audio with no text", untranscribed=recordings)
    corpus.how = f"audio beside {' and '.join(sorted(used))} files"
    return corpus


def _utterances(folder: Folder, name: str, audio: Path, texts: list[Path]) -> list[Utterance]:
    ending = texts[0].suffix.lower()
    if ending in (".srt", ".vtt"):
        if not (found := cues(folder.text(texts[0]))):
            raise Unusable("no transcript", f"{texts[0].name} has no cues")
        return [
            Utterance(f"{name}@{c.start:.2f}", audio, c.text, span=(c.start, c.end), group=name)
            for c in found
        ]
    utterance = Utterance(name, audio, "", group=name.rpartition("/")[0])
    for path in texts:
        if path.suffix.lower() == ".textgrid":
            utterance.text = utterance.text or read_textgrid(path).text()
        elif is_reading(text := " ".join(folder.text(path).split())):
            utterance.reading = text
        else:
            utterance.text = utterance.text or text
    if not (utterance.text or utterance.reading):
        raise Unusable("no transcript", f"{texts[0].name} is empty")
    utterance.text = utterance.text or utterance.reading
    return [utterance]
