"""A machine that notes each step it takes, and which rule answered it."""

from collections.abc import Callable, Iterator, Sequence
from copy import copy
from dataclasses import dataclass, field
from functools import partial

from semantic_db.evaluator.binding import called_builtin
from semantic_db.evaluator.expressions import Code, Frame, OperatorCode
from semantic_db.evaluator.machine import Machine
from semantic_db.evaluator.reasons import brief, clipped, function_reason, ket_reason
from semantic_db.evaluator.scopes import Step
from semantic_db.store.rules import Rule, StoredRule
from semantic_db.syntax import tree
from semantic_db.syntax.printer import unparse
from semantic_db.values.infix import INFIX
from semantic_db.values.kets import Value, ket

# Past any of these, steps are counted and not shown. The query's own operators always are.
MAX_STEPS = 100
MAX_DEPTH = 12
MAX_BRANCHES = 10

_BUILT_IN = "built-in"


@dataclass
class _Step:
    op: str = ""
    given: str = ""
    reason: str = ""
    # None if it ended in an error.
    result: str | None = None
    inner: list["_Step"] = field(default_factory=list)
    unshown: int = 0

    def lines(self, indent: str = "") -> Iterator[str]:
        for step in self.inner:
            asked = f"{step.op} {step.given}".strip()
            reason = f"  ({step.reason})" if step.reason else ""
            yield f"{indent}{asked}  ->  {step.result or 'stopped'}{reason}"
            yield from step.lines(indent + "  ")
        if self.unshown:
            yield f"{indent}... {self.unshown:,} more step{'s' * (self.unshown > 1)}"


class TracingMachine(Machine):
    """It shares a machine's knowledge and state, but compiles its own code."""

    def __init__(self, machine: Machine) -> None:
        vars(self).update(vars(machine), random=machine.random, _plain_steps={})
        self._twins: dict[StoredRule, StoredRule] = {}
        self._open = [_Step()]
        self._shown = 0
        self._is_muted = False

    def finish(self) -> Iterator[str]:
        """Stop tracing, and give the trace."""
        self._is_muted = True
        return self._open[0].lines()

    def watched(self, node: tree.Operator, code: OperatorCode) -> OperatorCode:
        op = clipped(unparse(node))

        def watch(value: Value, frame: Frame) -> Value:
            if self._is_muted:
                return code(value, frame)
            # A call's input is seldom used, so an empty one is not worth showing.
            given = None if isinstance(node, tree.Call) and not value else value
            return self._step(op, given, partial(self._reason, node), partial(code, value, frame))

        return watch

    def watched_expression(self, node: tree.Node, code: Code) -> Code:
        if isinstance(node, tree.Chain) and not any(term.symbol in INFIX for term in node.terms):
            return code
        text = clipped(unparse(node).partition("\n")[0])

        def watch(frame: Frame) -> Value:
            return (
                code(frame) if self._is_muted else self._step(text, None, str, partial(code, frame))
            )

        return watch

    def builtin_step(self, name: str) -> Step | None:
        step = super().builtin_step(name)
        return step and (
            lambda value: self._answer(name, value, lambda: _BUILT_IN, partial(step, value))
        )

    def answer(self, op: str, label: str, coefficient: float, asked: Value | None = None) -> Value:
        work = partial(super().answer, op, label, coefficient, asked)
        reason = partial(ket_reason, self.knowledge, op, label)
        return self._answer(op, ket(label, coefficient), reason, work)

    def recall(self, op: str, value: Value) -> Value:
        is_own_step = not self._is_muted and self._is_open(op, value)
        result = super().recall(op, value)
        step = self._open[-1]
        if is_own_step and not (step.reason or step.inner or step.unshown):
            step.reason = f"the rules for {op}, recalled for all these kets at once"
        return result

    def run_function(self, name: str, rule: Rule, frame: Frame) -> Value:
        work = partial(super().run_function, name, rule, frame)
        if self._is_muted:
            return work()
        reason = partial(function_reason, name, len(frame) - 1, rule)
        if len(frame) == 2 and self._is_open(name, frame[1]):
            return self._answer(name, frame[1], reason, work)
        return self._answer(_call_text(name, frame[1:]), frame[0] or None, reason, work)

    def run_body(self, op: str, rule: StoredRule, frame: Frame) -> Value:
        # Compiled code is kept on the rule, and must not outlast the trace.
        if rule not in self._twins:
            twin = self._twins[rule] = copy(rule)
            twin.code = None
        return super().run_body(op, self._twins[rule], frame)

    def _reason(self, node: tree.Operator) -> str:
        """What can be said of an operator before any rule has answered it."""
        if isinstance(node, tree.Call):
            return _BUILT_IN if called_builtin(self.context, node.name, len(node.arguments)) else ""
        return _BUILT_IN if isinstance(node, tree.Compound) else ""

    def _is_open(self, op: str, given: Value | None) -> bool:
        """Whether the step under way asks just this, and has no answer yet."""
        step = self._open[-1]
        is_unanswered = len(self._open) > 1 and not step.reason and not step.inner
        return is_unanswered and (step.op, step.given) == _texts(op, given)

    def _answer(
        self, op: str, given: Value | None, reason: Callable[[], str], work: Callable[[], Value]
    ) -> Value:
        if self._is_muted:
            return work()
        if not self._is_open(op, given):
            return self._step(op, given, reason, work)
        self._open[-1].reason = reason()
        return work()

    def _step(
        self, op: str, given: Value | None, reason: Callable[[], str], work: Callable[[], Value]
    ) -> Value:
        outer, depth = self._open[-1], len(self._open)
        is_full = self._shown >= MAX_STEPS or len(outer.inner) >= MAX_BRANCHES
        if depth > MAX_DEPTH or (is_full and depth > 1):
            outer.unshown += 1
            self._is_muted = True
            try:
                return work()
            finally:
                self._is_muted = False
        step = _Step(*_texts(op, given), reason())
        self._shown += 1
        outer.inner.append(step)
        self._open.append(step)
        try:
            value = work()
        finally:
            self._open.pop()
        step.result = brief(value)
        return value


def _texts(op: str, given: Value | None) -> tuple[str, str]:
    return op or '""', "" if given is None else brief(given, as_operand=True)


def _call_text(name: str, arguments: Sequence[Value]) -> str:
    return f"{name}({', '.join(map(brief, arguments))})"
