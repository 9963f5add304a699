"""What the symbols make of two values: `+`, `.` and `_`, and infix ones such as `++`, `..` and `<`.

Whole numbers are worked out here. Decimals and dates are imported only when they are met.
"""

import operator
import re
from collections.abc import Callable, Iterable, Sequence
from itertools import product
from math import isclose, isfinite, prod
from typing import Any, ParamSpec

from semantic_db.errors import EvaluationError
from semantic_db.limits import MAX_CHARACTERS, MAX_LABEL_LENGTH, check_size
from semantic_db.values.kets import EMPTY, Kets, Value, finite, first_label, is_yes, sequence
from semantic_db.values.labels import COUNT_CATEGORY, SEPARATOR, split_value
from semantic_db.values.numbers import (
    TOLERANCE,
    Number,
    net,
    number_in,
    read_number,
    tidy_form,
    whole_power,
    write_number,
)
from semantic_db.values.sizes import (
    KET_WEIGHT,
    POSITION_WEIGHT,
    check_extent,
    check_label,
    room_after,
    weight_of,
)

# The labels that take the place of the two that met. If the right one is empty, there are none.
Infix = Callable[[str, str], list[str]]

HOW_TO_COMMENT = "to start a comment, put two spaces before or after the --"

# Two coefficients are the same within this, if also within this share of the larger.
_SAME_COEFFICIENT, _SAME_SHARE = 0.0001, 0.01
_LEADING_ZERO = re.compile(r" *[+-]?0[0-9eE]")
_TIME = r"[0-9]{2}:[0-9]{2}(?::[0-9]{2}(?:\.[0-9]+)?)?"
_ZONE = r"Z|[+-][0-9]{2}(?::?[0-5][0-9])?"
_MOMENT = rf"[0-9]{{4}}-[0-9]{{2}}-[0-9]{{2}}(?:[T ]{_TIME}(?:{_ZONE})?)?|({_TIME})"


class Builder:
    """A value under construction. It owns its elements, so a long sum takes linear time.

    `room` is the weight that it may gain before it is checked against the limits.
    """

    __slots__ = ("_room", "elements")

    def __init__(self, room: float = MAX_CHARACTERS) -> None:
        self.elements: list[dict[str, float]] = []
        self._room = room

    def finish(self) -> Value:
        return sequence([finite(kets) for kets in self.elements])

    def append(self, value: Value) -> None:
        """The symbol `.`"""
        for kets in value or ({},):
            self.elements.append(copy := dict(kets.items()))
            self._gain(sum(map(len, copy), POSITION_WEIGHT + KET_WEIGHT * len(copy)))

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
        self._add_into(self.elements[-1], value[0], sign)
        if len(value) > 1:
            self.append(value[1:])

    def add_by_position(self, value: Value, sign: float = 1.0) -> None:
        elements = self.elements
        if len(value) == 1 and elements:
            self._add_into(elements[0], value[0], sign)
            return
        while len(elements) < len(value):
            elements.append({})
            self._room -= POSITION_WEIGHT
        for at, kets in enumerate(value):
            self._add_into(elements[at], kets, sign)

    def merge(self, value: Value, glue: str) -> None:
        """The symbols `_` and `__`, which distribute over everything on their right."""
        if len(value) == 1 and len(value[0]) == 1:
            self.merge_touching(value, glue)
        elif value:
            left = self.elements.pop() if self.elements else {}
            weight, last = weight_of((left,)), len(next(reversed(left), "")) + len(glue)
            for kets in value:
                characters = sum(map(len, kets), last * len(kets))
                check_extent(characters=characters)
                self.elements.append(_glue_each(left, kets, glue))
                self._gain(weight + characters + KET_WEIGHT * len(kets))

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
                for label in (labels := combine(left, right)):
                    last[label] = net(last[label], weight) if label in last else weight
                if len(labels) > 1:
                    self._gain(sum(map(len, labels), KET_WEIGHT * len(labels)))
                if len(value[0]) > 1:
                    self._add_into(last, dict(terms), 1.0)
        if len(value) > 1:
            self.append(value[1:])

    def _add_into(self, total: dict[str, float], kets: Kets, sign: float) -> None:
        if (is_added := sign == 1.0) and not total:
            total.update(kets if type(kets) is dict else kets.items())
            if len(total) == 1 == len(self.elements):
                # The first ket of all, as in most conditions, is not worth weighing.
                return
            gained = sum(map(len, total), KET_WEIGHT * len(total))
        else:
            gained = 0
            for label, c in kets.items():
                if label not in total:
                    total[label] = c if is_added else sign * c
                    gained += len(label) + KET_WEIGHT
                elif (old := total[label]) >= 0.0 and c >= 0.0 and is_added:
                    total[label] = old + c
                else:
                    total[label] = net(old, sign * c)
        self._room -= gained
        if self._room < 0:
            self._room = room_after(self.elements)

    def _gain(self, weight: int) -> None:
        self._room -= weight
        if self._room < 0:
            self._room = room_after(self.elements)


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


def _glue(kets: dict[str, float], label: str, coefficient: float, glue: str) -> None:
    if kets:
        last, weight = kets.popitem()
        label, coefficient = last + glue + label, weight * coefficient
        if len(label) > MAX_LABEL_LENGTH:
            check_label(len(label))
    kets[label] = net(kets[label], coefficient) if label in kets else coefficient


def _glue_each(left: dict[str, float], right: Kets, glue: str) -> dict[str, float]:
    if not right:
        return dict(left)
    total: dict[str, float] = {}
    for label, coefficient in right.items():
        glued = dict(left)
        _glue(glued, label, coefficient, glue)
        for each, c in glued.items():
            total[each] = net(total[each], c) if each in total else c
    return total


def are_equal(a: Value, b: Value) -> bool:
    """`==`: the same kets, or two single kets that hold the same number."""
    if a == b:
        return True
    if len(a) == 1 == len(b) and len(a[0]) == 1 == len(b[0]):
        ((x, c),), ((y, d),) = a[0].items(), b[0].items()
        return (x == y or _hold_same_number(x, y)) and _is_same_coefficient(c, d)
    return have_same_kets(a, b)


def have_same_kets(a: Value, b: Value) -> bool:
    """The same labels in each position, in any order, with nearly the same coefficients."""
    return a == b or (
        len(a) == len(b)
        and all(
            x.keys() == y.keys() and all(_is_same_coefficient(c, y[k]) for k, c in x.items())
            for x, y in zip(a, b, strict=True)
        )
    )


def _is_same_coefficient(c: float, d: float) -> bool:
    return isclose(c, d, rel_tol=_SAME_SHARE if abs(c - d) < _SAME_COEFFICIENT else TOLERANCE)


def _hold_same_number(a: str, b: str) -> bool:
    """For two labels that differ."""
    if a.isdigit() and b.isdigit():
        return False
    (category, a), (other, b) = _compared_parts(a), _compared_parts(b)
    if category != other or (x := _read_exact(a)) is None or x != _read_exact(b):
        return False
    return not (_LEADING_ZERO.match(a) or _LEADING_ZERO.match(b))


def _read_exact(text: str) -> Any:
    """`decimals.read_exact`, which a whole number does not need to import."""
    if not isinstance(number := read_number(text), float):
        return number
    from semantic_db.values.decimals import read_exact

    return read_exact(text)


def _compared_parts(label: str) -> tuple[str, str]:
    category, value = split_value(label)
    return "" if category == COUNT_CATEGORY else category, value


def _head_and_numerals(label: str) -> tuple[list[str], list[str]]:
    parts = label.split(SEPARATOR)
    cut = len(parts)
    while cut and read_number(parts[cut - 1]) is not None:
        cut -= 1
    return parts[:cut], parts[cut:]


def coordinates(label: str) -> tuple[list[str], list[Number]]:
    """A label's head, as parts, and the unbroken run of numbers after it."""
    head, numerals = _head_and_numerals(label)
    return head, [number for number in map(read_number, numerals) if number is not None]


def _cannot(a: str, symbol: str, b: str, reason: str) -> EvaluationError:
    return EvaluationError(f"cannot work out |{a}> {symbol} |{b}>: {reason}")


def no_number(label: str) -> str:
    """What to say of a label where a number is needed."""
    if read_moment(split_value(label)[1])[0] is None:
        return "holds no number"
    return "is a date or time; these can only be compared, as with < or sort-by[op]"


def _paired(a: str, symbol: str, b: str) -> tuple[list[str], list[tuple[str, str]]]:
    """The head of the result, and the numbers of the two labels side by side."""
    (head, xs), (other, ys) = _head_and_numerals(a), _head_and_numerals(b)
    if not (xs and ys):
        raise _cannot(a, symbol, b, f"|{b if xs else a}> {no_number(b if xs else a)}")
    if len(xs) != len(ys):
        raise _cannot(a, symbol, b, f"one ends in {len(xs)} and the other in {len(ys)} numbers")
    if head != other and ((head and other) or symbol == ".."):
        raise _cannot(a, symbol, b, "their categories differ")
    return head or other, list(zip(xs, ys, strict=True))


def _arithmetic(symbol: str, on_integers: Callable[[int, int], int | None]) -> Infix:
    """`on_integers` is a short cut, which may decline."""

    def combine(a: str, b: str) -> list[str]:
        try:
            if type(x := read_number(a)) is int and type(y := read_number(b)) is int:
                result = on_integers(x, y)
                if result is not None:
                    return [write_number(result)]
            return _in_decimal(a, symbol, b)
        except ZeroDivisionError:
            raise EvaluationError(f"|{a}> and |{b}> would need a division by zero") from None

    return combine


def _in_decimal(a: str, symbol: str, b: str) -> list[str]:
    if symbol == "--" and number_in(a) is None:
        if read_moment(split_value(a)[1])[0] is not None:
            raise _cannot(a, symbol, b, f"|{a}> {no_number(a)}")
        raise EvaluationError(f"|{a}> holds no number to subtract from; {HOW_TO_COMMENT}")
    if not b:
        return []
    from semantic_db.values import decimals

    operate = decimals.BY_SYMBOL[symbol[0]]
    parts, pairs = _paired(a, symbol, b)
    for left, right in pairs:
        x, y = decimals.read_exact(left), decimals.read_exact(right)
        assert x is not None and y is not None
        if symbol == "%%" and y and not int(y):
            reason = f"%% cuts {right} to the whole number 0; mod[{right}] keeps fractions"
            raise _cannot(a, symbol, b, reason)
        try:
            result = _remainder(int(x), int(y)) if symbol == "%%" else operate(x, y)
        except decimals.NotRealError:
            raise EvaluationError(f"{left} to the power {right} is not a real number") from None
        parts.append(decimals.write_exact(result))
    return [SEPARATOR.join(parts)]


def _remainder(x: int, y: int) -> int:
    size = abs(x) % abs(y)
    return -size if x < 0 else size


def _span(a: str, b: str) -> list[str]:
    if not b:
        return []
    head, _ = _paired(a, "..", b)
    (_, starts), (_, ends) = coordinates(a), coordinates(b)
    counts = [_count_between(start, end) for start, end in zip(starts, ends, strict=True)]
    if not all(counts):
        return []
    check_size(prod(counts), "this range")
    check_extent(characters=prod(counts) * min(len(a), len(b)))
    axes = (
        [tidy_form(start + k) for k in range(n)] for start, n in zip(starts, counts, strict=True)
    )
    return [SEPARATOR.join([*head, *point]) for point in product(*axes)]


def _count_between(start: Number, end: Number) -> int:
    distance = end - start
    if isinstance(distance, float):
        if not isfinite(distance):
            raise OverflowError
        distance = round(distance, 9) // 1
    return max(int(distance) + 1, 0)


def _comparison(symbol: str, test: Callable[[Any, Any], bool]) -> Infix:
    def compare(a: str, b: str) -> list[str]:
        if type(x := read_number(a)) is int and type(y := read_number(b)) is int:
            return ["yes" if test(x, y) else "no"]
        return ["yes" if test(*_comparable(a, symbol, b)) else "no"] if b else []

    return compare


def _comparable(a: str, symbol: str, b: str) -> tuple[Any, Any]:
    """The two numbers, or the two dates or times, in these labels."""
    (category, left), (other, right) = _compared_parts(a), _compared_parts(b)
    (x, kind), (y, other_kind) = _ordered(left), _ordered(right)
    if x is None or y is None:
        raise _cannot(a, symbol, b, f"|{a if x is None else b}> holds no number, ISO date or time")
    if kind != other_kind:
        raise _cannot(a, symbol, b, f"one is {kind} and the other {other_kind}")
    if category and other and category != other:
        raise _cannot(a, symbol, b, "their categories differ")
    return x, y


def _ordered(text: str) -> tuple[Any, str]:
    """What the text stands for, or None, and what kind of thing that is."""
    number = _read_exact(text)
    return read_moment(text) if number is None else (number, "a number")


def read_moment(text: str) -> tuple[Any, str]:
    """An ISO date or time of day, or None, and its kind. A date alone is its midnight."""
    if (match := re.fullmatch(_MOMENT, text.strip(" "))) is None:
        return None, ""
    from datetime import datetime, time

    try:
        moment = (time if match[1] else datetime).fromisoformat(match[0])
    except ValueError:
        return None, ""
    if match[1]:
        return moment, "a time of day"
    return moment, "a date with a time zone" if moment.tzinfo else "a date with no time zone"


INFIX: dict[str, Infix] = {
    "++": _arithmetic("++", operator.add),
    "--": _arithmetic("--", operator.sub),
    "**": _arithmetic("**", operator.mul),
    "//": _arithmetic("//", lambda x, y: None if x % y else x // y),
    "%%": _arithmetic("%%", _remainder),
    "^^": _arithmetic("^^", lambda x, y: None if y < 0 else whole_power(x, y)),
    "..": _span,
    "<": _comparison("<", operator.lt),
    "<=": _comparison("<=", operator.le),
    ">": _comparison(">", operator.gt),
    ">=": _comparison(">=", operator.ge),
}


# How each symbol folds the term after it into the result so far.
Fold = Callable[[Builder, Value], None]
Given = ParamSpec("Given")

# For `&&` and `||`, the truth of a side that decides the answer alone.
CONNECTIVES = {"&&": False, "||": True}
_GLUES = {"_": "", "__": " ", ":_": ": "}


def _at_seam(combine: Infix) -> Fold:
    return lambda result, value: result.combine_at_seam(value, combine)


def _equality(if_equal: str, otherwise: str) -> Fold:
    def compare(result: Builder, value: Value) -> None:
        result.elements = [{if_equal if are_equal(result.finish(), value) else otherwise: 1.0}]

    return compare


def _merges(merge: Callable[[Builder, Value, str], None]) -> dict[str, Fold]:
    def with_glue(glue: str) -> Fold:
        return lambda result, value: merge(result, value, glue)

    return {symbol: with_glue(glue) for symbol, glue in _GLUES.items()}


FOLDS: dict[str, Fold] = {
    "+": Builder.add,
    "-": lambda result, value: result.add(value, -1.0),
    ".": Builder.append,
    ". -": Builder.append_negated,
    "==": _equality("yes", "no"),
    "!=": _equality("no", "yes"),
    **_merges(Builder.merge),
    **{symbol: _at_seam(combine) for symbol, combine in INFIX.items()},
}
# In a bracketed operator, sums go by position and merges do not distribute.
BRACKET_FOLDS: dict[str, Fold] = {
    **FOLDS,
    "+": Builder.add_by_position,
    "-": lambda result, value: result.add_by_position(value, -1.0),
    **_merges(Builder.merge_touching),
}


def between(
    symbol: str, check: Callable[[Value, Value], None] | None = None
) -> Callable[[Value, Value], Value]:
    """One symbol of INFIX between two values. Loops are mostly this, on two plain kets.

    `check` is shown any other two.
    """
    combine, fold = INFIX[symbol], FOLDS[symbol]

    def apply(a: Value, b: Value) -> Value:
        if len(a) == 1 == len(b) and len(a[0]) == 1 == len(b[0]):
            ((x, c),), ((y, d),) = a[0].items(), b[0].items()
            if c == 1 == d and symbol != "..":
                labels = combine(x, y)
                return ({labels[0]: 1.0},) if labels else EMPTY
        if check:
            check(a, b)
        result = Builder()
        result.add(a)
        fold(result, b)
        return result.finish()

    return apply


def connected(
    symbols: Sequence[str], sides: Sequence[Callable[Given, Value]]
) -> Callable[Given, Value]:
    """Sides with one of CONNECTIVES between each two. A side is evaluated only if it matters."""
    first, *others = sides
    links = [(CONNECTIVES[symbol], side) for symbol, side in zip(symbols, others, strict=True)]

    def connect(*given: Given.args, **keywords: Given.kwargs) -> Value:
        result = first(*given, **keywords)
        for deciding, side in links:
            result = _decided(result, deciding) or _join(result, side(*given, **keywords), deciding)
        return result

    return connect


def _decided(left: Value, deciding: bool) -> Value | None:
    if len(left) == 1 and len(left[0]) == 1:
        ((label, coefficient),) = left[0].items()
        if is_yes(label, coefficient) == deciding:
            return ({"yes" if deciding else "no": coefficient if coefficient > 0 else 1.0},)
    return None


def _join(left: Value, right: Value, deciding: bool) -> Value:
    """The two kets that touch give way to the answer, as with any infix symbol."""
    truths = []

    def weighed(kets: Kets, label: str) -> Kets:
        truths.append(is_yes(label, kets[label]))
        # A ket of 0 or less counts as a plain |no>, and so does not weigh the answer.
        return kets if kets[label] > 0 else {**kets, label: 1.0}

    if left and left[-1] and right and right[0]:
        left = (*left[:-1], weighed(left[-1], list(left[-1])[-1]))
        right = (weighed(right[0], first_label(right)), *right[1:])
    answer = "yes" if (any(truths) if deciding else all(truths)) else "no"
    result = Builder()
    result.add(left)
    result.combine_at_seam(right, lambda x, y: [answer])
    return result.finish()
