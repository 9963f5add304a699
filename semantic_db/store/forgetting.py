"""Removing operators' rules from many labels."""

from collections.abc import Iterable

from semantic_db.store import thresholds
from semantic_db.store.context import CONTEXT_LABEL, Context
from semantic_db.store.rules import Rules
from semantic_db.values.kets import Kets, LazyKets


def forget_all(context: Context, ops: Iterable[str], kets: Kets) -> None:
    """Do `context.forget` for each of these operators and labels."""
    held = {op: context.operators[op] for op in ops if op in context.operators}
    is_many = len(kets) >= thresholds.MAPPED_KETS
    if is_many and (isinstance(kets, LazyKets) or any(rules.table for rules in held.values())):
        from semantic_db.store.packed.forgetting import remainders

        for op, remaining in remainders(context.known.packed(), held, kets):
            _replace(context, op, remaining)
        return
    for op, rules in held.items():
        if rules.table or len(rules) > 2 * len(kets):
            for label in kets:
                context.forget(op, label)
        else:
            kept = [x for x in rules.stamps if x not in kets or (op, x) == ("", CONTEXT_LABEL)]
            _replace(context, op, with_edits(Rules(), rules, kept))


def with_edits(remaining: Rules, rules: Rules, labels: Iterable[str]) -> Rules:
    """`remaining`, once it has been given these labels' edits from `rules`."""
    for label in labels:
        remaining.put(label, rules.get(label) or (), rules.stamps[label])
    return remaining


def _replace(context: Context, op: str, remaining: Rules) -> None:
    if len(remaining) < len(context.operators[op]):
        remaining.changed = context.clock = context.clock + 1
        if remaining:
            context.operators[op] = remaining
        else:
            del context.operators[op]
            context.emptied[op] = None
