"""Where in an unfinished line the cursor is."""

import re
from typing import NamedTuple

from semantic_db.syntax.lines import QUOTED, console_entries, is_blank, numbered
from semantic_db.syntax.tokens import LABEL, NAME, TEXT

_TOKEN = re.compile(
    rf'{QUOTED.pattern}|\|(?P<label>{LABEL})\Z|(?P<text>"{TEXT})\Z'
    rf"|(?P<name>{NAME})?(?P<opens>[\[({{])|(?P<closes>[\])}}])|(?P<word>{NAME})|\S"
)


class Cursor(NamedTuple):
    """In a comment or a string, both `label` and `word` are None."""

    # What has been typed of a ket that is still open, or else of a name.
    label: str | None
    word: str | None
    # The name just before the open ket.
    op: str | None
    # The innermost open bracket, and the name that touches it.
    bracket: str
    owner: str


def cursor_after(text: str) -> Cursor:
    brackets = [("", "")]
    previous = last = None
    for token in _TOKEN.finditer(text):
        previous, last = last, token
        if token["opens"]:
            brackets.append((token["opens"], token["name"] or ""))
        elif token["closes"] and len(brackets) > 1:
            brackets.pop()
    if last is None or last.end() < len(text):
        return Cursor(None, "", None, *brackets[-1])
    is_code = last.lastgroup not in ("label", "text", "comment")
    word = (last["word"] or "") if is_code else None
    return Cursor(last["label"], word, previous["word"] if previous else None, *brackets[-1])


def is_in_body(lines: list[str]) -> bool:
    """Whether the line after these belongs to a body. At a terminal, a blank line ends any."""
    if not lines or is_blank(lines[-1]):
        return False
    *_, last = console_entries(numbered("", "\n".join([*lines, "  |>"])))
    return bool(last.body)
