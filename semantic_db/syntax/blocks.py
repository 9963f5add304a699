"""Nesting the lines of a body into `if`, `while`, `for` and `sfor` blocks."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from semantic_db.errors import Line, ParseError
from semantic_db.limits import MAX_NESTING
from semantic_db.syntax import tree
from semantic_db.syntax.lines import outline

ELSE, END = "else:", "end:"
# The final colon tells a header from a call of the function with the same name.
_BLOCK_LINE = re.compile(rf"(?:if|while|s?for)\(.*\)[ \t]*:|{ELSE}|{END}")

ParseLine = Callable[[Line], tree.Statement]


def block_line(text: str) -> str | None:
    """The line's outline, if it is a header, `else:` or `end:`."""
    if ":" not in text:
        return None
    code = outline(text)
    return code if _BLOCK_LINE.fullmatch(code) else None


def nest(lines: Sequence[Line], parse_plain: ParseLine) -> tuple[tree.Statement, ...]:
    statements, closer = _until_closer(iter(lines), parse_plain, depth=0)
    if closer:
        raise _at(closer, f"this {outline(closer.text)} belongs to no block")
    return statements


def _until_closer(
    lines: Iterator[Line], parse_plain: ParseLine, depth: int
) -> tuple[tuple[tree.Statement, ...], Line | None]:
    """The statements up to the next `else:` or `end:` of this depth, and that line."""
    statements: list[tree.Statement] = []
    for line in lines:
        kind = block_line(line.text)
        if kind in (ELSE, END):
            return tuple(statements), line
        statements.append(
            _block(line, lines, parse_plain, depth + 1) if kind else parse_plain(line)
        )
    return tuple(statements), None


def _block(header: Line, lines: Iterator[Line], parse_plain: ParseLine, depth: int) -> tree.Block:
    from semantic_db.syntax.grammar import parse_header

    if depth > MAX_NESTING:
        raise _at(header, f"blocks nest more than {MAX_NESTING} deep")
    block = parse_header(header)
    statements, closer = _until_closer(lines, parse_plain, depth)
    block = replace(block, statements=statements)
    if closer and isinstance(block, tree.If) and outline(closer.text) == ELSE:
        statements, closer = _until_closer(lines, parse_plain, depth)
        block = replace(block, otherwise=statements)
    if closer is None:
        raise _at(header, f"this block is never closed; add a line {END}")
    if outline(closer.text) == ELSE:
        raise _at(closer, f"this {ELSE} follows no if; only an if has one, and only one")
    return block


def _at(line: Line, message: str) -> ParseError:
    error = ParseError(message)
    error.locate(line)
    return error
