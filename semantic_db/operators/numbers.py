"""Making numbers: from labels and coefficients, in ranges, in other bases and as factors."""

from math import ceil, floor

from semantic_db.errors import EvaluationError
from semantic_db.evaluator.machine import Machine
from semantic_db.evaluator.parameters import Natural
from semantic_db.evaluator.registry import function, operator
from semantic_db.limits import MAX_BASE_DIGITS
from semantic_db.values import primes
from semantic_db.values.kets import Kets, Value, first_ket, first_label, tally, yes_or_no
from semantic_db.values.labels import COUNT_CATEGORY, SEPARATOR, split_value
from semantic_db.values.numbers import (
    Number,
    check_digits,
    full_form,
    number_in,
    read_number,
    short_coefficient,
    short_form,
    steps,
    tidy_form,
    write_number,
)


def _with_value(category: str, value: str) -> Kets:
    return {category + SEPARATOR + value if category.strip(" ") else value: 1.0}


@operator("push-float", on="ket", reserved=True)
def push_float(label: str, coefficient: float) -> Kets:
    """Move each coefficient into its label, as the last part.

    sa: push-float 2.5|flour>
    |flour: 2.5>
    """
    return _with_value(label.rstrip(" "), full_form(coefficient))


@operator("to-category", on="ket", reserved=True)
def to_category(label: str, coefficient: float) -> Kets:
    """Move each coefficient into its label, as the last part, rounded to 3 decimals.

    One that would round to 0 keeps three significant digits.

    sa: to-category 2.71828|flour>
    |flour: 2.718>
    """
    return _with_value(label, short_coefficient(coefficient))


def _category_and_number(label: str) -> tuple[str, Number | None]:
    """The category is the blank label if there is none."""
    category, _, value = label.rpartition(SEPARATOR)
    return category or " ", read_number(value)


@operator("pop-float", on="ket", reserved=True)
def pop_float(label: str, coefficient: float) -> Kets:
    """Take the number off the end of each label, and multiply the coefficient by it.

    sa: pop-float (2|flour: 2.5> + |salt: some>)
    5|flour> + |salt: some>
    """
    category, number = _category_and_number(label)
    return {label: coefficient} if number is None else {category: coefficient * number}


@operator("to-value", on="ket", reserved=True)
def to_value(label: str, coefficient: float) -> Kets:
    """Take the number off the end of each label, and make it the coefficient.

    sa: to-value (2|flour: 2.5> + |salt: some>)
    2.5|flour> + |salt: some>
    """
    category, number = _category_and_number(label)
    return {label: coefficient} if number is None else {category: float(number)}


@operator("apply-value", on="ket", reserved=True)
def apply_value(label: str, coefficient: float) -> Kets:
    """Multiply each coefficient by the number at the end of its label, which stays.

    sa: apply-value (2|flour: 2.5> + |salt: some>)
    5|flour: 2.5> + |salt: some>
    """
    _, number = _category_and_number(label)
    return {label: coefficient if number is None else coefficient * number}


@operator("to-number", on="ket")
def to_number(label: str, coefficient: float) -> Kets:
    """Turn a label that ends in a number or a fraction into a bare coefficient.

    sa: to-number 2|cups: 3/4>
    1.5| >
    """
    above, slash, below = split_value(label)[1].partition("/")
    numerator, denominator = read_number(above), read_number(below) if slash else 1
    if numerator is None or not denominator:
        return {label: coefficient}
    return {" ": coefficient * (numerator / denominator)}


def _read_range(
    first: Value, last: Value, step: Value | None
) -> tuple[str, Number, Number, Number] | None:
    """The category, the two ends and the step; None unless they are numbers of one category."""
    (category, a), (other, b) = split_value(first_label(first)), split_value(first_label(last))
    start, end = read_number(a), read_number(b)
    stride = 1 if step is None else number_in(first_label(step))
    if category != other or start is None or end is None or stride is None:
        return None
    return category, start, end, stride


@function("range", reserved=True)
def range_(first: Value, last: Value, step: Value | None = None) -> Kets | None:
    """Add up the numbers from the first to the last, in steps of 1 unless given.

    sa: range(|day: 1>, |day: 7>, |3>)
    |day: 1> + |day: 4> + |day: 7>
    """
    if (read := _read_range(first, last, step)) is None:
        return None
    category, start, end, stride = read
    return tally(category + short_form(number) for number in steps(start, end, stride))


@function("srange")
def srange(first: Value, last: Value, step: Value | None = None) -> list[Kets] | None:
    """Give the numbers of `range` as a sequence. A step of 0 gives only the first.

    sa: srange(|9>, |1>, |-4>)
    |9> . |5> . |1>
    """
    if (read := _read_range(first, last, step)) is None:
        return None
    category, start, end, stride = read
    numbers = steps(start, end, stride) if stride else [start]
    return [{category + tidy_form(number): 1.0} for number in numbers]


@function("random-int")
def random_between(machine: Machine, first: Value, last: Value) -> Kets | None:
    """Choose a whole number at random from the first to the last, both included.

    As with `range`, the answer is empty if there is none.

    sa: is-in-range[1, 6] random-int(|1>, |6>)
    |yes>
    """
    if (read := _read_range(first, last, None)) is None:
        return None
    category, start, end, _ = read
    low, high = ceil(start), floor(end)
    return {category + tidy_form(machine.random.randint(low, high)): 1.0} if low <= high else None


@operator("random-int", on="ket", asks_empty=True)
def random_int(machine: Machine, label: str, coefficient: float, digits: Natural) -> Kets:
    """Replace each ket by a random whole number, 0 or more, of at most this many digits.

    sa: is-in-range[0, 999] random-int[3]
    |yes>
    """
    check_digits(digits)
    return {short_form(machine.random.randrange(10**digits)): 1.0}


@operator("to-comma-number", on="label", reserved=True)
def to_comma_number(label: str) -> str:
    """Put commas between the thousands of the number in each label.

    sa: to-comma-number |km: 384400.5>
    |km: 384,400.5>
    """
    from decimal import Decimal

    category, value = split_value(label)
    if (number := read_number(value)) is None:
        return label
    text = full_form(number)
    return category + (text if abs(number) < 1000 else f"{Decimal(text):,}")


def _whole_part(value: Value) -> int:
    """As `to-number` reads it, but exact for whole numbers too long for a coefficient."""
    label, coefficient = first_ket(value)
    number = number_in(label)
    if isinstance(number, int) and coefficient % 1 == 0:
        return number * int(coefficient)
    (product,) = to_number(label, coefficient).values()
    return int(product)


@function("to-base", reserved=True)
def to_base(number: Value, base: Value) -> Kets:
    """Give a number's digits in a base, lowest first, as the coefficients of the base's powers.

    sa: to-base(|11>, |3>)
    2|1> + 0|3> + |9>
    """
    left, radix = _whole_part(number), _whole_part(base)
    if radix < 2:
        raise EvaluationError("the base of to-base(...) must be 2 or more")
    if left >= 10**MAX_BASE_DIGITS:
        raise EvaluationError(f"to-base(...) takes a number of at most {MAX_BASE_DIGITS:,} digits")
    digits, power = {}, 1
    while left > 0:
        left, digit = divmod(left, radix)
        digits[write_number(power)] = float(digit)
        power *= radix
    return digits


def _factorable(label: str) -> int | None:
    number = number_in(label)
    return number if isinstance(number, int) and number >= 2 else None


@operator("is-prime", on="ket", reserved=True)
def is_prime(label: str, coefficient: float) -> Kets | None:
    """Say whether a whole number of 2 or more is prime.

    Past 2,000 digits, a number with no small factor is refused.

    sa: is-prime (|97> . |91>)
    |yes> . |no>
    """
    number = _factorable(label)
    return None if number is None else yes_or_no(primes.is_prime(number))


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
    factors = primes.factorize(number)
    return {category + write_number(p): coefficient * times for p, times in factors.items()}


def _sum_of_factors(number: int) -> int:
    return sum(prime * times for prime, times in primes.factorize(number).items())


def _strange_start(label: str) -> int | None:
    return _factorable(label) if split_value(label)[0] == COUNT_CATEGORY else None


@operator("strange-int", on="ket")
def strange_int(label: str, coefficient: float) -> Kets:
    """Add up the prime factors of `|number: n>`, with their repeats. Other kets stay as they are.

    sa: strange-int |number: 20>
    |number: 9>
    """
    if (number := _strange_start(label)) is None:
        return {label: coefficient}
    return {COUNT_CATEGORY + write_number(_sum_of_factors(number)): 1.0}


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
    return {COUNT_CATEGORY + write_number(each): 1.0 for each in chain}
