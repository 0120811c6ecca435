"""The HTML report on prepared data: what it holds, what it lacks and what was left out."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np

from huamei.audio.files import write_audio
from huamei.audio.mel import MelSettings
from huamei.audio.resampling import resample
from huamei.corpus.coverage import RARE, coverage
from huamei.corpus.frames import read_frames, row_type
from huamei.corpus.page import LANGUAGE_NAMES, Html, figures, join, player, table, tag, write_page
from huamei.corpus.prepared import FRAMES, Clip, Prepared
from huamei.corpus.signal import cache_key, frames_path, stretches
from huamei.corpus.utterance import Corpus, LeftOut, Unusable
from huamei.corpus.workers import Workers
from huamei.engine.spelling import UNKNOWN

PAGE, SOUNDS = "report.html", "left-out"
_PLAYED = 30  # seconds of a clip
_SHOWN = 400  # characters of its text
_SOUND = re.compile(r"[0-9a-f]{24}\.mp3")


def write(
    out: Path,
    corpora: Sequence[Corpus],
    data: Prepared | None,
    settings: MelSettings,
    pool: Workers,
) -> Path:
    left_out = sorted((i for c in corpora for i in c.left_out), key=lambda item: item.reason)
    sounds = list(pool.map(lambda item: _sound(item, out, settings), left_out, "Reporting"))
    for file in set(out.glob(f"{SOUNDS}/*")) - {out / sound for sound in sounds if sound}:
        if _SOUND.fullmatch(file.name):
            file.unlink()
    clips = [clip for clip in data.clips if not clip.augmented] if data else []
    copies = len(data.clips) - len(clips) if data else 0
    headline = {
        "Speech": length(clips, settings),
        "Clips": f"{len(clips):,}",
        "For validation": sum(clip.split == "validation" for clip in clips),
        "Speakers": len({clip.speaker for clip in clips}),
        "Left out": f"{len(left_out):,}",
        **({"Augmented copies": f"{copies:,}"} if copies else {}),
    }
    by_corpus = _grouped(clips, lambda clip: clip.corpus)
    rows = [
        (c.name, c.how, spoken(own), length(own, settings), len(own), len(c.left_out))
        for c in corpora
        for own in [by_corpus[c.name]]
    ]
    header = ["Corpus", "Read as", "Languages", "Speech", "Clips", "Left out"]
    write_page(
        out / PAGE,
        f"Prepared data: {out.resolve().name}",
        figures(headline),
        table(header, rows, "Speech,Clips,Left out"),
        _speakers(clips, settings) if data else None,
        (_characters(data) if data.spelt else _coverage(data)) if data else None,
        _left_out(left_out, sounds),
    )
    return out / PAGE


def length(clips: Sequence[Clip], settings: MelSettings) -> str:
    minutes = sum(clip.frames for clip in clips) * settings.hop / settings.rate / 60
    return f"{minutes / 60:.2f} hours" if minutes >= 60 else f"{minutes:.1f} minutes"


def causes(corpora: Sequence[Corpus]) -> str:
    """Why clips were left out, in one line, with an example of the commonest cause."""
    items = [item for corpus in corpora for item in corpus.left_out]
    counts = Counter(item.reason for item in items).most_common()
    if not counts:
        return "none is listed"
    first = next(item for item in items if item.reason == counts[0][0])
    parts = [f"{count} {reason}" for reason, count in counts]
    return ", ".join([f"{parts[0]} ({first.id[:80]}: {first.detail[:300]})", *parts[1:]])


def _speakers(clips: Sequence[Clip], settings: MelSettings) -> Html:
    groups = _grouped(clips, lambda clip: clip.speaker)
    rows = [
        (
            name,
            spoken(own),
            ", ".join(sorted({clip.style for clip in own} - {""})),
            length(own, settings),
            len(own),
            f"{np.exp(np.mean([clip.mean_log_f0 for clip in own])):.0f} Hz",
        )
        for name, own in sorted(groups.items(), key=lambda g: -sum(c.frames for c in g[1]))
    ]
    header = ["Speaker", "Languages", "Styles", "Speech", "Clips", "Pitch"]
    listed = table(header, rows, "Speech,Clips,Pitch")
    folded = tag("details", tag("summary", f"All {len(rows)} speakers"), listed)
    return join(tag("h2", "Speakers"), folded if len(rows) > 12 else listed)


def _coverage(data: Prepared) -> Html:
    rows = [
        (
            LANGUAGE_NAMES[found.lang],
            tag("span", ", ".join(found.missing), class_="bad") if found.missing else "none",
            ", ".join(found.rare) or "none",
            [
                tag(
                    "div",
                    f"{tone}: {count:,}" if count else f"{tone}: missing",
                    class_=not count and "bad",
                )
                for tone, count in found.tones.items()
            ],
        )
        for found in coverage(data)
    ]
    note = "An adapted voice borrows what is missing. One trained from scratch cannot say it."
    header = ["Language", "Missing sounds", f"Heard under {RARE} times", "Syllables of each tone"]
    return join(tag("h2", "Sounds and tones"), tag("p", note, class_="quiet"), table(header, rows))


def _characters(data: Prepared) -> Html:
    known = data.symbols[data.symbols.index(UNKNOWN) + 1 :]
    note = f"These {len(known):,} are heard often enough to learn. Any other is read as unknown."
    return join(tag("h2", "Characters"), tag("p", note, class_="quiet"), tag("p", " ".join(known)))


def _left_out(items: Sequence[LeftOut], sounds: Sequence[Path | None]) -> Html:
    sections = defaultdict(list)
    for item, sound in zip(items, sounds, strict=True):
        name = join(item.id, tag("div", item.corpus, class_="quiet"))
        text = item.text[:_SHOWN] + "…" * (len(item.text) > _SHOWN)
        sections[item.reason].append((name, text, item.detail, player(sound) if sound else ""))
    return join(
        tag("h2", "Left out"),
        None if items else tag("p", "Nothing was left out."),
        [
            (
                tag("h3", f"{reason[0].upper()}{reason[1:]} ({len(rows)})"),
                table(["Clip", "Text", "Why", "Sound"], rows),
            )
            for reason, rows in sections.items()
        ],
    )


def _sound(item: LeftOut, out: Path, settings: MelSettings) -> Path | None:
    """Write what can be played of a clip, and return its path from the page."""
    name = Path(SOUNDS, f"{cache_key(item.key or item[:5], item.stretch)}.mp3")
    if item.key and (out / name).exists():
        return name
    if item.key:
        path, first = frames_path(out / FRAMES, item.key), item.stretch.start or 0
        end = item.stretch.stop or path.stat().st_size // row_type(settings).itemsize
        count = min(end - first, _PLAYED * settings.rate // settings.hop)
        samples, rate = read_frames(path, settings, first, count).samples, settings.rate
    elif item.audio:
        try:
            ((samples, rate),) = stretches(item.audio, [(0, _PLAYED)])
        except Unusable:
            return None
    if not (item.key or item.audio) or not len(samples):
        return None
    (out / SOUNDS).mkdir(exist_ok=True)
    write_audio(out / name, resample(samples, rate, settings.rate), settings.rate)
    return name


def _grouped(clips: Sequence[Clip], name: Callable[[Clip], str]) -> dict[str, list[Clip]]:
    groups = defaultdict(list)
    for clip in clips:
        groups[name(clip)].append(clip)
    return groups


def spoken(clips: Sequence[Clip]) -> str:
    return ", ".join(
        LANGUAGE_NAMES[lang] for lang, _ in Counter(c.lang for c in clips).most_common()
    )
