"""What the teacher reads: public-domain sentences, made rich in what the recordings lack.

That is questions, erhua, English words in Chinese, short replies, and rare syllables.
"""

import random
import re
from collections import Counter
from collections.abc import Callable, Iterator
from itertools import cycle
from pathlib import Path

from huamei.text import FrontEnd
from huamei.text.units import Sentence

ERHUA = {
    "这里": "这儿",
    "那里": "那儿",
    "哪里": "哪儿",
    "一点": "一点儿",
    "有点": "有点儿",
    "一起": "一块儿",
    "小孩": "小孩儿",
    "好玩": "好玩儿",
    "门口": "门口儿",
    "一下": "一下儿",
}
CANDIDATES = 3  # for each line
LONGEST = 28  # units
FRONT_END = FrontEnd()

Kind = Callable[[], str]


def script(lang: str, folder: Path, rng: random.Random) -> Iterator[Sentence]:
    """Of a few candidates at a time, the one whose syllables or words have been said least."""
    said: Counter[str] = Counter()

    def novelty(sentence: Sentence) -> float:
        if sentence.skipped or not 2 <= len(sentence.units) <= LONGEST:
            return 0
        return sum(1 / (1 + said[unit.spoken]) for unit in sentence.units) / len(sentence.units)

    english = _pool(folder, "en")
    kinds = _english(english, rng) if lang == "en" else _mandarin(_pool(folder, "zh"), english, rng)
    for kind in cycle(kinds):
        best = max((FRONT_END.transcript(kind(), lang) for _ in range(CANDIDATES)), key=novelty)
        if novelty(best):
            said.update(unit.spoken for unit in best.units)
            yield best


def _pool(folder: Path, lang: str) -> list[str]:
    lines = (folder / f"pool.{lang}.txt").read_text("utf-8").splitlines()
    return [line for line in lines if not re.search(r"[|\d]", line)]


def _matching(pattern: str, lines: list[str], rng: random.Random) -> Kind:
    found = [line for line in lines if re.search(pattern, line)]
    return lambda: rng.choice(found)


def _english(lines: list[str], rng: random.Random) -> list[Kind]:
    plain, long = _matching(r"[.!]\W?$", lines, rng), _matching(r"^.{60,}\.$", lines, rng)
    short = _matching(r"^[\w' ]{8,40}\.$", lines, rng)
    question = _matching(r"\?\W?$", lines, rng)

    def doubt() -> str:
        return short()[:-1] + "?"

    def joined() -> str:
        return f"{short()[:-1]}, {rng.choice(['and', 'but', 'so'])} {plain()}"

    return [plain, long, question, long, joined, plain, long, doubt, long, question, joined]


def _mandarin(lines: list[str], english: list[str], rng: random.Random) -> list[Kind]:
    plain, spoken = _matching(".{12}", lines, rng), _matching("[我你啊吧了]", lines, rng)
    question = _matching("[吗嗎呢？]|什么|怎么|是不是", lines, rng)
    rhotic = _matching("|".join(ERHUA), lines, rng)
    loans = sorted(set(re.findall(r"\b[a-z]{3,9}\b", " ".join(english[::4]))))

    def bare(line: str) -> str:
        return line.rstrip("。！？")

    def asked() -> str:
        return rng.choice([bare(question()), bare(spoken()) + "吗", bare(spoken())]) + "？"

    def erhua() -> str:
        return re.sub("|".join(ERHUA), lambda match: ERHUA[match[0]], rhotic())

    def mixed() -> str:
        line = rng.choice([spoken, plain])()
        at = rng.choice(
            [u.end for u in FRONT_END.transcript(line, "zh").units if u.boundary] or [0]
        )
        letters = "".join(rng.sample("ABCDEFGHIKLMNOPQRSTUVWX", rng.randint(2, 3)))
        words = " ".join(rng.sample(loans, rng.choice([1, 1, 2])))
        return f"{line[:at]} {letters if rng.random() < 0.3 else words} {line[at:]}"

    def then(second: Kind) -> Kind:
        return lambda: f"{bare(spoken())}，{second()}"

    return [plain, mixed, asked, then(spoken), mixed, erhua, plain, then(asked), mixed, spoken]
