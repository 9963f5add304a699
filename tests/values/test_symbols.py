from random import Random

import pytest

from semantic_db.errors import SemanticDBError
from semantic_db.operators.arithmetic import arithmetic
from semantic_db.values.kets import ket, sequence
from semantic_db.values.symbols import FOLDS, INFIX, Builder, between

LABELS = ["0", "3", "-2", "2.5", "kg: 4", "lb: 1", "1: 2", "yes", "no"]


def value(rng):
    def kets():
        return {
            x: rng.choice([1.0, 1.0, 1.0, -2.0])
            for x in rng.sample(LABELS, rng.choice([0, 1, 1, 1, 2]))
        }

    return sequence(kets() for _ in range(rng.choice([1, 1, 1, 2])))


def folded(symbol, a, b):
    result = Builder()
    result.add(a)
    FOLDS[symbol](result, b)
    return result.finish()


def outcome(work, *arguments):
    try:
        return [list(kets.items()) for kets in work(*arguments)]
    except SemanticDBError as error:
        return str(error)


@pytest.mark.parametrize("symbol", INFIX)
def test_the_short_cut_for_two_kets_equals_the_fold(symbol):
    rng = Random(symbol)
    for _ in range(300):
        a, b = value(rng), value(rng)
        assert outcome(between(symbol), a, b) == outcome(folded, symbol, a, b), (a, b)


@pytest.mark.parametrize("symbol", [each for each in INFIX if each != ".."])
def test_the_short_cut_for_whole_numbers_equals_the_long_way(symbol):
    def answer(a, b):
        try:
            return [label.removeprefix("n: ") for label in INFIX[symbol](a, b)]
        except SemanticDBError:
            return "error"

    rng = Random(symbol)
    for _ in range(300):
        x, y = rng.randrange(-(10 ** rng.randrange(30)), 50), rng.randrange(-9, 10)
        assert answer(str(x), str(y)) == answer(f"n: {x}", f"n: {y}")


def test_the_short_cut_in_arithmetic_equals_the_long_way():
    rng = Random(1)
    numbers = ["0", "007", "12", "9" * 60, "-3", "2.5", "٣", "²", "", "x"]
    for _ in range(500):
        a, b, symbol = rng.choice(numbers), rng.choice(numbers), rng.choice("+-*/")
        # With a category, the symbol is never taken for one of the short cut's.
        assert arithmetic(ket(a), ket(symbol), ket(b)) == arithmetic(
            ket(a), ket(f"op: {symbol}"), ket(b)
        )
