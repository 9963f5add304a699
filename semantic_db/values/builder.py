"""The ways of joining values: at the seam, by position, end to end, and by merging labels."""

from collections.abc import Callable, Iterable

from semantic_db.values.kets import Kets, Value, finite, sequence
from semantic_db.values.rounding import net


class Builder:
    """A value under construction. It owns its elements, so a long sum takes linear time."""

    __slots__ = ("elements",)

    def __init__(self) -> None:
        self.elements: list[dict[str, float]] = []

    def finish(self) -> Value:
        return sequence([finite(kets) for kets in self.elements])

    def append(self, value: Value) -> None:
        """The symbol `.`"""
        self.elements += [dict(kets.items()) for kets in value] or [{}]

    def append_negated(self, value: Value) -> None:
        """The symbols `. -`: a new element, from which `value` is subtracted."""
        self.elements.append({})
        self.add(value, -1.0)

    def add(self, value: Value, sign: float = 1.0) -> None:
        """The symbols `+` and `-`: the first element of `value` joins the last one here."""
        if not value:
            return
        if not self.elements:
            self.elements.append({})
        _add_into(self.elements[-1], value[0], sign)
        if len(value) > 1:
            self.append(value[1:])

    def add_by_position(self, value: Value, sign: float = 1.0) -> None:
        while len(self.elements) < len(value):
            self.elements.append({})
        for total, kets in zip(self.elements, value, strict=False):
            _add_into(total, kets, sign)

    def merge(self, value: Value, glue: str) -> None:
        """The symbols `_` and `__`, which distribute over everything on their right."""
        if len(value) == 1 and len(value[0]) == 1:
            self.merge_touching(value, glue)
        elif value:
            left = self.elements.pop() if self.elements else {}
            self.elements += [_glue_each(left, kets, glue) for kets in value]

    def merge_touching(self, value: Value, glue: str) -> None:
        """The same symbols in a bracketed operator, where only the two touching kets are glued."""
        if not (value and value[0] and self.elements and self.elements[-1]):
            self.add(value)
            return
        terms = iter(value[0].items())
        _glue(self.elements[-1], *next(terms), glue)
        self.add((dict(terms), *value[1:]))

    def combine_at_seam(self, value: Value, combine: Callable[[str, str], list[str]]) -> None:
        """An infix symbol: the two touching kets give way to what `combine` makes of them."""
        if not self.elements:
            self.elements.append({})
        last = self.elements[-1]
        if last:
            left, weight = last.popitem()
            if not (value and value[0]):
                # The result is empty, but the symbol may still refuse the ket on its left.
                combine(left, "")
            terms = iter(value[0].items() if value else ())
            for right, coefficient in terms:
                weight *= coefficient
                for label in combine(left, right):
                    last[label] = net(last[label], weight) if label in last else weight
                if len(value[0]) > 1:
                    _add_into(last, dict(terms), 1.0)
        if len(value) > 1:
            self.append(value[1:])


def add_by_position(values: Iterable[Value]) -> Value:
    total = Builder()
    for value in values:
        total.add_by_position(value)
    return total.finish()


def add_at_seam(values: Iterable[Value]) -> Value:
    total = Builder()
    for value in values:
        total.add(value)
    return total.finish()


def _add_into(total: dict[str, float], kets: Kets, sign: float) -> None:
    if sign != 1:
        for label, c in kets.items():
            total[label] = net(total[label], sign * c) if label in total else sign * c
    elif not total:
        total.update(kets if type(kets) is dict else kets.items())
    else:
        for label, c in kets.items():
            if label not in total:
                total[label] = c
            elif (old := total[label]) >= 0.0 and c >= 0.0:
                total[label] = old + c
            else:
                total[label] = net(old, c)


def _glue(kets: dict[str, float], label: str, coefficient: float, glue: str) -> None:
    if kets:
        last, weight = kets.popitem()
        label, coefficient = last + glue + label, weight * coefficient
    kets[label] = net(kets[label], coefficient) if label in kets else coefficient


def _glue_each(left: dict[str, float], right: Kets, glue: str) -> dict[str, float]:
    if not right:
        return dict(left)
    total: dict[str, float] = {}
    for label, coefficient in right.items():
        glued = dict(left)
        _glue(glued, label, coefficient, glue)
        _add_into(total, glued, 1.0)
    return total
