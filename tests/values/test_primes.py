import sys
from collections import Counter
from math import isqrt, prod
from random import Random

import pytest

from processes import sdb
from semantic_db.errors import EvaluationError
from semantic_db.values import primes
from semantic_db.values.primes import factorize, is_prime


def plainly_prime(number):
    return all(number % divisor for divisor in range(2, isqrt(number) + 1))


def test_primality_agrees_with_trial_division():
    for number in [*range(2, 2_000), *range(990_000, 1_030_000)]:
        assert is_prime(number) == plainly_prime(number), number


@pytest.mark.parametrize(
    "factors",
    [
        (1093, 1093),
        (2251, 11251),
        (149491, 747451, 34233211),
        (1287836182261, 2575672364521),
    ],
)
def test_composites_that_fool_miller_rabin(factors):
    assert not is_prime(prod(factors))
    assert factorize(prod(factors)) == Counter(factors)


def test_products_of_known_primes_come_apart():
    random = Random(0)
    starts = [random.randrange(2, 10**digits) for digits in range(1, 9) for _ in range(4)]
    primes = [next(filter(plainly_prime, range(start, 2 * start))) for start in starts]
    for _ in range(100):
        chosen = sorted(random.choices(primes, k=3) * random.randint(1, 3))
        assert list(factorize(prod(chosen)).items()) == list(Counter(chosen).items())


def test_long_numbers_with_small_factors():
    assert factorize(10**5_000 * 1009**700) == {2: 5_000, 5: 5_000, 1009: 700}


def test_a_hard_number_is_refused(monkeypatch):
    monkeypatch.setattr(primes, "_CURVES", 2)
    with pytest.raises(EvaluationError, match="part of 71 digits"):
        factorize(6 * (2**107 - 1) * (2**127 - 1))


def test_a_product_of_two_primes_of_fifteen_digits_comes_apart():
    p, q = 100_000_000_000_031, 999_999_999_999_989
    assert factorize(p * q) == {p: 1, q: 1}


def test_small_numbers_do_not_load_sympy():
    command = [sys.executable, "-X", "importtime", "-m", "semantic_db"]
    done = sdb("-e", "is-prime |9973> + prime-factors |1234567890>", command=command)
    assert done.stdout.startswith("|yes> + |2> + 2|3>")
    assert "sympy" not in done.stderr
