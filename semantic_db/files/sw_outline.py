"""Where a loaded text file's rules came from, as far as a save could not find out by looking.

A constant rule on one line shows its operator and label, so the outline leaves it out, and costs
a large file nothing.
"""

import re
from dataclasses import dataclass
from typing import NamedTuple

from semantic_db.errors import SemanticDBError
from semantic_db.evaluator.machine import Machine
from semantic_db.evaluator.operator_names import CONTEXT_SWITCH
from semantic_db.store.excerpts import Subjects
from semantic_db.store.rules import Subject
from semantic_db.syntax import tree
from semantic_db.syntax.tokens import ARROW, LABEL, NAME
from semantic_db.syntax.tree import Literal
from semantic_db.values.kets import Value
from semantic_db.values.labels import OP_PREFIX

# An operator or function, and its subject.
Head = tuple[str, Subject]

RULE_HEAD = re.compile(rf"[ \t]*+({NAME})?[ \t]*\|({LABEL})>[ \t]*({ARROW})[ \t]*")
_WithBody = tree.Store | tree.Program


class Passage(NamedTuple):
    """One statement. Lines are numbered from 0, and `end` is the one after its last."""

    start: int
    end: int
    # If it is a rule for one subject.
    head: Head | None = None
    # If it computes, what it wrote, by context and operator.
    written: dict[tuple[str, str], Subjects] | None = None
    # The context of the lines below, if it chose one.
    switches_to: str | None = None

    @property
    def has_body(self) -> bool:
        return self.end > self.start + 1


@dataclass(frozen=True)
class Outline:
    # The context of the lines above any switch.
    first_context: str
    passages: list[Passage]


def run_outlined(
    machine: Machine, statement: tree.Statement, passages: list[Passage]
) -> Value | None:
    """Run a statement of a file, and add its passage if it needs one."""
    if type(statement) is tree.Learn and statement.op and type(statement.expression) is Literal:
        return machine.run(statement)
    last = statement.body.lines[-1] if isinstance(statement, _WithBody) else statement.line
    passage, context = Passage(statement.line.number - 1, last.number), machine.context
    if head := _constant_head(statement):
        value = machine.run(statement)
        if head == CONTEXT_SWITCH:
            passages.append(passage._replace(switches_to=machine.context.name))
        elif passage.has_body or not RULE_HEAD.match(statement.line.text):
            passages.append(passage._replace(head=head))
        return value
    with machine.knowledge.watching(SemanticDBError) as changes:
        value = machine.run(statement)
        written = changes.written()
    # A computed rule counts even if its value was empty this time.
    if isinstance(statement, tree.Learn) and (head := _head(statement.op, statement.subject)):
        written.setdefault((context.name, head[0]), Subjects()).singles[head[1]] = None
    has_switched = machine.context is not context
    if written or has_switched or passage.has_body:
        switches_to = machine.context.name if has_switched else None
        passages.append(passage._replace(head=head, written=written, switches_to=switches_to))
    return value


def _constant_head(statement: tree.Statement) -> Head | None:
    """What the statement gives a rule to, if that is all it does and it computes nothing."""
    match statement:
        case tree.Learn(op, subject, _, value) if tree.is_constant(value):
            return _head(op, subject)
        case tree.Store(op, subject):
            return _head(op, subject)
        case tree.Query(expression):
            # This is how the rule of an operator that is no name is saved.
            match tree.only_term(expression):
                case tree.Term(_, (tree.Call("learn", (named, subject, value)),), None):
                    op = tree.written_label(named) or ""
                    if op.startswith(OP_PREFIX) and tree.is_constant(value):
                        return _head(op.removeprefix(OP_PREFIX), subject)
    return None


def _head(op: str, subject: tree.Expression | tree.Stars) -> Head | None:
    return None if (written := tree.written_subject(subject)) is None else (op, written)
