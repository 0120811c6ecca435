"""Text as books and language models lay it out."""

import pytest

from huamei.text import FrontEnd

FRONT_END = FrontEnd()


def heard(text):
    """The words, with a comma at each mark within a sentence and ‖ between sentences."""
    sentences = []
    for sentence in FRONT_END.sentences(text):
        assert not sentence.skipped
        words = (
            (f" {unit.text} " if unit.lang == "en" else unit.text) + "," * bool(unit.mark)
            for unit in sentence.units
        )
        sentences.append(" ".join("".join(words).split()).replace(" ,", ",").rstrip(","))
    return "‖".join(filter(None, sentences))


CHINESE_BOOKS = [
    ("第1章　渡口\n　　天亮了。", "第一章,渡口‖天亮了"),
    ("第一千零二章 归来\n那天很冷。", "第一千零二章,归来‖那天很冷"),
    ("卷一·少年游", "卷一,少年游"),
    ("　　他一个人回到了家\n　　母亲正在灯下做饭。", "他一个人回到了家‖母亲正在灯下做饭"),
    ("他走了\n＊　＊　＊\n天亮了。", "他走了‖天亮了"),
    ("他一个人慢慢地走了\n＊ * ＊\n天亮了。", "他一个人慢慢地走了‖天亮了"),
    ("他叹了口气①。不值得[1]。是吗？²", "他叹了口气‖不值得‖是吗"),
    ("答案选②。面积是5米²。", "答案选,二‖面积是五米的平方"),
    ("“我先说。\n“再说一句。”\n他走了。好。", "我先说‖再说一句‖他走了‖好"),
    ("佢唔敢出聲[註1]。", "佢唔敢出聲"),
]
ENGLISH_BOOKS = [
    ('He paid.[1] "Go," I said.² So he went.† Good.', "He paid‖Go, I said‖So he went‖Good"),
    ("It was most extra-\nordinary and well-\nknown.", "It was most extraordinary and well known"),
    ("A =bold= and _quiet_ man [Pg 12]came.", "A bold and quiet man came"),
    (
        "Mr. Thos. Gray paid 3s. 6d. for it.",
        "Mister Thomas Gray paid three shillings and six pence for it",
    ),
    ("Louis XIV. was king.", "Louis the fourteenth was king"),
    ("It is 3 in. wide. It is in. Good.", "It is three inches wide‖It is in‖Good"),
    ("See vol. ii. and chap. iv. now.", "See volume two and chapter four now"),
    ("BOOK I\n\nI.\n\nChapter 3 The Ferry", "BOOK one‖one‖Chapter three, The Ferry"),
    ("I. The Crossing\nII. A Letter\nIV. Home", "one, The Crossing‖two, A Letter‖four, Home"),
    ("I. M. Pei read the book I wrote.", "I M Pei read the book I wrote"),
    ("HENRY VIII", "HENRY the eighth"),
]
ASSISTANTS = [
    ("1️⃣ 先备份\n2️⃣ 再升级", "一,先备份‖二,再升级"),
    ("✅ 已经备份了全部文件\n✅ 已经升级了系统。", "已经备份了全部文件‖已经升级了系统"),
    ("Pick one:\na. the first\nb) the second", "Pick one‖a, the first‖b, the second"),
    (
        "**Cost:** it is low for all the plans we saw\n**Speed:** good",
        "Cost, it is low for all the plans we saw‖Speed, good",
    ),
    ("### 2.1 小结", "二点一,小结"),
    ("```python\nimport os\nimport sys\n```\nThat is\nall.", "import os‖import sys‖That is all"),
    ("| 甲<br>乙 | 丙 |", "甲,乙,丙"),
    ("Tom &amp; Ann&nbsp;left.", "Tom and Ann left"),
    ("\x1b[32mAll done\x1b[0m", "All done"),
    ("据报道【3:0†source】，他来了。", "据报道,他来了"),
    (r"面积是$\pi r^{2}$，即\(\frac{1}{2}\)。", "面积是派 R 的平方,即二分之一"),
    (
        r"So $$\sqrt{x} \le \frac{a}{b}$$",
        "So the square root of x less than or equal to A divided by B",
    ),
    ("It is $5 or $10, not $x$.", "It is five dollars or ten dollars, not x"),
    (r"Open C:\times now", "Open C colon backslash times now"),
]
PAGES = [
    ("他说<b>不行。</b>我就走了。", "他说不行‖我就走了"),
    ("<h1>渡口</h1><p>天亮了。</p>\n<p>他走了。</p>", "渡口,天亮了‖他走了"),
    ("<p>He left.</p><p>She stayed.</p>", "He left, She stayed"),
    ("<ul><li>Tea</li><li>Milk</li></ul>", "Tea, Milk"),
    ('See <a href="https://a.example/b?c=1" target=_blank>this</a> page.', "See this page"),
    ('有3个。<span style="font weight is bold and big">5</span>', "有三个‖五"),
    ("Look<img src='a.png' /> here<!-- to do --> un<i>happy</i> man.", "Look here unhappy man"),
    ("x<sup>2</sup> is large, he said<sup>12</sup>.", "X squared is large, he said"),
    ("<ruby>汉<rp>(</rp><rt>hàn</rt><rp>)</rp></ruby>字", "汉字"),
    ("Use `<div>` or the <span> tag.", "Use div or the span tag"),
    ("請用<span>標籤。", "請用 span 標籤"),
    ("Type &lt;table&gt; or <name> now.", "Type table or name now"),
    ("If x<a and b>c, stop.", "If x is less than a and b is greater than c, stop"),
]
DOCUMENTS = CHINESE_BOOKS + ENGLISH_BOOKS + ASSISTANTS + PAGES


@pytest.mark.parametrize(("text", "expected"), DOCUMENTS)
def test_what_is_heard(text, expected):
    assert heard(text) == expected
    assert heard(text.replace("\n", "\r\n")) == expected


@pytest.mark.parametrize("text", [text for text, _ in DOCUMENTS])
def test_fragments_give_the_same_sentences(text):
    assert list(FRONT_END.sentences(iter(text))) == list(FRONT_END.sentences([text]))
