"""Make teacher speech with Kokoro-82M, from our own readings of public-domain sentences.

    pip install --no-deps misaki ordered-set pypinyin
    python recipes/voice/teacher.py SENTENCES_DIR STYLES_DIR OUT --clips 700

It holds the timbres that ship. Run it again to go on. With onnxruntime-gpu it uses a GPU.
"""

import argparse
import json
import random
import re
from collections.abc import Iterator
from functools import cache
from importlib.resources import files
from itertools import cycle, islice
from pathlib import Path
from typing import NamedTuple

import numpy as np
import onnx
import onnxruntime
import soundfile
from huggingface_hub import hf_hub_download
from misaki.transcription import pinyin_to_ipa
from scipy import signal
from script import script

from huamei.text.tokens import tokenize
from huamei.text.units import Sentence, Unit

MODEL, RATE = "onnx-community/Kokoro-82M-v1.0-ONNX", 24000
# Half of a Kokoro style is timbre, and half is rhythm. Its Mandarin timbres have the holes of a
# low bit rate in their spectra, so each is blended with an English one.
TIMBRES = {
    "lark": ("zf_xiaoxiao", "af_heart"),
    "heron": ("zm_yunyang", "am_michael"),
    "af_heart": ("af_heart",),  # robin, under its name in the other synthetic corpora
}
PARTS = [  # speaker, language, rhythm
    ("lark", "zh", "zf_xiaoxiao"),
    ("lark", "en", "af_heart"),
    ("heron", "zh", "zm_yunyang"),
    ("af_heart", "en", "af_heart"),
    ("lark", "zh", "zf_xiaoxiao"),
    ("heron", "en", "am_michael"),
    ("af_heart", "zh", "zf_xiaoxiao"),
]
USUAL_HZ = {"af_heart": 195, "am_michael": 118}
LEAD = 2  # tokens by which Kokoro's sound runs ahead of its durations
WHISTLES = (4800, 9600)  # Hz: steady tones from Kokoro's last layer
TONES = {"˧˩˧": "↓", "˧˥": "↗", "˥˩": "↘", "˥": "→", "ɻ̩": "ɨ", "ɹ̩": "ɨ", "̯": ""}
SPELLINGS = """AA=ɑ AE=æ AH=ʌ AH0=ə AO=ɔ AW=W AY=I EH=ɛ ER=ɜɹ ER0=əɹ EY=A IH=ɪ IY=i OW=O OY=Y
UH=ʊ UW=u CH=ʧ DH=ð G=ɡ HH=h JH=ʤ NG=ŋ R=ɹ SH=ʃ TH=θ Y=j ZH=ʒ"""
ARPABET = dict(pair.split("=") for pair in SPELLINGS.split())
# Kokoro's F0 curve, times a factor and plus hertz from each frame's token. Both are smoothed.
LIFTING = """lifting (float[1, 2, n] lift, float[n, t] owners, float[1, 1, f] flat) => (lifted) {
    by_frame = MatMul (lift, owners)
    twice = Constant <value_floats = [1.0, 1.0, 2.0]> ()
    by_half_frame = Resize (by_frame, , twice)
    smooth = AveragePool <kernel_shape = [9], pads = [4, 4]> (by_half_frame)
    lowest = Constant <value_float = 50.0> ()
    voiced = Greater (flat, lowest)
    ones = Cast <to = 1> (voiced)
    both = Concat <axis = 1> (flat, ones)
    terms = Mul (both, smooth)
    rows = Constant <value_ints = [1]> ()
    lifted = ReduceSum <keepdims = 1> (terms, rows)
}"""
OWNERS, F0 = "/encoder/Cast_4_output_0", "/decoder/decoder/Unsqueeze_output_0"


class Lesson(NamedTuple):
    name: str
    speaker: str
    lang: str
    text: str
    feeds: dict[str, np.ndarray]


@cache
def weak_words() -> dict[str, str]:
    """The small words that Kokoro learned without a main stress. It drops an "I" with none."""
    lexicon = json.loads((files("misaki") / "data" / "us_gold.json").read_bytes())
    usual = {word: x if isinstance(x, str) else x["DEFAULT"] for word, x in lexicon.items()}
    weak = {word.lower(): x for word, x in usual.items() if "ˈ" not in x and not word.isupper()}
    return weak | {"i": "ˌI", "to": "tə", "the": "ðə", "a": "ɐ", "an": "ɐn"}


def ipa(unit: Unit) -> str:
    if unit.lang == "en":
        word = unit.text.lower().replace("’", "'")
        if word in weak_words() and not unit.mark and (word == "i" or not unit.text.isupper()):
            return "ði" if unit.spoken.startswith("DH IY") and word == "the" else weak_words()[word]
        stress = {"1": "ˈ", "2": "ˌ"}
        sounds = [(s, s.rstrip("012")) for s in unit.spoken.split()]
        return "".join(
            stress.get(s[-1], "") + ARPABET.get(s, ARPABET.get(b, b.lower())) for s, b in sounds
        )
    erhua = len(unit.text) > 1
    sound = "".join(pinyin_to_ipa(re.sub(r"r(?=\d)", "", unit.spoken) if erhua else unit.spoken)[0])
    for ours, theirs in TONES.items():
        sound = sound.replace(ours, theirs)
    return re.sub("[nŋ]$", "", sound) + "ɻ" if erhua else sound


def spelling(sentence: Sentence) -> list[str]:
    """Kokoro's phonemes for each unit, with the mark and space after it."""
    *words, last = [ipa(u) + u.mark + " " * (u.boundary > 0) for u in sentence.units]
    return [*words, last.strip() + "." * (not sentence.units[-1].mark)]


def lift(sentence: Sentence, words: list[str], rhythm: str) -> np.ndarray:
    """A factor and hertz for each token's pitch, since Kokoro's own questions fall.

    In Mandarin the tones keep their shapes, and the last three are raised by up to 4 semitones.
    In English a climb of 8 semitones, from the last stress, takes the place of the fall.
    """
    phonemes = "".join(words)
    places, end = np.arange(-1, len(phonemes) + 1) + LEAD, len(phonemes) - 2
    factor, hertz = np.ones(len(places)), np.zeros(len(places))
    if tokenize(sentence.units)[-1].phone == "?":
        start = len("".join(words[:-3]))
        if sentence.lang == "en":
            start = max(start, phonemes.rfind("ˈ"))
            factor = 1.0 * (places < start)
            hertz = (
                (1 - factor)
                * USUAL_HZ[rhythm]
                * 2 ** np.interp(places, [start, end + 1], [-1 / 12, 7 / 12])
            )
        else:
            factor = 2 ** np.interp(places, [start, end], [0, 4 / 12])
    return np.array([[factor, hertz]], np.float32)


def lessons(sentences: Path, styles: Path) -> Iterator[Lesson]:
    tokenizer = json.loads(Path(hf_hub_download(MODEL, "tokenizer.json")).read_bytes())
    vocabulary, rng = tokenizer["model"]["vocab"], random.Random(0)
    tables = {p.stem: np.fromfile(p, "<f4").reshape(-1, 1, 256) for p in styles.glob("*.bin")}
    scripts = {part: script(part[1], sentences, rng) for part in PARTS}
    for index, (speaker, lang, rhythm) in enumerate(cycle(PARTS)):
        sentence = next(scripts[speaker, lang, rhythm])
        try:
            words = spelling(sentence)
            ids = [vocabulary[letter] for letter in "".join(words)]
        except (KeyError, ValueError):  # a syllable that the teacher has no spelling for
            continue
        timbre = np.mean([tables[name][len(ids), :, :128] for name in TIMBRES[speaker]], 0)
        feeds = {
            "input_ids": np.array([[0, *ids, 0]]),
            "style": np.hstack([timbre, tables[rhythm][len(ids), :, 128:]]),
            "speed": np.ones(1, np.float32),
            "lift": lift(sentence, words, rhythm),
        }
        yield Lesson(f"{speaker}_{index:05}", speaker, lang, sentence.source, feeds)


def kokoro() -> onnx.ModelProto:
    """With one more input, `lift`."""
    model = onnx.load(hf_hub_download(MODEL, "onnx/model.onnx"))
    nodes, lifting = list(model.graph.node), onnx.parser.parse_graph(LIFTING)
    at = next(i for i, node in enumerate(nodes) if F0 in node.output)
    nodes[at].output[0] = "flat"
    lifting.node[0].input[1], lifting.node[-1].output[0] = OWNERS, F0
    for offset, node in enumerate(lifting.node, 1):
        model.graph.node.insert(at + offset, node)
    model.graph.input.append(lifting.input[0])
    return model


def save(lesson: Lesson, samples: np.ndarray, out: Path) -> None:
    for hz in WHISTLES:
        samples = signal.filtfilt(*signal.iirnotch(hz, hz / 20, RATE), samples)
    corpus = out / f"{lesson.lang}-teacher"
    (corpus / "wavs").mkdir(parents=True, exist_ok=True)
    soundfile.write(corpus / "wavs" / f"{lesson.name}.flac", 0.7 * samples, RATE)
    with (corpus / "metadata.csv").open("a", encoding="utf-8") as file:
        print(lesson.name, lesson.speaker, lesson.text, sep="|", file=file)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("sentences", "styles", "out"):
        parser.add_argument(name, type=Path)
    parser.add_argument("--clips", type=int, default=700)
    args = parser.parse_args()

    providers = ["CUDAExecutionProvider", "CPUExecutionProvider"]
    session = onnxruntime.InferenceSession(kokoro().SerializeToString(), providers=providers)
    made = {path.stem for path in args.out.glob("*/wavs/*.flac")}
    for lesson in islice(lessons(args.sentences, args.styles), args.clips):
        if lesson.name not in made:
            save(lesson, session.run(None, lesson.feeds)[0].ravel(), args.out)


if __name__ == "__main__":
    main()
