"""Compiled rules go stale, in every machine, when a Python program adds a built-in."""

from weakref import WeakSet

from semantic_db.evaluator.machine import Machine
from semantic_db.store.rules import StoredRule

_MACHINES: WeakSet[Machine] = WeakSet()


def watch(machine: Machine) -> None:
    _MACHINES.add(machine)


def forget_compiled_rules() -> None:
    """A rule that has run holds on to whatever its names meant then."""
    for machine in _MACHINES:
        for context in machine.knowledge.contexts.values():
            rules = [rule for each in context.operators.values() for _, rule in each.edits()]
            rules += [rule for each in context.functions.values() for rule in each.values()]
            for rule in rules:
                if isinstance(rule, StoredRule):
                    rule.code = None
