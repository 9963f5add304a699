"""What points to each label, by any operator, without learning an inverse."""

from collections.abc import Sequence

import numpy as np

from semantic_db.kernels.arrays import Ints, run_starts
from semantic_db.kernels.kets import ArrayKets, rows_of
from semantic_db.kernels.rows import Rows
from semantic_db.store.context import Context
from semantic_db.values.kets import flatten


def links_of(context: Context, op: str) -> tuple[Ints, Rows]:
    """The subjects and values of an operator's plain rules. A sequence is added up."""

    def build() -> tuple[Ints, Rows]:
        table = context.rows(op)
        table = table.where(table.ordinals > 0) if context.is_own_record(op) else table
        others = {x.label: x.rule for x in context.irregular(op) if x.label}
        sums = {label: flatten(rule) for label, rule in others.items() if isinstance(rule, tuple)}
        if not sums:
            return table.subjects, table.rows
        rows = Rows.concatenate([table.rows, rows_of(table.labels, list(sums.values()))])
        return np.append(table.subjects, table.labels.intern_texts(sums)), rows

    return context.cached(("links", op), context.version_of(op), build)


class InLinks:
    def __init__(self, context: Context, ops: Sequence[str]) -> None:
        self._labels, self._ops = context.labels, ops
        nothing = np.zeros(0, np.int32)
        parts = [links_of(context, op) for op in ops] or [(nothing, Rows.of_single_kets(nothing))]
        self._subjects = np.concatenate([subjects for subjects, _ in parts])
        self._ends = np.cumsum([len(subjects) for subjects, _ in parts])
        rules = Rows.concatenate([rows for _, rows in parts])
        # For each label, the rules that mention it, as places among all those of the operators.
        self._mentions = rules.by_key(
            np.arange(len(rules), dtype=np.int32), None, len(self._labels)
        )

    @staticmethod
    def of(context: Context, ops: Sequence[str]) -> "InLinks":
        version = context.version
        return context.cached(("in-links", *ops), version, lambda: InLinks(context, ops))

    def to(self, label: str) -> dict[str, ArrayKets]:
        """By operator, the subjects that mention the label, each with its coefficient there."""
        if not 0 <= (number := self._labels.find(label)) < len(self._mentions):
            return {}
        own = self._mentions[number : number + 1]
        kets = ArrayKets(self._labels, self._subjects[own.ids], own.coefficients)
        starts = run_starts(ops := self._ends.searchsorted(own.ids, "right")).tolist()
        runs = zip(starts, [*starts[1:], len(ops)], strict=False)
        return {self._ops[ops[start]]: kets.chosen(slice(start, end)) for start, end in runs}
