"""Naming the command or label that a query was likely meant to have.

Labels are looked into after a query has given `|>`, so one that has an answer costs nothing.
"""

import re

from semantic_db.commands.registry import COMMANDS, is_command, recognise
from semantic_db.evaluator.machine import Machine
from semantic_db.evaluator.operator_names import is_unknown
from semantic_db.store.context import Context
from semantic_db.syntax import tree
from semantic_db.syntax.lines import BLANKS, without_comment
from semantic_db.text.suggestions import did_you_mean, misspelt


class Hints:
    def __init__(self, machine: Machine) -> None:
        self._machine = machine

    def explain_empty(self, query: tree.Query, has_warned: bool) -> None:
        """Print one note, if the query hides a command or has a label near a known one."""
        machine = self._machine
        note = _hidden_command(machine.context, query)
        # A warning has explained the answer already.
        if note := note or (None if has_warned else machine.warnings.mistyped_label(query)):
            machine.output.note(note)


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
