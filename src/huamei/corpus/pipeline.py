"""`prepare`: recordings to a folder of data that training reads."""

import os
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np

from huamei.audio.mel import MelSettings
from huamei.errors import CorpusError, OptionError, needs_extra

with needs_extra("train", "Preparing recordings"):
    from huamei.corpus import report
    from huamei.corpus.align import ALIGNERS, Example, train_aligner
    from huamei.corpus.align.pretrained import MAX_MISFIT
    from huamei.corpus.augment import AUGMENTATIONS, augmented
    from huamei.corpus.characters import alphabet, spelt_rows
    from huamei.corpus.frames import read_frames
    from huamei.corpus.hearing import aligner_mel
    from huamei.corpus.labelling import Labeller
    from huamei.corpus.output import claimed, clear_stale, clips_of
    from huamei.corpus.pieces import Piece, fitted
    from huamei.corpus.prepared import FRAMES, UNFINISHED, Prepared, write_index
    from huamei.corpus.signal import cache_key, extract, frames_path
    from huamei.corpus.sources import read_sources, settle, textgrid_name
    from huamei.corpus.transcribe import transcribe
    from huamei.corpus.utterance import Corpus
    from huamei.corpus.validation import held_out
    from huamei.corpus.workers import Workers
    from huamei.text import FrontEnd
    from huamei.text.tokens import PHONES

RATES = (16000, 22050, 24000)

StrPath = str | os.PathLike[str]


@dataclass
class Preparation:
    data: Prepared
    corpora: list[Corpus]  # how each was read, and what was left out of it
    report: Path


def prepare(
    sources: StrPath | Sequence[StrPath],
    out: StrPath,
    *,
    lang: str | Sequence[str] = "auto",
    columns: str | Sequence[str] | None = None,
    encoding: str = "utf-8",
    speaker: str | None = None,
    lexicon: StrPath | None = None,
    rate: int = MelSettings.rate,
    denoise: bool = False,
    augment: str | Sequence[str] = (),
    characters: bool = False,
    aligner: str = "pretrained",
    max_misfit: float = MAX_MISFIT,
    textgrids: StrPath | None = None,
    export_textgrids: StrPath | None = None,
    workers: int | None = None,
) -> Preparation:
    """Prepare one or more corpora in the folder `out`. The options are those of the command.

    Work that an earlier call left in `out` is used again. The recordings are only read.
    """
    changes = _checked(rate, augment, aligner, max_misfit)
    paths = [Path(s) for s in ([sources] if isinstance(sources, str | os.PathLike) else sources)]
    out, settings, pool = Path(out), MelSettings(rate), Workers(workers)
    folder = out / FRAMES
    labeller = Labeller(folder, settings, FrontEnd(lexicon), max_misfit, characters)
    corpora = read_sources(paths, lang, columns, encoding)
    with claimed(out), pool:
        for corpus in corpora:
            if corpus.untranscribed and corpus.lang:
                path = out / f"transcript-{corpus.name}.txt"
                transcribe(corpus, path, corpus.lang, encoding, pool.count)
        settle(corpora, speaker, Path(textgrids) if textgrids else None)
        _extract(corpora, pool, folder, settings, denoise)
        export = Path(export_textgrids) if export_textgrids else None
        pieces, mel_sums = _label(corpora, pool, labeller, export)
        if not pieces:
            page = report.write(out, corpora, None, settings, pool)
            raise CorpusError(f"no clip can be used: {report.causes(corpora)}; see {page}")
        keep = {utterance.key for corpus in corpora for utterance in corpus.utterances}
        if aligner != "pretrained":
            keep.add(_align_again(pieces, aligner, pool, folder, settings))
        mean, square = mel_sums / sum(piece.frames for piece in pieces)
        deviation = np.sqrt((square - mean**2).clip(min=0.01))
        held = held_out(pieces)
        copies = [(p, c) for p, h in zip(pieces, held, strict=True) if not h for c in changes]
        pieces += pool.map(lambda job: augmented(*job, folder, settings), copies, "Augmenting")
        symbols = _spell(pieces, held) if characters else PHONES
        (out / UNFINISHED).touch()
        rows = np.concatenate([piece.rows for piece in pieces])
        write_index(out, settings, symbols, mean, deviation, clips_of(pieces, held), rows)
        (out / UNFINISHED).unlink()
        data = Prepared(out)
        page = report.write(out, corpora, data, settings, pool)
        clear_stale(out, keep | {piece.utterance.key for piece in pieces})
    return Preparation(data, corpora, page)


def _checked(rate: int, augment: str | Sequence[str], aligner: str, max_misfit: float) -> list[str]:
    """Check these options, and return the changes that `augment` asks for."""
    kinds = [kind.strip() for kind in (augment.split(",") if isinstance(augment, str) else augment)]
    for option, values, choices in (
        ("rate", [rate], RATES),
        ("aligner", [aligner], ALIGNERS),
        ("augment", kinds, AUGMENTATIONS),
    ):
        if unknown := [value for value in values if value not in choices]:
            named = ", ".join(map(str, choices))
            raise OptionError(f"{option} cannot be {unknown[0]!r}: choose from {named}", option)
    if not max_misfit > 0:
        raise OptionError(f"the misfit limit must be above 0, not {max_misfit}", "max_misfit")
    return [
        change for kind, changes in AUGMENTATIONS.items() if kind in kinds for change in changes
    ]


def _extract(
    corpora: list[Corpus], pool: Workers, folder: Path, settings: MelSettings, denoise: bool
) -> None:
    by_file = defaultdict(list)
    for corpus in corpora:
        for utterance in corpus.utterances:
            by_file[utterance.audio].append(utterance)
    by_name = {corpus.name: corpus for corpus in corpora}
    work = partial(extract, folder=folder, settings=settings, denoise=denoise)
    for left_out in pool.map(work, by_file.values(), "Reading sound"):
        for item in left_out:
            by_name[item.corpus].left_out.append(item)


def _label(
    corpora: list[Corpus], pool: Workers, labeller: Labeller, export: Path | None
) -> tuple[list[Piece], np.ndarray]:
    jobs = []
    for corpus in corpora:
        languages = labeller.languages(corpus.utterances)
        for utterance in filter(lambda utterance: utterance.key, corpus.utterances):
            grid = export / textgrid_name(utterance) if export else None
            jobs.append((corpus, (utterance, languages, grid)))
    pieces, mel_sums = [], np.zeros((2, labeller.settings.mels))
    results = pool.map(lambda job: labeller.label(*job[1]), jobs, "Aligning")
    for (corpus, _), labelled in zip(jobs, results, strict=True):
        corpus.left_out += labelled.left_out
        pieces += labelled.pieces
        mel_sums += labelled.mel_sums
    return pieces, mel_sums


def _align_again(
    pieces: list[Piece], name: str, pool: Workers, folder: Path, settings: MelSettings
) -> str:
    """Train another aligner on the pieces and take its durations. Return its cache key."""

    def example(piece: Piece) -> Example:
        path = frames_path(folder, piece.utterance.key)
        read = partial(read_frames, path, settings, piece.first_frame, piece.frames)
        return Example(lambda: aligner_mel(read(), settings), piece.tokens())

    def align(piece: Piece) -> None:
        mel, tokens = example(piece)
        if (found := trained.durations(mel(), tokens)) is not None:
            piece.rows[:, 3] = fitted(found, piece.frames)

    key = cache_key(name, [(p.utterance.key, p.first_frame, p.rows.tobytes()) for p in pieces])
    trained = train_aligner(name, [example(p) for p in pieces], folder / f"{key}.safetensors")
    list(pool.map(align, [p for p in pieces if not p.utterance.textgrid], "Aligning again"))
    return key


def _spell(pieces: list[Piece], held: list[bool]) -> list[str]:
    """Turn the pieces' phones into characters, and return the symbols."""
    symbols = alphabet(piece for piece, out in zip(pieces, held, strict=False) if not out)
    for piece in pieces:
        piece.rows = spelt_rows(piece, symbols)
    return list(symbols)
