"""Built-ins that Python programs add. They work on public values, and all they give is checked."""

import inspect
from collections.abc import Callable, Sequence
from functools import cached_property, wraps
from numbers import Real
from threading import Lock
from types import NoneType, UnionType
from typing import Any, Union, get_args, get_origin

from semantic_db.errors import EvaluationError, SemanticDBError
from semantic_db.evaluator.parameters import PLAIN_KINDS, Kind
from semantic_db.evaluator.registry import REGISTRY, Builtin, Registry, Scope, Work
from semantic_db.results.public import (
    KetSequence,
    Superposition,
    checked_label,
    from_value,
    to_value,
)
from semantic_db.syntax.parser import is_operator_name
from semantic_db.values.kets import Value, flatten

Slot = inspect.Parameter

# What an operator of each scope is given before its parameters.
_INPUTS = {
    "label": ["a label"],
    "coefficient": ["a coefficient"],
    "ket": ["a label", "a coefficient"],
    "sp": ["a Superposition"],
    "seq": ["a KetSequence"],
    "none": [],
}
_DECLARING = Lock()
_AS_WRITTEN = Kind("a number or text", lambda p: p.text if p.number is None else p.number)


def operator(*names: str, on: Scope) -> Callable[[Work], Work]:
    """Make a Python function an operator of every `SemanticDB`. `on` says what it receives.

    Its further arguments are the operator's `[parameters]`. Declaring a name again replaces it.
    """
    return declare_operator(REGISTRY, names, on)


def function(*names: str) -> Callable[[Work], Work]:
    """Make a Python function callable as `name(A, ...)`. A keyword-only `given` gets its input."""
    return declarer(REGISTRY, names, None)


def declare_operator(registry: Registry, names: Sequence[str], on: Scope) -> Callable[[Work], Work]:
    if on not in get_args(Scope):
        raise EvaluationError(f"on must be one of {', '.join(map(repr, _INPUTS))}, not {on!r}")
    return declarer(registry, names, on)


class _Added(Builtin):
    """It is described by its signature, so that any callable will do."""

    takes_machine = False
    topic = "added from Python"

    @property
    def is_pure(self) -> bool:
        """A user's function may draw random numbers or keep a tally. Only `label` forbids that."""
        return self.scope == "label"

    @cached_property
    def _signature(self) -> "_Signature":
        return _Signature(self.names[0], self.work, self.scope)

    @cached_property
    def keywords(self) -> tuple[str, ...]:
        return ("given",) if self._signature.given else ()

    @cached_property
    def _kinds(self) -> dict[str, Kind]:
        return self._signature.kinds


class _Signature:
    """The arguments of a user's function that follow its input. It refuses an unusable one."""

    def __init__(self, name: str, work: Callable[..., Any], scope: Scope | None) -> None:
        try:
            every = list(inspect.signature(work, eval_str=True).parameters.values())
        except (AttributeError, NameError, TypeError, ValueError) as failure:
            raise EvaluationError(f"cannot read the signature of {name}: {failure}") from None
        inputs = _INPUTS[scope] if scope else []
        positional = [slot for slot in every if slot.kind < Slot.VAR_POSITIONAL]
        keywords = {slot.name: slot for slot in every if slot.kind is Slot.KEYWORD_ONLY}
        self.slots = positional[len(inputs) :]
        self.rest = [slot for slot in every if slot.kind is Slot.VAR_POSITIONAL]
        self.given = None if scope else keywords.pop("given", None)
        if len(positional) < len(inputs if scope else ["one"]) and not self.rest:
            raise EvaluationError(f"{name} must take {' and '.join(inputs) or 'an argument'}")
        for slot in keywords.values():
            if slot.default is Slot.empty:
                raise EvaluationError(f"the keyword {slot.name} of {name} needs a default")
        parameters = [*self.slots, *self.rest] if scope else []
        self.kinds = {slot.name: _kind(name, slot) for slot in parameters}

    def slot(self, index: int) -> Slot:
        return self.slots[index] if index < len(self.slots) else self.rest[0]


def _types(slot: Slot) -> set[object]:
    is_union = get_origin(slot.annotation) in (Union, UnionType)
    return set(get_args(slot.annotation) if is_union else [slot.annotation]) - {NoneType}


def _kind(name: str, slot: Slot) -> Kind:
    types = _types(slot)
    if types <= {Slot.empty, Any, *PLAIN_KINDS}:
        return PLAIN_KINDS.get(types.pop(), _AS_WRITTEN) if len(types) == 1 else _AS_WRITTEN
    raise EvaluationError(f"the parameter {slot.name} of {name} must be a str, int or float")


def declarer(
    registry: Registry, names: Sequence[str], scope: Scope | None
) -> Callable[[Work], Work]:
    """The decorator for an operator of this scope, or with none for a function."""
    if not names or not all(isinstance(name, str) for name in names):
        raise EvaluationError('give the name as text, as in @function("my-name")')
    for name in names:
        if not name or not is_operator_name(name):
            raise EvaluationError(f"{name!r} is not a name that the language can read")
        if not all(isinstance(builtin, _Added) for builtin in registry.named(name)):
            raise EvaluationError(f"{name} is already a built-in; choose another name")

    def declare(work: Work) -> Work:
        added = _Added(tuple(names), (), _adapted(names[0], work, scope), scope)
        with _DECLARING:
            registry.replace(added)
        return work

    return declare


def _adapted(name: str, work: Callable[..., Any], scope: Scope | None) -> Callable[..., Any]:
    """The user's function, as one that takes and gives the interpreter's own values."""
    signature = _Signature(name, work, scope)

    @wraps(work)
    def run(*given: Any, **keywords: Any) -> Any:
        arguments = list(given)
        if scope is None:
            arguments = [_public(value, signature.slot(n)) for n, value in enumerate(given)]
        elif scope in ("sp", "seq"):
            arguments[0] = from_value(given[:1]) if scope == "sp" else _as_sequence(given[0])
        if signature.given:
            keywords["given"] = _public(keywords["given"], signature.given)
        try:
            return _internal(name, work(*arguments, **keywords), scope)
        except SemanticDBError:
            raise
        except Exception as failure:
            raise EvaluationError(f"{name} raised {type(failure).__name__}: {failure}") from failure

    return run


def _as_sequence(value: Value) -> KetSequence:
    return KetSequence(from_value((kets,)) for kets in value)  # type: ignore[misc]


def _public(value: Value, slot: Slot) -> Superposition | KetSequence:
    if _types(slot) == {KetSequence}:
        return _as_sequence(value)
    return from_value((flatten(value),) if _types(slot) == {Superposition} else value)


def _internal(name: str, result: Any, scope: Scope | None) -> str | float | Value:
    try:
        if scope == "label":
            return checked_label(result)
        if scope == "coefficient":
            return Superposition({name: result})[name]
        if isinstance(result, tuple) and len(result) == 2 and isinstance(result[1], Real):
            result = [result]
        return to_value(() if result is None else result)
    except EvaluationError as fault:
        raise EvaluationError(f"{name} gave a result that cannot be used: {fault}") from None
