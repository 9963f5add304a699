"""Testing whole numbers for primality and factoring them, within a bounded effort.

SymPy does what trial division cannot. It is slow to import, so small numbers never load it.
"""

from functools import cache
from math import isqrt, log10

from semantic_db.errors import EvaluationError
from semantic_db.limits import MAX_PRIME_DIGITS

# How many elliptic curves are tried on a short number: a few seconds of work.
_CURVES = 150


@cache
def _primes_below(bound: int) -> list[int]:
    sieve = bytearray([1]) * bound
    for n in range(2, isqrt(bound) + 1):
        sieve[n * n :: n] = bytes(len(range(n * n, bound, n)))
    return [n for n in range(2, bound) if sieve[n]]


def is_prime(number: int) -> bool:
    """For 2 or more. The test is proven to 2^64, and has no known exception."""
    for prime in _primes_below(1_000):
        if prime * prime > number:
            return True
        if number % prime == 0:
            return False
    if log10(number) > MAX_PRIME_DIGITS:
        raise EvaluationError(
            f"cannot test a number of more than {MAX_PRIME_DIGITS:,} digits for being prime"
        )
    from sympy import isprime

    return bool(isprime(number))


def factorize(number: int) -> dict[int, int]:
    """The primes of a number of 2 or more, smallest first, and how often each divides it."""
    found: dict[int, int] = {}
    for prime in _primes_below(100_000):
        if prime * prime > number:
            return found | {number: 1} if number > 1 else found
        if number % prime == 0:
            number, found[prime] = _divide_out(number, prime)
    for prime in sorted(_large_primes_of(number)) if number > 1 else ():
        number, found[prime] = _divide_out(number, prime)
    return found


def _divide_out(number: int, prime: int) -> tuple[int, int]:
    """What is left, and how often the prime went in. Squaring keeps a high power quick."""
    if number % prime:
        return number, 0
    rest, pairs = _divide_out(number // prime, prime * prime)
    return (rest, 2 * pairs + 1) if rest % prime else (rest // prime, 2 * pairs + 2)


def _large_primes_of(number: int) -> set[int]:
    if is_prime(number):
        return {number}
    from sympy.ntheory import ecm, pollard_rho

    cost = 1 + (number.bit_length() / 250) ** 2
    # Curves find small primes all at once and cannot part them, so those are taken out first.
    if divisor := pollard_rho(number, retries=3, max_steps=min(10_000, int(1_000_000 / cost))):
        return _large_primes_of(int(divisor)) | _large_primes_of(number // int(divisor))
    try:
        return set(map(int, ecm(number, B1=2_000, B2=100_000, max_curve=int(_CURVES / cost))))
    except ValueError:
        raise EvaluationError(
            f"cannot factor this number: it has a part of {int(log10(number)) + 1:,} "
            "digits that is not prime, but is too hard to split"
        ) from None
