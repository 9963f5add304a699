"""Arithmetic and totals on labels, against exact fractions."""

import operator
import statistics
from fractions import Fraction
from random import Random

import pytest

from semantic_db import SemanticDB
from semantic_db.operators import arithmetic
from semantic_db.values.decimals import read_exact, write_exact
from semantic_db.values.kets import ket
from semantic_db.values.symbols import INFIX, are_equal


def numeral(rng, most_digits=22):
    digits = rng.choice(["", "-"]) + str(rng.randrange(1, 10 ** rng.randrange(1, most_digits)))
    return digits + rng.choice(["", f".{rng.randrange(1000):03}", f"e{rng.randrange(-25, 25)}"])


def expected(exact, *operands):
    """Exact if everything is whole, or else to 15 digits, with halves to even."""
    exact = Fraction(exact)
    if exact.denominator == 1 and all(each.lstrip("-").isdigit() for each in operands):
        return str(exact)
    places = 15 - (len(str(int(abs(exact) * 10**200))) - 200)
    return f"{float(round(exact, places)):.15g}"


@pytest.mark.parametrize(
    ("symbol", "work"),
    [("+", operator.add), ("-", operator.sub), ("*", operator.mul), ("/", operator.truediv)],
)
def test_a_result_is_rounded_once(symbol, work):
    rng = Random(symbol)
    for _ in range(1000):
        a, b = numeral(rng), numeral(rng)
        right = expected(work(Fraction(a), Fraction(b)), a, b)
        assert INFIX[symbol * 2](a, b) == [right]
        assert arithmetic.arithmetic(ket(a), ket(symbol), ket(b)) == {right: 1}


@pytest.mark.parametrize(
    ("built_in", "work"),
    [
        (arithmetic.plus, operator.add),
        (arithmetic.minus, operator.sub),
        (arithmetic.times_by, operator.mul),
        (arithmetic.divide_by, operator.truediv),
        (arithmetic.int_divide_by, operator.floordiv),
        (arithmetic.mod_, operator.mod),
    ],
)
def test_a_parameter_counts_as_it_is_written(built_in, work):
    rng = Random(work.__name__)
    for _ in range(500):
        a, b = numeral(rng), rng.choice(["0.1", "-0.3", "7", "-12", "273.15", "1e-09"])
        parameter = int(b) if b.lstrip("-").isdigit() else float(b)
        assert built_in(a, parameter) == expected(work(Fraction(a), Fraction(b)), a, b)


def test_round_takes_decimal_halves_to_even():
    rng = Random(0)
    for _ in range(1000):
        a, places = numeral(rng), rng.randrange(-4, 5)
        assert arithmetic.round_(a, places) == expected(round(Fraction(a), places), a)


def test_the_written_form_is_that_of_a_double():
    rng = Random(1)
    for _ in range(1000):
        text = (
            f"{rng.randrange(-(10**15), 10**15) // 10 ** rng.randrange(15)}e{rng.randrange(-30, 9)}"
        )
        assert write_exact(read_exact(text)) == f"{float(text):.15g}"


def test_comparisons_are_exact():
    rng = Random(2)
    near = ["1e23", "1" + "0" * 23, "9" * 23, "0.1", "0.10", "0.1000000000000000001", "+5", "5"]
    for _ in range(1000):
        a, b = (rng.choice([numeral(rng), *near, "5.0", "0", "-0", "0.0"]) for _ in range(2))
        assert are_equal(ket(a), ket(b)) == (Fraction(a) == Fraction(b))
        assert INFIX["<"](a, b) == ["yes" if Fraction(a) < Fraction(b) else "no"]


@pytest.mark.parametrize(
    ("name", "work"),
    [
        ("total", sum),
        ("mean", statistics.mean),
        ("median", statistics.median),
        ("smallest", min),
        ("largest", max),
    ],
)
def test_a_coefficient_counts_as_so_many_copies(name, work):
    rng, db = Random(name), SemanticDB()
    for _ in range(60):
        terms = [(rng.randrange(1, 4), numeral(rng, 9)) for _ in range(rng.randrange(1, 7))]
        copies = [Fraction(text) for count, text in terms for _ in range(count)]
        (label,) = db.run(f"{name} ({' + '.join(f'{count}|{text}>' for count, text in terms)})")
        assert Fraction(label) == Fraction(expected(work(copies), *(text for _, text in terms)))
