"""Plans: chains of operators with no effects, which can run on many kets at once."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, NamedTuple

from semantic_db.errors import SemanticDBError
from semantic_db.evaluator.binding import bind, with_parameters
from semantic_db.evaluator.operator_names import is_unknown
from semantic_db.evaluator.registry import REGISTRY, Builtin, Form
from semantic_db.store.rules import StoredRule
from semantic_db.syntax import tree
from semantic_db.values.kets import Value, ket

if TYPE_CHECKING:
    from semantic_db.evaluator.machine import Machine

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


class Planner:
    def __init__(self, machine: "Machine") -> None:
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
        builtin = REGISTRY.find(name, Form.PLAIN)
        if builtin is None:
            return (Recall(name),)
        is_reserved = written_out and name in builtin.reserved_names
        if self.machine.context.uses_name(name) and not is_reserved:
            raise NoPlan
        return self._builtin(builtin, name, ())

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
                # The evaluator gives the warning, with its place.
                if is_unknown(name, self.machine.doubts.taught):
                    raise NoPlan
                return self.name(name, written_out=True)
            case tree.Compound(name, parameters):
                builtin = REGISTRY.find(name, Form.PARAMETERS, len(parameters))
                return self._builtin(builtin, name, parameters)
            case tree.Bracket(expression):
                return self._expression(expression, in_bracket=True)
        raise NoPlan

    def _builtin(self, builtin: Builtin | None, name: str, given: Sequence[tree.Parameter]) -> Plan:
        if builtin is None or not builtin.is_pure:
            raise NoPlan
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
        raise NoPlan
