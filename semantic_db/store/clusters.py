"""Grouping and averaging the holders of an operator by the `simm` of their flattened rules."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

from semantic_db.store import thresholds
from semantic_db.store.context import Context
from semantic_db.store.rules import StoredRule
from semantic_db.store.search import Evaluate, evaluated
from semantic_db.values import clusters
from semantic_db.values.kets import Kets, flatten

if TYPE_CHECKING:
    from semantic_db.store.packed.clusters import Answers


class Clustering:
    def __init__(self, context: Context, op: str, evaluate: Evaluate) -> None:
        self._context, self._op = context, op
        edits = context.operators[op].edits() if op in context.operators else ()
        odd = [x for x, rule in edits if x and (isinstance(rule, StoredRule) or len(rule) > 1)]
        self._evaluated = {x: flatten(value) for x, value in evaluated(context, op, odd, evaluate)}

    def groups(self, least: float) -> Iterable[Kets]:
        """The holders that chains of scores of at least `least` join."""
        if packed := self._packed():
            return packed.groups(least)
        holders = list(self._context.holders(self._op))
        linked = clusters.links(list(map(self._pattern, holders)), least)
        return [{holders[i]: 1.0 for i in group} for group in clusters.groups(len(holders), linked)]

    def learn_averages(self, least: float, prefix: str, dest: str) -> None:
        """Learn the running averages of the rules, under `prefix` and their numbers from 1."""
        if (packed := self._packed()) and packed.learn_averages(least, prefix, dest):
            return
        patterns = map(self._pattern, self._context.holders(self._op))
        for number, kets in enumerate(clusters.averages(patterns, least), 1):
            if kets:
                self._context.learn(dest, f"{prefix}{number}", (kets,))

    def _pattern(self, holder: str) -> Kets:
        rule = self._context.rule(self._op, holder)
        return flatten(rule) if isinstance(rule, tuple) else self._evaluated.get(holder, {})

    def _packed(self) -> "Answers | None":
        # The plain definitions compare every pair, so the number of pairs decides.
        pairs = len(self._context.operators.get(self._op, ())) ** 2
        if pairs < thresholds.PACKED_KETS and not self._context.is_large(self._op):
            return None
        from semantic_db.store.packed.clusters import Answers

        return Answers(self._context, self._op, self._evaluated)
