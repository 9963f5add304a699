"""Picking kets out of a superposition, without turning a large lazy one into text."""

from semantic_db.store import thresholds
from semantic_db.store.context import Context
from semantic_db.values.kets import Kets, LazyKets, add_up, positive


def is_large_and_lazy(kets: Kets) -> bool:
    return len(kets) >= thresholds.MAPPED_KETS and isinstance(kets, LazyKets)


def above_zero(context: Context, kets: Kets) -> Kets:
    if not is_large_and_lazy(kets):
        return positive(kets)
    from semantic_db.store.packed import listing

    return listing.above_zero(context.known.packed(), kets)


def without(context: Context, kets: Kets, left_out: Kets) -> Kets:
    if not is_large_and_lazy(kets):
        return {label: c for label, c in kets.items() if label not in left_out}
    from semantic_db.store.packed import listing

    return listing.without(context.known.packed(), kets, left_out)


def holding(context: Context, kets: Kets, op: str) -> Kets:
    """The kets that have their own rule for `op`."""
    rules = context.operators.get(op)
    if rules is None or not is_large_and_lazy(kets):
        return {label: c for label, c in kets.items() if label in rules} if rules else {}
    from semantic_db.store.packed import listing

    return listing.holding(context.known.packed(), kets, rules)


def starting_with(context: Context, prefixes: list[str]) -> Kets:
    """The sum, for each of some distinct prefixes in turn, of the known kets that start with it."""
    known = context.derived("known kets", context.clock, context.known_kets)
    if prefixes == [""]:
        return known
    if is_large_and_lazy(known):
        from semantic_db.store.packed import listing

        return listing.starting_with(context.known.packed(), known, prefixes)
    found: dict[str, list[str]] = {prefix: [] for prefix in prefixes}
    for length in set(map(len, prefixes)):
        for label in known:
            if label[:length] in found and len(label) >= length:
                found[label[:length]].append(label)
    return add_up((label, 1.0) for labels in found.values() for label in labels)
