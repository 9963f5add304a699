"""What compiled code runs on: what names mean, how rules are recalled, and what learning does."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from semantic_db.errors import EvaluationError
from semantic_db.evaluator.operator_names import (
    BOUND_INPUT,
    CONTEXT_SWITCH,
    CompoundMeaning,
    only_a_function,
)
from semantic_db.evaluator.registry import REGISTRY, Builtin, Form, Registry, Step, as_value
from semantic_db.evaluator.warnings import Warnings
from semantic_db.output import Output
from semantic_db.recursion import SpareStacks, is_stack_deep
from semantic_db.store.context import CONTEXT_PREFIX, Context
from semantic_db.store.knowledge import Knowledge
from semantic_db.store.rules import Rule, StoredRule
from semantic_db.syntax.parser import is_operator_name
from semantic_db.syntax.tree import Compound, Node, Operator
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
)
from semantic_db.values.labels import is_pattern
from semantic_db.values.symbols import Builder

# The values that the selves of a running body stand for.
Frame = tuple[Value, ...]
Code = Callable[[Frame], Value]
OperatorCode = Callable[[Value, Frame], Value]

# Always derived from the rules, so never learned.
SUPPORTED_OPS = "supported-ops"
_REPLACING_ARROWS = ("=>", "_=>", ":=>")
_MOST_COMPOUNDS = 256
_ONLY_SWITCHES = "|context> takes only =>, which switches to another context"


class Runtime(ABC):
    """`Machine` completes it with the parts that need the compiler, which is built on this."""

    def __init__(self, output: Output, strict: bool) -> None:
        self.knowledge = Knowledge()
        self.output = output
        self.registry = Registry(REGISTRY)
        self.warnings = Warnings(self.knowledge, self.registry, output, strict)
        # Told of each operator and label for which no rule was found.
        self.on_miss: Callable[[str, str], None] | None = None
        # That of the file whose statement or rule is running. `load-file` cannot leave it.
        self.folder: Path | None = None
        # How many bodies are running.
        self._depth = 0
        self._stacks = SpareStacks()
        self._plain_steps: dict[str, Step | None] = {}
        # By the identity of their nodes, which the parser shares when a question is asked again.
        self._compounds: dict[int, CompoundMeaning] = {}
        # The labels for which a rule named like a built-in is running.
        self._wrapping: set[tuple[str, str]] = set()
        self._warned: set[str] = set()

    @property
    def context(self) -> Context:
        return self.knowledge.current

    @property
    def is_in_body(self) -> bool:
        running = self.warnings.running
        return self._depth > running.depth or running.program_learns is not None

    @abstractmethod
    def run_body(self, op: str, rule: StoredRule, frame: Frame) -> Value: ...

    @abstractmethod
    def _recall_by_plan(self, op: str, kets: Kets) -> Value | None:
        """`recall` for many kets in one step, if that is possible."""

    def with_room(self, code: Callable[..., Value], *given: Value | Frame) -> Value:
        """Run the code, on another stack if this one is deep."""
        return self._stacks.run(partial(code, *given)) if is_stack_deep() else code(*given)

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

    def apply_chain(self, ops: Sequence[str], value: Value) -> Value:
        """Operators passed by name, as they would be written: the last acts first."""
        for op in reversed(ops):
            value = self.apply(op, value)
        return value

    def call(self, name: str, arguments: Sequence[Value], given: Value = EMPTY) -> Value:
        """`name(arguments) given`"""
        arity = len(arguments)
        if builtin := self.called_builtin(name, arity):
            keywords = {"given": given} if "given" in builtin.keywords else {}
            return as_value(builtin.with_machine(self)(*arguments, **keywords))
        if (rule := self.context.function(name, arity)) is not None:
            return self.run_function(name, rule, (given, *arguments))
        step = self.builtin_step(name)
        if arity == 1 and (
            step or self.context.count(name) or name in self.context.former_operators()
        ):
            return (
                step(arguments[0])
                if step and self.registry.is_reserved(name)
                else self.apply(name, arguments[0])
            )
        if arities := self.context.arities(name):
            raise EvaluationError(only_a_function(name, max(arities)))
        raise self.registry.unknown(name, Form.CALL, arity)

    def called_builtin(self, name: str, arity: int) -> Builtin | None:
        """The built-in function that a call means, unless there is none or a rule comes first."""
        builtin = self.registry.find(name, Form.CALL, arity)
        if builtin is None or name in builtin.reserved_names:
            return builtin
        if builtin.yields_to_operator and arity == 1 and self.context.uses_name(name):
            return None
        return builtin if self.context.function(name, arity) is None else None

    def builtin_step(self, name: str) -> Step | None:
        """The plain built-in of this name."""
        if name not in self._plain_steps:
            builtin = self.registry.find(name, Form.PLAIN)
            self._plain_steps[name] = builtin.bind(self) if builtin else None
        return self._plain_steps[name]

    def meaning_of(self, node: Compound) -> CompoundMeaning:
        """An error if no built-in takes these parameters."""
        if (meaning := self._compounds.get(id(node))) is None:
            if len(self._compounds) >= _MOST_COMPOUNDS:
                self._compounds.clear()
            meaning = self._compounds[id(node)] = CompoundMeaning.of(self.registry, node)
        return meaning

    def recall(self, op: str, value: Value) -> Value:
        """Apply a learned operator."""
        context = self.knowledge.current
        if context.functions and (whole := context.function(op, 1)):
            return self.run_function(op, whole, (EMPTY, value))
        if len(value) == 1 and len(value[0]) == 1:
            ((label, coefficient),) = value[0].items()
            return self.answer(op, label, coefficient, value)
        is_lazy = len(value) == 1 and type(value[0]) is not dict and isinstance(value[0], LazyKets)
        if is_lazy and (total := self._recall_by_plan(op, value[0])) is not None:
            return total
        return self._for_each_ket(value, partial(self.answer, op))

    def answer(self, op: str, label: str, coefficient: float, asked: Value | None = None) -> Value:
        """What the rules for `op` say of one ket. `asked` is that ket as a value, if at hand."""
        rule = self.knowledge.current.find(op, label)
        if isinstance(rule, StoredRule):
            if not rule.memoizing:
                return self.run_body(op, rule, (asked or ket(label, coefficient),))
            value = self.run_body(op, rule, (ket(label),))
            self.learn(op, label, value)
            rule.memoized[label] = value
            return scale(value, coefficient)
        # A plain general rule is a default for kets, and nothing is not a ket.
        if rule is None or not (label or self.context.get(op, label)):
            if self.on_miss:
                self.on_miss(op, label)
            return EMPTY
        # `:.=> |>` can leave one empty position, which as a value is the empty one.
        if not rule[0] and len(rule) == 1:
            return EMPTY
        return rule if coefficient == 1.0 else scale(rule, coefficient)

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

    def _for_each_ket(self, value: Value, answer: Callable[[str, float], Value]) -> Value:
        def answers(kets: Kets) -> Value:
            total = Builder()
            for label, coefficient in (kets or _ASKED_AS_EMPTY).items():
                total.add_by_position(answer(label, coefficient))
            return total.finish()

        if len(value) > 1:
            return splice(map(answers, value))
        return answers(value[0] if value else {})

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
        if rule and op and label and arrow in _REPLACING_ARROWS and op in self._warned:
            # The usual case, which needs none of the care below.
            if op != SUPPORTED_OPS:
                self.knowledge.current.put(op, label, rule)
            return
        if not rule and arrow == ":=>":
            self.knowledge.current.remove(op, label)
        elif not rule and arrow == ":.=>":
            rule = ({},)
        if not rule or op == SUPPORTED_OPS:
            return
        if (op, label) == CONTEXT_SWITCH:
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
        if (op, label) == CONTEXT_SWITCH:
            raise EvaluationError(_ONLY_SWITCHES)
        rule, labels = self.context.get(op, label) or EMPTY, flatten(value)
        if isinstance(rule, StoredRule):
            raise EvaluationError(f"cannot take from {op} |{label}>: it is a stored rule")
        if not any(each in kets for kets in rule for each in labels):
            return False
        # Copying a dict whole is many times quicker than choosing what stays.
        kept = tuple(kets.copy() if type(kets) is dict else dict(kets.items()) for kets in rule)
        for kets in kept:
            for each in labels:
                kets.pop(each, None)
        if any(kept):
            self.context.put(op, label, kept)
        else:
            self.context.remove(op, label)
        return True

    def warn_if_reserved(self, op: str) -> None:
        if op not in self._warned and self.registry.is_reserved(op):
            self.output.warning(
                f"{op} is a built-in operator, so {op} |x> will not recall this rule; "
                f"use apply(|op: {op}>, |x>)"
            )
        self._warned.add(op)


_ASKED_AS_EMPTY: Kets = {"": 1.0}
