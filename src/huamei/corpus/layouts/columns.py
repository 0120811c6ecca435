"""What each column of a list of recordings holds: by its header, or else by its content."""

import re
from collections.abc import Sequence
from difflib import SequenceMatcher
from itertools import permutations

from huamei.errors import OptionError
from huamei.text.units import Lang

_NAMES = {
    "id": "id file filename file_name file_id path audio audio_file audio_path wav wav_filename"
    " wav_path name",
    "text": "text sentence transcript transcription raw_text",
    "normalized": "normalized normalised normalized_text normalised_text normalized_transcription",
    "speaker": "speaker speaker_name speaker_id spk client_id",
    "lang": "lang language locale",
    "style": "style emotion",
    "reading": "reading pinyin jyutping arpabet",
    "group": "group session chapter",
    "start": "start",
    "end": "end",
}
IGNORED = "-"
_COLUMN = {name: column for column, names in _NAMES.items() for name in names.split()}
_LANGUAGES: dict[Lang, re.Pattern[str]] = {
    "yue": re.compile(r"(yue|zh[-_](hk|yue))([-_]\w+)?|cantonese"),
    "zh": re.compile(r"(zh|cmn)([-_]\w+)*|mandarin|chinese"),
    "en": re.compile(r"eng?([-_]\w+)?|english"),
}
_SYLLABLE = re.compile(r"[a-zü:]{1,7}[1-6]", re.IGNORECASE)
_CODE = re.compile(r"[\w.-]*[0-9_][\w.-]*", re.ASCII)  # such as p225 or af_heart
_NAME = re.compile(r"[A-Za-z-]{1,20}|\w{1,3}")
_SENTENCE_MARK = re.compile(r"[,?!;，。？！、；]|\.$")
_SAMPLE = 2000  # rows that are looked at


def language(name: str) -> Lang | None:
    return next((lang for lang, form in _LANGUAGES.items() if form.fullmatch(name.lower())), None)


def is_reading(text: str) -> bool:
    """Whether it is mostly pinyin or jyutping with tone digits."""
    words = re.findall(r"[\w:]+", text)
    return 2 * sum(bool(_SYLLABLE.fullmatch(word)) for word in words) > len(words)


def given_columns(names: str | Sequence[str]) -> tuple[str, ...]:
    names = [name.strip() for name in (names.split(",") if isinstance(names, str) else names)]
    if unknown := [name for name in names if name != IGNORED and name.lower() not in _COLUMN]:
        choices = ", ".join(_NAMES)
        raise OptionError(
            f"unknown column {unknown[0]!r}: choose from {choices}, or - to ignore one", "columns"
        )
    columns = header_columns(names)
    if not columns or columns.count(IGNORED) != names.count(IGNORED):
        raise OptionError("--columns must name id and text, and no column twice", "columns")
    return columns


def header_columns(row: Sequence[str]) -> tuple[str, ...] | None:
    """None unless the row is a header. Of two names for one column, the first counts."""
    names = [re.sub(r"[\s-]+", "_", name.lower()) for name in row]
    if "id" in names and any(_COLUMN.get(name) == "id" for name in set(names) - {"id", "name"}):
        names[names.index("id")] = IGNORED  # a row number, beside the file's name
    found = [_COLUMN.get(name, IGNORED) for name in names]
    columns = tuple(IGNORED if name in found[:at] else name for at, name in enumerate(found))
    return columns if "id" in columns and {"text", "normalized"} & set(columns) else None


def guess_columns(rows: Sequence[Sequence[str]]) -> tuple[str, ...] | None:
    """The columns of rows of equal length, or None if they could be read in two ways."""
    values = list(zip(*rows[:: 1 + len(rows) // _SAMPLE], strict=True))[1:]
    if len(values) == 1:
        return ("id", "text")
    kinds = [_kind([value for value in column if value]) for column in values]
    texts = [at for at, kind in enumerate(kinds) if kind == "text"]
    if len(texts) == 2:
        pairs = [(a, b) for a, b in zip(values[texts[0]], values[texts[1]], strict=True) if b]
        alike = [SequenceMatcher(None, a[:200], b[:200]).quick_ratio() for a, b in pairs[:50]]
        if sum(alike) > 0.6 * len(alike):
            kinds[texts[1]] = "normalized"
        else:  # single words beside sentences are names, even if few of them come twice
            for names, said in permutations(texts):
                marked = sum(bool(_SENTENCE_MARK.search(text)) for text in values[said])
                if all(map(_NAME.fullmatch, values[names])) and 2 * marked > len(values[said]):
                    kinds[names] = "speaker"
    named = [kind for kind in kinds if kind != IGNORED]
    return ("id", *kinds) if "text" in named and len(set(named)) == len(named) else None


def _kind(values: list[str]) -> str:
    def mostly(flags: Sequence[object]) -> bool:
        return sum(map(bool, flags)) > 0.8 * len(values)

    if not values:
        return IGNORED
    if mostly([language(value) for value in values]):
        return "lang"
    if mostly([is_reading(value) for value in values]) and any(" " in value for value in values):
        return "reading"
    repeated = 2 * len(set(values)) <= len(values)
    short = all(len(value) <= 32 and not _SENTENCE_MARK.search(value) for value in values)
    return "speaker" if (repeated and short) or all(map(_CODE.fullmatch, values)) else "text"
