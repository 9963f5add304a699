"""Saying why a query gave `|>`, when a mistyped name is the likely cause.

The query is read after it has run, so one that has an answer costs nothing, and none runs twice.
"""

import re
from collections.abc import Iterator

from semantic_db.commands.registry import COMMANDS, is_command, recognise
from semantic_db.evaluator.machine import SUPPORTED_OPS, Machine
from semantic_db.evaluator.registry import REGISTRY, Form
from semantic_db.store.context import Context
from semantic_db.store.near_labels import is_mentioned, near_label
from semantic_db.store.rules import StoredRule
from semantic_db.syntax import tree
from semantic_db.syntax.lines import BLANKS, without_comment
from semantic_db.text.suggestions import did_you_mean, misspelt
from semantic_db.values.labels import escape

# A program that pipes in thousands of unknown names must not wait for a search after each.
_SEARCHES_IN_A_PIPE = 20
_LABELS_IN_A_QUERY = 3
_OP_PREFIX = "op: "


class Hints:
    def __init__(self, machine: Machine) -> None:
        self._machine = machine
        self._searches = 0

    def explain_empty(self, query: tree.Query) -> None:
        """Print one note, if an unknown name in the query is near a known one."""
        output, context = self._machine.output, self._machine.context
        if self._searches >= _SEARCHES_IN_A_PIPE and not output.interactive:
            return
        nodes = list(tree.walk(query))
        asked = list(_asked_labels(context, nodes))
        unknown_labels = [each for each in asked if not context.operators_of(each[0])]
        nodes += _bodies(context, nodes, [label for label, _ in asked])
        unknown_ops = [op for op in _operators(nodes) if not _is_operator(context, op)]
        self._searches += bool(unknown_ops or unknown_labels)

        def notes() -> Iterator[str | None]:
            yield _hidden_command(context, query)
            yield mistyped_command(context, query.line.text) if unknown_ops else None
            yield from (_mistyped_operator(context, op) for op in dict.fromkeys(unknown_ops))
            for label, ops in unknown_labels[:_LABELS_IN_A_QUERY]:
                yield _mistyped_label(context, label, ops)

        if note := next(filter(None, notes()), None):
            output.note(note)


def mistyped_command(context: Context, text: str) -> str | None:
    """What to say of a line that would be a command but for a slip."""
    text = without_comment(text)
    word = re.split(r"[ \t\[]", text)[0]
    if _is_operator(context, word) or misspelt(word, _learned_names(context)):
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


def _mistyped_operator(context: Context, op: str) -> str | None:
    if REGISTRY.named(op):
        return f"{op} has no rules; the built-in is written {REGISTRY.written(op)}"
    # Anyone may call an operator f without a thought of the built-in F.
    builtins = [name for name in REGISTRY.names() if len(name) > 1]
    near = misspelt(op, [*_learned_names(context), *builtins])
    if near is None or near == op:
        return None
    written = near if context.uses_name(near) else REGISTRY.written(near) or near
    return f"there is no operator {op}{did_you_mean(written)}"


def _mistyped_label(context: Context, label: str, ops: list[str]) -> str | None:
    named = [context.operators[op] for op in ops]
    # A general rule holds no labels of its own, and may pass its ket to any other operator.
    is_general = any(isinstance(rules.find(label), StoredRule) for rules in named)
    near = near_label(context.operators.values() if is_general else named, label)
    if near is None or is_mentioned(context, label):
        return None
    return f"nothing is known about |{escape(label)}>{did_you_mean(f'|{escape(near)}>')}"


def _is_operator(context: Context, op: str) -> bool:
    is_built_in = op in ("", "*", SUPPORTED_OPS) or REGISTRY.find(op, Form.PLAIN) is not None
    return is_built_in or context.uses_name(op)


def _learned_names(context: Context) -> list[str]:
    return [*context.operators, *(name for each in context.functions.values() for name in each)]


def _operators(nodes: list[tree.Node]) -> Iterator[str]:
    """The names that stand for plain operators: written out, as parameters or as `|op: name>`."""
    for node in nodes:
        if isinstance(node, tree.Name):
            yield node.name
        elif isinstance(node, tree.Compound):
            if builtin := REGISTRY.find(node.name, Form.PARAMETERS, len(node.parameters)):
                yield from builtin.operators_among(node.parameters)
        elif isinstance(node, tree.Call) and node.name == "apply":
            labels = _labels(node.arguments[0])
            yield from (each[len(_OP_PREFIX) :] for each in labels if each.startswith(_OP_PREFIX))


def _labels(node: tree.Node) -> Iterator[str]:
    for each in tree.walk(node):
        if isinstance(each, tree.Ket):
            yield each.label
        elif isinstance(each, tree.Literal):
            yield from (label for kets in each.value for label in kets)


def _asked_labels(context: Context, nodes: list[tree.Node]) -> Iterator[tuple[str, list[str]]]:
    """Each written label that learned operators are applied to, with the nearest of them."""
    for term in nodes:
        if not isinstance(term, tree.Term):
            continue
        for operator in reversed(term.operators):
            ops = [op for op in _operators(list(tree.walk(operator))) if op in context.operators]
            operands = [term.operand] if term.operand else []
            if isinstance(operator, tree.Call):
                ops += [operator.name] * (operator.name in context.operators)
                operands += operator.arguments
            if ops:
                labels = (label for operand in operands for label in _labels(operand))
                yield from ((label, ops) for label in labels if not label.startswith(_OP_PREFIX))
                break


def _bodies(context: Context, nodes: list[tree.Node], labels: list[str]) -> list[tree.Node]:
    """The nodes of the stored rules that the query's operators lead to."""
    found: list[tree.Node] = []
    seen = set()
    pending = list(_operators(nodes))
    while pending:
        op = pending.pop()
        if op in seen or op not in context.operators:
            continue
        seen.add(op)
        for label in labels[:_LABELS_IN_A_QUERY] or ["*"]:
            if isinstance(rule := context.operators[op].find(label), StoredRule):
                body = list(tree.walk(rule.body))
                found += body
                pending += _operators(body)
    return found
