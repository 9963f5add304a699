"""Running a plan on many kets at once, one row for each."""

from collections.abc import Callable, Iterable

import numpy as np

from semantic_db.errors import SemanticDBError
from semantic_db.kernels.arrays import (
    Floats,
    Ints,
    blocks,
    gather,
    offsets_of,
    run_starts,
    stable_sort,
)
from semantic_db.kernels.rows import Rows
from semantic_db.store.context import Context
from semantic_db.store.mapping import (
    ByKet,
    BySize,
    Plan,
    Planner,
    PlanStep,
    Recall,
    Relabel,
    Reweigh,
    Scale,
    Sum,
)
from semantic_db.store.packed.kets import PackedKets, packed_in
from semantic_db.store.packed.packing import Batch, learn_batch, next_stamps, pack, rows_of
from semantic_db.store.rules import Rules, StoredRule
from semantic_db.values.kets import EMPTY, Kets, Value, ket
from semantic_db.values.labels import is_pattern

# Each general pattern costs a pass over the kets.
_MAX_PATTERNS = 32
_MAX_DEPTH = 16
# Recall lays out every ket before adding any up, which is worth it only within reason.
_MAX_UNMERGED_KETS = 50_000_000


class _OneByOne(Exception):
    """The plan meets something that only the evaluator can do right."""


def map_rows(context: Context, plan: Plan, dest: str, kets: Kets, planner: Planner) -> bool:
    directory = context.known.packed()
    given = packed_in(directory.labels, kets, intern=True)
    inputs = Rows.of_single_kets(given.ids, given.coefficients)
    inputs = inputs.where(given.ids != directory.labels.find("*"))
    runner = _Runner(context, planner)
    try:
        answers = runner.run(plan, inputs, 0)
    except _OneByOne:
        return False
    if dest in runner.read and not runner.only_replaces_itself(dest, plan, inputs.ids):
        return False
    filled = answers.filled()
    holders = directory.admit(inputs.ids[filled])
    stamps = next_stamps(context, len(holders))
    learn_batch(context, dest, Batch(holders, stamps, answers.where(filled)))
    return True


def answer_rows(context: Context, plan: Plan, kets: PackedKets, planner: Planner) -> Rows | None:
    inputs = Rows.of_single_kets(kets.ids, kets.coefficients)
    try:
        return _Runner(context, planner).run(plan, inputs, 0)
    except _OneByOne:
        return None


def distinct_kets(ids: Ints, coefficients: Floats | None) -> tuple[Ints, Floats, Ints]:
    """The label numbers and coefficients of the distinct kets, and which of them each ket is."""
    if coefficients is None:
        examples, which = _distinct(ids)
        return ids[examples], np.ones(len(examples)), which
    _, sizes = _distinct_coefficients(coefficients)
    _, examples, which = np.unique(sizes << 32 | ids, return_index=True, return_inverse=True)
    return ids[examples], coefficients[examples], which


def _distinct(numbers: Ints) -> tuple[Ints, Ints]:
    """Where to find each distinct number, and which of them each number is."""
    ordered, order = stable_sort(numbers)
    starts = run_starts(ordered)
    which = np.empty(len(numbers), np.int32)
    which[order] = np.arange(len(starts), dtype=np.int32).repeat(np.diff(starts, append=len(order)))
    return order[starts], which


def _distinct_coefficients(coefficients: Floats) -> tuple[Floats, Ints]:
    # Compared as bits, which tells the two zeros apart.
    bits, which = np.unique(coefficients.view(np.int64), return_inverse=True)
    return bits.view(np.float64), which


class _Runner:
    def __init__(self, context: Context, planner: Planner) -> None:
        self.context = context
        self.directory = context.known.packed()
        self.labels = self.directory.labels
        self.planner = planner
        self.read: list[str] = []

    def only_replaces_itself(self, dest: str, plan: Plan, ids: Ints) -> bool:
        """Whether no ket's answer could see the rule learned for an earlier one."""
        ends_in_star = self.labels.buffer[self.labels.offsets[1:][ids] - 1] == ord("*")
        has_pattern = any(map(is_pattern, self.labels.texts(ids[ends_in_star])))
        return plan == (Recall(dest),) and self.read.count(dest) == 1 and not has_pattern

    def run(self, plan: Plan, rows: Rows, depth: int) -> Rows:
        if depth > _MAX_DEPTH:
            raise _OneByOne
        if not len(rows):
            return rows
        for step in plan:
            try:
                rows = self._step(step, rows, depth)
            except (SemanticDBError, ArithmeticError):
                # The evaluator will meet it again, and knows its place.
                raise _OneByOne from None
            if rows.coefficients is not None and not np.isfinite(rows.coefficients).all():
                raise _OneByOne
        return rows

    def _step(self, step: PlanStep, rows: Rows, depth: int) -> Rows:
        match step:
            case Recall(op):
                return self._recall(op, rows, depth)
            case Relabel():
                return self._relabel(step, rows)
            case Reweigh(change):
                old, which = _distinct_coefficients(rows.weights())
                new = np.array(list(map(change, old.tolist())), np.float64)
                return Rows(rows.offsets, rows.ids, new[which])
            case ByKet(apply):
                return self._by_ket(apply, rows)
            case BySize(apply):
                examples, which = _distinct(rows.lengths())
                values = (self._value(rows[row : row + 1]) for row in examples.tolist())
                return _taken(self._rows_of(map(apply, values)), which)
            case Scale(factor):
                return rows.scaled(factor)
            case Sum():
                return self._sum(step, rows, depth)

    def _by_ket(self, apply: Callable[[Value], Value], rows: Rows) -> Rows:
        ids, coefficients, which = distinct_kets(rows.ids, rows.coefficients)
        parts = []
        for block in blocks(len(ids)):
            kets = map(ket, self.labels.texts(ids[block]), coefficients[block].tolist())
            parts.append(self._rows_of(map(apply, kets)))
        lengths = rows.lengths()
        if not lengths.all():
            parts.append(self._rows_of([apply(EMPTY)]))
            which = np.insert(which, rows.offsets[:-1][lengths == 0], len(ids))
        answers = _taken(Rows.concatenate(parts), which)
        if len(answers) == len(rows):
            return answers
        return answers.joined(offsets_of(np.maximum(lengths, 1))).merged()

    def _value(self, row: Rows) -> Value:
        return (PackedKets(self.labels, row.ids, row.coefficients),) if len(row.ids) else EMPTY

    def _rows_of(self, values: Iterable[Value]) -> Rows:
        superpositions = []
        for value in values:
            if len(value) > 1:
                raise _OneByOne
            superpositions.append(value[0] if value else {})
        return rows_of(self.labels, superpositions)

    def _sum(self, step: Sum, rows: Rows, depth: int) -> Rows:
        parts = [
            self.run(plan, rows, depth).scaled(None if sign == 1 else sign)
            for sign, plan in step.terms
        ]
        interleaved = np.arange(len(parts) * len(rows)).reshape(len(parts), -1).T.reshape(-1)
        total = Rows.concatenate(parts).take(interleaved)
        return total.joined(np.arange(len(rows) + 1) * len(parts)).merged()

    def _relabel(self, step: Relabel, rows: Rows) -> Rows:
        is_used = np.zeros(len(self.labels), np.bool_)
        is_used[rows.ids] = True
        old = is_used.nonzero()[0]
        new = self.labels.intern_texts(list(map(step.change, self.labels.texts(old))))
        renumber = np.empty(len(is_used), np.int32)
        renumber[old] = new
        relabelled = Rows(rows.offsets, gather(renumber, rows.ids), rows.coefficients)
        new.sort()
        if len(shared := new[1:][new[1:] == new[:-1]]):
            collides = np.zeros(len(self.labels), np.bool_)
            collides[shared] = True
            relabelled = relabelled.merged(gather(collides, relabelled.ids).nonzero()[0])
        empty_label = self.labels.find("")
        return relabelled if empty_label < 0 else relabelled.keeping(relabelled.ids != empty_label)

    def _recall(self, op: str, rows: Rows, depth: int) -> Rows:
        self.read.append(op)
        if self.context.function(op, 1) is not None:
            raise _OneByOne
        rules = pack(self.context, op)
        is_filled = rows.filled().all()
        if not is_filled and rules.find("") is not None:
            raise _OneByOne
        answers = self._answers(rules, rows, depth)
        if is_filled and len(rows.ids) == len(rows):
            return answers
        return answers.joined(rows.offsets).merged()

    def _answers(self, rules: Rules, rows: Rows, depth: int) -> Rows:
        """One row for each ket."""
        edits = list(rules.edits())
        table_rows, edit_numbers = self._find_rules(rules, rows.ids, [label for label, _ in edits])
        is_used = np.zeros(len(edits) + 1, np.bool_)
        is_used[edit_numbers] = True
        if is_used.sum() > _MAX_PATTERNS:
            raise _OneByOne
        parts, owners = [], []
        for number in is_used[:-1].nonzero()[0].tolist():
            rule = edits[number][1]
            plan = self.planner(rule) if isinstance(rule, StoredRule) else None
            if plan is None:
                raise _OneByOne
            owners.append(edit_numbers == number)
            selves = Rows.of_single_kets(rows.ids, rows.coefficients).where(owners[-1])
            parts.append(self.run(plan, selves, depth + 1))
        if parts and len(parts[0]) == len(rows.ids):
            return parts[0]
        plain = _plain_answers(rules, table_rows).scaled(rows.coefficients)
        if not parts:
            return plain
        source = np.arange(len(plain))
        answered = np.concatenate([own.nonzero()[0] for own in owners])
        source[answered] = len(plain) + np.arange(len(answered))
        return Rows.concatenate([plain, *parts]).take(source)

    def _find_rules(self, rules: Rules, ids: Ints, edited: list[str]) -> tuple[Ints, Ints]:
        """For each label, the row of its rule or else the number of its edit; -1 where not."""
        table_rows = np.full(len(ids), -1, np.int32)
        if table := rules.table:
            row_at = np.full(len(self.directory) + 1, -1, np.int32)
            row_at[table.holders] = np.arange(len(table), dtype=np.int32)
            table_rows = gather(row_at, self.directory.places_of(ids))
        edit_numbers = np.full(len(ids), -1, np.int32)
        if edited:
            edited_ids = self.labels.find_all(edited)
            edit_at = np.full(len(self.labels), -1, np.int32)
            edit_at[edited_ids] = np.arange(len(edited))
            edit_numbers = gather(edit_at, ids)
        missing = (table_rows < 0) & (edit_numbers < 0)
        if not missing.any():
            return table_rows, edit_numbers
        patterns = [*filter(is_pattern, edited), *(table.patterns if table else ())]
        if len(patterns) > _MAX_PATTERNS:
            raise _OneByOne
        for pattern in sorted(patterns, key=len, reverse=True):
            covered = missing.copy()
            if pattern != "*":
                covered[missing] = self.labels.spans(ids[missing]).start_with(pattern[:-1])
            if pattern in rules.stamps:
                edit_numbers[covered] = edited.index(pattern)
            else:
                table_rows[covered] = rules.row_of(pattern)
            missing &= ~covered
        return table_rows, edit_numbers


def _plain_answers(rules: Rules, table_rows: Ints) -> Rows:
    if rules.table is None:
        return Rows(np.zeros(len(table_rows) + 1, np.int64), np.zeros(0, np.int32))
    return _taken(rules.table.rows, table_rows)


def _taken(held: Rows, chosen: Ints) -> Rows:
    # Distinct rows cannot hold more than all of them do.
    if not (chosen[1:] > chosen[:-1]).all():
        size = held.lengths()[chosen[chosen >= 0]].sum()
        if size > max(_MAX_UNMERGED_KETS, len(held.ids)):
            raise _OneByOne
    return held.take(chosen)
