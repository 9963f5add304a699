"""Compiles expressions to closures."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from functools import partial
from operator import itemgetter
from types import MethodType
from typing import Any, TypeVar, cast

from semantic_db.errors import EvaluationError, Line, SemanticDBError
from semantic_db.evaluator.operator_names import builtin_of, learned_among, learned_by, uses_in
from semantic_db.evaluator.registry import Builtin, Form, Lazy, Step, as_value
from semantic_db.evaluator.runtime import Code, Frame, OperatorCode, Runtime
from semantic_db.recursion import LEVELS_PER_LOOK, with_room
from semantic_db.syntax import tree
from semantic_db.syntax.lint import bare_number
from semantic_db.values.kets import EMPTY, Value, ket, scale
from semantic_db.values.printing import start_of
from semantic_db.values.symbols import (
    BRACKET_FOLDS,
    CONNECTIVES,
    FOLDS,
    HOW_TO_COMMENT,
    INFIX,
    Builder,
    between,
    connected,
)

Compiled = TypeVar("Compiled", bound=Callable[..., Value])
# Which self is where in the frame.
Selves = Mapping[str, int]
_Sides = dict[int, Value]

AS_SUBTRACTION = f"this -- subtracts ({HOW_TO_COMMENT})"

# What a built-in that `asks_bare` receives in place of no operand.
_BARE: Value = ({"": 1.0},)


class Nesting:
    """How deep the compiler is in one statement or body, and what the built-ins in that learn."""

    def __init__(self, machine: Runtime) -> None:
        self.deepest = 0
        self.learned: list[str] = []
        self._level = 0
        self._machine = machine

    def enter(self, build: Callable[..., Compiled], *given: Any) -> Compiled:
        """Compile a part that is one level further in. Deep code looks at the stack as it runs."""
        level = self._level = self._level + 1
        self.deepest = max(self.deepest, level)
        if level % LEVELS_PER_LOOK:
            code = build(*given)
        else:
            inner = with_room(partial(build, *given))
            code = cast(Compiled, partial(self._machine.with_room, inner))
        self._level = level - 1
        return code


class ExpressionCompiler:
    def __init__(self, machine: Runtime, line: Line, selves: Selves, nesting: Nesting) -> None:
        self.machine = machine
        self.line = line
        self.selves = selves
        self.nesting = nesting
        self._registry = machine.registry

    def at(self, line: Line, selves: Selves | None = None) -> "ExpressionCompiler":
        return ExpressionCompiler(self.machine, line, selves or self.selves, self.nesting)

    def expression(self, node: tree.Expression) -> Code:
        if isinstance(node, tree.Literal):
            return _constant(node.value)
        return self.nesting.enter(self._expression, node)

    def _expression(self, node: tree.Chain | tree.Relation, seen: _Sides | None = None) -> Code:
        """`seen` is to receive the value of each side of a relation."""
        if term := tree.only_term(node):
            return self._term(term)
        if isinstance(node, tree.Relation):
            parts = [self.expression(side) for side in node.sides]
            if seen is not None:
                parts = [partial(_recorded, seen, at, code) for at, code in enumerate(parts)]
        else:
            parts = [self._subtracted(term, self._term(term)) for term in node.terms]
        symbols = _symbols(node)
        if symbols[-1] in CONNECTIVES:
            code = self._connected(symbols[1:], parts)
        elif len(parts) == 2 and symbols[0] == "+" and symbols[1] in INFIX:
            code = self._pair(symbols[1], *parts)
        else:
            code = self._folded(symbols, parts)
        return self.machine.watched_expression(node, code)

    def _connected(self, symbols: list[str], sides: list[Code]) -> Code:
        connect = connected(symbols, sides)
        located = self._located_code(lambda value, frame: connect(frame), None)
        return lambda frame: located(EMPTY, frame)

    def _pair(self, symbol: str, left: Code, right: Code) -> Code:
        line, warn = self.line, self.machine.warnings.warn

        def check_sides(a: Value, b: Value) -> None:
            for side, value in (("left", a), ("right", b)):
                if (count := sum(map(len, value))) > 1:
                    cause = f"its {side} side holds {count:,} kets; to test each, use where(...)"
                    warn(f"{symbol} compares only the two kets that touch, and {cause}", line)

        apply = between(symbol, check_sides if symbol[0] in "<>" else None)

        def apply_to_sides(frame: Frame) -> Value:
            try:
                return apply(left(frame), right(frame))
            except SemanticDBError as error:
                error.locate(line)
                raise

        return apply_to_sides

    def _folded(self, symbols: list[str], parts: list[Code]) -> Code:
        folds = list(zip([FOLDS[symbol] for symbol in symbols], parts, strict=True))
        line = self.line

        def fold_terms(frame: Frame) -> Value:
            try:
                result = Builder()
                for fold, evaluate in folds:
                    fold(result, evaluate(frame))
                return result.finish()
            except SemanticDBError as error:
                error.locate(line)
                raise

        return fold_terms

    def _subtracted(self, term: tree.Term, code: Callable[..., Value]) -> Callable[..., Value]:
        """After `--`, words that are no operators were most likely meant as a comment."""
        registry = self._registry
        if term.symbol != "--" or not (uses := learned_among(registry, uses_in(registry, term))):
            return code
        knowledge, warnings, line = self.machine.knowledge, self.machine.warnings, self.line
        names = {use.name for use in uses}

        def unless_unknown(*given: Value | Frame) -> Value:
            if not all(map(knowledge.current.count, names)) and (
                use := warnings.first_unknown(uses)
            ):
                raise warnings.refusal(use, AS_SUBTRACTION, line)
            return code(*given)

        return unless_unknown

    def _term(self, term: tree.Term) -> Code:
        if not term.operand and (fault := bare_number(term)):
            raise EvaluationError(fault[0], self.line, fault[1])
        operand, written = self._operand(term.operand), _written_value(term.operand)
        slot = self.selves.get(term.operand.label) if type(term.operand) is tree.SelfKet else None
        # The short forms are spelt out, since each call saved is a few percent of a recursion.
        match self._steps(term.operators, is_bare=written == EMPTY):
            case []:
                return operand
            case [only] if written is not None:
                # Unlike a lambda or a partial, a bound method adds no call of its own.
                return MethodType(only, written)
            case [only] if slot is not None:
                return lambda frame: only(frame[slot], frame)
            case [only]:
                return lambda frame: only(operand(frame), frame)
            case [inner, outer]:
                return lambda frame: outer(inner(operand(frame), frame), frame)
            case steps:
                apply = _in_turn(steps)
                return lambda frame: apply(operand(frame), frame)

    def _operand(self, node: tree.Ket | tree.SelfKet | tree.Expression | None) -> Code:
        if isinstance(node, tree.SelfKet) and node.label in self.selves:
            return itemgetter(self.selves[node.label])
        if isinstance(node, tree.Ket | tree.SelfKet):
            return _constant(ket(node.label))
        return _constant(EMPTY) if node is None else self.expression(node)

    def _steps(self, nodes: Sequence[tree.Operator], is_bare: bool) -> list[OperatorCode]:
        """The operators in the order they are applied, which is from right to left.

        `is_bare` says that no operand follows them, or only a literal `|>`.
        """
        steps = []
        top = None
        for position, node in enumerate(nodes, 1):
            code = self._operator(node, top, is_bare and position == len(nodes))
            steps.append(self.machine.watched(node, code))
            if not isinstance(node, tree.Scalar):
                top = self._leading_kets_needed(node)
        return steps[::-1]

    def _operator(self, node: tree.Operator, top: int | None, is_bare: bool) -> OperatorCode:
        """`top` says that only so many leading kets of each position will be used."""
        match node:
            case tree.Scalar(factor):
                return lambda value, frame: scale(value, factor)
            case tree.Name():
                return self._asked_bare(node, self._name(node), is_bare)
            case tree.Compound():
                return self._asked_bare(node, self._compound(node, top), is_bare)
            case tree.Call():
                return self._call(node)
            case tree.Bracket(expression):
                return self.nesting.enter(self._bracket, expression, is_bare)
            case tree.Power():
                return self.nesting.enter(self._power, node, is_bare)

    def _name(self, node: tree.Name) -> OperatorCode:
        machine, line, name = self.machine, self.line, node.name
        builtin = machine.builtin_step(name)
        if builtin and self._registry.is_reserved(name):
            return self._located(builtin, node.column)
        if builtin:
            return self._located(lambda value: machine.apply(name, value), node.column)
        knowledge, answer = machine.knowledge, machine.answer

        def noted(value: Value) -> Value:
            if not any(value):
                machine.warnings.note_use(name, line, node.column)
            return value

        def recall(value: Value, frame: Frame) -> Value:
            try:
                # One ket and no function rule in the way is by far the commonest case.
                if len(value) == 1 and len(kets := value[0]) == 1:
                    functions = knowledge.current.functions
                    if not functions or (name, 1) not in functions:
                        (label,) = kets
                        return answer(name, label, kets[label], value) or noted(EMPTY)
                return noted(machine.recall(name, value))
            except SemanticDBError as error:
                error.locate(line, node.column)
                raise

        return recall

    def _compound(self, node: tree.Compound, top: int | None) -> OperatorCode:
        def bound() -> Step:
            meaning = self.machine.meaning_of(node)
            return meaning.builtin.bind(self.machine, meaning.parameters, top)

        try:
            step = bound()
        except SemanticDBError:
            # A faulty operator is an error only if the evaluation reaches it.
            return self._located(lambda value: bound()(value), node.column)
        meaning = self.machine.meaning_of(node)
        self.nesting.learned += meaning.learns
        if not (uses := meaning.uses):
            return self._located(step, node.column)
        note_use, line = self.machine.warnings.note_use, self.line

        def noting_uses(value: Value, frame: Frame) -> Value:
            for use in uses:
                note_use(use.name, line, use.column)
            return step(value)

        return self._located_code(noting_uses, node.column)

    def _call(self, node: tree.Call) -> OperatorCode:
        machine, line, name = self.machine, self.line, node.name
        builtin = self._registry.find(name, Form.CALL, len(node.arguments))
        if builtin and builtin.is_lazy:
            return self._located_code(self._lazy_call(node, builtin), node.column)
        if builtin and name == "assert":
            return self._located_code(self._assertion(node), node.column)
        self.nesting.learned += learned_by(node)
        arguments = [self.expression(argument) for argument in node.arguments]

        if not builtin or name not in builtin.reserved_names or builtin.keywords:
            return self._located_code(
                lambda value, frame: machine.call(name, [each(frame) for each in arguments], value),
                node.column,
            )
        # No rule can hide this built-in, so it is called directly.
        work = builtin.as_declared(machine)
        if len(arguments) != 3:
            return self._located_code(
                lambda value, frame: as_value(work(*[each(frame) for each in arguments])),
                node.column,
            )
        # Arithmetic has three arguments, and spelling them out makes it a good deal quicker.
        first, second, third = arguments
        b, c = map(_written_value, node.arguments[1:])

        def call_with_three(value: Value, frame: Frame) -> Value:
            try:
                return as_value(work(first(frame), b or second(frame), c or third(frame)))
            except SemanticDBError as error:
                error.locate(line, node.column)
                raise

        return call_with_three

    def _assertion(self, node: tree.Call) -> OperatorCode:
        """A failure shows what only the statement can tell: the sides compared, and any typo."""
        machine, first = self.machine, node.arguments[0]
        seen: _Sides = {}
        if len(node.arguments) == 1 and isinstance(first, tree.Relation):
            arguments, symbols = [self.nesting.enter(self._expression, first, seen)], first.symbols
        else:
            arguments, symbols = [self.expression(each) for each in node.arguments], ()
        is_computed = all(tree.written_label(each) is None for each in node.arguments)

        def check(value: Value, frame: Frame) -> Value:
            seen.clear()
            values = [each(frame) for each in arguments]
            if not machine.called_builtin(node.name, len(values)):
                return machine.call(node.name, values, value)
            try:
                machine.call(node.name, values)
            except EvaluationError as failure:
                sides = (f"{(', from', *symbols)[at]} {start_of(x)}" for at, x in seen.items())
                typo = machine.warnings.mistyped_label(node)
                detail = " ".join(sides) + f"; {typo}" * bool(typo)
                raise EvaluationError(failure.message + detail) from None
            if is_computed and not any(values) and (typo := machine.warnings.mistyped_label(node)):
                machine.warnings.warn(f"both values are empty: {typo}", self.line, node.column)
            return EMPTY

        return check

    def _lazy_call(self, node: tree.Call, builtin: Builtin) -> OperatorCode:
        machine, name = self.machine, node.name
        compiler = self._with_own_self() if builtin.binds_self else self
        arguments = [compiler.expression(argument) for argument in node.arguments]
        outer_self = self._operand(tree.SelfKet("_self"))
        work, is_reserved = builtin.as_declared(machine), name in builtin.reserved_names

        def call(value: Value, frame: Frame) -> Value:
            if is_reserved or machine.called_builtin(name, len(arguments)):
                keywords = {"given": value} if "given" in builtin.keywords else {}
                return as_value(work(*[_deferred(each, frame) for each in arguments], **keywords))
            # A rule has the name. It takes values, in which |_self> is what it is outside the call.
            if builtin.binds_self:
                frame = (*frame, outer_self(frame))
            return machine.call(name, [each(frame) for each in arguments], value)

        return call

    def _with_own_self(self) -> "ExpressionCompiler":
        """For code whose frame has one more value on its end, which `|_self>` stands for."""
        shifted = {name: slot - 1 if slot < 0 else slot for name, slot in self.selves.items()}
        return self.at(self.line, {**shifted, "_self": -1})

    def _bracket(self, node: tree.Expression, is_bare: bool) -> OperatorCode:
        assert not isinstance(node, tree.Literal)
        if isinstance(node, tree.Relation):
            parts = [self._bracket(side, is_bare) for side in node.sides]
            if node.symbols[0] in CONNECTIVES:
                return connected(node.symbols, parts)
        else:
            parts = [
                self._subtracted(term, _in_turn(self._steps(term.operators, is_bare)))
                for term in node.terms
            ]
        terms = list(zip([BRACKET_FOLDS[symbol] for symbol in _symbols(node)], parts, strict=True))

        def fold_terms(value: Value, frame: Frame) -> Value:
            result = Builder()
            for fold, apply in terms:
                fold(result, apply(value, frame))
            return result.finish()

        return fold_terms

    def _power(self, node: tree.Power, is_bare: bool) -> OperatorCode:
        (step,) = self._steps([node.base], is_bare=False)
        (first,) = self._steps([node.base], is_bare) if is_bare else (step,)

        def repeat(value: Value, frame: Frame) -> Value:
            for done in range(node.count):
                value = (step if done else first)(value, frame)
            return value

        return repeat

    def _asked_bare(
        self, node: tree.Name | tree.Compound, code: OperatorCode, is_bare: bool
    ) -> OperatorCode:
        builtin = is_bare and builtin_of(self._registry, node)
        return (lambda value, frame: code(_BARE, frame)) if builtin and builtin.asks_bare else code

    def _leading_kets_needed(self, node: tree.Operator) -> int | None:
        if isinstance(node, tree.Compound):
            with suppress(SemanticDBError):
                meaning = self.machine.meaning_of(node)
                if needs_first := meaning.builtin.needs_first:
                    return needs_first(*meaning.parameters)
        return None

    def _located(self, step: Step, column: int) -> OperatorCode:
        return self._located_code(lambda value, frame: step(value), column)

    def _located_code(self, code: OperatorCode, column: int | None) -> OperatorCode:
        line = self.line

        def located(value: Value, frame: Frame) -> Value:
            try:
                return code(value, frame)
            except SemanticDBError as error:
                error.locate(line, column)
                raise

        return located


def _recorded(seen: _Sides, at: int, code: Code, frame: Frame) -> Value:
    seen[at] = code(frame)
    return seen[at]


def _deferred(code: Code, frame: Frame) -> Lazy:
    return lambda *subject: code(frame + subject)


def _in_turn(steps: list[OperatorCode]) -> OperatorCode:
    def apply_in_turn(value: Value, frame: Frame) -> Value:
        for step in steps:
            value = step(value, frame)
        return value

    return apply_in_turn


def _symbols(node: tree.Chain | tree.Relation) -> list[str]:
    if isinstance(node, tree.Relation):
        return ["+", *node.symbols]
    return [term.symbol for term in node.terms]


def _written_value(operand: tree.Ket | tree.SelfKet | tree.Expression | None) -> Value | None:
    """The value of an operand that is one ket, or is left out."""
    if isinstance(operand, tree.Chain) and (term := tree.only_term(operand)) and not term.operators:
        # `(|>)` is an operand that comes out empty, which is not the same as none.
        return (ket(term.operand.label) or None) if isinstance(term.operand, tree.Ket) else None
    if isinstance(operand, tree.Ket):
        return ket(operand.label)
    return EMPTY if operand is None else None


def _constant(value: Value) -> Code:
    return lambda frame: value
