"""Plans: chains of operators with no effects, run on many kets at once, one row for each.

It is a fast path for kets that are label numbers already, such as those that `rel-kets` lists.
Whatever it cannot do, the evaluator does ket by ket, with the same result.
"""

from collections.abc import Callable, Iterable, Sequence
from functools import partial

import numpy as np

from semantic_db.errors import SemanticDBError
from semantic_db.evaluator.operator_names import is_unknown, read_compound
from semantic_db.evaluator.registry import Builtin, Form, Step
from semantic_db.evaluator.runtime import Runtime
from semantic_db.kernels.arrays import (
    Bools,
    Ints,
    blocks,
    distinct,
    distinct_floats,
    marks_of,
    offsets_of,
)
from semantic_db.kernels.kets import (
    Answers,
    ArrayKets,
    TextLabels,
    added_rows,
    as_arrays,
    distinct_kets,
    rows_of,
)
from semantic_db.kernels.rows import Rows
from semantic_db.limits import MAX_CHARACTERS, MAX_GENERATED_KETS
from semantic_db.recursion import recursive
from semantic_db.store.context import Context
from semantic_db.store.rules import Rule, StoredRule
from semantic_db.syntax import tree
from semantic_db.values.kets import EMPTY, Kets, Value, ket, sequence
from semantic_db.values.labels import is_pattern
from semantic_db.values.sizes import checked_labels

# Each general or stored rule costs a pass over the kets.
_MAX_SHARED_RULES = 32
_MAX_DEPTH = 16
_SIGNS = {"+": 1.0, "-": -1.0}

# The steps in the order they are applied. Each gives a row for each row that it is given.
Plan = list[Callable[[Rows], Rows]]


class NoPlan(Exception):
    """Only the evaluator, going ket by ket, can do this right."""


def map_by_plan(machine: Runtime, op: str, dest: str, kets: Kets) -> bool:
    """Do `map[op, dest]` in one step if that is possible, and say if it was."""
    # These names do more than store a rule, or change what a name in the plan means.
    if not dest or machine.registry.find(dest, Form.PLAIN):
        return False
    try:
        runner = _Runner(machine)
        plan = runner.plan_name(op, written_out=False)
        given = as_arrays(runner.labels, kets, intern=True)
        inputs = Rows.of_single_kets(given.ids, given.coefficients)
        inputs = inputs.where(given.ids != runner.labels.find("*"))
        answers = runner.run(plan, inputs)
    except NoPlan:
        return False
    if dest in runner.read and not (op == dest and runner.only_replaces_itself(op, inputs.ids)):
        return False
    machine.context.put_rows(dest, inputs.ids, answers)
    return True


def planned_answers(machine: Runtime, chain: Sequence[str], kets: Kets) -> Answers | None:
    """What a chain of operators passed by name gives for each ket, if one step can find that."""
    if not kets or not _are_numbered(machine.context, kets):
        return None
    try:
        runner = _Runner(machine)
        plan = [step for op in reversed(chain) for step in runner.plan_name(op, written_out=False)]
        given = as_arrays(runner.labels, kets)
        inputs = Rows.of_single_kets(given.ids, given.coefficients)
        return Answers(kets, runner.labels, runner.run(plan, inputs))
    except NoPlan:
        return None


def recall_by_plan(machine: Runtime, op: str, kets: Kets) -> Value | None:
    """A learned operator applied to a superposition, if one step can do that."""
    answers = planned_answers(machine, [op], kets)
    return None if answers is None else sequence([answers.total()])


def gathered(context: Context, kets: Kets, answers: Sequence[Kets]) -> Answers:
    """Answers that were found ket by ket, in the same form."""
    labels = context.labels if _are_numbered(context, kets) else TextLabels()
    return Answers(kets, labels, rows_of(labels, answers))


def _are_numbered(context: Context, kets: Kets) -> bool:
    return isinstance(kets, ArrayKets) and kets.labels is context.labels


class _Runner:
    """Makes plans and runs them. A stored rule is planned when a recall meets it."""

    def __init__(self, machine: Runtime) -> None:
        # A plan cannot tell of each missing rule.
        if machine.on_miss:
            raise NoPlan
        self.machine = machine
        self.context = machine.context
        self.labels = machine.context.labels
        self.read: list[str] = []
        self._depth = 0
        # New labels are never freed, so a plan makes no more of them than one value may hold.
        self._most_labels = len(self.labels) + MAX_GENERATED_KETS
        self._most_bytes = self.labels.offsets[-1] + MAX_CHARACTERS

    def only_replaces_itself(self, op: str, ids: Ints) -> bool:
        """Whether no ket's answer could see the rule learned for an earlier one."""
        ends_in_star = self.labels.buffer[self.labels.offsets[1:][ids] - 1] == ord("*")
        has_pattern = any(map(is_pattern, self.labels.texts(ids[ends_in_star])))
        return self.read.count(op) == 1 and not has_pattern

    def run(self, plan: Plan, rows: Rows) -> Rows:
        if not len(rows):
            return rows
        for step in plan:
            try:
                rows = step(rows)
            except (SemanticDBError, ArithmeticError):
                # The evaluator will meet it again, and knows its location.
                raise NoPlan from None
            if not rows.are_finite():
                raise NoPlan
            self._check_room()
        return rows

    def _check_room(self) -> None:
        if len(self.labels) > self._most_labels or self.labels.offsets[-1] > self._most_bytes:
            raise NoPlan

    def plan_name(self, name: str, written_out: bool) -> Plan:
        builtin = self.machine.registry.find(name, Form.PLAIN)
        if builtin is None:
            return [partial(self._recall, name)]
        is_reserved = written_out and name in builtin.reserved_names
        if self.context.uses_name(name) and not is_reserved:
            raise NoPlan
        return self._plan_builtin(builtin)

    @recursive
    def _plan_expression(self, node: tree.Expression, in_bracket: bool = False) -> Plan:
        if not isinstance(node, tree.Chain) or any(t.symbol not in _SIGNS for t in node.terms):
            raise NoPlan
        terms = [(_SIGNS[term.symbol], self._plan_term(term, in_bracket)) for term in node.terms]
        return terms[0][1] if tree.only_term(node) else [partial(self._sum, terms)]

    def _plan_term(self, term: tree.Term, in_bracket: bool) -> Plan:
        plan: Plan = []
        if isinstance(term.operand, tree.Chain):
            plan = self._plan_expression(term.operand)
        elif isinstance(term.operand, tree.Ket):
            constant = ket(term.operand.label)
            plan = [partial(self._by_size, lambda value: constant)]
        elif not in_bracket and term.operand not in (tree.SelfKet("_self"), tree.SelfKet("__self")):
            raise NoPlan
        for node in reversed(term.operators):
            plan += self._plan_operator(node)
        return plan

    def _plan_operator(self, node: tree.Operator) -> Plan:
        match node:
            case tree.Scalar(factor):
                return [lambda rows: rows.scaled(factor)]
            # The evaluator gives the warning for an unknown one, with its location.
            case tree.Name(name) if not is_unknown(name, self.machine.warnings.taught):
                return self.plan_name(name, written_out=True)
            case tree.Compound():
                return self._plan_builtin(*read_compound(self.machine.registry, node))
            case tree.Bracket(expression):
                return self._plan_expression(expression, in_bracket=True)
        raise NoPlan

    def _plan_builtin(self, builtin: Builtin, parameters: Sequence[object] = ()) -> Plan:
        if not builtin.is_pure:
            raise NoPlan
        if builtin.by_size:
            return [partial(self._by_size, builtin.bind(self.machine, parameters))]
        match builtin.scope:
            case "label":
                return [partial(self._relabel, builtin.with_parameters(self.machine, parameters))]
            case "coefficient":
                return [partial(self._reweigh, builtin.with_parameters(self.machine, parameters))]
            case "ket":
                return [partial(self._by_ket, builtin.bind(self.machine, parameters))]
        raise NoPlan

    def _reweigh(self, change: Callable[[float], float], rows: Rows) -> Rows:
        old, which = distinct_floats(rows.weights())
        new = np.array(list(map(change, old.tolist())), np.float64)
        return Rows(rows.offsets, rows.ids, new[which])

    def _by_size(self, apply: Step, rows: Rows) -> Rows:
        """An operator whose answer depends only on the number of kets."""
        examples, which = distinct(rows.lengths())
        own = (rows[row : row + 1] for row in examples.tolist())
        values = (sequence([ArrayKets(self.labels, x.ids, x.coefficients)]) for x in own)
        return self._rows_of(map(apply, values)).take_within_reason(which)

    def _by_ket(self, apply: Step, rows: Rows) -> Rows:
        """An operator whose answer is the sum of its answers for each ket."""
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

    def _rows_of(self, values: Iterable[Value]) -> Rows:
        superpositions = []
        for value in values:
            if len(value) > 1:
                raise NoPlan
            superpositions.append(value[0] if value else {})
        return rows_of(self.labels, superpositions)

    @recursive
    def _sum(self, terms: list[tuple[float, Plan]], rows: Rows) -> Rows:
        """Each plan is applied to the input, and the results are added with these signs."""
        return added_rows(
            [self.run(plan, rows).scaled(None if sign == 1 else sign) for sign, plan in terms]
        )

    def _relabel(self, change: Callable[[str], str], rows: Rows) -> Rows:
        old = marks_of(rows.ids, count := len(self.labels)).nonzero()[0]
        renumbering = np.empty(count, np.int32)
        for own in (old[block] for block in blocks(len(old))):
            new = self.labels.intern_texts(checked_labels(map(change, self.labels.texts(own))))
            renumbering[own] = np.where(new == self.labels.find(""), -1, new)
            self._check_room()
        return rows.merged(renumbering)

    def _recall(self, op: str, rows: Rows) -> Rows:
        self.read.append(op)
        if self.context.function(op, 1) is not None:
            raise NoPlan
        is_filled = rows.filled().all()
        if not is_filled and self.context.find(op, "") is not None:
            raise NoPlan
        if is_filled and len(rows.ids) == len(rows):
            return self._answers(op, rows)
        answers = self._answers(op, Rows.of_single_kets(rows.ids, rows.coefficients))
        return answers.joined(rows.offsets).merged()

    def _answers(self, op: str, kets: Rows) -> Rows:
        own, irregular = self.context.lookup(op, kets.ids)
        parts, owners = [], []
        for rule, is_covered in self._other_rules(op, kets.ids, ~own.filled(), irregular):
            parts.append(self._run_rule(rule, kets.where(is_covered)))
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

    def _run_rule(self, rule: Rule, kets: Rows) -> Rows:
        if not isinstance(rule, StoredRule):
            repeated = self._rows_of([rule]).take_within_reason(np.zeros(len(kets), np.int32))
            return repeated.scaled(kets.coefficients)
        # Only a body of one query, whose terms each start from one ket, has a plan.
        statement, *others = rule.body.statements
        is_too_deep = self._depth >= _MAX_DEPTH
        if rule.memoizing or others or is_too_deep or not isinstance(statement, tree.Query):
            raise NoPlan
        self._depth += 1
        answers = self.run(self._plan_expression(statement.expression), kets)
        self._depth -= 1
        return answers
