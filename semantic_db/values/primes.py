"""Testing whole numbers for primality and factoring them, within a bounded effort."""

from collections import Counter
from collections.abc import Iterator
from functools import cache
from itertools import count
from math import gcd, isqrt, log10

from semantic_db.errors import EvaluationError
from semantic_db.limits import MAX_PRIME_DIGITS

_TRIAL_BOUND = 1_000
# The sum of the curves' bounds, each weighted by the number's length: a few seconds of work.
_EFFORT = 250_000

# A point of a Montgomery curve, as X and Z.
_Point = tuple[int, int]


@cache
def _primes_below(bound: int) -> list[int]:
    sieve = bytearray([1]) * bound
    for n in range(2, isqrt(bound) + 1):
        sieve[n * n :: n] = bytes(len(range(n * n, bound, n)))
    return [n for n in range(2, bound) if sieve[n]]


def is_prime(number: int) -> bool:
    """The Baillie-PSW test, for 2 or more. It is proven to 2^64, and has no known exception."""
    for prime in _primes_below(_TRIAL_BOUND):
        if prime * prime > number:
            return True
        if number % prime == 0:
            return False
    if log10(number) > MAX_PRIME_DIGITS:
        raise EvaluationError(
            f"cannot test a number of more than {MAX_PRIME_DIGITS:,} digits for being prime"
        )
    return _passes_miller_rabin(number) and isqrt(number) ** 2 != number and _passes_lucas(number)


def _odd_part_and_twos(number: int) -> tuple[int, int]:
    twos = (number & -number).bit_length() - 1
    return number >> twos, twos


def _passes_miller_rabin(number: int) -> bool:
    odd, twos = _odd_part_and_twos(number - 1)
    residue = pow(2, odd, number)
    if residue == 1:
        return True
    for _ in range(twos):
        if residue == number - 1:
            return True
        residue = residue * residue % number
    return False


def _passes_lucas(number: int) -> bool:
    """The extra strong Lucas test, for an odd number that is not a square."""
    p = next(p for p in count(3) if _jacobi(p * p - 4, number) == -1)
    odd, twos = _odd_part_and_twos(number + 1)
    v, following = 2, p
    for bit in f"{odd:b}":
        between = (v * following - p) % number
        if bit == "1":
            v, following = between, (following * following - 2) % number
        else:
            v, following = (v * v - 2) % number, between
    if v in (2, number - 2) and (p * v - 2 * following) % number == 0:
        return True
    for _ in range(twos - 1):
        if v == 0:
            return True
        v = (v * v - 2) % number
    return False


def _jacobi(top: int, bottom: int) -> int:
    sign = 1
    while top := top % bottom:
        top, twos = _odd_part_and_twos(top)
        if (twos % 2 == 1 and bottom % 8 in (3, 5)) != (top % 4 == bottom % 4 == 3):
            sign = -sign
        top, bottom = bottom, top
    return sign if bottom == 1 else 0


def factorize(number: int) -> dict[int, int]:
    """The primes of a number of 2 or more, smallest first, and how often each divides it."""
    found: Counter[int] = Counter()
    # On a long number curves are dear, so division goes further.
    for prime in _primes_below(_TRIAL_BOUND if number.bit_length() < 200 else 100 * _TRIAL_BOUND):
        if prime * prime > number:
            break
        while number % prime == 0:
            power, times = prime, 1
            while number % (power * power) == 0:
                power, times = power * power, times * 2
            number //= power
            found[prime] += times
    search = _CurveSearch()
    pending = [number] if number > 1 else []
    while pending:
        part = pending.pop()
        if is_prime(part):
            found[part] += 1
        else:
            divisor = search.divisor(part)
            pending += [divisor, part // divisor]
    return dict(sorted(found.items()))


class _CurveSearch:
    """Lenstra's elliptic curve method. One search has one allowance of effort."""

    def __init__(self) -> None:
        self._effort = 0.0
        self._seeds = count(6)

    def divisor(self, number: int) -> int:
        # A curve never separates the two halves of a square.
        if (root := isqrt(number)) ** 2 == number:
            return root
        bound = 64
        while True:
            for _ in range(isqrt(bound) // 4):
                self._effort += bound * (1 + (number.bit_length() / 250) ** 2)
                if self._effort > _EFFORT:
                    raise EvaluationError(
                        f"cannot factor this number: it has a part of {int(log10(number)) + 1:,} "
                        "digits that is not prime, but is too hard to split"
                    )
                for multiple in _try_curve(number, next(self._seeds), bound):
                    if (divisor := gcd(multiple, number)) == number:
                        break
                    if divisor > 1:
                        return divisor
            bound *= 2


def _try_curve(n: int, seed: int, bound: int) -> Iterator[int]:
    """Numbers that share a prime with n if the curve's order modulo that prime is smooth."""
    u, v = seed * seed - 5, 4 * seed
    yield u * v
    constant = (v - u) ** 3 * (3 * u + v) * pow(16 * u**3 * v, -1, n) % n

    def double(p: _Point) -> _Point:
        plus, minus = (p[0] + p[1]) ** 2 % n, (p[0] - p[1]) ** 2 % n
        return plus * minus % n, (plus - minus) * (minus + constant * (plus - minus)) % n

    def add(p: _Point, q: _Point, difference: _Point) -> _Point:
        a, b = (p[0] - p[1]) * (q[0] + q[1]) % n, (p[0] + p[1]) * (q[0] - q[1]) % n
        return difference[1] * (a + b) ** 2 % n, difference[0] * (a - b) ** 2 % n

    def times(k: int, p: _Point) -> _Point:
        low, high = p, double(p)
        for bit in f"{k:b}"[1:]:
            between = add(low, high, p)
            low, high = (between, double(high)) if bit == "1" else (double(low), between)
        return low

    point = u**3 % n, v**3 % n
    for prime in _primes_below(bound):
        power = prime
        while power * prime < bound:
            power *= prime
        point = times(power, point)
        yield point[1]

    # The order may have one more prime, of the form 210 k ± j, up to about 50 times the bound.
    near = [times(j, point) for j in range(1, 105) if gcd(j, 210) == 1]
    stride = times(210, point)
    current, following = stride, double(stride)
    for _ in range(bound // 4):
        product = 1
        for x, z in near:
            product = product * (x * current[1] - z * current[0]) % n
        yield product
        current, following = following, add(following, stride, current)
