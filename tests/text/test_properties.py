"""What holds for any text at all, on seeded random ones."""

import contextlib
import os
import random
from itertools import pairwise

import pytest

from huamei.errors import TextError
from huamei.text import FrontEnd
from huamei.text.tokens import tokenize

SEEDS = range(int(os.environ.get("HUAMEI_FUZZ_SEEDS", "4")))
WORDS = """
你好 银行 哪儿 一个 不对 佢哋 嘅 單于 第 年 点 瓩 𠮷 〇 嗯 Dr. Lee U.S. the A I don’t C++
3.14 2% $5 1,234 2026-03-07 14:05 -8℃ 1. １２ ½ a@b.com https://a.b/c?d=1 #1 #2 # **
[1] ``` ² ① II. 6d. 第一章 \\frac{1}{2} $x$ &amp; w- ^_^
"""
PIECES = [
    *WORDS.split(),
    *"。，？！、：…“”（）.,?!\"'()-|<&",
    *["...", " ", " ", " ", "\n", "\n", "\r\n", "\n\n", "\n- ", "\t", "\u2028", "\u3000", "\xa0"],
    *["\0", "\ud800", "\udfff", "\u0301", "\u200d", "\ufeff", "😀", "ก", "я", "é", "İ", "ß", "ﬁ"],
]
TAGS = [
    "<s>{}</s>",
    '{}<break time="1s"/>',
    '<prosody rate="fast">{}</prosody>',
    '<lang xml:lang="yue">{}</lang>',
    '<sub alias="{}">x</sub>',
    '<phoneme ph="hao3">{}</phoneme>',
    '<say-as interpret-as="characters">{}</say-as>',
    '<say-as interpret-as="date">{}</say-as>',
    "{}",
]
FRONT_END = FrontEnd().with_entries(
    [("单于", "chan2 yu2"), ("C++", "S IY1"), ("儿", "er2"), ("年", "nian1"), ("A", "ei1 ya5")]
)


def random_text(rng, most=300):
    pieces = rng.sample(PIECES, rng.randint(1, 25))
    pieces += [chr(rng.randrange(rng.choice([0x250, 0x3400, 0x20000]))) for _ in range(2)]
    return "".join(rng.choices(pieces, k=rng.randint(0, rng.choice([4, 20, most]))))


def check(text, sentences):
    assert "".join(sentence.source for sentence in sentences) == text
    for before, after in pairwise(sentences):
        assert after.start == before.start + len(before.source)
    for found in [s.units for s in sentences], [s.skipped for s in sentences]:
        spans = [(one.start, one.end) for part in found for one in part]
        assert all(0 <= start < end <= len(text) for start, end in spans), text
        assert all(a[0] <= b[0] for a, b in pairwise(spans)), text
    for sentence in sentences:
        said = {token.unit for token in tokenize(sentence.units)}
        assert said == set(range(-1, len(sentence.units)))


@pytest.mark.parametrize("lang", ["auto", "zh", "yue", "en"])
@pytest.mark.parametrize("seed", SEEDS)
def test_any_text_is_read_the_same_however_it_is_cut(seed, lang):
    rng = random.Random(f"{seed}{lang}")
    for _ in range(20):
        text = random_text(rng)
        sentences = list(FRONT_END.sentences([text] if lang == "auto" else text, lang))
        check(text, sentences)
        cuts = sorted(rng.choices(range(len(text) + 1), k=rng.choice([3, len(text)])))
        fragments = (text[a:b] for a, b in pairwise([0, *cuts, len(text)]))
        assert list(FRONT_END.sentences(fragments, lang)) == sentences, text


@pytest.mark.parametrize("seed", SEEDS)
def test_every_letter_is_spoken_or_reported(seed):
    rng = random.Random(seed)
    blocks = [(0x61, 0x7B), (0xC0, 0x250), (0x370, 0x1000), (0x3041, 0xA000), (0x20000, 0x2A000)]
    for _ in range(25):
        letters = (chr(rng.randrange(*rng.choice(blocks))) for _ in range(rng.randint(1, 150)))
        text = "".join(letter + rng.choice(["", "", " ", "，"]) for letter in letters)
        reading = FRONT_END.read(text, rng.choice(["zh", "yue", "en"]))
        heard = {at for one in reading.units + reading.skipped for at in range(one.start, one.end)}
        lost = {char for at, char in enumerate(text) if char.isalpha() and at not in heard}
        assert lost <= {"\u037a", "\u3164"}  # a spacing accent and a blank filler


@pytest.mark.parametrize("seed", SEEDS)
def test_any_markup_or_transcript_is_read_or_refused(seed):
    rng, read = random.Random(seed), 0
    for _ in range(60):
        markup = "".join(rng.choice(TAGS).format(random_text(rng, 80)) for _ in range(3))
        with contextlib.suppress(TextError):
            if sentences := list(FRONT_END.sentences(markup, ssml=True)):
                check(markup, sentences)
                read += 1
        text = random_text(rng, 30)
        check(text, [FRONT_END.transcript(text, "auto")])
        with contextlib.suppress(TextError):
            check(text, [FRONT_END.transcript(text, "zh", "nar3 " * rng.randint(1, 4))])
    assert read
