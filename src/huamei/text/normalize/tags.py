"""The HTML tags that Markdown and pasted pages hold, which are not said.

Only HTML's own names count, in lower case, so `List<T>` and `<name>` stay text.
"""

import re
from collections.abc import Iterator

from huamei.text.normalize.context import after, left, right
from huamei.text.normalize.edits import Edit, apply
from huamei.text.normalize.rules import Match, outline
from huamei.text.units import Normalized

_INLINE = "a|abbr|b|cite|code|del|em|font|i|img|ins|kbd|mark|q|ruby|s|small|span|strong|su[bp]|u"
_BLOCKS = "blockquote|br|center|d[dlt]|details|div|h[1-6r]|li|[ou]l|p|pre|summary|t[dhr]"
_BLOCKS += "|table|tbody|thead"
_TAGS = rf"""(?x)
    <!--[^<>]{{0,2000}}--> | <(?P<ruby>r[pt])>[^<>]{{0,30}}</(?P=ruby)>
  | <sup>(?P<raised>[-+]?[0-9]{{1,4}})</sup>
  | </?(?:(?P<block>{_BLOCKS})|{_INLINE})
    (?:\s+[a-z-]{{1,30}}=(?:"[^"<>]{{0,2000}}"|'[^'<>]{{0,2000}}'|[\w%#]{{1,30}})){{0,20}}[ ]?/?>
"""
_RAISED = str.maketrans("0123456789+-", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻")


def strip_tags(source: Normalized) -> Normalized:
    return apply(source, _tags(outline(source.text))) if "<" in source.text else source


def without_tags(text: str) -> str:
    return re.sub(_TAGS, " ", text) if "<" in text else text


def _tags(text: str) -> Iterator[Edit]:
    for m in re.finditer(_TAGS, text):
        if m["raised"]:
            yield *m.span(), m["raised"].translate(_RAISED)
        elif not _is_spoken_of(m):
            yield *m.span(), "; " if m["block"] else ""


def _is_spoken_of(m: Match) -> bool:
    return left(m) == "`" == right(m) or (m[0][1:-1].isalnum() and after(m, "tag"))
