"""Plans: chains of operators with no effects, run on many kets at once, one row for each.

It is a fast path for kets that are label numbers already, such as those that `rel-kets` lists.
Whatever it cannot do, the evaluator does ket by ket, with the same result.
"""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

import numpy as np

from semantic_db.errors import SemanticDBError
from semantic_db.evaluator.operator_names import is_unknown, read_compound
from semantic_db.evaluator.registry import Builtin, Form
from semantic_db.evaluator.runtime import Runtime
from semantic_db.kernels.arrays import (
    Bools,
    Ints,
    blocks,
    distinct,
    distinct_floats,
    gather,
    offsets_of,
)
from semantic_db.kernels.kets import (
    Answers,
    ArrayKets,
    Labels,
    TextLabels,
    as_arrays,
    distinct_kets,
    rows_of,
)
from semantic_db.kernels.rows import Rows
from semantic_db.recursion import recursive
from semantic_db.store.context import Context
from semantic_db.store.rules import Rule, StoredRule
from semantic_db.syntax import tree
from semantic_db.values.kets import EMPTY, Kets, Value, ket, sequence
from semantic_db.values.labels import is_pattern

# Each general or stored rule costs a pass over the kets.
_MAX_SHARED_RULES = 32
_MAX_DEPTH = 16
_SIGNS = {"+": 1.0, "-": -1.0}


class Recall(NamedTuple):
    op: str


class Relabel(NamedTuple):
    change: Callable[[str], str]


class Reweigh(NamedTuple):
    change: Callable[[float], float]


class ByKet(NamedTuple):
    """An operator whose answer is the sum of its answers for each ket."""

    apply: Callable[[Value], Value]


class BySize(NamedTuple):
    """An operator whose answer depends only on the number of kets."""

    apply: Callable[[Value], Value]


class Scale(NamedTuple):
    factor: float


class Sum(NamedTuple):
    """Each plan is applied to the input, and the results are added with these signs."""

    terms: tuple[tuple[float, "Plan"], ...]


PlanStep = Recall | Relabel | Reweigh | ByKet | BySize | Scale | Sum
# The steps in the order they are applied.
Plan = tuple[PlanStep, ...]


class NoPlan(Exception):
    """Only the evaluator, going ket by ket, can do this right."""


class _Planner:
    def __init__(self, machine: Runtime) -> None:
        self.machine = machine

    def rule(self, rule: StoredRule) -> Plan | None:
        """The plan for a body of one query, whose terms each start from one ket."""
        statement, *others = rule.body.statements
        if rule.memoizing or others or not isinstance(statement, tree.Query):
            return None
        try:
            return self._expression(statement.expression)
        except (NoPlan, SemanticDBError):
            return None

    def name(self, name: str, written_out: bool) -> Plan:
        builtin = self.machine.registry.find(name, Form.PLAIN)
        if builtin is None:
            return (Recall(name),)
        is_reserved = written_out and name in builtin.reserved_names
        if self.machine.context.uses_name(name) and not is_reserved:
            raise NoPlan
        return self._builtin(builtin)

    @recursive
    def _expression(self, node: tree.Expression, in_bracket: bool = False) -> Plan:
        if not isinstance(node, tree.Chain) or any(t.symbol not in _SIGNS for t in node.terms):
            raise NoPlan
        terms = [(_SIGNS[term.symbol], self._term(term, in_bracket)) for term in node.terms]
        return terms[0][1] if tree.only_term(node) else (Sum(tuple(terms)),)

    def _term(self, term: tree.Term, in_bracket: bool) -> Plan:
        plan: Plan = ()
        if isinstance(term.operand, tree.Chain):
            plan = self._expression(term.operand)
        elif isinstance(term.operand, tree.Ket):
            constant = ket(term.operand.label)
            plan = (BySize(lambda value: constant),)
        elif not in_bracket and term.operand not in (tree.SelfKet("_self"), tree.SelfKet("__self")):
            raise NoPlan
        for node in reversed(term.operators):
            plan += self._operator(node)
        return plan

    def _operator(self, node: tree.Operator) -> Plan:
        match node:
            case tree.Scalar(factor):
                return (Scale(factor),)
            case tree.Name(name):
                # The evaluator gives the warning, with its location.
                if is_unknown(name, self.machine.warnings.taught):
                    raise NoPlan
                return self.name(name, written_out=True)
            case tree.Compound():
                return self._builtin(*read_compound(self.machine.registry, node))
            case tree.Bracket(expression):
                return self._expression(expression, in_bracket=True)
        raise NoPlan

    def _builtin(self, builtin: Builtin, parameters: Sequence[object] = ()) -> Plan:
        if not builtin.is_pure:
            raise NoPlan
        if builtin.by_size:
            return (BySize(builtin.bind(self.machine, parameters)),)
        match builtin.scope:
            case "label":
                return (Relabel(builtin.with_parameters(self.machine, parameters)),)
            case "coefficient":
                return (Reweigh(builtin.with_parameters(self.machine, parameters)),)
            case "ket":
                return (ByKet(builtin.bind(self.machine, parameters)),)
        raise NoPlan


def map_by_plan(machine: Runtime, op: str, dest: str, kets: Kets) -> bool:
    """Do `map[op, dest]` in one step if that is possible, and say if it was."""
    # These names do more than store a rule, or change what a name in the plan means.
    if not dest or machine.registry.find(dest, Form.PLAIN):
        return False
    try:
        runner = _Runner(machine)
        plan = runner.planner.name(op, written_out=False)
        given = as_arrays(runner.labels, kets, intern=True)
        inputs = Rows.of_single_kets(given.ids, given.coefficients)
        inputs = inputs.where(given.ids != runner.labels.find("*"))
        answers = runner.run(plan, inputs, 0)
    except NoPlan:
        return False
    if dest in runner.read and not runner.only_replaces_itself(dest, plan, inputs.ids):
        return False
    machine.context.put_rows(dest, inputs.ids, answers)
    return True


def planned_answers(machine: Runtime, chain: Sequence[str], kets: Kets) -> Answers | None:
    """What a chain of operators passed by name gives for each ket, if one step can find that."""

    def plan(planner: _Planner) -> Plan:
        return tuple(step for op in reversed(chain) for step in planner.name(op, written_out=False))

    return _answers(machine, plan, kets)


def recall_by_plan(machine: Runtime, op: str, kets: Kets) -> Value | None:
    """A learned operator applied to a superposition, if one step can do that."""
    answers = _answers(machine, lambda planner: (Recall(op),), kets)
    return None if answers is None else sequence([answers.total()])


def gathered(context: Context, kets: Kets, answers: Sequence[Kets]) -> Answers:
    """Answers that were found ket by ket, in the same form."""
    labels: Labels = context.labels if _are_numbered(context, kets) else TextLabels()
    return Answers(kets, labels, rows_of(labels, answers))


def _are_numbered(context: Context, kets: Kets) -> bool:
    return isinstance(kets, ArrayKets) and kets.labels is context.labels


def _answers(machine: Runtime, plan: Callable[[_Planner], Plan], kets: Kets) -> Answers | None:
    if not kets or not _are_numbered(machine.context, kets):
        return None
    try:
        runner = _Runner(machine)
        given = as_arrays(runner.labels, kets)
        inputs = Rows.of_single_kets(given.ids, given.coefficients)
        return Answers(kets, runner.labels, runner.run(plan(runner.planner), inputs, 0))
    except NoPlan:
        return None


class _Runner:
    def __init__(self, machine: Runtime) -> None:
        # A plan cannot tell of each missing rule.
        if machine.on_miss:
            raise NoPlan
        self.context = machine.context
        self.labels = machine.context.labels
        self.planner = _Planner(machine)
        self.read: list[str] = []

    def only_replaces_itself(self, dest: str, plan: Plan, ids: Ints) -> bool:
        """Whether no ket's answer could see the rule learned for an earlier one."""
        ends_in_star = self.labels.buffer[self.labels.offsets[1:][ids] - 1] == ord("*")
        has_pattern = any(map(is_pattern, self.labels.texts(ids[ends_in_star])))
        return plan == (Recall(dest),) and self.read.count(dest) == 1 and not has_pattern

    def run(self, plan: Plan, rows: Rows, depth: int) -> Rows:
        if depth > _MAX_DEPTH:
            raise NoPlan
        if not len(rows):
            return rows
        for step in plan:
            try:
                rows = self._step(step, rows, depth)
            except (SemanticDBError, ArithmeticError):
                # The evaluator will meet it again, and knows its location.
                raise NoPlan from None
            if rows.coefficients is not None and not np.isfinite(rows.coefficients).all():
                raise NoPlan
        return rows

    def _step(self, step: PlanStep, rows: Rows, depth: int) -> Rows:
        match step:
            case Recall(op):
                return self._recall(op, rows, depth)
            case Relabel():
                return self._relabel(step, rows)
            case Reweigh(change):
                old, which = distinct_floats(rows.weights())
                new = np.array(list(map(change, old.tolist())), np.float64)
                return Rows(rows.offsets, rows.ids, new[which])
            case ByKet(apply):
                return self._by_ket(apply, rows)
            case BySize(apply):
                examples, which = distinct(rows.lengths())
                values = (self._value(rows[row : row + 1]) for row in examples.tolist())
                return self._rows_of(map(apply, values)).take_within_reason(which)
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
        answers = Rows.concatenate(parts).take_within_reason(which)
        if len(answers) == len(rows):
            return answers
        return answers.joined(offsets_of(np.maximum(lengths, 1))).merged()

    def _value(self, row: Rows) -> Value:
        return (ArrayKets(self.labels, row.ids, row.coefficients),) if len(row.ids) else EMPTY

    def _rows_of(self, values: Iterable[Value]) -> Rows:
        superpositions = []
        for value in values:
            if len(value) > 1:
                raise NoPlan
            superpositions.append(value[0] if value else {})
        return rows_of(self.labels, superpositions)

    @recursive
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
            raise NoPlan
        is_filled = rows.filled().all()
        if not is_filled and self.context.find(op, "") is not None:
            raise NoPlan
        answers = self._answers(op, Rows.of_single_kets(rows.ids, rows.coefficients), depth)
        if is_filled and len(rows.ids) == len(rows):
            return answers
        return answers.joined(rows.offsets).merged()

    def _answers(self, op: str, kets: Rows, depth: int) -> Rows:
        own, irregular = self.context.lookup(op, kets.ids)
        parts, owners = [], []
        for rule, is_covered in self._other_rules(op, kets.ids, ~own.filled(), irregular):
            parts.append(self._run_rule(rule, kets.where(is_covered), depth))
            owners.append(is_covered)
        if parts and len(parts[0]) == len(kets):
            return parts[0]
        own = own.scaled(kets.coefficients)
        if not parts:
            return own
        source = np.arange(len(own))
        answered = np.concatenate([each.nonzero()[0] for each in owners])
        source[answered] = len(own) + np.arange(len(answered))
        return Rows.concatenate([own, *parts]).take(source)

    def _other_rules(
        self, op: str, ids: Ints, is_missing: Bools, irregular: dict[int, Rule]
    ) -> list[tuple[Rule, Bools]]:
        """The irregular and general rules that answer for kets with no row, and for which."""
        patterns = self.context.patterns(op) if is_missing.any() else []
        if len(irregular) + len(patterns) > _MAX_SHARED_RULES:
            raise NoPlan
        found = [(rule, ids == number) for number, rule in irregular.items()]
        for _, is_own in found:
            is_missing &= ~is_own
        for pattern in sorted(patterns, key=len, reverse=True):
            is_covered = is_missing.copy()
            if pattern != "*":
                is_covered[is_missing] = self.labels.spans(ids[is_missing]).start_with(pattern[:-1])
            if is_covered.any():
                found.append((self.context.get(op, pattern) or EMPTY, is_covered))
                is_missing &= ~is_covered
        return found

    def _run_rule(self, rule: Rule, kets: Rows, depth: int) -> Rows:
        if not isinstance(rule, StoredRule):
            repeated = self._rows_of([rule]).take_within_reason(np.zeros(len(kets), np.int32))
            return repeated.scaled(kets.coefficients)
        if (plan := self.planner.rule(rule)) is None:
            raise NoPlan
        return self.run(plan, kets, depth + 1)
