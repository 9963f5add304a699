"""Primes and factors."""

from semantic_db.evaluator.registry import operator
from semantic_db.values.kets import Kets, yes_or_no
from semantic_db.values.labels import split_value
from semantic_db.values.numbers import read_number

# With these witnesses the Miller-Rabin test is exact below 3.3e24.
_WITNESSES = (2, 3, 5, 7, 11, 13, 17, 19, 23, 29, 31, 37, 41)


def _is_prime(number: int) -> bool:
    if any(number % witness == 0 for witness in _WITNESSES):
        return number in _WITNESSES
    twos = ((number - 1) & (1 - number)).bit_length() - 1

    def passes(witness: int) -> bool:
        residue = pow(witness, (number - 1) >> twos, number)
        if residue == 1:
            return True
        for _ in range(twos):
            if residue == number - 1:
                return True
            residue = residue * residue % number
        return False

    return all(map(passes, _WITNESSES))


@operator("is-prime", on="ket", reserved=True)
def is_prime(label: str, coefficient: float) -> Kets | None:
    """Say whether a whole number of 2 or more is prime.

    sa: is-prime (|97> . |91>)
    |yes> . |no>
    """
    number = read_number(split_value(label)[1])
    return yes_or_no(_is_prime(number)) if isinstance(number, int) and number >= 2 else None
