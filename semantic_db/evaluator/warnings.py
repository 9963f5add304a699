"""Warnings about a statement that runs, but may not mean what it says."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator
from typing import TypeVar

from semantic_db.errors import EvaluationError, Line
from semantic_db.evaluator.operator_names import (
    ANY_OPERATOR,
    MAX_SUGGESTIONS,
    Taught,
    Use,
    attempted,
    is_unknown,
    only_a_function,
    unknown_among,
    unknown_operator,
    uses_in,
)
from semantic_db.evaluator.registry import Registry
from semantic_db.output import Output
from semantic_db.store.context import Context
from semantic_db.store.knowledge import Knowledge
from semantic_db.store.rules import StoredRule
from semantic_db.syntax import tree
from semantic_db.syntax.lint import ends_a_term
from semantic_db.text.messages import did_you_mean
from semantic_db.text.terminal import on_one_line
from semantic_db.values.labels import OP_PREFIXES, escape

Result = TypeVar("Result")

# A program that pipes in thousands of unknown names must not wait for a search after each.
_MOST_SEARCHES = {"operator": MAX_SUGGESTIONS, "label": 20}
_LABELS_IN_A_QUERY = 3


class Running:
    """What is known of the statement under way."""

    __slots__ = ("causes", "depth", "held", "line", "program_learns", "settled")

    def __init__(self, line: Line | None, depth: int) -> None:
        self.line = line
        # How many bodies were running when it began.
        self.depth = depth
        # None unless it is a `$` program.
        self.program_learns: set[str] | None = None
        # What has been looked into, and need not be again.
        self.settled: set[Hashable] = set()
        self.held: list[str] | None = None
        # What has been said of each unknown operator.
        self.causes: dict[str, str] = {}


class Warnings:
    """Gives each warning once for a statement. If `is_strict`, it is an error."""

    def __init__(
        self, knowledge: Knowledge, registry: Registry, output: Output, is_strict: bool
    ) -> None:
        self.is_strict = is_strict
        self.running = Running(None, 0)
        self.count = 0
        self._knowledge = knowledge
        self._registry = registry
        self.output = output
        self._searches = Counter[str]()

    @property
    def taught(self) -> Taught:
        return Taught(self._registry, self._knowledge.current, self.running.program_learns or ())

    def note_attempts(self, ops: Iterable[str]) -> None:
        """A statement set out to learn these operators, so they are not misspelt."""
        context = self._knowledge.current
        attempted(context).update(
            x for x in ops if x != ANY_OPERATOR and not context.has_had_rules(x)
        )

    def warn(self, message: str, line: Line | None = None, column: int | None = None) -> None:
        warning = EvaluationError(on_one_line(message), line, column)
        if self.is_strict:
            raise warning
        running = self.running
        if message in running.settled:
            return
        running.settled.add(message)
        self.count += 1
        if running.line:
            warning.locate(running.line)
        if running.held is None:
            self.output.warning(warning.headline)
        else:
            running.held.append(warning.headline)

    def note_use(self, op: str, line: Line | None = None, column: int | None = None) -> None:
        """Warn if the operator is unknown."""
        context, settled = self._knowledge.current, self.running.settled
        if context.count(op) or (context, op) in settled:
            return
        if is_unknown(op, taught := self.taught):
            self.warn(self._cause(op, line), line, column)
        elif arity := taught.as_only_a_function(op):
            self.warn(only_a_function(op, arity), line, column)
        settled.add((context, op))

    def warn_instead(self, message: str, uses: Iterable[Use]) -> None:
        """Give one warning, and none later about these operators."""
        self.warn(message)
        self.running.settled.update((self._knowledge.current, use.name) for use in uses)

    def first_unknown(self, uses: Iterable[Use]) -> Use | None:
        return next(unknown_among(uses, self.taught), None)

    def refusal(self, use: Use, consequence: str, line: Line) -> EvaluationError:
        """The error for an unknown operator where a warning is not enough. It replaces that."""
        cause = self._cause(use.name, line)
        if held := self.running.held:
            held[:] = [text for text in held if not text.endswith(cause)]
        return EvaluationError(f"{consequence}: {cause}", line, use.column)

    def holding(self, work: Callable[[], Result]) -> Result:
        """Keep back the work's warnings until its end, in case a refusal says the same."""
        running = self.running
        running.held = []
        try:
            return work()
        finally:
            held, running.held = running.held, None
            for text in held:
                self.output.warning(text)

    def warn_of_missing_rule(self, consequence: str, ops: Iterable[str], label: str) -> None:
        """The label has no rule of its own for any of these operators."""
        near = self._near_label(ops, label)
        advice = did_you_mean(near and f"|{escape(near)}>")
        self.warn(f"{consequence}: |{escape(label)}> has no such rule of its own{advice}")

    def is_written(self, label: str) -> bool:
        """Whether the running statement spells the label out, so that it could be a typo."""
        line = self.running.line
        return line is not None and f"|{escape(label)}>" in line.text

    def mistyped_label(self, root: tree.Node) -> str | None:
        """What to say of a label that is asked about, is not known, and is near a known one."""
        context = self._knowledge.current
        asked = _asked_labels(self._registry, context, root)
        unknown = [(label, ops) for label, ops in asked if not context.operators_of(label)]
        for label, ops in unknown[:_LABELS_IN_A_QUERY]:
            # A general rule holds no labels of its own, and may pass its ket to any other operator.
            is_general = any(isinstance(context.find(op, label), StoredRule) for op in ops)
            if near := self._near_label(context.operators() if is_general else ops, label):
                from semantic_db.search.names import Names

                if label not in Names.mentioned(context):
                    advice = did_you_mean(f"|{escape(near)}>")
                    return f"nothing is known about |{escape(label)}>{advice}"
        return None

    def _near_label(self, ops: Iterable[str], label: str) -> str | None:
        if not self._may_search("label"):
            return None
        from semantic_db.search.names import Names

        return Names.with_own_rule(self._knowledge.current, ops).correction(label)

    def _cause(self, op: str, line: Line | None) -> str:
        causes, text = self.running.causes, line.text if line else ""
        if op not in causes and ends_a_term(op, text) and self._knowledge.current.operators_of(op):
            causes[op] = f"there is no operator {op}{did_you_mean(f'|{op}>')}"
        elif op not in causes:
            causes[op] = unknown_operator(op, self.taught, text, self._may_search("operator"))
        return causes[op]

    def _may_search(self, kind: str) -> bool:
        self._searches[kind] += 1
        return self.output.interactive or self._searches[kind] <= _MOST_SEARCHES[kind]


def _labels(node: tree.Node) -> Iterator[str]:
    for each in tree.walk(node):
        if isinstance(each, tree.Ket):
            yield each.label
        elif isinstance(each, tree.Literal):
            yield from (label for kets in each.value for label in kets)


def _asked_labels(
    registry: Registry, context: Context, root: tree.Node
) -> Iterator[tuple[str, list[str]]]:
    """Each written label that learned operators are applied to, with the nearest of them."""
    for term in tree.walk(root):
        if not isinstance(term, tree.Term):
            continue
        for operator in reversed(term.operators):
            ops = [use.name for use in uses_in(registry, operator) if context.count(use.name)]
            operands = [term.operand] if term.operand else []
            if isinstance(operator, tree.Call):
                ops += [operator.name] * bool(context.count(operator.name))
                operands += operator.arguments
            if ops:
                labels = (label for operand in operands for label in _labels(operand))
                yield from ((label, ops) for label in labels if not label.startswith(OP_PREFIXES))
                break
