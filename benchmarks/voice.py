"""Print the tables behind a voice's quality figures, on benchmarks/data/everyday.*.txt.

    pip install piper-tts
    python benchmarks/voice.py [--voice V] [--speaker S] [--parts tones melody ...]

Only `errors` runs Whisper, which takes nearly all the time. Piper's en_US-ljspeech-medium reads the
English set. The parts after `tones` ask whether what the front end marks reaches the sound.
"""

import argparse
import re
from collections.abc import Iterable, Sequence
from functools import cache
from itertools import pairwise
from pathlib import Path
from statistics import fmean, median

import numpy as np

import huamei
from huamei.audio.mel import MelSettings
from huamei.audio.resampling import resample
from huamei.corpus.pitch import track
from huamei.evaluation import dnsmos
from huamei.evaluation.cepstra import envelopes, mel_cepstra
from huamei.evaluation.features import HOP, RATE
from huamei.evaluation.scores import Sample, count_syllables, score, speech_seconds
from huamei.evaluation.tones import TONE_IDS, contours, tone_model, tone_pairs, tone_score
from huamei.evaluation.voice import speak
from huamei.text.units import PHRASE, WORD, Unit

SETS = {"zh": "zh", "yue": "yue", "en": "en", "mixed": "zh"}  # and the language of each
COLUMNS = {"errors": "CER or WER", "p808": "P.808", "pace": "Syllables a second", "tones": "Tones"}
ERHUA = ["小孩", "好玩", "一点", "聊天", "门口", "电影", "鲜花", "唱歌", "冰棍", "有空"]
FRAMES = MelSettings(rate=RATE, hop=HOP)


class Reader:
    """One speaker of a voice, who says each text once."""

    def __init__(self, voice: str | None, speaker: str | None, count: int | None) -> None:
        self.voice, self.count = huamei.load(voice, threads=1), count
        self.speaker = speaker or self.voice.info.default_speaker
        self.say = cache(self._say)

    def _say(self, text: str, lang: str, ssml: bool = False) -> Sample:
        return speak(self.voice, text, {"lang": lang, "speaker": self.speaker, "ssml": ssml})

    def lines(self, name: str) -> list[str]:
        file = Path(__file__).with_name("data") / f"everyday.{name}.txt"
        return file.read_text("utf-8").splitlines()[: self.count]

    def samples(self, name: str) -> list[Sample]:
        return [self.say(line, SETS[name]) for line in self.lines(name)]

    def units(self, sample: Sample, lang: str) -> list[Unit]:
        return self.voice.front_end.read(sample.text, lang).units


def show(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    print("\n| " + " | ".join(header) + " |\n" + "|---" * len(header) + "|")
    for row in rows:
        print("| " + " | ".join(map(str, row)) + " |", flush=True)


def pitched(sample: Sample):
    return contours(sample.samples, sample.rate, sample.syllables)


def judge(part: str, samples: list[Sample], lang: str) -> str:
    if part == "errors":
        return "{error_rate:.1%} ({errors} of {tokens})".format(**score(samples, lang).summary())
    if part == "p808":
        return f"{fmean(dnsmos.p808(s.samples, s.rate) for s in samples):.2f}"
    if part == "pace":
        seconds = sum(map(speech_seconds, samples))
        return f"{sum(count_syllables(s.text, lang) for s in samples) / seconds:.2f}"
    if lang not in TONE_IDS:
        return ""
    ours = tone_score(tone_pairs([pitched(sample) for sample in samples], lang))
    return f"{ours:.1%} (real people {tone_model(lang).unseen['score']:.1%})"


def piper_samples(lines: list[str]) -> list[Sample]:
    from speed import load_piper

    piper, samples = load_piper(1), []
    for line in lines:
        sound = np.concatenate([chunk.audio_float_array for chunk in piper.synthesize(line)])
        samples.append(Sample(line, sound, piper.config.sample_rate))
    return samples


def quality(reader: Reader, parts: list[str], sets: list[str], piper: bool) -> None:
    def rows():
        for name in sets:
            yield name, *(judge(part, reader.samples(name), SETS[name]) for part in parts)
            if name == "en" and piper and parts != ["tones"]:
                samples = piper_samples(reader.lines(name))
                yield "en, Piper", *(judge(part, samples, "en") for part in parts)

    show(["Sentences", *(COLUMNS[part] for part in parts)], rows())


def melody(reader: Reader) -> None:
    """Each statement again with a question mark. Its end is the last 100 ms of voiced sound."""

    def end_and_whole(sample: Sample) -> np.ndarray:
        log_f0, voiced = track(resample(sample.samples, sample.rate, RATE), FRAMES)
        semitones = log_f0[voiced] * 12 / np.log(2)
        return np.array([np.median(semitones[-10:]), np.median(semitones)])

    def row(lang: str) -> list[object]:
        told = [sample for sample in reader.samples(lang) if sample.text[-1] in "。."]
        asked = [reader.say(s.text[:-1] + ("?" if lang == "en" else "？"), lang) for s in told]
        rises = [end_and_whole(a) - end_and_whole(t) for a, t in zip(asked, told, strict=True)]
        end, whole = np.array(rises).T
        figures = [f"{np.median(end):+.1f}", f"{np.mean(end > 1):.0%}", f"{np.median(whole):+.1f}"]
        return [lang, len(told), *figures]

    header = ["Question less statement", "Pairs", "End, semitones", "End over +1", "Whole sentence"]
    show(header, map(row, ("zh", "yue", "en")))


def mandarin_tones(reader: Reader, kinds: dict[str, set[str]], tone: int) -> None:
    """A kind is a set of lexical and spoken tones. Phrase ends, which are long, are left out."""
    samples = reader.samples("zh")
    said = [pitched(sample) for sample in samples]
    found: dict[str, list[tuple[float, float, float]]] = {kind: [] for kind in kinds}
    for sample, (pitch, times, _), heard in zip(
        samples, said, tone_model("zh").hear(said), strict=True
    ):
        for n, unit in enumerate(reader.units(sample, "zh")):
            for kind, tones in kinds.items():
                if unit.lexical[-1] + unit.spoken[-1] in tones and unit.boundary < PHRASE:
                    rise = pitch[n, -2:].mean() - pitch[n, 4:6].mean()
                    found[kind].append((heard[n] == tone, rise, times[n, 1] - times[n, 0]))
    means = {kind: np.mean(rows, 0) for kind, rows in found.items() if rows}
    show(
        ["Mandarin", "Syllables", f"Heard as tone {tone}", "Middle to end, semitones", "ms"],
        (
            [kind, len(found[kind]), f"{share:.0%}", f"{rise:+.1f}", f"{1000 * seconds:.0f}"]
            for kind, (share, rise, seconds) in means.items()
        ),
    )


def sandhi(reader: Reader) -> None:
    kinds = {"tone 3 under sandhi": {"32"}, "other tone 3": {"33"}, "tone 2": {"22"}}
    mandarin_tones(reader, kinds, 2)


def neutral(reader: Reader) -> None:
    kinds = {"neutral": {f"{n}5" for n in range(1, 6)}, "full": {"11", "22", "33", "44"}}
    mandarin_tones(reader, kinds, 5)


def erhua(reader: Reader) -> None:
    """With 儿 a word must keep its count of syllables, and end more like the speaker's own 二."""

    def said(word: str) -> tuple[int, float, np.ndarray]:
        sample = reader.say(f"我说{word}，你听。", "zh")
        start, end, _ = sample.syllables[-3]
        sound = resample(sample.samples, sample.rate, RATE)
        log_f0, voiced = track(sound, FRAMES)
        first, last = (round((start + (end - start) * at) * RATE / HOP) for at in (0.65, 0.9))
        cepstra = mel_cepstra(envelopes(sound, np.exp(log_f0) * voiced)[first : last + 1])
        return len(sample.syllables), end - start, cepstra.mean(0)

    target = said("十二")[2]
    plain, curled = ([said(word + ending) for word in ERHUA] for ending in ("", "儿"))
    far, near = (
        np.array([np.linalg.norm(ending - target) for *_, ending in words])
        for words in (plain, curled)
    )
    merged = sum(a[0] == b[0] for a, b in zip(plain, curled, strict=True))
    longer = median(b[1] / a[1] for a, b in zip(plain, curled, strict=True))
    show(
        [
            "Erhua words",
            "No added syllable",
            "Length",
            "End nearer to 二",
            "Cepstral distance to 二",
        ],
        [[len(ERHUA), merged, f"×{longer:.2f}", sum(near < far), f"×{np.median(near / far):.2f}"]],
    )


def quiet_between(sample: Sample) -> list[float]:
    """Seconds 30 dB under the loud level, from the middle of each syllable to that of the next."""
    step = sample.rate // 100
    power = (sample.samples[: len(sample.samples) // step * step].reshape(-1, step) ** 2).mean(1)
    quiet = power < np.quantile(power, 0.95) / 1000
    middles = [round((s.start + s.end) / 2 * sample.rate / step) for s in sample.syllables]
    return [quiet[start:end].sum() * step / sample.rate for start, end in pairwise(middles)]


def breaks(reader: Reader) -> None:
    """The median quiet at each kind of boundary, and the length of the syllable before it."""

    def row(lang: str) -> list[object]:
        found: dict[str, list[tuple[float, float]]] = {kind: [] for kind in kinds}
        # Only a long clause has an unmarked break, so some sentences are also run together.
        lines = reader.lines(lang)
        bare = [re.sub(r"[^\w\s']", "", line) for line in lines[:24]]
        run_on = map((" " * (lang == "en")).join, zip(bare[::2], bare[1::2], strict=False))
        for text in (*lines, *run_on):
            sample = reader.say(text, lang)
            units, gaps = reader.units(sample, lang), quiet_between(sample)
            for unit, (start, end, _), gap in zip(units, sample.syllables, gaps, strict=False):
                if unit.boundary >= WORD:
                    kind = kinds[2 if unit.mark else int(unit.boundary >= PHRASE)]
                    found[kind].append((gap, end - start))
        cells = [
            "{:.0f} after {:.0f} ({})".format(*1000 * np.median(rows, 0), len(rows)) if rows else ""
            for rows in found.values()
        ]
        first, second = {"en": ("I know", "you do.")}.get(lang, ("我知道", "你明白。"))
        asked = reader.say(f'<speak>{first} <break time="500ms"/>{second}</speak>', lang, True)
        return [lang, *cells, f"{1000 * max(quiet_between(asked)):.0f}"]

    kinds = ["Word", "Unmarked phrase", "Punctuation"]
    header = ["ms of quiet after ms of speech (count)", *kinds, "500 ms in SSML"]
    show(header, map(row, ("zh", "yue", "en")))


CHECKS = {check.__name__: check for check in (melody, sandhi, neutral, erhua, breaks)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parts = [*COLUMNS, *CHECKS]
    parser.add_argument("--voice")
    parser.add_argument("--speaker")
    parser.add_argument("--parts", nargs="+", choices=parts, default=parts)
    parser.add_argument("--sets", nargs="+", choices=SETS, default=[*SETS], help="of table one")
    parser.add_argument("--count", type=int, help="only the first sentences of each set")
    parser.add_argument("--no-piper", action="store_true")
    args = parser.parse_args()
    reader = Reader(args.voice, args.speaker, args.count)
    print(f"Voice {reader.voice.info.name}, speaker {reader.speaker}")
    if columns := [part for part in COLUMNS if part in args.parts]:
        quality(reader, columns, args.sets, not args.no_piper)
    for name, check in CHECKS.items():
        if name in args.parts:
            check(reader)


if __name__ == "__main__":
    main()
