"""Make teacher speech with Kokoro-82M, from our own readings of public-domain sentences.

    pip install --no-deps misaki ordered-set pypinyin
    python recipes/voice/teacher.py SENTENCES_DIR STYLES_DIR OUT --minutes 40

It adds what the other corpora lack: a clean male timbre, the default timbre in English,
questions, erhua, English words in Chinese, and rare syllables. Run it again to go on.
"""

import argparse
import json
import random
import re
from collections import Counter
from collections.abc import Iterator
from itertools import cycle
from pathlib import Path

import numpy as np
import onnxruntime
import soundfile
from huggingface_hub import hf_hub_download
from misaki.transcription import pinyin_to_ipa

from huamei.text import FrontEnd
from huamei.text.units import Unit

MODEL, RATE = "onnx-community/Kokoro-82M-v1.0-ONNX", 24000
# Language, timbre, and the voice whose rhythm it takes: Kokoro's style has a half for each.
# The man has no English part, as most of his English clips fail to align.
PARTS = [
    ("zh", "zm_yunyang", "zm_yunyang"),
    ("en", "zf_xiaoxiao", "af_heart"),
    ("zh", "zf_xiaoxiao", "zf_xiaoxiao"),
    ("zh", "zm_yunyang", "zm_yunyang"),
]
TONES = {"˧˩˧": "↓", "˧˥": "↗", "˥˩": "↘", "˥": "→", "ɻ̩": "ɨ", "ɹ̩": "ɨ", "̯": ""}
SPELLINGS = """AA=ɑ AE=æ AH=ʌ AH0=ə AO=ɔ AW=W AY=I EH=ɛ ER=ɜɹ ER0=əɹ EY=A IH=ɪ IY=i OW=O OY=Y
UH=ʊ UW=u CH=ʧ DH=ð G=ɡ HH=h JH=ʤ NG=ŋ R=ɹ SH=ʃ TH=θ Y=j ZH=ʒ"""
ARPABET = dict(pair.split("=") for pair in SPELLINGS.split())
ERHUA = {
    "这里": "这儿",
    "那里": "那儿",
    "哪里": "哪儿",
    "一点": "一点儿",
    "有点": "有点儿",
    "一起": "一块儿",
}
FRONT_END = FrontEnd()


def phonemes(units: list[Unit]) -> str:
    return "".join(ipa(unit) + unit.mark + " " * (unit.boundary > 0) for unit in units).strip()


def ipa(unit: Unit) -> str:
    if unit.lang == "en":
        stress = {"1": "ˈ", "2": "ˌ"}
        sounds = [(s, s.rstrip("012")) for s in unit.spoken.split()]
        spelt = [
            stress.get(s[-1], "") + ARPABET.get(s, ARPABET.get(b, b.lower())) for s, b in sounds
        ]
        return re.sub(r"^[ˈˌ](?=.{1,2}$)", "", "".join(spelt))  # short words are said weakly
    erhua = len(unit.text) > 1
    sound = "".join(pinyin_to_ipa(re.sub(r"r(?=\d)", "", unit.spoken) if erhua else unit.spoken)[0])
    for ours, theirs in TONES.items():
        sound = sound.replace(ours, theirs)
    return re.sub("[nŋ]$", "", sound) + "ɻ" if erhua else sound


def script(lang: str, pools: dict[str, list[str]], rng: random.Random) -> Iterator[str]:
    """Of a few candidates at a time, the one whose syllables or words have been said least."""
    said: Counter[str] = Counter()
    spoken = [line for line in pools["zh"] if re.search("[我你啊吧了]", line)]
    questions = [line for line in pools["zh"] if re.search("[吗嗎呢？]|什么|怎么|是不是", line)]
    rhotic = [line for line in pools["zh"] if re.search("|".join(ERHUA), line)]
    loans = re.findall(r"\b[a-z]{4,8}\b", " ".join(pools["en"][::10]))

    def candidate(kind: int) -> str:
        if lang == "en":
            return rng.choice(pools["en"])
        if kind == 0:
            asked = rng.choice([rng.choice(questions), rng.choice(spoken).rstrip("。！") + "吗"])
            return f"{rng.choice(spoken).rstrip('。！？')}，{asked.rstrip('。！？')}？"
        if kind == 1:
            return re.sub("|".join(ERHUA), lambda match: ERHUA[match[0]], rng.choice(rhotic))
        line = rng.choice(spoken if kind % 2 else pools["zh"])
        if kind < 4:
            units = FRONT_END.transcript(line, "zh").units
            at = rng.choice([unit.end for unit in units if unit.boundary] or [0])
            letters = "".join(rng.sample("ABCDEFGHIKLMNOPQRSTUVWX", 3))
            return (
                f"{line[:at]} {letters if rng.random() < 0.25 else rng.choice(loans)} {line[at:]}"
            )
        return line

    def novelty(line: str) -> float:
        sentence = FRONT_END.transcript(line, lang)
        if sentence.skipped or not 7 <= len(sentence.units) <= 26:
            return 0
        return sum(1 / (1 + said[u.spoken]) for u in sentence.units) / len(sentence.units)

    for kind in cycle(range(7)):
        line = max((candidate(kind) for _ in range(6)), key=novelty)
        if novelty(line):
            said.update(unit.spoken for unit in FRONT_END.transcript(line, lang).units)
            yield line


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("sentences", "styles", "out"):
        parser.add_argument(name, type=Path)
    parser.add_argument("--minutes", type=float, default=40)
    parser.add_argument("--timbre", help="make speech in this one only")
    args = parser.parse_args()

    tokenizer = json.loads(Path(hf_hub_download(MODEL, "tokenizer.json")).read_bytes())
    vocabulary = tokenizer["model"]["vocab"]
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(hf_hub_download(MODEL, "onnx/model.onnx"), options)
    styles = {p.stem: np.fromfile(p, "<f4").reshape(-1, 1, 256) for p in args.styles.glob("*.bin")}
    pools = {}
    for lang in ("zh", "en"):
        lines = (args.sentences / f"pool.{lang}.txt").read_text("utf-8").splitlines()
        pools[lang] = [line for line in lines if not re.search(r"[|\d]", line)]

    made = list(args.out.glob("*/wavs/*.flac"))
    seconds, rng = sum(soundfile.info(path).duration for path in made), random.Random(len(made))
    parts = [part for part in PARTS if args.timbre in (None, part[1])]
    scripts = {part: script(part[0], pools, rng) for part in parts}
    for index, part in enumerate(cycle(parts), len(made)):
        if seconds > 60 * args.minutes:
            break
        lang, timbre, rhythm = part
        text = next(scripts[part])
        try:
            ids = [vocabulary[c] for c in phonemes(FRONT_END.transcript(text, lang).units)]
        except (KeyError, ValueError):  # a syllable that the teacher has no spelling for
            continue
        style = np.hstack([styles[timbre][len(ids), :, :128], styles[rhythm][len(ids), :, 128:]])
        feeds = {"input_ids": np.array([[0, *ids, 0]]), "style": style, "speed": np.ones(1, "f")}
        samples = session.run(None, feeds)[0].ravel()
        corpus, name = args.out / f"{lang}-teacher", f"{timbre}_{index:05}_{round(seconds)}"
        (corpus / "wavs").mkdir(parents=True, exist_ok=True)
        soundfile.write(corpus / "wavs" / f"{name}.flac", samples.clip(-1, 1), RATE)
        with (corpus / "metadata.csv").open("a", encoding="utf-8") as file:
            print(name, timbre, text, sep="|", file=file)
        seconds += len(samples) / RATE


if __name__ == "__main__":
    main()
