"""Tone sandhi: 一, 不 and runs of third tones."""

from collections.abc import Sequence
from itertools import pairwise

from huamei.text.mandarin.dictionary import word_lists
from huamei.text.mandarin.words import Word, main_joint

# How loosely two words are joined. Joints inside a word are below zero.
_CLITIC, _FOOT, _LEANING, _TRAILING, _LOOSE = range(5)
_PHRASE = 4  # syllables on each side of a joint before a speaker may break there


def bu(following: str) -> str:
    """不 before the syllable `following`, which is "" at the end of a clause."""
    return "bu2" if following.endswith("4") else "bu4"


def yi(text: str, word: Word, at: int, following: str) -> str:
    """The 一 at offset `at`: yi1 as a number or at the end of a word, and otherwise yi2 or yi4."""
    if not following or following.endswith("5") or _is_plain_yi(text, word, at):
        return "yi1"
    return "yi2" if following.endswith("4") else "yi4"


def _is_plain_yi(text: str, word: Word, at: int) -> bool:
    lists = word_lists()
    numerals = lists["numerals"]
    before, after = text[max(at - 3, 0) : at], text[at + 1 : at + 6]
    left, right = before[-1:], after[:1]
    if left == "第" or right in numerals:
        return True
    if right in lists["magnitudes"]:  # 一百 and 三万一千, but 十一万 and 零点一亿
        return left in ("十", "点") or (left == "零" and right in "万亿")
    if right == "点" and _is_decimal(after[1:]):
        return True
    if left in lists["pointers"]:
        return False
    if _ends_number(before, right, word, at) or left + right == "月日":
        return True
    if right in ("到", "至", "比") and after[1:2] in numerals | {"两"}:
        return True
    if any(after[:size] in lists["after_plain_yi"] for size in range(1, 5)):
        return not any(phrase in f"{before}一{after}" for phrase in lists["not_plain_yi"])
    if at == word.start or (left in lists["determiners"] and right != "性"):
        return False
    return at == word.end - 1 or (left + "一" in lists["ending_in_yi"] and at == word.start + 1)


def _ends_number(before: str, right: str, word: Word, at: int) -> bool:
    """Whether what stands before 一 makes it a digit or a name: 十一, 三点一, 二比一, 星期一."""
    lists = word_lists()
    left, in_number = before[-1:], before[-2:-1] in lists["numerals"]
    opens_word = at == word.start < word.end - 1
    if opens_word and word.pos[0] not in "mq":  # 下周一定
        return False
    if left == "一":  # 二零一一年, but 唯一一个
        return in_number or at > word.start
    if left in lists["numerals"] or (in_number and left in "点比" and right not in "点刻"):
        return True
    return not opens_word and any(before[-size:] in lists["before_plain_yi"] for size in (1, 2))


def _is_decimal(after_point: str) -> bool:
    """Whether what follows 一点 is the digits of a decimal, or the minutes of a time."""
    return after_point[:1] in word_lists()["numerals"] and after_point[:2] not in ("一点", "一滴")


def third_tones(clause: Sequence[Word], thirds: set[int], suffixes: set[int]) -> set[int]:
    """Which of the third tones at the offsets `thirds` rise to a second tone.

    The rule works outwards from the tightest joint, and a tone that has risen no longer raises
    the one before it. So [演讲]稿 is 2 2 3, and 小[雨伞] is 3 2 3. The erhua `suffixes` among
    `thirds` are no syllables: each rises with the one that it is part of.
    """
    joints: list[tuple[int, int]] = []  # looseness, and the offset of the syllable after it
    for word in clause:
        if any(at - 1 in thirds and at in thirds for at in range(word.start + 1, word.end)):
            joints += _inner_joints(word.text, word.start, word.pos, -1)
    for index, (left, right) in enumerate(pairwise(clause)):
        if right.start in thirds and right.start - 1 in thirds and not _breaks(clause, index):
            joints.append((_looseness(left, right), right.start))
    risen: set[int] = set()
    for _, at in sorted(joints):
        if at - 1 in thirds and at in thirds and at not in risen and at not in suffixes:
            risen.add(at - 2 if at - 1 in suffixes else at - 1)
    return risen


def _inner_joints(word: str, start: int, pos: str, looseness: int) -> list[tuple[int, int]]:
    if len(word) < 2:
        return []
    # A corrected span can be of any length; halving keeps a long one cheap.
    joint = main_joint(word, pos) if len(word) <= 8 else len(word) // 4 * 2
    return [
        (looseness, start + joint),
        *_inner_joints(word[:joint], start, "", looseness - 1),
        *_inner_joints(word[joint:], start + joint, "", looseness - 1),
    ]


def _looseness(left: Word, right: Word) -> int:
    lists = word_lists()
    if len(left.text) > 1:
        return _TRAILING if len(right.text) == 1 else _LOOSE
    if len(right.text) > 1:
        return _LEANING
    if left.text in lists["proclitics"] or right.text in lists["pronouns"]:
        return _CLITIC
    return _FOOT


def _breaks(clause: Sequence[Word], index: int) -> bool:
    """Whether a phrase is likely to end after word `index`, which stops the sandhi."""
    left, right = clause[index], clause[index + 1]
    before, after = left.end - clause[0].start, clause[-1].end - right.start
    if left.pos in ("f", "s") and right.pos[0] in "vdp":  # 房间里 | 有两个人
        return before > 2 and after >= _PHRASE
    if len(left.text) == 1:
        return False
    if left.pos == "c":
        return after >= _PHRASE
    opens_phrase = right.pos[0] in "pcdr" or (right.pos[0] == "v" and left.pos[0] in "nrts")
    return opens_phrase and left.pos[0] not in "vdp" and min(before, after) >= _PHRASE
