"""Warnings about a statement that runs, but may not mean what it says."""

from collections.abc import Hashable, Iterable, Iterator
from contextlib import contextmanager

from semantic_db.errors import EvaluationError, Line
from semantic_db.evaluator.operator_names import (
    BOUND_INPUT,
    Use,
    is_unknown,
    learned_as,
    learned_in,
    unknown_among,
    unknown_operator,
)
from semantic_db.evaluator.registry import Registry
from semantic_db.output import Output
from semantic_db.store.context import Context
from semantic_db.store.knowledge import Knowledge
from semantic_db.store.rules import StoredRule
from semantic_db.syntax.tree import Program
from semantic_db.text.escapes import on_one_line
from semantic_db.text.suggestions import closest, did_you_mean
from semantic_db.values.labels import escape

# For each operator, the stored rules that learn it, by their own name and label or stars.
_Learners = dict[str, dict[tuple[str, str | int], StoredRule]]


class _KnownLearners:
    def __init__(self) -> None:
        self.learners: _Learners = {}
        self.version = -1


class Taught:
    """The operators that have had a rule in a context, and those that its stored rules learn."""

    def __init__(
        self, registry: Registry, context: Context, also_learned: Iterable[str] = ()
    ) -> None:
        self.registry = registry
        self._context = context
        self._also_learned = set(also_learned)

    def __contains__(self, op: str) -> bool:
        return self._context.has_had_rules(op) or any(map(self._is_learned, learned_as(op)))

    def __iter__(self) -> Iterator[str]:
        context = self._context
        yield from context.operators()
        yield from (name for name, _ in context.functions)
        yield from filter(self._is_learned, [*self._learners(), *sorted(self._also_learned)])

    def _is_learned(self, name: str) -> bool:
        context = self._context
        return name in self._also_learned or any(
            rule is (context.get(op, key) if isinstance(key, str) else context.function(op, key))
            for (op, key), rule in self._learners().get(name, {}).items()
        )

    def _learners(self) -> _Learners:
        """Some may have been replaced or forgotten since."""
        context = self._context

        known = context.cached("learners", None, _KnownLearners)
        for op, subject, rule in context.stored_rules(since=known.version):
            for name in sorted(rule_learns(rule)):
                known.learners.setdefault(name, {})[op, subject] = rule
        known.version = context.version
        return known.learners


def rule_learns(rule: StoredRule) -> set[str]:
    bound = [BOUND_INPUT, *rule.bindings] if rule.bindings else []
    return learned_in(rule.body) | {op for op, _ in bound}


class Running:
    """What is known of the statement under way."""

    __slots__ = ("depth", "held", "line", "program_learns", "settled")

    def __init__(self, line: Line | None, depth: int) -> None:
        self.line = line
        # How many bodies were running when it began.
        self.depth = depth
        # None unless it is a `$` program.
        self.program_learns: set[str] | None = None
        # What has been looked into, and need not be again.
        self.settled: set[Hashable] = set()
        self.held: list[str] | None = None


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
        self._output = output

    @property
    def taught(self) -> Taught:
        return Taught(self._registry, self._knowledge.current, self.running.program_learns or ())

    def begin_program(self, program: Program) -> None:
        """While it runs, a program counts as a stored rule."""
        self.running.program_learns = learned_in(program.body)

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
            self._output.warning(warning.headline)
        else:
            running.held.append(warning.headline)

    def note_use(self, op: str, line: Line | None = None, column: int | None = None) -> None:
        """Warn if the operator is unknown."""
        context, settled = self._knowledge.current, self.running.settled
        if context.count(op) or (context, op) in settled:
            return
        if is_unknown(op, taught := self.taught):
            self.warn(unknown_operator(op, taught), line, column)
        settled.add((context, op))

    def warn_instead(self, message: str, uses: Iterable[Use]) -> None:
        """Give one warning, and none later about these operators."""
        self.warn(message)
        self.running.settled.update((self._knowledge.current, use.name) for use in uses)

    def first_unknown(self, uses: Iterable[Use]) -> Use | None:
        return next(unknown_among(uses, self.taught), None)

    def refusal(self, use: Use, consequence: str, line: Line) -> EvaluationError:
        """The error for an unknown operator where a warning is not enough. It replaces that."""
        cause = unknown_operator(use.name, self.taught)
        if held := self.running.held:
            held[:] = [text for text in held if not text.endswith(cause)]
        return EvaluationError(f"{consequence}: {cause}", line, use.column)

    @contextmanager
    def holding(self) -> Iterator[None]:
        """Keep back the block's warnings until its end, in case a refusal says the same."""
        running = self.running
        running.held = []
        try:
            yield
        finally:
            held, running.held = running.held, None
            for text in held:
                self._output.warning(text)

    def warn_of_missing_context(self, name: str) -> None:
        near = closest(name, self._knowledge.contexts)
        self.warn(f"there is no context {name}{did_you_mean(near)}")

    def warn_of_missing_rule(self, consequence: str, ops: Iterable[str], label: str) -> None:
        """The label has no rule of its own for any of these operators."""
        from semantic_db.search.names import Names

        near = Names.with_own_rule(self._knowledge.current, ops).correction(label)
        advice = did_you_mean(near and f"|{escape(near)}>")
        self.warn(f"{consequence}: |{escape(label)}> has no such rule of its own{advice}")
