"""Two texts as an HTML table, side by side, with what differs highlighted."""

import re
from collections.abc import Iterator
from difflib import SequenceMatcher
from html import escape
from itertools import zip_longest

_TOKEN = re.compile(r"\w+|\s+|.")
_LONGEST_MARKED_LINE = 2000
"""Matching takes quadratic time."""


def _marked(left: str, right: str) -> tuple[str, str]:
    if max(len(left), len(right)) > _LONGEST_MARKED_LINE or not (left and right):
        return escape(left), escape(right)
    a, b = _TOKEN.findall(left), _TOKEN.findall(right)
    sides = ["", ""]
    for tag, a_start, a_end, b_start, b_end in SequenceMatcher(None, a, b).get_opcodes():
        for side, tokens in enumerate((a[a_start:a_end], b[b_start:b_end])):
            text = escape("".join(tokens))
            sides[side] += text if tag == "equal" or not text.strip() else f"<mark>{text}</mark>"
    return sides[0], sides[1]


def _rows(left: list[str], right: list[str]) -> Iterator[str]:
    # One more loop indents all that follows, which should not hide that it is the same.
    matcher = SequenceMatcher(None, [*map(str.strip, left)], [*map(str.strip, right)])
    for tag, a_start, a_end, b_start, b_end in matcher.get_opcodes():
        for a, b in zip_longest(left[a_start:a_end], right[b_start:b_end], fillvalue=""):
            if tag == "equal":
                yield f"<tr><td>{escape(a)}</td><td>{escape(b)}</td></tr>"
            else:
                cells = zip(("theirs", "ours"), _marked(a, b), strict=True)
                row = (f'<td class="{side if text else "gap"}">{text}</td>' for side, text in cells)
                yield f"<tr>{''.join(row)}</tr>"


def side_by_side(headings: tuple[str, str], left: str, right: str) -> str:
    head = "".join(f"<th>{escape(heading)}</th>" for heading in headings)
    rows = "\n".join(_rows(left.splitlines(), right.splitlines()))
    return f'<table class="diff"><tr>{head}</tr>\n{rows}</table>'
