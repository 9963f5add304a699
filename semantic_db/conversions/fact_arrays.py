"""A context's facts as arrays, which every conversion outwards starts from."""

from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from semantic_db.errors import EvaluationError
from semantic_db.evaluator.machine import Machine
from semantic_db.kernels.arrays import Floats, Ints, first_mentions
from semantic_db.kernels.labels import LabelTable
from semantic_db.kernels.rows import Rows
from semantic_db.store.context import CONTEXT_LABEL, Context
from semantic_db.store.rules import StoredRule
from semantic_db.text.plurals import counted
from semantic_db.text.suggestions import closest, did_you_mean
from semantic_db.values.public import checked_label

Operators = str | Iterable[str] | None


class Coded(NamedTuple):
    """A column whose item i is `texts[codes[i]]`."""

    texts: list[str]
    codes: Ints


class FactArrays(NamedTuple):
    """One item for each fact, in `dump` order. Subjects and objects are numbers in `labels`."""

    labels: LabelTable
    subjects: Ints
    operators: Coded
    objects: Ints
    coefficients: Floats

    def coded(self, ids: Ints) -> Coded:
        """Label numbers as a column, whose texts are in order of first mention."""
        distinct = ids[first_mentions(ids, len(self.labels))]
        codes = np.zeros(len(self.labels), np.int32)
        codes[distinct] = np.arange(len(distinct))
        return Coded(self.labels.texts(distinct), codes[ids])

    def coded_together(self) -> tuple[list[str], Ints, Ints]:
        """The labels, subjects first, and the place of each subject and each object among them."""
        texts, codes = self.coded(np.concatenate((self.subjects, self.objects)))
        return texts, codes[: len(self.subjects)], codes[len(self.subjects) :]


def fact_arrays(machine: Machine, ops: Operators, holder: str) -> FactArrays:
    """The facts of these operators or of all. A note says what `holder` has no place for."""
    context = machine.context
    names = _chosen(context, ops)
    left_out: Counter[str] = Counter()
    tables = {}
    for op, table in context.tables(names).items():
        left_out["function rule"] += sum(name == op for name, _ in context.functions)
        if op and table:
            tables[op] = table
        elif table:
            left_out["nameless rule"] += len(table) - bool(context.get(op, CONTEXT_LABEL))
        for _, _, _, label, rule in context.irregular(op):
            is_stored = isinstance(rule, StoredRule)
            left_out["stored rule" if is_stored else "sequence" if label else "nameless rule"] += 1
    if omissions := [counted(count, kind) for kind, count in left_out.items() if count]:
        machine.output.note(f"{holder} holds only facts; left out {', '.join(omissions)}")

    nothing = np.zeros(0, np.int32)
    if not tables:
        return FactArrays(context.labels, nothing, Coded([], nothing), nothing, np.zeros(0))
    holders = np.concatenate([table.ordinals for table in tables.values()])
    order = np.lexsort((np.concatenate([table.times for table in tables.values()]), holders))
    rows = Rows.concatenate([table.rows for table in tables.values()]).take(order)
    numbers = np.arange(len(tables), dtype=np.int32).repeat(list(map(len, tables.values())))
    return FactArrays(
        context.labels,
        context.known_order().ids[holders[order]].repeat(rows.lengths()),
        Coded(list(tables), numbers[order].repeat(rows.lengths())),
        rows.ids,
        # The receiver may change its array in place.
        rows.weights().copy(),
    )


def _chosen(context: Context, ops: Operators) -> list[str]:
    known = sorted(context.changed_since(0))
    if ops is None:
        return known
    names = [ops] if isinstance(ops, str) or not isinstance(ops, Iterable) else ops
    chosen = list(dict.fromkeys(map(checked_label, names)))
    for op in chosen:
        if op not in known:
            raise EvaluationError(
                f"there are no rules for '{op}'{did_you_mean(closest(op, known))}"
            )
    return chosen
