"""The marks of Markdown and of plain-text books, which are not said.

A mark is known without its partner where it can be, as a pair may be split between sentences.
"""

import re
from collections.abc import Iterator

from huamei.text.normalize.edits import Edit, apply
from huamei.text.units import Normalized

MARKS = r"""(?mx)
    !?\[(?P<label>[^][\n]{0,300})\]\((?:[^()\n]|\([^()\n]{0,99}\)){1,2000}\)
  | (?<![^\s"“(])=(?P<bold>[A-Za-z][A-Za-z ']{1,60}[A-Za-z.,])=(?![\w=])
  | ^[ ]{0,12}(?: (?:>[ ]){1,6}(?![0-9.]+$) | >(?=[^\d=\s]) | \#{1,6}[ ] | ```[\w+-]{0,20}$
                | [-*+][ ](?:\[[ xX]\][ ])? ){1,4}
  | \[\^\w{1,20}\] | `+ | ~~+ | (?<![\d*])\*\*+ | (?<!\*)\*\*+(?![\d*]) | \\(?=[][*_#`.!()-])
  | (?P<line>:?---+:?|===+|\+\+\++|\#\#+|<<<+|>>>+)
"""


def strip_markdown(source: Normalized) -> Normalized:
    if set(source.text).isdisjoint("[]<>#`*+-~\\="):
        return source
    return apply(source, _marks(source.text))


def _marks(text: str, offset: int = 0) -> Iterator[Edit]:
    for m in re.finditer(MARKS, text):
        start, end = offset + m.start(), offset + m.end()
        if m.lastgroup in ("label", "bold"):
            first, last = (offset + at for at in m.span(m.lastgroup))
            yield start, first, ""
            yield from _marks(m[m.lastgroup], first)
            yield last, end, ""
        else:
            yield start, end, " " if m["line"] else ""
