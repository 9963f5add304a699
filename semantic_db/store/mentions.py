"""Completing a label from all that a context mentions, as a subject or in a value."""

from heapq import nsmallest
from itertools import chain, islice
from typing import TYPE_CHECKING

from semantic_db.store import thresholds
from semantic_db.store.context import Context
from semantic_db.store.rules import StoredRule
from semantic_db.values.kets import LazyKets
from semantic_db.values.spelling import prefix_test

if TYPE_CHECKING:
    from semantic_db.store.packed.mentions import PackedMentions


def labels_starting(context: Context, prefix: str, limit: int, op: str | None = None) -> list[str]:
    """Up to `limit` labels that start so, in any case and with or without their category.

    Those with a rule for `op` come first, and then the shortest. Of many thousands that match,
    only the first are ranked.
    """
    plain, packed = context.derived("mentions", context.clock, lambda: _mentions(context))
    rules = None if op is None else context.operators.get(op)
    starts_so = prefix_test(prefix)
    found = set(filter(starts_so, plain))
    for part in packed:
        found.update(islice(filter(starts_so, part.may_start_with(prefix, rules)), limit))

    def preference(label: str) -> tuple[bool, bool, int, str]:
        return label != prefix, not (rules and label in rules), len(label), label

    return nsmallest(limit, found - {""}, preference)


def _mentions(context: Context) -> "tuple[set[str], list[PackedMentions]]":
    plain: set[str] = set()
    lazy: list[LazyKets] = []
    for label, rule in chain.from_iterable(rules.edits() for rules in context.operators.values()):
        plain.add(label)
        for kets in () if isinstance(rule, StoredRule) else rule:
            if isinstance(kets, LazyKets):
                lazy.append(kets)
            else:
                plain.update(kets)
    is_many = len(plain) >= thresholds.PACKED_NAMES
    if not (is_many or lazy or context.known.directory):
        return plain, []
    from semantic_db.store.packed.mentions import PackedMentions, in_arrays

    packed = in_arrays(context, lazy)
    return (set(), [*packed, PackedMentions.of(plain)]) if is_many else (plain, packed)
