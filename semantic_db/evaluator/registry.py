"""The built-ins: declaring them, finding them by name, and applying them to values.

A declaration's signature says how it is written. After an optional `machine` comes the input, as
its scope says; the rest are the `[parameters]` of an operator or the arguments of a function.
Defaults and `*rest` give it several arities, and an operator that can do without parameters is
also a plain one.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from enum import Enum
from functools import cached_property
from inspect import Parameter as _Slot
from inspect import signature
from math import isfinite
from types import MethodType
from typing import Any, Literal, TypeVar, get_args

from semantic_db.errors import EvaluationError
from semantic_db.evaluator.parameters import PLAIN_KINDS, Kind, Op, OpOrStar
from semantic_db.limits import MAX_LABEL_LENGTH
from semantic_db.syntax.tree import Parameter
from semantic_db.text.messages import closest, did_you_mean
from semantic_db.values.kets import EMPTY, Kets, LazyKets, Value, add_up, finite, sequence, splice
from semantic_db.values.sizes import check_value, checked_labels
from semantic_db.values.symbols import Builder

Scope = Literal["label", "coefficient", "ket", "sp", "seq", "none"]
# What a built-in may give: a superposition, a sequence of them, or None for nothing.
Result = Kets | Value | list[Kets] | None
Step = Callable[[Value], Value]
Work = TypeVar("Work", bound=Callable[..., Any])
# An argument that is evaluated when it is called.
Lazy = Callable[..., Value]

_INPUTS = {"ket": 2, "none": 0}


class Form(Enum):
    PLAIN = "{name}"
    PARAMETERS = "{name}[{inside}]"
    CALL = "{name}({inside})"


@dataclass(frozen=True, eq=False)
class Builtin:
    names: tuple[str, ...]
    reserved_names: tuple[str, ...]
    work: Callable[..., Any]
    # None for a function.
    scope: Scope | None
    asks_empty: bool = False
    # Given its parameters, how many leading kets of its input it can possibly use.
    needs_first: Callable[..., int | None] | None = None
    by_size: bool = False
    asks_bare: bool = False
    is_lazy: bool = False
    binds_self: bool = False
    yields_to_operator: bool = False

    @property
    def is_pure(self) -> bool:
        """Whether equal inputs give equal answers, with no effects."""
        return not self.takes_machine

    @cached_property
    def takes_machine(self) -> bool:
        return self._arguments(_Slot.POSITIONAL_OR_KEYWORD)[:1] == ("machine",)

    @cached_property
    def keywords(self) -> tuple[str, ...]:
        """`given` receives a function's input, and `top` how much of a ranking will be used."""
        return self._arguments(_Slot.KEYWORD_ONLY)

    @cached_property
    def slots(self) -> tuple[str, ...]:
        """The names of its parameters or arguments, without `rest`."""
        inputs = 0 if self.scope is None else _INPUTS.get(self.scope, 1)
        positional = self._arguments(_Slot.POSITIONAL_ONLY, _Slot.POSITIONAL_OR_KEYWORD)
        return positional[self.takes_machine + inputs :]

    @cached_property
    def rest(self) -> str | None:
        return next(iter(self._arguments(_Slot.VAR_POSITIONAL)), None)

    @cached_property
    def arities(self) -> range:
        needed = sum(self._declared[slot].default is _Slot.empty for slot in self.slots)
        return range(needed, len(self.slots) + 1)

    @property
    def topic(self) -> str:
        return self.work.__module__.rpartition(".")[2]

    def form(self, arity: int) -> Form:
        return Form.CALL if self.scope is None else Form.PARAMETERS if arity else Form.PLAIN

    def spellings(self, name: str) -> list[str]:
        """How it is written under this name, once for each arity."""
        slots = [slot.replace("_", "-") for slot in self.slots]
        insides = {arity: slots[:arity] for arity in self.arities}
        if self.rest:
            insides[len(slots) or 1] = [*(slots or [self.rest]), "..."]
        return [
            self.form(n).value.format(name=name, inside=", ".join(s)) for n, s in insides.items()
        ]

    def read(self, name: str, parameters: Sequence[Parameter]) -> list[Any]:
        """The parameters as the built-in takes them."""
        values = []
        for index, parameter in enumerate(parameters):
            kind = self._kind_at(index)
            if (value := kind.read(parameter)) is None:
                raise EvaluationError(
                    f"parameter {index + 1} of {name}[...] must be {kind.description}, "
                    f"not '{parameter.text}'"
                )
            values.append(value)
        return values

    def operators_among(self, parameters: Sequence[Parameter]) -> list[str]:
        """The parameters that name operators."""
        kinds = (_kind_of(Op), _kind_of(OpOrStar))
        return [each.text for at, each in enumerate(parameters) if self._kind_at(at) in kinds]

    def as_declared(self, machine: object) -> Callable[..., Result]:
        """The work, with the machine if it takes one."""
        return MethodType(self.work, machine) if self.takes_machine else self.work

    def with_machine(self, machine: object) -> Callable[..., Result]:
        """The same for arguments that are values already, which suits a lazy function too."""
        work = self.as_declared(machine)
        if self.is_lazy:
            return lambda *values, **keywords: work(*map(_ready, values), **keywords)
        return work

    def with_parameters(
        self, machine: object, parameters: Sequence[Any], top: int | None = None
    ) -> Callable[..., Any]:
        """The work as a function of its input alone."""
        work = self.as_declared(machine)
        keywords = {"top": top} if "top" in self.keywords else {}
        if not parameters and not keywords:
            return work
        if self.scope == "label" and len(parameters) == 1:
            # `map` calls this once for each distinct label, so the plainest call is worth having.
            (parameter,) = parameters
            return lambda label: work(label, parameter)
        return lambda *given: work(*given, *parameters, **keywords)

    def bind(self, machine: object, parameters: Sequence[Any] = (), top: int | None = None) -> Step:
        """The operator as a function of a whole value."""
        work = self.with_parameters(machine, parameters, top)
        return lift(work, self.scope or "seq", self.asks_empty)

    @cached_property
    def _declared(self) -> Mapping[str, _Slot]:
        return signature(self.work).parameters

    def _arguments(self, *kinds: object) -> tuple[str, ...]:
        return tuple(name for name, slot in self._declared.items() if slot.kind in kinds)

    def _kind_at(self, index: int) -> Kind:
        return self._kinds[self.slots[index] if index < len(self.slots) else str(self.rest)]

    @cached_property
    def _kinds(self) -> dict[str, Kind]:
        slots = filter(None, (*self.slots, self.rest))
        return {slot: _kind_of(self._declared[slot].annotation) for slot in slots}


def _kind_of(hint: Any) -> Kind:
    """The kind in an annotation, which may also allow None as a default."""
    inner = get_args(hint)
    kinds = [each for each in inner if isinstance(each, Kind)]
    return kinds[0] if kinds else _kind_of(inner[0]) if inner else PLAIN_KINDS[hint]


def _ready(value: Value) -> Lazy:
    return lambda *subject: value


def as_value(result: Result) -> Value:
    """A built-in's result as a proper value: finite, within limits, with no empty label."""
    if type(result) is dict and len(result) == 1:
        for label in result:
            if label and len(label) <= MAX_LABEL_LENGTH and isfinite(result[label]):
                return (result,)
    if result is None:
        return EMPTY
    if isinstance(result, (tuple, list)):
        value = sequence([_checked(kets) for kets in result])
    else:
        value = (kets,) if (kets := _checked(result)) else EMPTY
    check_value(value)
    return value


def _checked(kets: Kets) -> Kets:
    if type(kets) is dict and "" not in kets:
        return finite(kets)
    return kets if isinstance(kets, LazyKets) else add_up(kets.items())


def lift(work: Callable[..., Any], scope: Scope, asks_empty: bool = False) -> Step:
    """Work on one scope, such as a label, as work on a whole value.

    With `asks_empty`, a ket operator gets an empty position as the empty label.
    """

    def on_label(kets: Kets) -> Result:
        if len(kets) == 1:
            ((label, coefficient),) = kets.items()
            return {work(label): coefficient}
        return add_up(zip(checked_labels(map(work, kets)), kets.values(), strict=True))

    def on_coefficient(kets: Kets) -> Result:
        return {label: float(work(coefficient)) for label, coefficient in kets.items()}

    def on_ket(kets: Kets) -> Result:
        if not kets:
            return work("", 1.0) if asks_empty else None
        total = Builder()
        for label, coefficient in kets.items():
            answer: Result = work(label, coefficient)
            if len(kets) == 1:
                return answer
            total.add_by_position(as_value(answer))
        return total.finish()

    if scope == "none":
        return lambda value: as_value(work())
    if scope == "seq":
        return lambda value: as_value(work(value))
    each = {"label": on_label, "coefficient": on_coefficient, "ket": on_ket, "sp": work}[scope]

    def on_positions(value: Value) -> Value:
        if len(value) > 1:
            return splice(as_value(each(kets)) for kets in value)
        return as_value(each(value[0] if value else {}))

    return on_positions


class Registry:
    """Each database has one, whose own built-ins stand over those of the `shared` one."""

    def __init__(self, shared: "Registry | None" = None) -> None:
        # Has the built-ins of one name declared, or with None all of them.
        self.declare: Callable[[str | None], None] = lambda name: None
        self._shared = shared
        self._asked: set[str | None] = set()
        self._by_name: dict[str, tuple[Builtin, ...]] = {}
        self._replacements = 0

    @property
    def version(self) -> int:
        """It rises whenever a name may have changed its meaning."""
        return self._replacements + (self._shared.version if self._shared else 0)

    @property
    def builtins(self) -> list[Builtin]:
        return list(dict.fromkeys(each for name in self.names() for each in self.named(name)))

    def add(self, builtin: Builtin) -> None:
        for name in builtin.names:
            self._by_name[name] = (*self._by_name.get(name, ()), builtin)

    def replace(self, builtin: Builtin) -> None:
        """Add it in place of the earlier operator, or function, of each of its names."""
        earlier = {each for name in builtin.names for each in self._by_name.get(name, ())}
        for old in earlier.difference(_other_kind(earlier, builtin)):
            for name in old.names:
                self._by_name[name] = tuple(x for x in self._by_name[name] if x is not old)
        self.add(builtin)
        self._replacements += 1

    def named(self, name: str) -> Sequence[Builtin]:
        if self._shared is None:
            if name not in self._asked:
                self._ask(name)
            return self._by_name.get(name, ())
        shared = self._shared.named(name)
        if not (own := self._by_name.get(name)):
            return shared
        return [*_other_kind(shared, *own), *own]

    def names(self) -> list[str]:
        self._ask(None)
        own = [name for name, builtins in self._by_name.copy().items() if builtins]
        return list(dict.fromkeys([*self._shared.names(), *own])) if self._shared else own

    def _ask(self, name: str | None) -> None:
        if name not in self._asked:
            self.declare(name)
            self._asked.add(name)

    def find(self, name: str, form: Form, arity: int = 0) -> Builtin | None:
        """The one that takes just so many parameters or arguments, or else any number."""
        open_ended = None
        for builtin in self.named(name):
            if arity in builtin.arities and builtin.form(arity) is form:
                return builtin
            if builtin.rest and builtin.form(1) is form and arity >= builtin.arities.start:
                open_ended = builtin
        return open_ended

    def is_reserved(self, name: str) -> bool:
        builtin = self.find(name, Form.PLAIN)
        return builtin is not None and name in builtin.reserved_names

    def written(self, name: str) -> str:
        """Every way to write the built-ins of this name."""
        return " or ".join(each for builtin in self.named(name) for each in builtin.spellings(name))

    def unknown(self, name: str, form: Form, arity: int) -> EvaluationError:
        """The error for a use that nothing answers to."""
        if spellings := self.written(name):
            given = form.value.format(name=name, inside=", ".join("_" * arity))
            return EvaluationError(f"there is no {given}; write {spellings}")
        near = closest(name, self.names())
        advice = did_you_mean(near and self.written(near))
        if form is Form.CALL:
            return EvaluationError(
                f"there is no function {name} with {arity} argument{'s' * (arity > 1)}{advice}"
            )
        return EvaluationError(f"there is no built-in operator {name}[...]{advice}")


def _other_kind(builtins: Iterable[Builtin], *new: Builtin) -> list[Builtin]:
    """Those that the new ones leave standing: an operator and a function may share a name."""
    kinds = {each.scope is None for each in new}
    return [each for each in builtins if (each.scope is None) not in kinds]


# What every database shares: the supplied built-ins, and those of `@operator` and `@function`.
REGISTRY = Registry()


def operator(
    *names: str,
    on: Scope,
    reserved: bool = False,
    aliases: Sequence[str] = (),
    asks_empty: bool = False,
    needs_first: Callable[..., int | None] | None = None,
    by_size: bool = False,
    asks_bare: bool = False,
) -> Callable[[Work], Work]:
    """Declare an operator. `on` says what it receives, and so how often it is called.

    | on          | receives             | gives                     |
    | label       | a label              | a label; the coefficient is kept |
    | coefficient | a coefficient        | a coefficient             |
    | ket         | label, coefficient   | kets, a sequence, or None |
    | sp          | one position's kets  | the same                  |
    | seq         | the whole value      | the same                  |
    | none        | nothing              | the same                  |

    Written plain, a `reserved` name is the built-in even when it has rules. Any other name, and
    every alias, gives way to rules.

    On large input, a label, coefficient or ket operator that takes no `machine` is run once for
    each distinct input, so it must depend on that alone. One that is `by_size` depends only on how
    many kets a superposition has, and is run once for each size.

    One that `asks_bare` receives the empty label where it is written with no operand, or with a
    literal `|>`. So it can tell those from an operand that comes out empty. If it is plain it
    must be reserved.
    """

    def declare(work: Work) -> Work:
        own = names if reserved else ()
        REGISTRY.add(
            Builtin((*names, *aliases), own, work, on, asks_empty, needs_first, by_size, asks_bare)
        )
        return work

    return declare


def function(
    *names: str,
    reserved: bool = False,
    aliases: Sequence[str] = (),
    lazy: bool = False,
    binds_self: bool = False,
    yields_to_operator: bool = False,
) -> Callable[[Work], Work]:
    """Declare a function of whole values. A keyword-only `given` receives its input.

    A `lazy` function receives each argument as a `Lazy`, and calls those that it needs. One that
    `binds_self` is lazy too, and passes the value that `|_self>` is to stand for.

    A name that is not `reserved` gives way to a function rule with as many stars. With
    `yields_to_operator`, a call with one argument gives way to rules for kets as well.
    """

    def declare(work: Work) -> Work:
        builtin = Builtin(
            (*names, *aliases),
            names if reserved else (),
            work,
            scope=None,
            is_lazy=lazy or binds_self,
            binds_self=binds_self,
            yields_to_operator=yields_to_operator,
        )
        REGISTRY.add(builtin)
        return work

    return declare
