"""Recognises the rules that can run on many kets at once."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, TypeVar

from semantic_db.errors import Line, SemanticDBError
from semantic_db.evaluator.binding import bind, with_parameters
from semantic_db.evaluator.operator_names import is_unknown
from semantic_db.evaluator.registry import REGISTRY, Builtin, Form
from semantic_db.store.mapping import (
    ByKet,
    BySize,
    Plan,
    Recall,
    Relabel,
    Reweigh,
    Scale,
    Sum,
    answer_at_once,
    is_worth_recalling_at_once,
    map_at_once,
)
from semantic_db.store.rules import StoredRule
from semantic_db.syntax import tree
from semantic_db.values.kets import Kets, Value, ket, sequence

if TYPE_CHECKING:
    from semantic_db.evaluator.machine import Machine
    from semantic_db.store.answers import Answers

Outcome = TypeVar("Outcome")

_SIGNS = {"+": 1.0, "-": -1.0}


class _NoPlan(Exception):
    pass


def map_by_plan(machine: "Machine", op: str, dest: str, kets: Kets) -> bool:
    """Do `map[op, dest]` in one step if that is possible and worthwhile, and say if it was."""
    # These names do more than store a rule, or change what a name in the plan means.
    if not dest or REGISTRY.find(dest, Form.PLAIN):
        return False
    planner = _Planner(machine)
    try:
        plan = planner.name(op, written_out=False)
    except _NoPlan:
        return False
    return planner.finish(map_at_once(machine.context, plan, dest, kets, planner.rule))


def answers_by_plan(machine: "Machine", chain: Sequence[str], kets: Kets) -> "Answers | None":
    """What a chain of operators passed by name gives for each ket, if one step can find that."""
    # A plan cannot tell of each missing rule.
    if machine.on_miss:
        return None
    planner = _Planner(machine)
    try:
        plan = tuple(step for op in reversed(chain) for step in planner.name(op, written_out=False))
    except _NoPlan:
        return None
    return planner.finish(answer_at_once(machine.context, plan, kets, planner.rule))


def recall_by_plan(machine: "Machine", op: str, kets: Kets) -> Value | None:
    """A learned operator applied to a superposition, if one step can do that and is worthwhile."""
    if machine.on_miss or not is_worth_recalling_at_once(machine.context, op, kets):
        return None
    planner = _Planner(machine)
    answers = planner.finish(answer_at_once(machine.context, (Recall(op),), kets, planner.rule))
    return None if answers is None else sequence([answers.total()])


class _Planner:
    def __init__(self, machine: "Machine") -> None:
        self.machine = machine
        # The line of the body that is being planned.
        self._line: Line | None = None
        self._unknown: list[tuple[str, Line | None, int]] = []

    def finish(self, outcome: Outcome) -> Outcome:
        """Warn of the bodies' unknown operators, unless the plan was given up."""
        if outcome is not None and outcome is not False:
            for use in self._unknown:
                self.machine.doubts.note_use(*use)
        return outcome

    def rule(self, rule: StoredRule) -> Plan | None:
        """The plan for a body of one query, whose terms each start from one ket."""
        statement, *others = rule.body.statements
        if rule.memoizing or others or not isinstance(statement, tree.Query):
            return None
        self._line = statement.line
        try:
            return self._expression(statement.expression)
        except (_NoPlan, SemanticDBError):
            return None

    def name(self, name: str, written_out: bool) -> Plan:
        builtin = REGISTRY.find(name, Form.PLAIN)
        if builtin is None:
            return (Recall(name),)
        is_reserved = written_out and name in builtin.reserved_names
        if self.machine.context.uses_name(name) and not is_reserved:
            raise _NoPlan
        return self._builtin(builtin, name, ())

    def _expression(self, node: tree.Expression, in_bracket: bool = False) -> Plan:
        if not isinstance(node, tree.Chain) or any(t.symbol not in _SIGNS for t in node.terms):
            raise _NoPlan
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
            raise _NoPlan
        for node in reversed(term.operators):
            plan += self._operator(node)
        return plan

    def _operator(self, node: tree.Operator) -> Plan:
        match node:
            case tree.Scalar(factor):
                return (Scale(factor),)
            case tree.Name(name, column):
                if is_unknown(name, self.machine.doubts.taught):
                    # An error must come before anything is learned.
                    if self.machine.doubts.is_strict:
                        raise _NoPlan
                    self._unknown.append((name, self._line, column))
                return self.name(name, written_out=True)
            case tree.Compound(name, parameters):
                builtin = REGISTRY.find(name, Form.PARAMETERS, len(parameters))
                return self._builtin(builtin, name, parameters)
            case tree.Bracket(expression):
                return self._expression(expression, in_bracket=True)
        raise _NoPlan

    def _builtin(self, builtin: Builtin | None, name: str, given: Sequence[tree.Parameter]) -> Plan:
        if builtin is None or not builtin.is_pure:
            raise _NoPlan
        parameters = builtin.read(name, given)
        if builtin.by_size:
            return (BySize(bind(builtin, self.machine, parameters)),)
        match builtin.scope:
            case "label":
                return (Relabel(with_parameters(builtin, self.machine, parameters)),)
            case "coefficient":
                return (Reweigh(with_parameters(builtin, self.machine, parameters)),)
            case "ket":
                return (ByKet(bind(builtin, self.machine, parameters)),)
        raise _NoPlan
