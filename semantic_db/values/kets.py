"""Values as the interpreter holds them: making, slicing and sorting them, and which are true.

A superposition is a mapping from label to coefficient, and a value is a tuple of them. Neither
is ever changed once made, so they are shared freely.
"""

from abc import abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from heapq import merge
from itertools import islice, pairwise, repeat
from math import isfinite
from typing import Any

from semantic_db.errors import EvaluationError
from semantic_db.values.labels import COUNT_CATEGORY, OP_PREFIXES
from semantic_db.values.numbers import TOLERANCE, levelled, net, short_coefficient
from semantic_db.values.sizes import checked_positions

Kets = Mapping[str, float]
Value = tuple[Kets, ...]

EMPTY: Value = ()

Term = tuple[str, float]

# Kets are sorted in runs short enough for Ctrl-C to get in between them.
_RUN = 250_000

# Conditions differ in the spellings of truth that they take, and in nothing else.
TRUE_LABELS = ("yes", "true")
_FALSE_LABELS = ("no", "false")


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
    return {COUNT_CATEGORY + short_coefficient(number): 1.0}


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


def tally(labels: Iterable[str]) -> dict[str, float]:
    """Each label with the number of times that it comes."""
    return add_up(zip(labels, repeat(1.0)))


def each_ket(value: Iterable[Kets]) -> Iterator[tuple[str, float]]:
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


def first_labels(value: Value) -> tuple[str, ...]:
    """One for each position: the empty label where it has no kets."""
    return tuple([next(iter(kets), "") for kets in value])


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
    return sequence(checked_positions(kets for result in results for kets in result or ({},)))


def sorted_kets(kets: Kets, key: Callable[[Term], Any]) -> dict[str, float]:
    """The kets in ascending order of their keys. Ties keep their order."""
    terms = iter(kets.items())
    runs = [sorted(islice(terms, _RUN), key=key) for _ in range(0, len(kets), _RUN)]
    return dict(runs[0] if len(runs) == 1 else merge(*runs, key=key))


def heaviest_first(kets: Kets) -> dict[str, float]:
    """Coefficients that differ only by rounding error tie."""
    ordered = sorted_kets(kets, lambda term: -term[1])
    # Levelling is slow, and matters only if two neighbours are that close.
    near = 2 * TOLERANCE
    if any(a != b and a - b <= near * abs(a) for a, b in pairwise(ordered.values())):
        keys = {c: -levelled(c) for c in set(kets.values())}
        return sorted_kets(kets, lambda term: keys[term[1]])
    return ordered


def merged_ranking(kets: Kets, rank: Callable[[str, float], Kets]) -> Kets:
    """The rankings for these kets added up, with the best first. A single one is left unread."""
    if len(kets) == 1:
        return rank(*next(iter(kets.items())))
    return heaviest_first(add_up(each_ket(rank(*term) for term in kets.items())))


def is_yes(label: str, coefficient: float) -> bool:
    """The strict test, of blocks and symbols: exactly `yes`, and above 0."""
    return label == "yes" and coefficient > 0


def is_true(label: str, coefficient: float) -> bool:
    """The test of `if(…)`: `yes` or `true` in any case, and above 0."""
    return coefficient > 0 and label.lower() in TRUE_LABELS


def is_false(label: str, coefficient: float) -> bool:
    """`no` or `false`, or a yes that has no weight. Other labels are neither true nor false."""
    word = label.lower()
    return word in _FALSE_LABELS or (word in TRUE_LABELS and coefficient <= 0)


def holds(condition: Value) -> bool:
    """Whether a block takes it as true: the first ket of its first position is a yes."""
    if condition:
        for label in condition[0]:
            # `is_yes` written out, since every round of a loop comes here.
            return label == "yes" and condition[0][label] > 0
    return False


def named_operators(kets: Kets) -> Iterator[tuple[str, float]]:
    """The name and coefficient of each ket that names an operator."""
    for label, coefficient in kets.items():
        if label.startswith(OP_PREFIXES):
            yield label.partition(" ")[2], coefficient


def first_operator(value: Value) -> str | None:
    """The operator that the first ket of the first position names, if it names one."""
    for name, _ in named_operators(slice_kets(value[0], 0, 1) if value else {}):
        return name
    return None


def bounds(first: int, last: int, length: int) -> tuple[int, int]:
    """The slice for positions that count from 1, or back from -1 at the end."""
    start = first - 1 if first >= 0 else length + first
    stop = last if last >= 0 else length + last + 1
    return max(start, 0), max(stop, 0)
