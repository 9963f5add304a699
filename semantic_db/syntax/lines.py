"""Cutting text into entries: a line, with the lines below it if it opens a body."""

import re
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import NamedTuple

from semantic_db.errors import Line
from semantic_db.limits import MAX_TOKENS
from semantic_db.syntax import tokens
from semantic_db.syntax.tokens import COMMENT, ELSE, END, KET, PROGRAM_MARK, STORE_ARROWS, STRING

BLANKS = " \t\r"

# The three things whose insides are not code. || comes first so that its second bar opens no ket.
QUOTED = re.compile(rf"(?P<either>\|\|)|(?P<ket>{KET})|(?P<string>{STRING})|(?P<comment>{COMMENT})")
_STORE_ARROW = re.compile(tokens.any_of(*STORE_ARROWS))
# The final colon tells a header from a call of the function with the same name.
_BLOCK_LINE = re.compile(
    rf"{tokens.any_of(*tokens.CONDITION_OPENERS, *tokens.LOOP_OPENERS)}.*\)[ \t]*:|{ELSE}|{END}"
)
_ROUGH_TOKEN = rf"{QUOTED.pattern}|[0-9]++\.[0-9]++|\w++|\S"
_OUTLINES = {"either": "||", "ket": "|>", "string": '""', "comment": ""}


class Entry(NamedTuple):
    line: Line
    body: tuple[Line, ...] = ()


def numbered(source: str, text: str) -> Iterator[Line]:
    """The lines of a text. Only a line feed ends one; carriage returns before it are dropped."""
    for number, line in enumerate(text.split("\n"), 1):
        yield Line(source, number, line.rstrip("\r"))


def outline(text: str) -> str:
    """The line's code: trimmed, with its kets and strings emptied and its comment removed."""
    return QUOTED.sub(lambda match: _OUTLINES[str(match.lastgroup)], text).strip(BLANKS)


def without_comment(text: str) -> str:
    return QUOTED.sub(lambda match: "" if match["comment"] else match[0], text).strip(BLANKS)


def has_too_many_tokens(text: str) -> bool:
    return len(text) > MAX_TOKENS and any(islice(re.finditer(_ROUGH_TOKEN, text), MAX_TOKENS, None))


def first_column(text: str) -> int:
    """Where the text starts, past any blanks."""
    return len(text) - len(text.lstrip(BLANKS))


def is_blank(text: str) -> bool:
    return not text.strip(BLANKS)


def does_nothing(text: str) -> bool:
    """Whether the line is blank or a comment."""
    text = text.strip(BLANKS)
    # A file with bare carriage returns for line ends must not pass as one long comment.
    return not text or (text.startswith("--") and "\r" not in text)


def opens_body(text: str) -> bool:
    if not _STORE_ARROW.search(text):
        return PROGRAM_MARK in text and outline(text) == PROGRAM_MARK
    code = outline(text)
    # `help #=>` asks about the arrow.
    return code.endswith(STORE_ARROWS) and code[:-3].rstrip() != "help"


def block_line(text: str) -> str | None:
    """The line's outline, if it is a header, `else:` or `end:`."""
    if ":" not in text:
        return None
    code = outline(text)
    return code if _BLOCK_LINE.fullmatch(code) else None


def continues_body(text: str) -> bool:
    """Whether, in a file, the line belongs to a body that is open."""
    return text.startswith(("  ", "\t")) or is_blank(text)


def ends_file(text: str) -> bool:
    return text.lstrip(BLANKS).startswith(tokens.EXIT)


def file_entries(lines: Iterable[Line]) -> Iterator[Entry]:
    """The entries of a file, where a body is indented."""
    return _entries(lines, is_file=True)


def console_entries(lines: Iterable[Line]) -> Iterator[Entry]:
    """The entries typed or piped at a console.

    A body whose first line is indented ends as it does in a file, and any other at a blank line.
    """
    return _entries(lines, is_file=False)


def _entries(lines: Iterable[Line], is_file: bool) -> Iterator[Entry]:
    head: Line | None = None
    body: list[Line] = []
    for line in lines:
        if head:
            first = body[0].text if body else line.text
            is_indented = is_file or (first.startswith((" ", "\t")) and not is_blank(first))
            if continues_body(line.text) if is_indented else not is_blank(line.text):
                body.append(line)
                continue
            yield Entry(head, tuple(body))
            head, body = None, []
        if is_file and ends_file(line.text):
            return
        if opens_body(line.text):
            head = line
        elif not does_nothing(line.text):
            yield Entry(line)
    if head:
        yield Entry(head, tuple(body))
