"""Accuracy and speed of the Cantonese reader, beside ToJyutping and canto-hk-g2p.

pip install ToJyutping canto-hk-g2p
python benchmarks/cantonese.py HKCANCOR_FOLDER SENTENCES.txt
"""

import argparse
import subprocess
import sys
import time
from collections import Counter, defaultdict
from importlib import import_module
from pathlib import Path

sys.path.append(str(Path(__file__).parents[1] / "recipes"))

from cantonese_corpus import annotated, by_character, hkcancor

from huamei.text.cantonese import read
from huamei.text.scripts import to_simplified
from huamei.text.units import Normalized

START_UP = """
import sys, time, numpy, psutil
from huamei.text.units import Normalized
process = psutil.Process()
memory, start = process.memory_info().rss, time.process_time()
from huamei.text.{} import read
read(Normalized(sys.argv[1], []))
seconds, memory = time.process_time() - start, process.memory_info().rss - memory
print(f"import and first sentence, after NumPy: {{seconds * 1e3:.0f}} ms, {{memory / 1e6:.0f}} MB")
"""
FIRST = {"cantonese": "佢聽日會去銀行。", "english": "Please record the zorbulent meeting."}


def report_speed(package, sentences):
    """CPU time, so that other work on the machine matters little."""
    subprocess.run([sys.executable, "-c", START_UP.format(package), FIRST[package]], check=True)
    reader = import_module(f"huamei.text.{package}").read
    for name in "new text", "text seen before":
        start = time.process_time()
        units = [unit for text in sentences for unit in reader(Normalized(text, []))]
        seconds = time.process_time() - start
        syllables = sum(character.isdigit() for unit in units for character in unit.spoken)
        print(f"{name}: {seconds / syllables * 1e6:.0f} µs a syllable")


def readers():
    """Each gives the reading at each offset of a text."""
    import ToJyutping
    from canto_hk_g2p import Pipeline

    pipeline = Pipeline()

    def canto_hk_g2p(text):
        found, at = {}, 0
        for word, (reading, *_), *_ in pipeline.convert_candidates(text):
            if (start := text.find(word, at)) >= 0 and len(reading.split()) == len(word):
                found.update(enumerate(reading.split(), start))
                at = start + len(word)
        return found

    return {
        "huamei": lambda text: {unit.start: unit.spoken for unit in read(Normalized(text, []))},
        "ToJyutping": lambda text: dict(
            enumerate(r for _, r in ToJyutping.get_jyutping_list(text))
        ),
        "canto-hk-g2p": canto_hk_g2p,
    }


def score(name, cases, systems, show):
    total, results = sum(len(labels) for _, labels in cases), []
    for system, reader in systems.items():
        errors = Counter()
        for text, labels in cases:
            said = reader(text)
            errors.update(
                f"{text[at]} {said.get(at)} for {label}"
                for at, label in labels.items()
                if said.get(at) not in label.split("/")
            )
        results.append(f"{system} {1 - errors.total() / total:.1%}")
        if show and system == "huamei":
            print(" ", errors.most_common(40))
    print(f"{name} ({total} syllables): {', '.join(results)}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("hkcancor", type=Path)
    parser.add_argument("sentences", type=Path, help="text to time and compare the readers on")
    parser.add_argument("--errors", action="store_true", help="print the commonest misreadings")
    args = parser.parse_args()
    sentences = args.sentences.read_text("utf-8").splitlines()[:3000]
    report_speed("cantonese", sentences)

    systems, sets = readers(), defaultdict(list)
    sets["HKCanCor, held out"] = list(map(by_character, hkcancor(args.hkcancor, held_out=True)))
    for section, *case in annotated(Path(__file__).with_name("data") / "cantonese_written.txt"):
        sets[section].append(case)
    for name, cases in sets.items():
        score(name, cases, systems, args.errors)
        simplified = [(to_simplified(text), labels) for text, labels in cases]
        score(f"{name}, simplified", simplified, systems, False)
    theirs = [(text, systems["ToJyutping"](text)) for text in sentences]
    cases = [(text, {at: r for at, r in said.items() if r}) for text, said in theirs]
    del systems["ToJyutping"]
    score("agreement with ToJyutping", cases, systems, args.errors)


if __name__ == "__main__":
    main()
