"""Telling commands from statements."""

import re
from contextlib import suppress

from semantic_db.commands.hints import mistyped_command
from semantic_db.commands.registry import Invocation, recognise
from semantic_db.errors import ParseError
from semantic_db.evaluator.machine import Machine
from semantic_db.store.context import Context
from semantic_db.syntax import tree
from semantic_db.syntax.lines import Entry
from semantic_db.syntax.parser import parse
from semantic_db.syntax.tokens import ARROW

Instruction = tree.Statement | Invocation

_HELP_ON_ARROW = re.compile(rf"([ \t]*help[ \t]+)({ARROW})[ \t]*")


def read_instruction(machine: Machine, entry: Entry) -> Instruction:
    line = entry.line
    if not entry.body and (arrow := _HELP_ON_ARROW.fullmatch(line.text)):
        line = line._replace(text=f'{arrow[1]}"{arrow[2]}"')
    try:
        return recognise(line) or parse(entry)
    except ParseError:
        is_statement = "|" in line.text or "=>" in line.text
        if not is_statement and (hint := mistyped_command(machine, line.text)):
            raise ParseError(hint, line, len(line.text) - len(line.text.lstrip())) from None
        raise


def as_meant(context: Context, instruction: Instruction) -> Instruction:
    """A command that gives way is a statement once its word has rules."""
    op = instruction.rival_operator if isinstance(instruction, Invocation) else None
    if op and context.uses_name(op):
        with suppress(ParseError):
            return parse(Entry(instruction.line))
    return instruction
