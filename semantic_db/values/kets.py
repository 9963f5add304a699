"""Values as the interpreter holds them.

A superposition is a mapping from label to coefficient, and a value is a tuple of them. Neither
is ever changed once made, so they are shared freely.
"""

from abc import abstractmethod
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import islice
from math import isfinite

from semantic_db.errors import EvaluationError
from semantic_db.values.numbers import short_coefficient
from semantic_db.values.rounding import net

Kets = Mapping[str, float]
Value = tuple[Kets, ...]

EMPTY: Value = ()


class LazyKets(Kets):
    """A superposition whose labels become text only when something reads them."""

    __slots__ = ()

    @abstractmethod
    def sliced(self, start: int, stop: int) -> Kets: ...

    @abstractmethod
    def scaled(self, factor: float) -> Kets: ...

    @abstractmethod
    def above_zero(self) -> Kets: ...

    @abstractmethod
    def within(self, other: Kets) -> Kets: ...

    @abstractmethod
    def without(self, other: Kets) -> Kets: ...


def ket(label: str, coefficient: float = 1.0) -> Value:
    return ({label: coefficient},) if label else EMPTY


def yes_or_no(answer: bool) -> Kets:
    return {"yes" if answer else "no": 1.0}


def number_ket(number: float) -> Kets:
    return {f"number: {short_coefficient(number)}": 1.0}


def sequence(elements: Iterable[Kets]) -> Value:
    """A value with these elements. One element with no kets is the empty value."""
    value = tuple(elements)
    return EMPTY if len(value) == 1 and not value[0] else value


def overflow() -> EvaluationError:
    return EvaluationError("a coefficient is too large to hold")


def finite(kets: dict[str, float]) -> dict[str, float]:
    if not isfinite(sum(kets.values())) and not all(map(isfinite, kets.values())):
        raise overflow()
    return kets


def add_up(terms: Iterable[tuple[str, float]]) -> dict[str, float]:
    """The sum of these kets: equal labels merge at the first, and the empty label is dropped."""
    total: dict[str, float] = {}
    for label, coefficient in terms:
        if label not in total:
            total[label] = coefficient
        elif (old := total[label]) >= 0.0 <= coefficient:
            total[label] = old + coefficient
        else:
            total[label] = net(old, coefficient)
    total.pop("", None)
    return finite(total)


def each_ket(value: Value) -> Iterator[tuple[str, float]]:
    for kets in value:
        yield from kets.items()


def flatten(value: Value) -> Kets:
    """All the elements added into one superposition."""
    return value[0] if len(value) == 1 else add_up(each_ket(value))


def first_ket(value: Value) -> tuple[str, float]:
    """The first ket of the flattened value; the empty label at 1 if there is none."""
    for term in flatten(value).items():
        return term
    return "", 1.0


def first_label(value: Value) -> str:
    for kets in value:
        for label in kets:
            return label
    return ""


def scale_kets(kets: Kets, factor: float) -> Kets:
    if type(kets) is not dict and isinstance(kets, LazyKets):
        return kets.scaled(factor)
    return finite({label: coefficient * factor for label, coefficient in kets.items()})


def scale(value: Value, factor: float) -> Value:
    return value if factor == 1 else tuple([scale_kets(kets, factor) for kets in value])


def slice_kets(kets: Kets, start: int, stop: int) -> Kets:
    """The kets from `start` up to `stop`, both counted from 0 and not negative."""
    start, stop = min(start, len(kets)), min(stop, len(kets))
    if isinstance(kets, LazyKets):
        return kets.sliced(start, stop)
    return dict(islice(kets.items(), start, stop))


def positive(kets: Kets) -> dict[str, float]:
    return {label: coefficient for label, coefficient in kets.items() if coefficient > 0}


def above_zero(kets: Kets) -> Kets:
    """As `positive`, but lazy kets stay lazy."""
    return kets.above_zero() if isinstance(kets, LazyKets) else positive(kets)


def without(kets: Kets, left_out: Kets) -> Kets:
    if isinstance(kets, LazyKets):
        return kets.without(left_out)
    return {label: c for label, c in kets.items() if label not in left_out}


def splice(results: Iterable[Sequence[Kets]]) -> Value:
    """Join one result for each element into a sequence; an empty one leaves an empty element."""
    return sequence([kets for result in results for kets in result or ({},)])
