"""From an entry to a statement."""

import re
import textwrap
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache

from semantic_db.errors import Line, ParseError, SemanticDBError
from semantic_db.syntax.blocks import block_line, nest
from semantic_db.syntax.lines import BLANKS, PROGRAM_MARK, Entry, does_nothing, is_blank, outline
from semantic_db.syntax.literal import literal_rule, read_head
from semantic_db.syntax.tree import (
    Body,
    Chain,
    Expression,
    Ket,
    Operator,
    Program,
    Query,
    Statement,
    Store,
    Term,
    only_term,
)

_INDENT = re.compile(r"^[ \t]+", re.MULTILINE)
# No rule, string or comment, and then the line's only ket, with no escape or self in it.
_QUESTION = re.compile(r'(?![^|]*--)([^|="]{1,200})\|(?!__?self)([^|><\n]*)>[ \t]*')


def parse(entry: Entry) -> Statement:
    line = entry.line
    if rule := literal_rule(line):
        return rule
    if PROGRAM_MARK in line.text and outline(line.text) == PROGRAM_MARK:
        return Program(_body_below(line, PROGRAM_MARK, entry.body), line)
    if block_line(line.text):
        message = "a block must be in a body: indent it below a rule's arrow, or below a line $"
        raise ParseError(message, line, len(line.text) - len(line.text.lstrip(BLANKS)))
    return _with_body(_parse_line(line), entry.body)


def parse_body(lines: Sequence[Line]) -> Body:
    code = [line for line in lines if not does_nothing(line.text)]
    statements = nest(code, lambda line: parse(Entry(line)))
    text = "\n".join(line.text.rstrip(BLANKS) for line in lines if not is_blank(line.text))
    text = _INDENT.sub(lambda indent: indent[0].expandtabs(4), text)
    return Body(statements, textwrap.dedent(text))


def parse_expression(line: Line, start: int = 0) -> Expression:
    """The expression that fills the line from column `start`."""
    from semantic_db.syntax.grammar import parse_line

    statement = parse_line(line, start)
    if not isinstance(statement, Query):
        raise ParseError("expected an expression, not a rule", line, start)
    return statement.expression


def is_operator_name(name: str) -> bool:
    """Whether a rule for this operator can be written with the name in front."""
    if read_head(name) == name:
        return True
    from semantic_db.syntax.grammar import is_name

    return is_name(name)


def _parse_line(line: Line) -> Statement:
    question = _QUESTION.fullmatch(line.text)
    if question and (operators := _operators_before_ket(question[1])):
        return Query(Chain((Term("+", operators, Ket(question[2])),)), line)
    from semantic_db.syntax.grammar import parse_line

    return parse_line(line)


@lru_cache(maxsize=256)
def _operators_before_ket(text: str) -> tuple[Operator, ...] | None:
    """People ask one question of many kets, so its operators are parsed only once."""
    try:
        term = only_term(parse_expression(Line("", 0, text + "|>")))
    except SemanticDBError:
        return None
    return term.operators if term and term.operand == Ket("") else None


def _with_body(statement: Statement, below: Sequence[Line]) -> Statement:
    """Give the lines below to the rule whose arrow ends the line."""
    if not isinstance(statement, Store):
        return statement
    if statement.body.statements:
        _with_body(statement.body.statements[0], ())
        return statement
    return replace(statement, body=_body_below(statement.line, statement.arrow, below))


def _body_below(line: Line, opener: str, below: Sequence[Line]) -> Body:
    body = parse_body(below)
    if not body.statements:
        message = f"there is no body after this {opener}; write one, indented, on the lines below"
        raise ParseError(message, line, line.text.rfind(opener))
    return body
