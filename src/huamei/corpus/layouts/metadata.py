"""A list with a row for each recording: metadata.csv as LJSpeech and Piper have it, and its kin."""

import csv
import math
import re
from collections import Counter
from pathlib import Path

from huamei.corpus.layouts.columns import guess_columns, header_columns, language
from huamei.corpus.layouts.folder import Folder, clip_id, first_named, is_audio
from huamei.corpus.utterance import Corpus, LeftOut, Unusable, Utterance
from huamei.errors import CorpusError

_NAMES = ("metadata.csv", "metadata.tsv", "metadata.txt")
_CHAPTER = re.compile(r"LJ\d{3}(?=-\d{4}$)")
_QUOTED = re.compile(r'"((?:[^"]|"")*)"')
_TITLE_ROWS = 5  # that may stand above a header

Row = tuple[int, list[str]]  # line number, fields


def read(folder: Folder) -> Corpus | None:
    if folder.chosen:
        return None if is_audio(folder.chosen) else read_list(folder, folder.chosen)
    path = first_named(folder.path, *_NAMES)
    return read_list(folder, path) if path else None


def read_list(folder: Folder, path: Path) -> Corpus:
    delimiter, rows = _rows(folder.text(path), path)
    headers = [header_columns(fields) for _, fields in rows[:_TITLE_ROWS]]
    columns = folder.columns
    if header := next(filter(None, headers), None):
        rows, columns = rows[headers.index(header) + 1 :], columns or header
    if delimiter == "," and not columns and len({len(fields) for _, fields in rows}) > 1:
        columns = ("id", "text")  # what varies is the commas in the text
    columns = columns or _guess(rows, path)
    corpus = Corpus(f"{path.name} as {'|'.join(columns)}")
    for line, fields in rows:
        if delimiter in ",;" and columns[-1] == "text":
            fields[len(columns) - 1 :] = [f"{delimiter} ".join(fields[len(columns) - 1 :])]
        if header and header_columns(fields):
            continue
        row = dict(zip(columns, fields, strict=False))
        text = row.get("normalized") or row.get("text", "")
        audio = None
        try:
            if not row.get("id"):
                raise Unusable("bad row", "it names no recording")
            audio = folder.audio(row["id"])
            if len(fields) > len(columns):
                raise Unusable("bad row", f"it has {len(fields)} fields, not {len(columns)}")
            corpus.utterances.append(_utterance(audio, row, text))
        except Unusable as problem:
            detail = f"{path.name}, line {line}: {problem.detail}"
            name = clip_id(row.get("id", ""))
            corpus.left_out.append(LeftOut(name, text, problem.reason, detail, audio=audio))
    return corpus


def _rows(text: str, path: Path) -> tuple[str, list[Row]]:
    """One row a line, without empty fields at its end."""
    lines = [(n, line) for n, line in enumerate(text.split("\n"), 1) if line.strip()]
    # The id comes first and holds no delimiter, whatever the text after it holds.
    firsts = Counter(
        found[0]
        for _, line in lines
        if (found := re.search(r"\|", line) or re.search(r"\t|[,;]", line.strip()))
    )
    if not firsts:
        problem = "has no | or tab between a recording's name and its text" if lines else "is empty"
        raise CorpusError(f"{path} {problem}")
    delimiter, rows = firsts.most_common(1)[0][0], []
    for number, line in lines:
        try:
            fields = _fields(line, delimiter)
        except csv.Error as error:
            raise CorpusError(f"{path}, line {number}: {error}") from error
        while fields and not fields[-1]:
            fields.pop()
        if fields and not (len(fields) == 1 and fields[0].startswith(("#", "sep="))):
            rows.append((number, fields))
    return delimiter, rows


def _fields(line: str, delimiter: str) -> list[str]:
    if delimiter in ",;":
        return [
            f.strip() for f in next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))
        ]
    # Quotes are literal, unless they are plainly a spreadsheet's.
    fields = [field.strip() for field in line.split(delimiter)]
    all_quoted = _QUOTED.fullmatch(fields[0])
    return [
        inner[1].replace('""', '"').strip()
        if (inner := _QUOTED.fullmatch(field)) and (all_quoted or '""' in field)
        else field
        for field in fields
    ]


def _guess(rows: list[Row], path: Path) -> tuple[str, ...]:
    widths = Counter(len(fields) for _, fields in rows if len(fields) > 1)
    if not widths:
        raise CorpusError(f"{path} has no text after the names of the recordings")
    # A few long rows have a delimiter in their text; short ones lack an optional last column.
    width = max(width for width, count in widths.items() if 4 * count >= max(widths.values()))
    usual = [(fields + [""] * width)[:width] for _, fields in rows if 1 < len(fields) <= width]
    if not (columns := guess_columns(usual)):
        raise CorpusError(
            f"cannot tell what the {width} columns of {path} hold; add a header row, or name them "
            "as in --columns id,speaker,text or id,text,normalized or id,text,reading"
        )
    return columns


def _utterance(audio: Path, row: dict[str, str], text: str) -> Utterance:
    if not text:
        raise Unusable("no transcript", "its text is empty")
    name = clip_id(row["id"])
    lang = language(row.get("lang", ""))
    if row.get("lang") and not lang:
        raise Unusable("bad row", f"its language, {row['lang']}, is not zh, yue or en")
    chapter = _CHAPTER.match(name)
    utterance = Utterance(name, audio, text, row.get("speaker", ""), lang)
    utterance.style, utterance.reading = row.get("style", ""), row.get("reading", "")
    utterance.group = row.get("group") or (chapter[0] if chapter else "")
    if row.get("start") or row.get("end"):
        try:
            start, end = float(row.get("start", "")), float(row.get("end", ""))
        except ValueError:
            start = end = 0
        if not 0 <= start < end < math.inf:
            raise Unusable("bad row", "start and end must be seconds, with start before end")
        utterance.id, utterance.span = f"{name}@{start:.2f}", (start, end)
        utterance.group = utterance.group or name
    return utterance
