"""SubRip and WebVTT cues, as stretches of a long recording."""

import html
import re
from dataclasses import dataclass

_TIME = r"(?:(\d{1,4}):)?(\d{1,2}):(\d{1,2})(?:[,.](\d{1,3}))?"
_TIMING = re.compile(rf"\s*{_TIME}\s*-->\s*{_TIME}(?:\s.*)?")
_STYLING = re.compile(r"</?[a-zA-Z0-9][^<>]*>|\{\\[^{}]*\}")
_MARGIN = 0.2  # seconds added on each side, as cues are timed for the eye
_JOINED, _MOST_JOINED = 0.1, 30  # seconds: cues this close may part in the middle of a word


@dataclass
class Cue:
    start: float
    end: float
    text: str = ""


def cues(text: str) -> list[Cue]:
    """In order of time, widened into the gaps between them. Cues with no gap are joined."""
    merged: list[Cue] = []
    for cue in sorted(_parse(text), key=lambda cue: cue.start):
        last = merged[-1] if merged else None
        if last and cue.start - last.end < _JOINED and cue.end - last.start <= _MOST_JOINED:
            last.end, last.text = max(last.end, cue.end), f"{last.text} {cue.text}"
        else:
            merged.append(cue)
    ends = [-merged[0].start, *(cue.end for cue in merged)] if merged else []
    starts = [*(cue.start for cue in merged[1:]), float("inf")]
    for cue, before, after in zip(merged, ends, starts, strict=False):
        cue.start -= min(_MARGIN, max(0, cue.start - before) / 2)
        cue.end += min(_MARGIN, max(0, after - cue.end) / 2)
    return merged


def _parse(text: str) -> list[Cue]:
    found: list[tuple[Cue, list[str]]] = []
    for line in text.split("\n"):
        if timing := _TIMING.fullmatch(line):
            if found and found[-1][1] and found[-1][1][-1].isdigit():
                found[-1][1].pop()  # this cue's number
            times = timing.groups("0")
            found.append((Cue(_seconds(*times[:4]), _seconds(*times[4:])), []))
        elif found:
            found[-1][1].append(line.strip())
    for cue, lines in found:
        said = "\n".join(lines).strip().partition("\n\n")[0]
        cue.text = " ".join(html.unescape(_STYLING.sub("", said)).split())
    return [cue for cue, _ in found if cue.text]


def _seconds(hours: str, minutes: str, seconds: str, fraction: str) -> float:
    return int(hours) * 3600 + int(minutes) * 60 + float(f"{seconds}.{fraction}")
