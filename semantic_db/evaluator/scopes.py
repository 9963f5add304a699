"""Scopes: how a built-in written for one ket, or one superposition, applies to a whole value."""

from collections.abc import Callable
from math import isfinite
from typing import Any, Literal

from semantic_db.values.builder import Builder
from semantic_db.values.kets import (
    EMPTY,
    Kets,
    LazyKets,
    Value,
    add_up,
    finite,
    sequence,
    splice,
)

Scope = Literal["label", "coefficient", "ket", "sp", "seq", "none"]
# What a built-in may give: a superposition, a sequence of them, or None for nothing.
Result = Kets | Value | list[Kets] | None
Step = Callable[[Value], Value]


def as_value(result: Result) -> Value:
    """A built-in's result as a proper value: finite, and without the empty label."""
    if type(result) is dict and "" not in result and isfinite(sum(result.values())):
        return (result,) if result else EMPTY
    if result is None:
        return EMPTY
    elements = result if isinstance(result, tuple | list) else (result,)
    return sequence([_checked(kets) for kets in elements])


def _checked(kets: Kets) -> Kets:
    if type(kets) is dict and "" not in kets:
        return finite(kets)
    return kets if isinstance(kets, LazyKets) else add_up(kets.items())


def lift(work: Callable[..., Any], scope: Scope, asks_empty: bool) -> Step:
    """With `asks_empty`, a ket operator gets an empty position as the empty label."""

    def on_label(kets: Kets) -> Result:
        return add_up([(work(label), coefficient) for label, coefficient in kets.items()])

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
            return splice([as_value(each(kets)) for kets in value])
        return as_value(each(value[0] if value else {}))

    return on_positions
