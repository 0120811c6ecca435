"""An evaluation as figures for a terminal, as JSON, and as one self-contained page."""

import base64
import io
import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from huamei.audio.encoders import StreamEncoder
from huamei.audio.files import atomic_path, writing
from huamei.corpus.page import LANGUAGE_NAMES, Html, figures, join, table, tag, write_page
from huamei.corpus.whisper import MODELS
from huamei.evaluation.error_rate import Pair
from huamei.evaluation.plots import overview, spectrograms
from huamei.evaluation.scores import Scores, SentenceScore
from huamei.evaluation.tones import tone_model
from huamei.evaluation.voice import Evaluation, Similarity

FORMAT = 1
JSON_FILE, PAGE_FILE = "evaluation.json", "evaluation.html"
_FIGURES = {
    "p808": ("DNSMOS P.808", "{:.2f}"),
    "ovrl": ("DNSMOS OVRL", "{:.2f}"),
    "pace": ("Syllables a second", "{:.2f}"),
    "mcd": ("MCD", "{:.2f} dB"),
    "f0_rmse_hz": ("F0 RMSE", "{:.1f} Hz"),
    "f0_rmse_cents": ("F0 RMSE in cents", "{:.0f}"),
    "voicing_error": ("Voicing error", "{:.1%}"),
    "real_time_factor": ("Real-time factor", "{:.4f}"),
}
_PLOTTED = 10  # the worst sentences of each language


def headline(scores: Scores, beside_others: bool = True) -> dict[str, str]:
    summary = scores.summary()
    errors = "{error_rate:.1%} ({errors} of {tokens})".format(**summary)
    shown = {"WER" if scores.lang == "en" else "CER": errors}
    if "tone_score" in summary:
        shown["Tone score"] = "{tone_score:.1%} of {tone_syllables}".format(**summary)
        if beside_others:
            shown["Tones, real people"] = f"{tone_model(scores.lang).unseen['score']:.1%}"
    return shown | {
        label: form.format(summary[key])
        for key, (label, form) in _FIGURES.items()
        if key in summary
    }


def similarity_figures(found: Similarity) -> dict[str, str]:
    shown = {"This voice": found.voice, "Bundled voice": found.unadapted, "Recordings": found.real}
    return {label: f"{value:.3f}" for label, value in shown.items() if value is not None}


def as_json(result: Evaluation) -> dict[str, Any]:
    return {
        "format": FORMAT,
        "voice": result.voice.info.name,
        "threads": result.voice.threads,
        "options": {name: value for name, value in result.options.items() if value is not None},
        "notes": result.notes,
        "scores": {lang: _scores_json(scores) for lang, scores in result.scores.items()},
        "recordings": {lang: _scores_json(scores) for lang, scores in result.recordings.items()},
        "similarity": {name: found._asdict() for name, found in result.similarity.items()},
    }


def write_report(result: Evaluation, folder: Path) -> None:
    with writing(folder):
        folder.mkdir(parents=True, exist_ok=True)
    with atomic_path(folder / JSON_FILE) as temporary:
        text = json.dumps(as_json(result), ensure_ascii=False, indent=1)
        temporary.write_text(text + "\n", "utf-8", "replace")
        write_page(folder / PAGE_FILE, f"Evaluation of {result.voice.info.name}", _body(result))


def _scores_json(scores: Scores) -> dict[str, Any]:
    rows = [
        {
            "text": row.text,
            "heard": "".join(_spaced(pair.heard) for pair in row.pairs).strip(),
            **Scores(scores.lang, [row]).summary(),
            "seconds": row.seconds,
            **_tones(row),
        }
        for row in scores.sentences
    ]
    for row in rows:
        del row["sentences"]
    summary: dict[str, Any] = dict(scores.summary())
    if "tone_score" in summary:
        summary["tone_score_real"] = tone_model(scores.lang).unseen["score"]
    return {**summary, "details": rows}


def _tones(row: SentenceScore) -> dict[str, str]:
    if row.tones is None:
        return {}
    meant, heard = ("".join(map(str, column)) for column in row.tones.T)
    return {"tones": meant, "tones_heard": heard}


def _body(result: Evaluation) -> list[object]:
    options = ", ".join(f"{name} {value}" for name, value in as_json(result)["options"].items())
    body: list[object] = [
        tag(
            "p",
            f"Options: {options or 'none'}. Threads: {result.voice.threads}. Every figure is a "
            "machine's judgement, and none is a listener's.",
            class_="quiet",
        )
    ]
    body += [tag("p", note) for note in result.notes]
    if result.similarity:
        columns = ["This voice", "Bundled voice", "Recordings"]
        rows = [
            [name, *map(similarity_figures(found).get, columns), found.clips]
            for name, found in result.similarity.items()
        ]
        header = ["Speaker in the data", *columns, "Sentences"]
        body += [tag("h2", "Speaker similarity"), table(header, rows, ",".join(header[1:]))]
    for lang, scores in result.scores.items():
        body += [tag("h2", LANGUAGE_NAMES[lang]), figures(headline(scores))]
        if lang in result.recordings:
            body += [tag("h3", "The recordings"), figures(headline(result.recordings[lang], False))]
        body += [
            _picture(overview(scores), "How the sentences' scores are spread"),
            tag("h3", f"The worst {len(scores.worst)} of {len(scores.sentences)} sentences"),
            tag("p", f"As heard by {MODELS[lang]}.", class_="quiet"),
            _sentences(scores),
        ]
    return body


def _sentences(scores: Scores) -> Html:
    compared = any(row.distortion for row in scores.sentences)
    toned = "tone_score" in scores.summary()
    numeric = ["Errors", "P.808", *["Tones right"] * toned, *["MCD"] * compared]
    rows = []
    for rank, (row, sample) in enumerate(scores.worst):
        words = [tag("div", row.text, lang=scores.lang), _heard(row.pairs, scores.lang)]
        if rank < _PLOTTED:
            picture = _picture(spectrograms(sample), "Mel spectrogram")
            words.append(tag("details", tag("summary", "Plot"), picture, open=rank == 0))
        cells: list[object] = [words, f"{row.errors}/{row.tokens}", f"{row.p808:.2f}"]
        sounds = [_player(sample.samples, sample.rate)]
        if toned:
            right = [] if row.tones is None else np.equal(*row.tones.T).tolist()
            cells.append(f"{sum(right)}/{len(right)}")
        if compared:
            cells.append(row.distortion and f"{row.distortion.mcd:.2f}")
        if sample.recording is not None:
            sounds = [
                join("Voice", *sounds),
                join("Recording", _player(sample.recording, sample.rate)),
            ]
        rows.append([*cells, sounds])
    return table(["Text, and what was heard", *numeric, "Sound"], rows, ",".join(numeric))


def _heard(pairs: Sequence[Pair], lang: str) -> Html | None:
    if all(meant == heard for meant, heard in pairs):
        return None
    marked: list[object] = []
    for meant, heard in pairs:
        meant, heard = _spaced(meant), _spaced(heard)
        wrong = [tag("del", meant), tag("b", heard, class_="bad")]
        marked.append(heard if meant == heard else wrong)
    return tag("div", marked, class_="quiet", lang=lang)


def _spaced(token: str) -> str:
    """A word takes a space after it, and a Chinese character none."""
    return token + " " if "" < token < "\u3400" else token


def _player(samples: np.ndarray, rate: int) -> Html:
    encoder = StreamEncoder("mp3", rate)
    sound = encoder.encode(samples) + encoder.finish()
    return tag("audio", controls=True, preload="none", src=_data_url("audio/mpeg", sound))


def _picture(figure: Any, description: str) -> Html:
    file = io.BytesIO()
    figure.savefig(file, format="webp", dpi=90)
    return tag("img", src=_data_url("image/webp", file.getvalue()), alt=description)


def _data_url(kind: str, data: bytes) -> str:
    return f"data:{kind};base64,{base64.b64encode(data).decode()}"
