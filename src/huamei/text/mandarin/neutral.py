"""Syllables that lose their tone in speech. Particles such as 的 have none to begin with."""

from collections.abc import Sequence

from huamei.text.mandarin.dictionary import dictionary, word_lists
from huamei.text.mandarin.polyphones import listed
from huamei.text.mandarin.words import Word


def is_neutral(text: str, clause: Sequence[Word], index: int, at: int, reading: str) -> bool:
    """Whether the character at offset `at`, in word `index` of the clause, is said lightly."""
    word = clause[index]
    if at > word.start and listed(word, at)[0] == reading[:-1] + "5":
        return True
    if at == clause[0].start:
        return False
    lists = word_lists()
    character, before = text[at], text[at - 1]
    previous = clause[index - 1] if index else None
    if character == "不":
        return _is_light_bu(text, word, previous, at)
    if character == "一":
        return before in lists["brief_verbs"] and _is_sandwiched(text, at)
    if character in "来去" and at == word.end - 1 > word.start:
        after_verb = len(word.text) > 2 or (previous is not None and _takes_complement(previous))
        ending = word.text[-2:]
        return ending in lists["always_directional"] or (
            after_verb and ending in lists["directional"]
        )
    if character == "过" and len(word.text) == 1 and previous is not None:
        return previous.pos[0] in "va" and previous.text not in lists["crossing_verbs"]
    if word.text == "地方" and at > word.start:
        return previous is not None and previous.text[-1] in lists["before_place"]
    return is_doubled_verb(text, word, previous, at)


def is_doubled_verb(text: str, word: Word, previous: Word | None, at: int) -> bool:
    """Whether `at` is the second half of 看看 or 想想, and not of 走走停停 or 一点点."""
    character = text[at]
    if text[at - 1] != character or character not in word_lists()["brief_verbs"]:
        return False
    if at == word.start:
        return len(word.text) <= 2 and previous is not None and len(previous.text) == 1
    in_pairs = _is_pair(text[at + 1 : at + 3]) or _is_pair(text[max(at - 3, 0) : at - 1])
    return at == word.start + 1 and not in_pairs and word.pos[0] not in "mu" and word.text != "点点"


def _is_pair(text: str) -> bool:
    return len(text) == 2 and text[0] == text[1] and text[0] in word_lists()["brief_verbs"]


def _is_sandwiched(text: str, at: int) -> bool:
    """As in 看一看 and 好不好, but not in 一点一点, 不行不行, 一动不动 or 数一数二."""
    around = text[at - 1] == text[at + 1 : at + 2] != text[at]
    return (
        around
        and text[max(at - 2, 0) : at - 1] not in ("一", "不")
        and text[at + 2 : at + 3] != "二"
    )


def _takes_complement(word: Word) -> bool:
    return word.pos == "v" and word.text not in word_lists()["clause_verbs"]


def _is_light_bu(text: str, word: Word, previous: Word | None, at: int) -> bool:
    if _is_sandwiched(text, at):
        return text[at - 1] != "还"  # 还不还 is read as "still not returned"
    lists = word_lists()
    if text[at + 1 : at + 2] not in lists["complements"] or word.end > at + 3:
        return False
    if at == word.start:
        return previous is not None and len(previous.text) == 1 and _takes_complement(previous)
    verb = dictionary().entry(text[at - 1])
    three = at == word.start + 1 and len(word.text) == 3
    return three and verb is not None and verb.pos[0] in "va" and text[at - 1] not in "是有"
