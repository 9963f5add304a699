"""The machine: what names mean, how rules are recalled, and what learning does."""

from collections.abc import Callable, Sequence
from functools import cached_property, partial
from typing import TYPE_CHECKING, TypeVar

from semantic_db.errors import EvaluationError, Line, SemanticDBError
from semantic_db.evaluator.binding import bind, called_builtin, with_machine
from semantic_db.evaluator.compiler import Frame, compile_body, compile_top_level
from semantic_db.evaluator.doubts import Doubts, Running
from semantic_db.evaluator.expressions import Code, OperatorCode
from semantic_db.evaluator.operator_names import BOUND_INPUT, uses_in
from semantic_db.evaluator.registry import REGISTRY, Form
from semantic_db.evaluator.scopes import Step, as_value
from semantic_db.limits import MAX_RULE_DEPTH
from semantic_db.output import Output
from semantic_db.recursion import SpareStacks, allow_deep_calls, is_stack_deep
from semantic_db.store.context import CONTEXT_LABEL, CONTEXT_PREFIX, Context
from semantic_db.store.knowledge import Knowledge
from semantic_db.store.rules import Rule, StoredRule
from semantic_db.syntax.parser import is_operator_name
from semantic_db.syntax.tree import Node, Operator, Statement
from semantic_db.values.builder import Builder
from semantic_db.values.kets import (
    EMPTY,
    Kets,
    LazyKets,
    Value,
    first_label,
    flatten,
    ket,
    scale,
    splice,
    without,
)
from semantic_db.values.labels import is_pattern

if TYPE_CHECKING:
    from random import Random

Result = TypeVar("Result")

# Always derived from the rules, so never learned.
SUPPORTED_OPS = "supported-ops"
_REPLACING_ARROWS = ("=>", "_=>", ":=>")
_ONLY_SWITCHES = "|context> takes only =>, which switches to another context"


class Machine:
    def __init__(self, output: Output, seed: int | None = None, strict: bool = False) -> None:
        allow_deep_calls()
        self.knowledge = Knowledge()
        self.output = output
        self.doubts = Doubts(self, strict)
        # Told of each operator and label for which no rule was found.
        self.on_miss: Callable[[str, str], None] | None = None
        self.load_file: Callable[[str], None]  # Set by the session, which has the files.
        self._seed = seed
        self._depth = 0
        self._stacks = SpareStacks()
        self._plain_steps: dict[object, Step] = {}
        # The labels for which a rule named like a built-in is running.
        self._wrapping: set[tuple[str, str]] = set()
        self._warned: set[str] = set()

    @property
    def context(self) -> Context:
        return self.knowledge.current

    @property
    def is_in_body(self) -> bool:
        running = self.doubts.running
        return self._depth > running.depth or running.program_learns is not None

    @cached_property
    def random(self) -> "Random":
        from random import Random

        return Random(self._seed)

    def run(self, statement: Statement, misreading: str | None = None) -> Value | None:
        """Run one statement, and give its value if it has one.

        `misreading` says what else it was likely meant as, in place of naming unknown operators.
        """

        def work() -> Value | None:
            if misreading:
                self.doubts.warn_instead(misreading, uses_in(statement))
            return compile_top_level(self, statement)(())

        return self.guarded(work, statement.line)

    def guarded(self, work: Callable[[], Result], line: Line | None = None) -> Result:
        """Do some work, with every way it can fail turned into an error that has a place.

        Warnings count the work as one statement.
        """
        doubts = self.doubts
        outer, doubts.running = doubts.running, Running(line, self._depth)
        try:
            return work()
        except SemanticDBError as failure:
            error = failure
        except RecursionError:
            error = EvaluationError("this nests too deeply to evaluate")
        except MemoryError:
            error = EvaluationError("there is not enough memory for this")
        except OverflowError:
            error = EvaluationError("a number is too large to hold")
        finally:
            doubts.running = outer
            if not self._depth:
                self._stacks.release()
        if line is not None:
            error.locate(line)
        raise error

    def watched(self, node: Operator, code: OperatorCode) -> OperatorCode:
        """Each operator passes through here as it is compiled, so that a trace can wrap it."""
        return code

    def watched_expression(self, node: Node, code: Code) -> Code:
        """So does each chain of symbols, and the expression in each block's header."""
        return code

    def apply(self, op: str, value: Value) -> Value:
        """An operator that was passed by name: its rules if it has any, or else the built-in."""
        step = self.builtin_step(op)
        if step is None:
            return self.recall(op, value)
        return self._recall_over(op, step, value) if self.context.uses_name(op) else step(value)

    def apply_to(self, op: str, label: str, coefficient: float = 1.0) -> Value:
        return self.apply(op, ket(label, coefficient))

    def call(self, name: str, arguments: Sequence[Value], given: Value = EMPTY) -> Value:
        """`name(arguments) given`"""
        arity = len(arguments)
        if builtin := called_builtin(self.context, name, arity):
            keywords = {"given": given} if "given" in builtin.keywords else {}
            return as_value(with_machine(builtin, self)(*arguments, **keywords))
        if (rule := self.context.function(name, arity)) is not None:
            return self.run_function(name, rule, (given, *arguments))
        step = self.builtin_step(name)
        if arity == 1 and (
            step or self.context.count(name) or name in self.context.former_operators()
        ):
            return (
                step(arguments[0])
                if step and REGISTRY.is_reserved(name)
                else self.apply(name, arguments[0])
            )
        raise REGISTRY.unknown(name, Form.CALL, arity)

    def builtin_step(self, name: str) -> Step | None:
        """The plain built-in of this name."""
        builtin = REGISTRY.find(name, Form.PLAIN)
        if builtin and builtin not in self._plain_steps:
            self._plain_steps[builtin] = bind(builtin, self)
        return self._plain_steps.get(builtin)

    def recall(self, op: str, value: Value) -> Value:
        """Apply a learned operator."""
        context = self.knowledge.current
        if context.functions and (whole := context.function(op, 1)):
            return self.run_function(op, whole, (EMPTY, value))
        if len(value) == 1 and len(value[0]) == 1:
            ((label, coefficient),) = value[0].items()
            return self.answer(op, label, coefficient, value)
        if len(value) == 1 and type(value[0]) is not dict and isinstance(value[0], LazyKets):
            from semantic_db.evaluator.batches import recall_by_plan

            if (total := recall_by_plan(self, op, value[0])) is not None:
                return total
        return self._for_each_ket(value, partial(self.answer, op))

    def answer(self, op: str, label: str, coefficient: float, asked: Value | None = None) -> Value:
        """What the rules for `op` say of one ket. `asked` is that ket as a value, if at hand."""
        rule = self.knowledge.current.find(op, label)
        # A plain general rule is a default for kets, and nothing is not a ket.
        if not label and isinstance(rule, tuple):
            rule = self.context.get(op, label)
        if isinstance(rule, tuple):
            # `:.=> |>` can leave one empty position, which as a value is the empty one.
            if not rule[0] and len(rule) == 1:
                return EMPTY
            return rule if coefficient == 1.0 else scale(rule, coefficient)
        if rule is None:
            if self.on_miss:
                self.on_miss(op, label)
            return EMPTY
        if not rule.memoizing:
            return self.run_body(op, rule, (asked or ket(label, coefficient),))
        value = self.run_body(op, rule, (ket(label),))
        self.learn(op, label, value)
        return scale(value, coefficient)

    def run_function(self, name: str, rule: Rule, frame: Frame) -> Value:
        """`frame` holds the input and then the arguments."""
        if not isinstance(rule, StoredRule):
            return rule
        if not rule.bindings:
            return self.run_body(name, rule, frame)
        context, names = self.knowledge.current, (BOUND_INPUT, *rule.bindings)
        shadowed = []
        try:
            for (op, label), value in zip(names, frame, strict=True):
                shadowed.append(context.shadow(op, label, value))
            return self.run_body(name, rule, frame)
        finally:
            for old in reversed(shadowed):
                context.unshadow(old)

    def run_body(self, op: str, rule: StoredRule, frame: Frame) -> Value:
        code: Callable[[Frame], Value] | None = rule.code
        if code is None:
            code = rule.code = compile_body(self, rule.body, stars=len(frame) - 1)
        depth = self._depth = self._depth + 1
        try:
            return code(frame) if depth % 8 else self._run_deeper(op, code, frame)
        finally:
            self._depth = depth - 1

    def _run_deeper(self, op: str, code: Callable[[Frame], Value], frame: Frame) -> Value:
        if self._depth >= MAX_RULE_DEPTH:
            raise EvaluationError(
                f"the rule {op or 'with no name'} is nested {MAX_RULE_DEPTH:,} calls deep; "
                "it may be missing a base case"
            )
        return self._stacks.run(partial(code, frame)) if is_stack_deep() else code(frame)

    def _for_each_ket(self, value: Value, answer: Callable[[str, float], Value]) -> Value:
        results = []
        for kets in value or ({},):
            total = Builder()
            for label, coefficient in (kets or _ASKED_AS_EMPTY).items():
                total.add_by_position(answer(label, coefficient))
            results.append(total.finish())
        return splice(results)

    def _recall_over(self, op: str, builtin: Step, value: Value) -> Value:
        """Recall a name that is also a built-in, which a running rule reaches for its own label."""
        if self.context.function(op, 1):
            return self.recall(op, value)

        def answer(label: str, coefficient: float) -> Value:
            if (op, label) in self._wrapping:
                return builtin(ket(label, coefficient))
            self._wrapping.add((op, label))
            try:
                return self.answer(op, label, coefficient)
            finally:
                self._wrapping.discard((op, label))

        return self._for_each_ket(value, answer)

    def learn(self, op: str, label: str, rule: Rule, arrow: str = "=>") -> None:
        """Do what `op |label> arrow rule` does in a body. A stored rule brings its own arrow."""
        if not rule and arrow == ":=>":
            self.knowledge.current.remove(op, label)
        elif not rule and arrow == ":.=>":
            rule = ({},)
        if not rule or op == SUPPORTED_OPS:
            return
        if not op and label == CONTEXT_LABEL:
            if isinstance(rule, StoredRule) or arrow not in _REPLACING_ARROWS:
                raise EvaluationError(_ONLY_SWITCHES)
            if name := first_label(rule):
                self.knowledge.switch(name.removeprefix(CONTEXT_PREFIX))
            return
        # Such a rule would be saved as a call of learn(…), which cannot name the empty label.
        if not label and not is_operator_name(op):
            raise EvaluationError(
                f"the empty label cannot have a rule for {op!r}: it is not a name"
            )
        context = self.knowledge.current
        if op not in self._warned and not is_pattern(label):
            self.warn_if_reserved(op)
        if arrow in _REPLACING_ARROWS or isinstance(rule, StoredRule):
            context.put(op, label, rule)
        else:
            context.add(op, label, rule, is_appended=arrow != "+=>")

    def take_out(self, op: str, label: str, value: Value) -> bool:
        """Do what `op |label> -=> value` does, and say if that changed anything."""
        if (op, label) == ("", CONTEXT_LABEL):
            raise EvaluationError(_ONLY_SWITCHES)
        rule, labels = self.context.get(op, label) or EMPTY, flatten(value)
        if isinstance(rule, StoredRule):
            raise EvaluationError(f"cannot take from {op} |{label}>: it is a stored rule")
        if not any(each in kets for kets in rule for each in labels):
            return False
        kept = tuple(without(kets, labels) for kets in rule)
        self.context.put(op, label, kept) if any(kept) else self.context.remove(op, label)
        return True

    def warn_if_reserved(self, op: str) -> None:
        if op not in self._warned and REGISTRY.is_reserved(op):
            self.output.warning(
                f"{op} is a built-in operator, so {op} |x> will not recall this rule; "
                f"use apply(|op: {op}>, |x>)"
            )
        self._warned.add(op)


_ASKED_AS_EMPTY: Kets = {"": 1.0}
