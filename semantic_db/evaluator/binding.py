"""Turning a declared built-in into something the evaluator can call."""

from collections.abc import Callable, Sequence
from types import MethodType
from typing import TYPE_CHECKING, Any

from semantic_db.evaluator.registry import REGISTRY, Builtin, Form, Lazy
from semantic_db.evaluator.scopes import Result, Step, lift
from semantic_db.store.context import Context
from semantic_db.values.kets import Value

if TYPE_CHECKING:
    from semantic_db.evaluator.machine import Machine


def called_builtin(context: Context, name: str, arity: int) -> Builtin | None:
    """The built-in function that a call means, unless there is none or it gives way to a rule."""
    builtin = REGISTRY.find(name, Form.CALL, arity)
    if builtin is None or name in builtin.reserved_names:
        return builtin
    if builtin.yields_to_operator and arity == 1 and context.uses_name(name):
        return None
    return builtin if context.function(name, arity) is None else None


def as_declared(builtin: Builtin, machine: "Machine") -> Callable[..., Result]:
    """The built-in, with the machine if it takes one."""
    return MethodType(builtin.work, machine) if builtin.takes_machine else builtin.work


def with_machine(builtin: Builtin, machine: "Machine") -> Callable[..., Result]:
    """The same for arguments that are values already, which suits a lazy function too."""
    work = as_declared(builtin, machine)
    if builtin.is_lazy:
        return lambda *values, **keywords: work(*map(_ready, values), **keywords)
    return work


def _ready(value: Value) -> Lazy:
    return lambda *subject: value


def with_parameters(
    builtin: Builtin, machine: "Machine", parameters: Sequence[Any], top: int | None = None
) -> Callable[..., Any]:
    """The built-in as a function of its input alone."""
    work = with_machine(builtin, machine)
    keywords = {"top": top} if "top" in builtin.keywords else {}
    if not parameters and not keywords:
        return work
    if builtin.scope == "label" and len(parameters) == 1:
        # `map` calls this once for each distinct label, so the plainest call is worth having.
        (parameter,) = parameters
        return lambda label: work(label, parameter)
    return lambda *given: work(*given, *parameters, **keywords)


def bind(
    builtin: Builtin, machine: "Machine", parameters: Sequence[Any] = (), top: int | None = None
) -> Step:
    work = with_parameters(builtin, machine, parameters, top)
    return lift(work, builtin.scope or "seq", builtin.asks_empty)
