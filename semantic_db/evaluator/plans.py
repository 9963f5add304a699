"""Recognises the rules that `map` can run on all its kets at once."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from semantic_db.errors import SemanticDBError
from semantic_db.evaluator.binding import with_parameters
from semantic_db.evaluator.registry import REGISTRY, Builtin, Form
from semantic_db.store.mapping import Plan, Recall, Relabel, Scale, Sum, map_at_once
from semantic_db.store.rules import StoredRule
from semantic_db.syntax import tree
from semantic_db.values.kets import Kets

if TYPE_CHECKING:
    from semantic_db.evaluator.machine import Machine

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
    return map_at_once(machine.context, plan, dest, kets, planner.rule)


class _Planner:
    def __init__(self, machine: "Machine") -> None:
        self.machine = machine

    def rule(self, rule: StoredRule) -> Plan | None:
        """The plan for a body of one query, whose terms all work on the ket asked about."""
        statement, *others = rule.body.statements
        if rule.memoizing or others or not isinstance(statement, tree.Query):
            return None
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
        elif not in_bracket and term.operand not in (tree.SelfKet("_self"), tree.SelfKet("__self")):
            raise _NoPlan
        for node in reversed(term.operators):
            plan += self._operator(node)
        return plan

    def _operator(self, node: tree.Operator) -> Plan:
        match node:
            case tree.Scalar(factor):
                return (Scale(factor),)
            case tree.Name(name):
                return self.name(name, written_out=True)
            case tree.Compound(name, parameters):
                builtin = REGISTRY.find(name, Form.PARAMETERS, len(parameters))
                return self._builtin(builtin, name, parameters)
            case tree.Bracket(expression):
                return self._expression(expression, in_bracket=True)
        raise _NoPlan

    def _builtin(self, builtin: Builtin | None, name: str, given: Sequence[tree.Parameter]) -> Plan:
        if builtin is None or builtin.scope != "label" or builtin.takes_machine:
            raise _NoPlan
        return (Relabel(with_parameters(builtin, self.machine, builtin.read(name, given))),)
