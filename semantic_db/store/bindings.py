"""Rules that stand in for others while a bound function runs."""

from typing import NamedTuple

from semantic_db.store.context import Context
from semantic_db.store.rules import Rule


class SetAside(NamedTuple):
    op: str
    label: str
    rule: Rule | None
    stamp: int | None


def set_aside(context: Context, op: str, label: str) -> SetAside:
    rules = context.operators.get(op)
    if rules is None:
        return SetAside(op, label, None, None)
    return SetAside(op, label, rules.get(label), rules.stamp_of(label))


def stand_in(context: Context, op: str, label: str, rule: Rule | None) -> None:
    """Set or remove a rule that will be put back. That is not unsaved work, nor a step to undo."""
    clock = context.clock
    if rule:
        context.learn(op, label, rule)
    else:
        context.forget(op, label)
    context.saved_at += context.clock - clock
    context.passing_changes += context.clock - clock


def put_back(context: Context, old: SetAside) -> None:
    stand_in(context, old.op, old.label, old.rule)
    if old.stamp is not None:
        context.operators[old.op].stamps[old.label] = old.stamp
