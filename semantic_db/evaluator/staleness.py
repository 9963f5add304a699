"""Compiled rules go stale, in every machine, when a Python program adds a built-in."""

from weakref import WeakSet

from semantic_db.evaluator.machine import Machine

_MACHINES: WeakSet[Machine] = WeakSet()


def watch(machine: Machine) -> None:
    _MACHINES.add(machine)


def forget_compiled_rules() -> None:
    """A rule that has run holds on to whatever its names meant then."""
    for machine in _MACHINES:
        for context in machine.knowledge.contexts.values():
            for _, _, rule in context.stored_rules():
                rule.code = None
