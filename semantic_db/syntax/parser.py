"""From an entry to a statement."""

import re
import textwrap
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache

from semantic_db.errors import Line, ParseError, SemanticDBError
from semantic_db.syntax.lines import BLANKS, Entry, does_nothing, is_blank
from semantic_db.syntax.literal import literal_rule, read_head
from semantic_db.syntax.tree import (
    Body,
    Chain,
    Expression,
    Ket,
    Operator,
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
    statement = _parse_line(entry.line)
    return _with_body(statement, entry.body)


def parse_body(lines: Sequence[Line]) -> Body:
    statements = [parse(Entry(line)) for line in lines if not does_nothing(line.text)]
    text = "\n".join(line.text.rstrip(BLANKS) for line in lines if not is_blank(line.text))
    text = _INDENT.sub(lambda indent: indent[0].expandtabs(4), text)
    return Body(tuple(statements), textwrap.dedent(text))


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
    if rule := literal_rule(line):
        return rule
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
    body = parse_body(below)
    if not body.statements:
        message = "this rule has no body; write one after the arrow, or indented below it"
        raise ParseError(message, statement.line, statement.line.text.rfind(statement.arrow))
    return replace(statement, body=body)
