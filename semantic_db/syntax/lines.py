"""Cutting text into entries: a line, with the lines below it if it opens a body."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from semantic_db.errors import Line

BLANKS = " \t\r"
PROGRAM_MARK = "$"

# The three things whose insides are not code. They mirror KET, STRING and COMMENT in the grammar.
_COMMENT = r"(?<![^ \t])(?!(?<=[^ \t] )-- (?! )(?:[^|\n]*+\|)+?[^|>\n]*+>)--.*"
# The symbol || comes first so that its second bar cannot open a ket.
QUOTED = re.compile(
    rf'(?P<either>\|\|)|(?P<ket>\|[^|>\n]*>)|(?P<string>"[^"\n]*")|(?P<comment>{_COMMENT})'
)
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


def is_blank(text: str) -> bool:
    return not text.strip(BLANKS)


def does_nothing(text: str) -> bool:
    """Whether the line is blank or a comment."""
    text = text.strip(BLANKS)
    # A file with bare carriage returns for line ends must not pass as one long comment.
    return not text or (text.startswith("--") and "\r" not in text)


def opens_body(text: str) -> bool:
    if "#=>" not in text and "!=>" not in text:
        return PROGRAM_MARK in text and outline(text) == PROGRAM_MARK
    code = outline(text)
    # `help #=>` asks about the arrow.
    return code.endswith(("#=>", "!=>")) and code[:-3].rstrip() != "help"


def continues_body(text: str) -> bool:
    """Whether, in a file, the line belongs to a body that is open."""
    return text.startswith(("  ", "\t")) or is_blank(text)


def ends_file(text: str) -> bool:
    return text.lstrip(BLANKS).startswith("exit sw")


def file_entries(lines: Iterable[Line]) -> Iterator[Entry]:
    """The entries of a file, where a body is indented."""
    head: Line | None = None
    body: list[Line] = []
    for line in lines:
        if head:
            if continues_body(line.text):
                body.append(line)
                continue
            yield Entry(head, tuple(body))
            head, body = None, []
        if ends_file(line.text):
            return
        if opens_body(line.text):
            head = line
        elif not does_nothing(line.text):
            yield Entry(line)
    if head:
        yield Entry(head, tuple(body))


def console_entries(lines: Iterable[Line]) -> Iterator[Entry]:
    """The entries typed or piped at a console.

    A body whose first line is indented ends as it does in a file, and any other at a blank line.
    """
    head: Line | None = None
    body: list[Line] = []
    for line in lines:
        if head:
            is_indented = bool(body) and continues_body(body[0].text)
            if continues_body(line.text) if is_indented else not is_blank(line.text):
                body.append(line)
                continue
            yield Entry(head, tuple(body))
            head, body = None, []
        if opens_body(line.text):
            head = line
        elif not does_nothing(line.text):
            yield Entry(line)
    if head:
        yield Entry(head, tuple(body))
