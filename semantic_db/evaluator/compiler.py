"""Compiles statements and bodies to closures."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from semantic_db.errors import EvaluationError, Line, SemanticDBError
from semantic_db.evaluator.blocks import compile_block
from semantic_db.evaluator.expressions import Code, ExpressionCompiler, Frame, Selves
from semantic_db.store.rules import StoredRule
from semantic_db.syntax import tree
from semantic_db.syntax.lines import QUOTED
from semantic_db.syntax.parser import parse_body
from semantic_db.values.kets import EMPTY, Value, each_ket, ket
from semantic_db.values.printing import show_exact

if TYPE_CHECKING:
    from semantic_db.evaluator.machine import Machine

__all__ = ["Frame", "compile_body", "compile_statement"]

# A statement gives None if it has no value.
StatementCode = Callable[[Frame], Value | None]

_CONTEXT_SWITCH = ("", "context")


def compile_body(machine: "Machine", body: tree.Body, stars: int) -> Code:
    """A ket rule, with no stars, has its ket for a frame; a function, its input and arguments."""
    suffixes = {"": 1, **{str(n): n for n in range(stars + 1)}} if stars else {"": 0}
    selves = {
        self + suffix: slot for suffix, slot in suffixes.items() for self in ("_self", "__self")
    }
    return _lines(machine, body.statements, selves)


def _lines(machine: "Machine", statements: Sequence[tree.Statement], selves: Selves) -> Code:
    """Their value is that of the last one which has a value."""
    if len(statements) == 1 and isinstance(first := statements[0], tree.Query):
        return ExpressionCompiler(machine, first.line, selves).expression(first.expression)
    lines = [compile_statement(machine, statement, selves) for statement in statements]

    def run_lines(frame: Frame) -> Value:
        result = EMPTY
        for line in lines:
            if (value := line(frame)) is not None:
                result = value
        return result

    return run_lines


def compile_statement(
    machine: "Machine", statement: tree.Statement, selves: Selves
) -> StatementCode:
    compiler = ExpressionCompiler(machine, statement.line, selves)
    if isinstance(statement, tree.Query):
        return compiler.expression(statement.expression)
    if isinstance(statement, tree.Program):
        return _lines(machine, statement.body.statements, selves)
    if isinstance(statement, tree.Block):
        return compile_block(compiler, statement, lambda inner: _lines(machine, inner, selves))
    if statement.op == "supported-ops":
        return lambda frame: None
    if isinstance(statement, tree.Store):
        code = _store(compiler, statement)
    elif isinstance(statement.subject, tree.Stars):
        code = _learn_constant_function(compiler, statement, statement.subject.count)
    else:
        code = _learn(compiler, statement, statement.subject)

    def located(frame: Frame) -> Value | None:
        try:
            return code(frame)
        except SemanticDBError as error:
            error.locate(statement.line)
            raise

    return located


def _subjects(
    compiler: ExpressionCompiler, subject: tree.Expression
) -> Callable[[Frame], list[tuple[str, float]]]:
    if (label := tree.written_label(subject)) is not None:
        written = [(label, 1.0)]
        return lambda frame: written
    evaluate = compiler.expression(subject)
    return lambda frame: list(each_ket(evaluate(frame)))


def _learn(
    compiler: ExpressionCompiler, rule: tree.Learn, subject: tree.Expression
) -> StatementCode:
    machine, op, arrow = compiler.machine, rule.op, rule.arrow
    subjects = _subjects(compiler, subject)
    # The subject ket goes on the end of the frame.
    selves = {**compiler.selves, "_self": -1, "_self1": -1}
    evaluate = ExpressionCompiler(machine, rule.line, selves).expression(rule.expression)

    uses_subject = "|_self" in rule.line.text

    def learn(frame: Frame) -> Value | None:
        result = None
        for label, coefficient in subjects(frame):
            value = evaluate((*frame, ket(label, coefficient)) if uses_subject else frame)
            machine.learn(op, label, value, arrow)
            result = None if (op, label) == _CONTEXT_SWITCH else value
        return result

    return learn


def _learn_constant_function(
    compiler: ExpressionCompiler, rule: tree.Learn, stars: int
) -> StatementCode:
    evaluate = compiler.expression(rule.expression)

    def learn(frame: Frame) -> Value:
        if rule.arrow not in ("=>", "_=>", ":=>"):
            raise EvaluationError(f"a function rule takes => or #=>, not {rule.arrow}")
        if value := evaluate(frame):
            compiler.machine.context.learn_function(rule.op, stars, value)
        return value

    return learn


def _store(compiler: ExpressionCompiler, rule: tree.Store) -> StatementCode:
    machine, subject = compiler.machine, rule.subject
    captured = {name: slot for name, slot in compiler.selves.items() if name.startswith("__")}

    def stored_rule(frame: Frame) -> StoredRule:
        body = _fill_in(rule, {name: frame[slot] for name, slot in captured.items()})
        return StoredRule.of(rule, body)

    if isinstance(subject, tree.Stars):
        return lambda frame: machine.context.learn_function(
            rule.op, subject.count, stored_rule(frame)
        )
    subjects = _subjects(compiler, subject)

    def store(frame: Frame) -> None:
        stored = stored_rule(frame)
        for label, _ in subjects(frame):
            machine.learn(rule.op, label, stored)

    return store


def _fill_in(rule: tree.Store, values: dict[str, Value]) -> tree.Body:
    """The rule's body, with the values of the enclosing body's double-underscore selves."""
    if not values or "|__self" not in rule.body.text:
        return rule.body
    text = rule.body.text
    for match in reversed(list(QUOTED.finditer(text))):
        if match["ket"] and (label := match["ket"][1:-1]) in values:
            before = text[: match.start()]
            # A bracket that touched a name would turn it into a call.
            gap = " " if before and not before.endswith((" ", "(")) else ""
            text = f"{before}{gap}({show_exact(values[label])}){text[match.end() :]}"
    return parse_body([Line(rule.line.source, rule.line.number, text)])
