"""E-mail addresses, URLs, file names and paths."""

import re

from huamei.text.normalize.context import cues, left, right
from huamei.text.normalize.rules import DIGIT, END, LETTER, Match, Said, rule
from huamei.text.normalize.tables import column
from huamei.text.normalize.words import Words

HOST = r"(?:[A-Za-z0-9][\w-]{0,62}\.){1,8}(?P<ending>[A-Za-z][A-Za-z0-9]{0,11})\b"
PATH = r"[\w/.?=&%#:~+@-]*[\w/]"


def _address(m: Match, say: Words, is_numeric: bool = False) -> Said:
    """Say each mark and digit, and spell the pieces that are not words."""
    said = {}
    for piece in re.finditer(r"[A-Za-z]+|[0-9]+|.", m[0]):
        text, span = piece[0], (m.start() + piece.start(), m.start() + piece.end())
        is_country = len(text) == 2 and m.string[span[0] - 1 : span[0]] == "."
        if text.isdigit():
            said[span] = say.digits(text) if is_numeric else say.code(text)
        elif not text.isalpha():
            said[span] = column("marks", say.lang)[text]
        elif len(text) == 1 or is_country or set(text.lower()).isdisjoint("aeiouy"):
            said[span] = say.letters(text)
    return said


@rule(DIGIT + LETTER, rf"[\w.+&%-]{{1,64}}@{HOST}(?:/{PATH})?", needs="@")
def email(m: Match, say: Words) -> Said:
    """
    en li_na88@mail.cn -> li underscore na eight eight at mail dot C N
    zh 发到help@163.com -> 发到help at幺六三点com
    """
    return _address(m, say)


@rule(LETTER, rf"[A-Za-z]{{2,10}}://{PATH}|[A-Z]:\\[\w\\.-]*\w", needs=":")
def url(m: Match, say: Words) -> Said:
    r"""
    en See http://example.org/a. -> See H T T P colon slash slash example dot org slash A.
    en C:\Users -> C colon backslash Users
    yue 去http://gov.hk睇 -> 去H T T P冒號斜線斜線gov點H K睇
    """
    return _address(m, say)


@rule(DIGIT + LETTER, HOST, needs=".")
def domain(m: Match, say: Words) -> Said:
    """A host or file name, known by its ending.

    en www.example.com/faq?id=7 -> W W W dot example dot com slash faq question mark id equals seven
    en open notes.txt -> open notes dot T X T
    zh 上12306.cn买票 -> 上幺二三零六点C N买票
    """
    ending = m["ending"]
    known = not cues("ending").isdisjoint([ending.lower(), *m[0].split(".")[1:]])
    if not m[0].lower().startswith("www.") and (not known or ending.istitle()):
        return None
    return _address(re.compile(rf"(?a){HOST}(?:[/:]{PATH})?").match(m.string, m.start()) or m, say)


@rule(".", r"\.(?=[A-Za-z_]{2})")
def member(m: Match, say: Words) -> Said:
    """The dot of a name in code, and not a full stop that lacks its space.

    en os.path.join() reads .env -> os dot path dot join() reads dot env
    en Wait...what? It ended.Then -> Wait...what? It ended.Then
    """
    earlier, later = left(m, 24), right(m, 24)
    opens = earlier[-1:] in ("", " ", "/") and (later[0].islower() or later[1].isupper())
    is_chained = re.search(r"[a-z]\.\w+$", earlier) or re.match(r"(?a)\w+(?:\(|\.[a-z]|_)", later)
    is_member = re.search(r"(?a)[\w)]$", earlier) and later[0].islower() and is_chained
    return (
        column("marks", say.lang)["."]
        if (opens and ". " not in earlier[-2:]) or is_member
        else None
    )


@rule("/~", r"~?(?:/[A-Za-z.][\w.-]{0,63}){2,16}(?<!\.)", needs="/")
def path(m: Match, say: Words) -> Said:
    """
    en in /usr/bin -> in slash usr slash bin
    """
    return None if left(m).isascii() and left(m).isalnum() else _address(m, say)


@rule(DIGIT, rf"\d{{1,3}}(?:\.\d{{1,3}}){{3}}(?::\d{{2,5}}|/\d\d?)?{END}", needs=".")
def ip_address(m: Match, say: Words) -> Said:
    """
    zh 192.168.0.1:80 -> 一九二点一六八点零点一冒号八零
    en 10.0.0.1 -> one zero dot zero dot zero dot one
    """
    return _address(m, say, is_numeric=True)
