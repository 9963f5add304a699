"""Inverting operators: `inverse-op |target>` lists the holders whose rule mentions the target."""

from collections.abc import Collection

from semantic_db.store.context import CONTEXT_LABEL, Context
from semantic_db.store.rules import StoredRule

INVERSE_PREFIX = "inverse-"


def find_inverse(context: Context, op: str) -> None:
    _invert(context, [op], left_out={""})


def create_inverse(context: Context) -> None:
    """Invert every operator that is not itself an inverse, leaving out the context's own label."""
    ops = [op for op in context.operators if not op.startswith(INVERSE_PREFIX)]
    _invert(context, ops, left_out={"", CONTEXT_LABEL})


def _invert(context: Context, ops: list[str], left_out: Collection[str]) -> None:
    if any(map(context.is_large, ops)):
        from semantic_db.store.packed.inverse import invert

        invert(context, {op: INVERSE_PREFIX + op for op in ops}, left_out)
        return
    sources: dict[tuple[str, str], dict[str, float]] = {}
    for _, _, op, label, rule in context.entries(set(ops)):
        if label in left_out or isinstance(rule, StoredRule):
            continue
        for kets in rule:
            for target in kets:
                found = sources.setdefault((op, target), {})
                found[label] = found.get(label, 0.0) + 1
    for (op, target), kets in sources.items():
        context.learn(INVERSE_PREFIX + op, target, (kets,))
