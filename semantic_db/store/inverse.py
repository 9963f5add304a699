"""Inverting operators: `inverse-op |target>` lists the holders whose rule mentions the target."""

from collections.abc import Collection, Mapping

from semantic_db.store.context import CONTEXT_LABEL, Context
from semantic_db.store.forgetting import forget_all
from semantic_db.store.rules import StoredRule
from semantic_db.store.subsets import without
from semantic_db.values.kets import Kets
from semantic_db.values.labels import is_pattern

INVERSE_PREFIX = "inverse-"


def find_inverse(context: Context, op: str) -> None:
    _rebuild(context, [op], left_out={""})


def create_inverse(context: Context) -> None:
    """Invert every operator that is not itself an inverse, leaving out the context's own label."""
    had_rules = dict.fromkeys([*context.operators, *context.emptied])
    ops = [op for op in had_rules if not op.startswith(INVERSE_PREFIX)]
    _rebuild(context, ops, left_out={"", CONTEXT_LABEL})


def _rebuild(context: Context, ops: list[str], left_out: Collection[str]) -> None:
    """Replace the plain rules of each inverse. Its general and stored rules stay."""
    old = [dest for op in ops if (dest := INVERSE_PREFIX + op) in context.operators]
    stored = {
        dest: {x: r for x, r in context.operators[dest].edits() if isinstance(r, StoredRule)}
        for dest in old
    }
    targets = _invert(context, [op for op in ops if op in context.operators], left_out)
    for dest, own in stored.items():
        former = without(context, context.holders(dest), targets.get(dest, {}))
        stale = {x: 1.0 for x in former if x not in own and not is_pattern(x)}
        if stale:
            forget_all(context, [dest], stale)
        for label, rule in own.items():
            if context.rule(dest, label) is not rule:
                context.learn(dest, label, rule)


def _invert(context: Context, ops: list[str], left_out: Collection[str]) -> Mapping[str, Kets]:
    """Learn the inverses, and give the targets of each."""
    if any(map(context.is_large, ops)):
        from semantic_db.store.packed.inverse import invert

        return invert(context, {op: INVERSE_PREFIX + op for op in ops}, left_out)
    sources: dict[tuple[str, str], dict[str, float]] = {}
    for _, _, op, label, rule in context.entries(set(ops)):
        if label in left_out or isinstance(rule, StoredRule):
            continue
        for kets in rule:
            for target in kets:
                found = sources.setdefault((INVERSE_PREFIX + op, target), {})
                found[label] = found.get(label, 0.0) + 1
    targets: dict[str, dict[str, float]] = {}
    for (dest, target), kets in sources.items():
        context.learn(dest, target, (kets,))
        targets.setdefault(dest, {})[target] = 1.0
    return targets
