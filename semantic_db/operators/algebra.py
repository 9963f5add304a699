"""Superpositions as polynomials: `2|p*q> + 3| >` is 2pq + 3."""

from collections.abc import Callable, Iterable

from semantic_db.errors import EvaluationError
from semantic_db.evaluator.registry import function, operator
from semantic_db.limits import MAX_EXPANSION
from semantic_db.operators.coefficients import to_number
from semantic_db.values.kets import Kets, Value, add_up, first_ket, first_label, flatten, scale_kets
from semantic_db.values.labels import split_value
from semantic_db.values.numbers import short_coefficient

_CHARACTERS_PER_TERM = 10
_CONSTANT = " "
_ONE: Kets = {_CONSTANT: 1.0}
_Arrange = Callable[[list[str]], list[str]]


def _total(terms: Iterable[tuple[str, float]]) -> Kets:
    return {label: c for label, c in add_up(terms).items() if c}


def _monomials(kets: Kets) -> list[tuple[list[str], float]]:
    return [
        (label.split("*") if label.strip() else [], coefficient)
        for term in kets.items()
        for label, coefficient in to_number(*term).items()
    ]


def _work(a: Kets, b: Kets) -> int:
    labels = len(a) * sum(map(len, b)) + len(b) * sum(map(len, a))
    return labels + _CHARACTERS_PER_TERM * len(a) * len(b)


def _check_work(work: int) -> None:
    if work > MAX_EXPANSION:
        raise EvaluationError("this polynomial is too large to multiply out")


def _product(a: Kets, b: Kets, arrange: _Arrange) -> Kets:
    _check_work(_work(a, b))
    right = _monomials(b)
    return _total(
        ("*".join(arrange(symbols + others)) or _CONSTANT, c * d)
        for symbols, c in _monomials(a)
        for others, d in right
    )


def _power(kets: Kets, exponent: float, arrange: _Arrange) -> Kets:
    if exponent < 0 or exponent % 1:
        raise EvaluationError("the power of a polynomial must be a whole number, 0 or more")
    times = int(exponent)
    if times < 2:
        return _total(kets.items()) if times else _ONE
    base = _product(kets, _ONE, arrange)
    if len(base) < 2:
        return _total(_monomial_power(*term, times, arrange) for term in _monomials(base))
    result, spent = base, 0
    for left in range(times - 1, 0, -1):
        # Later steps are as large as this one, so a hopeless power is refused early.
        work = _work(result, base)
        _check_work(spent + left * work)
        spent += work
        result = _product(result, base, arrange)
    return result


def _monomial_power(
    symbols: list[str], coefficient: float, times: int, arrange: _Arrange
) -> tuple[str, float]:
    _check_work(sum(len(symbol) + 1 for symbol in symbols) * times)
    return "*".join(arrange(symbols * times)) if symbols else _CONSTANT, coefficient**times


def _combine(left: Value, symbol: Value, right: Value, arrange: _Arrange) -> Kets | None:
    a, b = flatten(left), flatten(right)
    match split_value(first_label(symbol))[1]:
        case "+":
            return _total([*a.items(), *b.items()])
        case "-":
            return _total([*a.items(), *scale_kets(b, -1).items()])
        case "*":
            return _product(a, b, arrange)
        case "^":
            (exponent,) = to_number(*first_ket(right)).values()
            return _power(a, exponent, arrange)
    return None


@function("algebra", reserved=True)
def algebra(left: Value, symbol: Value, right: Value) -> Kets | None:
    """Combine polynomials by `+`, `-`, `*` or `^`. A label is symbols joined by `*`; `| >` is 1.

    sa: algebra(|x> + |y>, |^>, |2>)
    |x*x> + 2|x*y> + |y*y>
    """
    return _combine(left, symbol, right, sorted)


@function("non-Abelian-algebra", reserved=True)
def non_abelian_algebra(left: Value, symbol: Value, right: Value) -> Kets | None:
    """Do the same as `algebra`, but keep the symbols of a product in their order.

    sa: non-Abelian-algebra(|x> + |y>, |^>, |2>)
    |x*x> + |x*y> + |y*x> + |y*y>
    """
    return _combine(left, symbol, right, list)


@operator("display-algebra", on="sp", reserved=True)
def display_algebra(kets: Kets) -> Kets:
    """Write a polynomial as one label.

    sa: display-algebra algebra(|x> + |3>, |^>, |2>)
    |x*x + 6*x + 9>
    """
    return {" + ".join(_written(*term) for term in kets.items()): 1.0}


def _written(label: str, coefficient: float) -> str:
    if not label.strip():
        return short_coefficient(coefficient)
    return label if coefficient == 1 else f"{short_coefficient(coefficient)}*{label}"


@operator("plus-or-minus", on="ket")
def plus_or_minus(label: str, coefficient: float) -> Kets:
    """Give each label with both signs. One that has a sign already comes before its opposite.

    sa: plus-or-minus |x>
    |+ x> + |- x>
    """
    signs = "-+" if label.startswith("- ") else "+-"
    bare = label[2:] if label.startswith(("+ ", "- ")) else label
    return {f"{sign} {bare}": coefficient for sign in signs}
