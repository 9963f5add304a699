"""Running what a visitor typed, with no way to change anything or to reach a file."""

from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from semantic_db.commands.registry import Instruction, Invocation, first_word
from semantic_db.commands.session import Session
from semantic_db.errors import EvaluationError
from semantic_db.evaluator.operator_names import builtin_of, is_writer
from semantic_db.syntax import tree
from semantic_db.syntax.lines import Entry
from semantic_db.syntax.parser import parse_expression

_READING_COMMANDS = ("display", "dump", "freq", "help", "mfreq", "trace", "usage")
_REFUSAL = "this is read-only: a query cannot learn, save, load, or touch a file or the network"


class _Finished(Exception):
    """Rolls back whatever stored rules have learned on the way."""


def run_read_only(session: Session, entries: Iterable[Entry], context: str) -> None:
    """Print each answer, in one context. All is read and checked before any of it runs."""
    machine = session.machine
    own, machine.load_file = machine.load_file, _refuse_file
    try:
        with suppress(_Finished), machine.knowledge.transaction():
            machine.knowledge.enter(context)
            instructions = [session.as_meant(session.read(entry)) for entry in entries]
            for instruction in instructions:
                _refuse_changes(session, instruction)
            for instruction in instructions:
                _answer(session, instruction)
            raise _Finished
    finally:
        machine.load_file = own


def _answer(session: Session, instruction: Instruction) -> None:
    if (outcome := session.run(instruction)) is None:
        return
    session.output.print_answer(*outcome)
    if not outcome.value and (hint := session.explain_empty(instruction)):
        session.output.note(hint)


def _refuse_changes(session: Session, instruction: Instruction) -> None:
    if isinstance(instruction, Invocation):
        word, line = first_word(instruction.line.text), instruction.line
        if word == "context":
            raise EvaluationError("this is read-only; choose a context on the home page", line)
        if word not in _READING_COMMANDS:
            raise EvaluationError(f"{_REFUSAL}, so the command {word} is off", line)
        if word in ("help", "usage") or not instruction.arguments:
            return
        instruction = tree.Query(parse_expression(line, instruction.arguments[0].column), line)
    context, registry = session.machine.context, session.machine.registry
    for node, line in tree.walk_with_lines(instruction):
        if isinstance(node, tree.Learn | tree.Store):
            raise EvaluationError(_REFUSAL, line)
        if isinstance(node, tree.Name | tree.Compound | tree.Call):
            is_rule = not isinstance(node, tree.Compound) and context.uses_name(node.name)
            if not is_rule and is_writer(builtin_of(registry, node)):
                raise EvaluationError(f"{_REFUSAL}, so {node.name} is off", line, node.column)


def _refuse_file(name: str, folder: Path | None) -> None:
    raise EvaluationError(_REFUSAL)
