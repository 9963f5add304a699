"""From an entry to a statement: its line, the body below it, and the blocks in that."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache

from semantic_db.errors import Line, ParseError, SemanticDBError
from semantic_db.limits import MAX_NESTING
from semantic_db.recursion import recursive
from semantic_db.syntax import tree
from semantic_db.syntax.lines import (
    Entry,
    block_line,
    does_nothing,
    first_column,
    is_blank,
    outline,
)
from semantic_db.syntax.literal import literal_rule, read_head
from semantic_db.syntax.tokens import ELSE, END, LABEL, PROGRAM_MARK
from semantic_db.values.labels import SELF, unescape

# No rule, string or comment, and then the line's only ket, which is no self.
_QUESTION = re.compile(rf'(?![^|]*--)([^|="]{{1,200}})\|(?!{SELF.pattern})({LABEL})>[ \t]*')


def parse(entry: Entry) -> tree.Statement:
    line = entry.line
    if rule := literal_rule(line):
        return rule
    if PROGRAM_MARK in line.text and outline(line.text) == PROGRAM_MARK:
        start = first_column(line.text)
        body = _body_below(line, PROGRAM_MARK, entry.body)
        return tree.Program(body, line, span=(start, start + len(PROGRAM_MARK)))
    if block_line(line.text):
        message = "a block must be in a body: indent it below a rule's arrow, or below a line $"
        raise _at(line, message)
    return _with_body(_cached_question(line) or parse_line(line), entry.body)


def parse_line(line: Line, start: int = 0) -> tree.Statement:
    """The line from column `start`, by the grammar alone."""
    from semantic_db.syntax import grammar

    statement: tree.Statement = grammar.parse("statement", line, start)
    return statement


def parse_body(lines: Sequence[Line]) -> tree.Body:
    code = (line for line in lines if not does_nothing(line.text))
    statements, closer = _until_closer(code, depth=0)
    if closer:
        raise _at(closer, f"this {outline(closer.text)} belongs to no block")
    return tree.Body(statements, tuple([line for line in lines if not is_blank(line.text)]))


def parse_expression(line: Line, start: int = 0) -> tree.Expression:
    """The expression that fills the line from column `start`."""
    statement = parse_line(line, start)
    if not isinstance(statement, tree.Query):
        raise ParseError("expected an expression, not a rule", line, start)
    return statement.expression


def is_operator_name(name: str) -> bool:
    """Whether a rule for this operator can be written with the name in front."""
    return read_head(name) == name


def _cached_question(line: Line) -> tree.Query | None:
    """People ask one question of many kets, so its operators are parsed only once."""
    question = _QUESTION.fullmatch(line.text)
    if not (question and (asked := _term_before_ket(question[1]))):
        return None
    end = question.end(2) + 1
    ket = tree.Ket(unescape(question[2]), span=(question.end(1), end))
    span = asked.span[0], end
    term = tree.Term("+", asked.operators, ket, span=span)
    return tree.Query(tree.Chain((term,), span=span), line, span=span)


@lru_cache(maxsize=256)
def _term_before_ket(text: str) -> tree.Term | None:
    try:
        term = tree.only_term(parse_expression(Line("", 0, text + "|>")))
    except SemanticDBError:
        return None
    return term if term and term.operand == tree.Ket("") else None


def _with_body(statement: tree.Statement, below: Sequence[Line]) -> tree.Statement:
    """Give the lines below to the rule whose arrow ends the line."""
    innermost = statement
    while isinstance(innermost, tree.Store) and innermost.body.statements:
        innermost = innermost.body.statements[0]
    if not isinstance(innermost, tree.Store):
        return statement
    # A rule inside another's line cannot have lines below it.
    lines = below if innermost is statement else ()
    return replace(innermost, body=_body_below(innermost.line, innermost.arrow, lines))


def _body_below(line: Line, opener: str, below: Sequence[Line]) -> tree.Body:
    body = parse_body(below)
    if not body.statements:
        message = f"there is no body after this {opener}; write one, indented, on the lines below"
        raise ParseError(message, line, line.text.rfind(opener))
    return body


def _until_closer(
    lines: Iterator[Line], depth: int
) -> tuple[tuple[tree.Statement, ...], Line | None]:
    """The statements up to the next `else:` or `end:` of this depth, and that line."""
    statements: list[tree.Statement] = []
    for line in lines:
        kind = block_line(line.text)
        if kind in (ELSE, END):
            return tuple(statements), line
        statements.append(_block(line, lines, depth + 1) if kind else parse(Entry(line)))
    return tuple(statements), None


@recursive
def _block(header: Line, lines: Iterator[Line], depth: int) -> tree.Block:
    from semantic_db.syntax import grammar

    if depth > MAX_NESTING:
        raise _at(header, f"blocks nest more than {MAX_NESTING} deep")
    block: tree.Block = grammar.parse("header", header)
    statements, closer = _until_closer(lines, depth)
    block = replace(block, statements=statements)
    if closer and isinstance(block, tree.If) and outline(closer.text) == ELSE:
        statements, closer = _until_closer(lines, depth)
        block = replace(block, otherwise=statements)
    if closer is None:
        raise _at(header, f"this block is never closed; add a line {END}")
    if outline(closer.text) == ELSE:
        raise _at(closer, f"this {ELSE} follows no if; only an if has one, and only one")
    return block


def _at(line: Line, message: str) -> ParseError:
    return ParseError(message, line, first_column(line.text))
