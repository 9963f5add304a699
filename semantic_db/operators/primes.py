"""Primes and factors."""

from semantic_db.evaluator.registry import operator
from semantic_db.operators import _factoring
from semantic_db.values.kets import Kets, yes_or_no
from semantic_db.values.labels import split_value
from semantic_db.values.numbers import read_number, write_number

_NUMBER = "number: "


def _factorable(label: str) -> int | None:
    number = read_number(split_value(label)[1])
    return number if isinstance(number, int) and number >= 2 else None


@operator("is-prime", on="ket", reserved=True)
def is_prime(label: str, coefficient: float) -> Kets | None:
    """Say whether a whole number of 2 or more is prime.

    Past 2,000 digits, a number with no small factor is refused.

    sa: is-prime (|97> . |91>)
    |yes> . |no>
    """
    number = _factorable(label)
    return None if number is None else yes_or_no(_factoring.is_prime(number))


@operator("prime-factors", on="ket", reserved=True, aliases=["factor"])
def prime_factors(label: str, coefficient: float) -> Kets | None:
    """Give the primes of a whole number of 2 or more, each as often as it divides the number.

    A number with two prime factors of more than about 16 digits may be refused as too hard.

    sa: prime-factors |number: 360>
    3|number: 2> + 2|number: 3> + |number: 5>
    """
    if (number := _factorable(label)) is None:
        return None
    category = split_value(label)[0]
    factors = _factoring.factorize(number)
    return {category + write_number(p): coefficient * times for p, times in factors.items()}


def _sum_of_factors(number: int) -> int:
    return sum(prime * times for prime, times in _factoring.factorize(number).items())


def _strange_start(label: str) -> int | None:
    return _factorable(label) if split_value(label)[0] == _NUMBER else None


@operator("strange-int", on="ket")
def strange_int(label: str, coefficient: float) -> Kets:
    """Add up the prime factors of `|number: n>`, with their repeats. Other kets stay as they are.

    sa: strange-int |number: 20>
    |number: 9>
    """
    if (number := _strange_start(label)) is None:
        return {label: coefficient}
    return {_NUMBER + write_number(_sum_of_factors(number)): 1.0}


@operator("strange-int-list", on="ket")
def strange_int_list(label: str, coefficient: float) -> Kets:
    """List a number, its `strange-int`, that one's, and so on until one gives itself.

    sa: strange-int-list |number: 20>
    |number: 20> + |number: 9> + |number: 6> + |number: 5>
    """
    if (number := _strange_start(label)) is None:
        return {label: coefficient}
    chain = [number]
    while (number := _sum_of_factors(number)) != chain[-1]:
        chain.append(number)
    return {_NUMBER + write_number(each): 1.0 for each in chain}
