"""Naming the command or label that a query was likely meant to have.

Labels are looked into after a query has given `|>`, so one that has an answer costs nothing.
"""

import re
from collections.abc import Iterator

from semantic_db.commands.registry import COMMANDS, is_command, recognise
from semantic_db.evaluator.machine import Machine
from semantic_db.evaluator.operator_names import is_unknown, uses_in
from semantic_db.store.context import Context
from semantic_db.store.rules import StoredRule
from semantic_db.syntax import tree
from semantic_db.syntax.lines import BLANKS, without_comment
from semantic_db.text.suggestions import did_you_mean, misspelt
from semantic_db.values.labels import OP_PREFIXES, escape

# A program that pipes in thousands of unknown names must not wait for a search after each.
_SEARCHES_IN_A_PIPE = 20
_LABELS_IN_A_QUERY = 3


class Hints:
    def __init__(self, machine: Machine) -> None:
        self._machine = machine
        self._searches = 0

    def explain_empty(self, query: tree.Query, has_warned: bool) -> None:
        """Print one note, if the query hides a command or has a label near a known one."""
        output, context = self._machine.output, self._machine.context
        if self._searches >= _SEARCHES_IN_A_PIPE and not output.interactive:
            return
        # A warning has explained the answer already.
        asked = [] if has_warned else _asked_labels(self._machine, query)
        unknown_labels = [each for each in asked if not context.operators_of(each[0])]
        self._searches += bool(unknown_labels)

        def notes() -> Iterator[str | None]:
            yield _hidden_command(context, query)
            for label, ops in unknown_labels[:_LABELS_IN_A_QUERY]:
                yield _mistyped_label(context, label, ops)

        if note := next(filter(None, notes()), None):
            output.note(note)


def nearly_a_command(machine: Machine, query: tree.Query) -> str | None:
    """What to say of a query that starts with a slip for a command."""
    match query.expression:
        case tree.Chain((tree.Term(_, (tree.Name(op), *_)), *_)) if not machine.context.count(op):
            return mistyped_command(machine, query.line.text)
    return None


def mistyped_command(machine: Machine, text: str) -> str | None:
    """What to say of a line that would be a command but for a slip."""
    text = without_comment(text)
    word = re.split(r"[ \t\[]", text)[0]
    taught = machine.warnings.taught
    if not is_unknown(word, taught) or misspelt(word, taught):
        return None
    rest = text[len(word) :]
    forms = [form for each in COMMANDS if each.summary for form in each.forms]
    words = {re.split(r"[ \[]", form)[0] for form in forms}
    fitting = [] if word in words else sorted(each for each in words if is_command(each + rest))
    if near := misspelt(word, fitting):
        return f"there is no command {word}{did_you_mean(near + rest)}"
    if near := misspelt(" ".join(text.split()), [f for f in forms if f.islower() and " " in f]):
        return f"there is no command {text}{did_you_mean(near)}"
    whole = [form for form in forms if form.split()[0] == word]
    return f"the command is written {' or '.join(whole)}" if whole and "|" not in text else None


def _hidden_command(context: Context, query: tree.Query) -> str | None:
    if recognise(query.line) is None:
        return None
    word = query.line.text.strip(BLANKS).split()[0]
    return f"{word} has rules in '{context.name}', so this was a query and not the command"


def _mistyped_label(context: Context, label: str, ops: list[str]) -> str | None:
    from semantic_db.search.names import Names

    # A general rule holds no labels of its own, and may pass its ket to any other operator.
    is_general = any(isinstance(context.find(op, label), StoredRule) for op in ops)
    near = Names.with_own_rule(context, context.operators() if is_general else ops).correction(
        label
    )
    if near is None or label in Names.mentioned(context):
        return None
    return f"nothing is known about |{escape(label)}>{did_you_mean(f'|{escape(near)}>')}"


def _labels(node: tree.Node) -> Iterator[str]:
    for each in tree.walk(node):
        if isinstance(each, tree.Ket):
            yield each.label
        elif isinstance(each, tree.Literal):
            yield from (label for kets in each.value for label in kets)


def _asked_labels(machine: Machine, query: tree.Query) -> Iterator[tuple[str, list[str]]]:
    """Each written label that learned operators are applied to, with the nearest of them."""
    context = machine.context
    for term in tree.walk(query):
        if not isinstance(term, tree.Term):
            continue
        for operator in reversed(term.operators):
            ops = [
                use.name for use in uses_in(machine.registry, operator) if context.count(use.name)
            ]
            operands = [term.operand] if term.operand else []
            if isinstance(operator, tree.Call):
                ops += [operator.name] * bool(context.count(operator.name))
                operands += operator.arguments
            if ops:
                labels = (label for operand in operands for label in _labels(operand))
                yield from ((label, ops) for label in labels if not label.startswith(OP_PREFIXES))
                break
