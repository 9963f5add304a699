"""Tracing: a machine that notes each step it takes, and which rule answered it."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from functools import partial

from semantic_db.evaluator.machine import Machine
from semantic_db.evaluator.operator_names import is_unknown
from semantic_db.evaluator.registry import Step
from semantic_db.evaluator.runtime import Code, Frame, OperatorCode
from semantic_db.store.rules import Rule, StoredRule
from semantic_db.syntax import tree
from semantic_db.syntax.printer import unparse
from semantic_db.text.messages import clipped
from semantic_db.values.kets import Value, ket, slice_kets
from semantic_db.values.labels import category_patterns
from semantic_db.values.printing import show
from semantic_db.values.symbols import INFIX

# Past any of these, steps are counted and not shown. The query's own operators always are.
MAX_STEPS = 100
MAX_DEPTH = 12
MAX_BRANCHES = 10

_BUILT_IN = "built-in"
_KETS = 4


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
        vars(self).update(vars(machine), random=machine.random)
        self._forget_compiled_code()
        self._open = [_Step()]
        self._shown = 0
        self._is_muted = False

    def finish(self) -> Iterator[str]:
        """Stop tracing, and give the trace."""
        self._is_muted = True
        return self._open[0].lines()

    def watched(self, node: tree.Operator, code: OperatorCode) -> OperatorCode:
        op = _clipped(unparse(node))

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
        if isinstance(node, tree.Block):
            node = replace(node, statements=())
        text = _clipped(unparse(node).partition("\n")[0])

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
        reason = partial(_ket_reason, self, op, label)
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
        reason = partial(_function_reason, name, len(frame) - 1, rule)
        if len(frame) == 2 and self._is_open(name, frame[1]):
            return self._answer(name, frame[1], reason, work)
        call = f"{name}({', '.join(map(_brief, frame[1:]))})"
        return self._answer(call, frame[0] or None, reason, work)

    def _reason(self, node: tree.Operator) -> str:
        """What can be said of an operator before any rule has answered it."""
        if isinstance(node, tree.Call):
            return _BUILT_IN if self.called_builtin(node.name, len(node.arguments)) else ""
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
        step.result = _brief(value)
        return value


def _texts(op: str, given: Value | None) -> tuple[str, str]:
    return op or '""', "" if given is None else _brief(given, as_operand=True)


def _clipped(text: str) -> str:
    return clipped(text.replace("\n", "<0A;"))


def _brief(value: Value, as_operand: bool = False) -> str:
    """The start of a value, with its size if that is not all of it."""
    start = tuple(slice_kets(kets, 0, _KETS) for kets in value[:_KETS])
    whole, count = show(start).strip(), sum(map(len, value))
    text = _clipped(whole)
    if text == whole and (len(value) > _KETS or count > sum(map(len, start))):
        text += " ..."
    if text != whole and count > 1:
        text += f" [{count:,} kets]"
    return f"({text})" if as_operand and (count > 1 or len(value) > 1) else text


def _ket_reason(machine: Machine, op: str, label: str) -> str:
    for subject in (label, *category_patterns(label), "*"):
        if rule := machine.context.get(op, subject):
            if isinstance(rule, StoredRule):
                kind = "memoizing" if rule.memoizing else "stored"
                return f"{kind} rule {op} |{_clipped(subject)}> {_body(rule)}"
            if subject == label:
                return "exact rule"
            if label:
                return f"general rule {op} |{_clipped(subject)}>"
    return f"no rule: {_why_none(machine, op, label)}"


def _function_reason(name: str, stars: int, rule: Rule) -> str:
    subject = tree.Stars(stars, rule.bindings if isinstance(rule, StoredRule) else ())
    head = f"function rule {name} {unparse(subject)}"
    return f"{head} {_body(rule)}" if isinstance(rule, StoredRule) else head


def _body(rule: StoredRule) -> str:
    first, *others = rule.body.text.split("\n")
    return f"{rule.arrow} {_clipped(first + ' ...' * bool(others))}"


def _why_none(machine: Machine, op: str, label: str) -> str:
    context, name = machine.context, op or '""'
    if not context.count(op):
        if written := machine.registry.written(op):
            return f"the built-in is written {written}"
        for function, stars in context.functions:
            if function == op:
                return f"{name} is a function of {stars} arguments"
        for other in machine.knowledge.contexts.values():
            if other.uses_name(op):
                return f"{name} is not known here, but is in the context {other.name}"
        if is_unknown(op, machine.warnings.taught):
            return f"{name} is not a known operator"
        return f"{name} has no rules at present"
    if not label:
        return "the input is empty"
    if ops := context.operators_of(label):
        listed = _clipped(", ".join(each or '""' for each in ops))
        return f"|{_clipped(label)}> has only {listed}"
    return f"|{_clipped(label)}> has no rules of its own"
