import pytest

from huamei.errors import TextError
from huamei.text import FrontEnd
from huamei.text.units import Delivery


def sentences(markup, lang="auto"):
    found = list(FrontEnd().sentences(markup, lang, ssml=True))
    assert "".join(sentence.source for sentence in found) == markup
    return found


def outline(markup):
    return [
        ("".join(u.text + u.mark for u in sentence.units), sentence.pause)
        for sentence in sentences(markup)
    ]


@pytest.mark.parametrize(
    ("markup", "expected"),
    [
        ('<speak><break time="1s"/>好。</speak>', [("", 1), ("好.", None)]),
        ('你好<break time="250ms"/>再见。', [("你好,", 0.25), ("再见.", None)]),
        ('好。 <break time="1s"/> <break time=".5s"/> 走<break/>', [("好.", 1.5), ("走", 0.4)]),
        ('好<break strength="strong"/>？走', [("好?", 0.7), ("走", None)]),
        ('你<break strength="none"/>好', [("你好", None)]),
        ("<p><s>你好</s><s>再见</s></p>走", [("你好", None), ("再见", None), ("走", None)]),
        ('请<prosody rate="slow">慢走</prosody>。好', [("请,", 0), ("慢走.", None), ("好", None)]),
        ("<speak>\n  你好\n\n  <x:y>再见</x:y><desc>不读</desc>\n</speak>", [("你好再见", None)]),
        ('<sub alias="世卫">W.H.O. </sub>说', [("世卫说", None)]),
        ('我用<lang xml:lang="en-US">Word</lang>写', [("我用Word写", None)]),
        ('\ufeff<?xml version="1.0" encoding="GBK"?>\n<speak>好</speak>\n', [("好", None)]),
    ],
)
def test_structure(markup, expected):
    assert outline(markup) == expected


def test_offsets_are_into_the_markup():
    markup = (
        '<speak>\r\n😀好&#x4F60;<!-- x --><![CDATA[是]]>\r\n<sub alias="世卫">WHO</sub>ก</speak>'
    )
    (sentence,) = sentences(markup)
    spans = [markup[one.start : one.end] for one in sentence.units + sentence.skipped]
    assert spans == ["好", "&#x4F60;", "是", "WHO", "WHO", "ก"]


@pytest.mark.parametrize(
    ("markup", "lang", "expected"),
    [
        ('<phoneme alphabet="pinyin" ph="yī gè">一个</phoneme>', "zh", ["yi1", "ge4"]),
        ('2<phoneme ph="hang2"> 行 </phoneme>', "zh", ["liang3", "hang2"]),
        ('<phoneme alphabet="jyutping" ph="nei5">你</phoneme>好', "zh", ["nei5", "hao3"]),
        ('<phoneme alphabet="arpabet" ph="Y AA1">Ya! Hoo</phoneme>', "en", ["Y AA1"]),
        ('<say-as interpret-as="digits">20</say-as>', "zh", ["er4", "ling2"]),
        ('<say-as interpret-as="characters">it</say-as>', "en", ["AY1", "T IY1"]),
        (
            '三<lang xml:lang="zh-HK">3</lang><lang xml:lang="en">2</lang>',
            "zh",
            ["san1", "saam1", "T UW1"],
        ),
        ('<speak xml:lang="zh-CN">三</speak>', "yue", ["san1"]),
    ],
)
def test_readings(markup, lang, expected):
    assert [u.spoken for sentence in sentences(markup, lang) for u in sentence.units] == expected


def test_a_phoneme_wins_over_the_lexicon_and_is_in_the_language_around_it():
    front_end = FrontEnd().with_entries([("银行", "yin1 hang1")])
    units = front_end.read('银<phoneme ph="xing2">行</phoneme>，银行', ssml=True).units
    assert [unit.spoken for unit in units] == ["yin2", "xing2", "yin1", "hang1"]
    assert front_end.read('佢<phoneme ph="hong4">行</phoneme>', ssml=True).units[1].lang == "yue"


def test_delivery_nests():
    markup = (
        '<voice name="b"><prosody rate="200%" pitch="+2st" volume="-6dB">一。'
        '<prosody rate="-25%" pitch="+100%" volume="default">二。</prosody></prosody></voice>三。'
    )
    assert [sentence.delivery for sentence in sentences(markup)] == [
        *[Delivery(2, 2, -6, "b"), Delivery(1.5, 14, 0, "b"), Delivery()]
    ]


def test_a_change_in_mid_sentence_keeps_the_language():
    found = sentences('我有<prosody rate="fast">OK</prosody><prosody rate="slow">5</prosody>')
    assert [sentence.normalized for sentence in found] == ["我有", "OK", "五"]


@pytest.mark.parametrize(
    ("markup", "cause"),
    [
        ("<speak>\n<p>a</s></speak>", "line 2, column 7: mismatched tag"),
        ("AT&T rocks", "&amp;"),
        ('<!DOCTYPE a [<!ENTITY b "c">]><speak>&b;</speak>', "DOCTYPE"),
        ("<p>" * 40 + "a" + "</p>" * 40, "32 deep"),
        ('<break time="31s"/>', "30 seconds"),
        ('a<break time="30s"/>' * 61, "1800 seconds"),
        ('<break time="-1s"/>', "time='-1s'"),
        ('<break time="5"/>', "500ms"),
        ('<prosody rate="0%">a</prosody>', "rate='0%'"),
        ('<prosody pitch="nan">a</prosody>', "pitch='nan'"),
        ('<lang xml:lang="fr">a</lang>', "'fr' is not spoken"),
        ('<phoneme alphabet="ipa" ph="a">a</phoneme>', "pinyin, jyutping or arpabet"),
        ('<phoneme ph="ni3">你好</phoneme>', "2 characters"),
        ('<phoneme ph="ni3"/>', "must hold"),
        ('<say-as interpret-as="song">a</say-as>', "line 1.*.*'song'"),
        ('<say-as interpret-as="date" format="q">1/2</say-as>', "format 'q'"),
        ("<sub>a</sub>", "needs the attribute alias"),
        ('<sub alias="a"><break/></sub>', "cannot stand inside"),
        ("\ud800", "surrogate"),
    ],
)
def test_a_mistake_is_named_before_anything_is_read(markup, cause):
    with pytest.raises(TextError, match=cause):
        FrontEnd().sentences(markup, ssml=True)
