"""Train the model that picks Cantonese readings by context (under a minute).

    python recipes/cantonese_context.py HKCANCOR_FOLDER CPP/dev.sent G2PL/train.sent

The vernacular half learns from HKCanCor. The written half learns from Mandarin polyphone sets,
where the Mandarin reading settles the Cantonese one. Both also learn from our own phrases.
"""

import argparse
from collections import Counter, defaultdict
from pathlib import Path

from cantonese_corpus import RECIPE_DATA, annotated, by_character, from_pinyin, hkcancor, merged
from classifier import Example, train

from huamei.text.cantonese.context import VERNACULAR, WRITTEN, places
from huamei.text.cantonese.words import DATA, fold, segment, standard

# HKCanCor's own spellings, and how people commonly write the same syllables.
RESPELT = {
    "喇laa1": "啦",
    "嚹laa3": "喇",
    "啊aa3": "呀",
    "𡃉gaa3": "㗎",
    "嗎maa3": "嘛",
    "哩ni1": "呢",
    "來lai4": "嚟",
    "重zung6": "仲",
    "噉gam2": "咁",
    "下haa5": "吓",
}
MISLEADING = "喇呀㗎"  # HKCanCor keeps each for one tone, which is not the one that writers mean
MERGED = "只干吓斗几后面系发"  # simplified characters that stand for several, with other readings
SHARED_WEIGHT = 0.3  # of an example in the other register


def conversations(folder):
    """Each utterance as transcribed, as commonly spelt, and in simplified characters."""
    for utterance in hkcancor(folder, held_out=False):
        text, labels = by_character(utterance)
        yield text, {at: x for at, x in labels.items() if text[at] not in MISLEADING}
        common = "".join(RESPELT.get(c + labels.get(at, ""), c) for at, c in enumerate(text))
        yield common, labels
        simple = fold(standard(text))
        if labels := {at: x for at, x in labels.items() if simple[at] in MERGED}:
            yield simple, labels


def from_mandarin(path):
    table = from_pinyin()
    pinyins = path.with_suffix(".lb").read_text("utf-8").split()
    for line, pinyin in zip(path.read_text("utf-8").splitlines(), pinyins, strict=True):
        before, character, after = line.split("▁")
        if jyutping := table.get(character, {}).get(pinyin):
            yield before[-10:] + character + after[:10], {len(before[-10:]): jyutping}


def labelled_words(text, labels, *, whole):
    """(spelling, place, reading) for each word with a label, or with all its labels if `whole`."""
    text = standard(text)
    words = segment(text)
    for word, place in zip(words, places(text, words), strict=True):
        usual = word.reading.split()
        said = [labels.get(place.start + i) for i in range(len(word.spelling))]
        if len(usual) == len(said) and (all(said) if whole else any(said)):
            pairs = zip(said, usual, strict=True)
            reading = " ".join(u if not s or merged(s) == merged(u) else s for s, u in pairs)
            typed = text[place.start]
            yield typed if len(said) == 1 and typed in MERGED else word.spelling, place, reading


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("hkcancor", type=Path)
    parser.add_argument("mandarin", type=Path, nargs="+")
    args = parser.parse_args()

    cases = []  # (register, weight, spelling, place, reading)
    for text, labels in conversations(args.hkcancor):
        cases += [(VERNACULAR, 0.5, *case) for case in labelled_words(text, labels, whole=True)]
    for path in args.mandarin:
        for text, labels in from_mandarin(path):
            found = labelled_words(text, labels, whole=False)
            cases += [(WRITTEN, 1, *case) for case in found if len(case[0]) == 1]
    for style, text, labels in annotated(RECIPE_DATA / "cantonese_examples.txt"):
        cases += [(style, 3, *case) for case in labelled_words(text, labels, whole=False)]

    counts, usual = defaultdict(Counter), {}
    for style, weight, spelling, place, reading in cases:
        counts[style, spelling][reading] += weight
        usual[spelling] = place.words[place.position].reading
    choices = {}
    for (style, spelling), seen in counts.items():
        least = max(2, seen.total() / 200)
        choices[style, spelling] = {reading for reading, n in seen.items() if n >= least}
    for spelling in usual:
        written = choices.get((WRITTEN, spelling), set())
        choices.setdefault((VERNACULAR, spelling), set()).update(written, [usual[spelling]])
    choices = {
        (style, spelling): sorted(labels)
        for (style, spelling), labels in choices.items()
        if labels - {usual[spelling]}
    }

    examples = []
    for source, weight, spelling, place, reading in cases:
        for style in (WRITTEN, VERNACULAR):
            labels = choices.get((style, spelling), [])
            if len(labels) > 1 and reading in labels:
                features = place.features(f"{style} {spelling}")
                share = 1 if style == source else SHARED_WEIGHT
                examples.append(Example(features, labels, reading, place.votes(), weight * share))
    model = train(examples, epochs=10, dropout=0.2, max_weights=90_000)
    model.save(DATA / "context.npz")
    rows = sorted("\t".join([" ".join(name), *labels]) for name, labels in choices.items())
    (DATA / "choices.tsv").write_text("\n".join(rows) + "\n", "utf-8")
    print(f"{len(choices)} words, {len(examples)} examples, {len(model.keys)} weights")


if __name__ == "__main__":
    main()
