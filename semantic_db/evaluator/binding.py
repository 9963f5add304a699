"""Turning a declared built-in into something the evaluator can call."""

from collections.abc import Callable, Sequence
from types import MethodType
from typing import TYPE_CHECKING, Any

from semantic_db.evaluator.registry import Builtin
from semantic_db.evaluator.scopes import Result, Step, lift

if TYPE_CHECKING:
    from semantic_db.evaluator.machine import Machine


def with_machine(builtin: Builtin, machine: "Machine") -> Callable[..., Result]:
    return MethodType(builtin.work, machine) if builtin.takes_machine else builtin.work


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
