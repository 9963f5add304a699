"""The numbers in labels: arithmetic, comparisons, temperatures, ranges, bases and primes."""

from collections.abc import Callable
from decimal import Decimal
from math import ceil, floor, hypot, isfinite
from operator import add, ge, gt, le, lt, mul, sub

from semantic_db.errors import EvaluationError
from semantic_db.evaluator.machine import Machine
from semantic_db.evaluator.parameters import Natural, NonZero, Number, Whole
from semantic_db.evaluator.registry import function, operator
from semantic_db.limits import MAX_BASE_DIGITS
from semantic_db.operators.coefficients import to_number
from semantic_db.values import decimals, primes
from semantic_db.values.decimals import as_exact, read_exact, write_exact
from semantic_db.values.kets import (
    Kets,
    Value,
    first_ket,
    first_label,
    number_ket,
    tally,
    yes_or_no,
)
from semantic_db.values.labels import COUNT_CATEGORY, SEPARATOR, split_value
from semantic_db.values.numbers import (
    check_digits,
    full_form,
    number_in,
    read_number,
    short_form,
    steps,
    tidy_form,
    write_number,
)
from semantic_db.values.symbols import coordinates

_EXACT: dict[str, Callable[[int, int], int]] = {"+": add, "-": sub, "*": mul}
_TOLERANCE = 0.0001
# What each scale reads at 0 °C, and how many of its degrees make one of Celsius.
_SCALES = {"F": (32.0, 1.8), "C": (0.0, 1.0), "K": (273.15, 1.0)}


def _changed(label: str, operation: decimals.Operation, parameter: Number) -> str:
    """The label with its number changed. A label that holds no number stays as it is."""
    category, value = split_value(label)
    if (number := read_exact(value)) is None:
        return label
    return category + write_exact(operation(number, as_exact(parameter)))


@function("arithmetic", reserved=True)
def arithmetic(left: Value, symbol: Value, right: Value) -> Kets | None:
    """Combine two numbers of the same category by `+`, `-`, `*`, `/`, `%` or `^`.

    As in the other operators here, whole numbers are exact, and the rest are worked out in decimal
    to 15 significant digits.

    sa: arithmetic(|kg: 6>, |*>, |kg: 7>)
    |kg: 42>
    """
    try:
        # Three single kets are the usual case, and unpacking is quicker than three calls.
        ((a,),), ((name,),), ((b,),) = left, symbol, right
    except ValueError:
        a, name, b = first_label(left), first_label(symbol), first_label(right)
    # Short whole numbers need none of the care below.
    digits = a + b
    if name in _EXACT and digits.isdigit() and digits.isascii() and a and b and len(digits) < 99:
        return {str(_EXACT[name](int(a), int(b))): 1.0}
    category = ""
    if SEPARATOR in a or SEPARATOR in b:
        (category, a), (other, b) = split_value(a), split_value(b)
        if category != other:
            return None
    x, y = read_exact(a), read_exact(b)
    operation = decimals.BY_SYMBOL.get(split_value(name)[1])
    if x is None or y is None or operation is None:
        return None
    try:
        return {category + write_exact(operation(x, y)): 1.0}
    except ArithmeticError:
        return None


@operator("plus", on="label")
def plus(label: str, amount: Number) -> str:
    """Add to the number in each label.

    sa: plus[1] |age: 41>
    |age: 42>
    """
    return _changed(label, decimals.add, amount)


@operator("minus", on="label")
def minus(label: str, amount: Number) -> str:
    """Subtract from the number in each label.

    sa: minus[0.5] |3>
    |2.5>
    """
    return _changed(label, decimals.subtract, amount)


@operator("times-by", on="label", aliases=["times"])
def times_by(label: str, factor: Number) -> str:
    """Multiply the number in each label.

    sa: times-by[3] |cm: 4>
    |cm: 12>
    """
    return _changed(label, decimals.multiply, factor)


@operator("divide-by", on="label")
def divide_by(label: str, divisor: NonZero) -> str:
    """Divide the number in each label.

    sa: divide-by[4] (|kg: 10> + |kg: 12>)
    |kg: 2.5> + |kg: 3>
    """
    return _changed(label, decimals.divide, divisor)


@operator("int-divide-by", on="label")
def int_divide_by(label: str, divisor: NonZero) -> str:
    """Divide the number in each label, rounding down.

    sa: int-divide-by[4] (|10> + |-10>)
    |2> + |-3>
    """
    return _changed(label, decimals.floor_divide, divisor)


@operator("mod", on="label")
def mod_(label: str, divisor: NonZero) -> str:
    """Replace the number in each label by its remainder, which has the sign of the divisor.

    sa: mod[12] |hour: 17>
    |hour: 5>
    """
    return _changed(label, decimals.modulo, divisor)


@operator("round", on="label")
def round_(label: str, places: Whole) -> str:
    """Round the number in each label. Halves go to even, and `round[-2]` rounds to hundreds.

    sa: round[2] |e: 2.71828>
    |e: 2.72>
    """
    return _changed(label, lambda number, _: decimals.round_to(number, places), places)


@operator("tidy-number", on="label")
def tidy_number(label: str) -> str:
    """Round the number in each label to 5 decimals, and write it without trailing zeros.

    sa: tidy-number (|kg: 3.0> + |0.6666667> + |tea>)
    |kg: 3> + |0.66667> + |tea>
    """
    category, value = split_value(label)
    number = read_number(value)
    return label if number is None else category + tidy_form(number)


def _is_close(number: Number, target: Number) -> bool:
    try:
        return abs(number - target) <= _TOLERANCE
    except OverflowError:
        return False


def _declare(name: str, holds: Callable[[Number, Number], bool], phrase: str) -> None:
    def keep(label: str, coefficient: float, bound: Number) -> Kets | None:
        number = number_in(label)
        return {label: coefficient} if number is not None and holds(number, bound) else None

    def test(label: str, coefficient: float, bound: Number) -> Kets | None:
        number = number_in(label)
        return None if number is None else yes_or_no(holds(number, bound))

    keep.__doc__ = f"""Keep the kets whose number is {phrase} the bound.

    sa: {name}[18] (|age: 17> + |age: 18> + |age: 19>)
    {" + ".join(f"|age: {age}>" for age in (17, 18, 19) if holds(age, 18))}
    """
    test.__doc__ = f"""Say whether the number in each label is {phrase} the bound.

    sa: is-{name}[18] (|age: 17> . |age: 18> . |age: 19>)
    {" . ".join("|yes>" if holds(age, 18) else "|no>" for age in (17, 18, 19))}
    """
    operator(name, on="ket")(keep)
    operator(f"is-{name}", on="ket")(test)


_declare("greater-than", gt, "above")
_declare("greater-equal-than", ge, "at or above")
_declare("less-than", lt, "below")
_declare("less-equal-than", le, "at or below")
_declare("equal", _is_close, "within 0.0001 of")


@operator("in-range", on="ket")
def in_range(label: str, coefficient: float, low: Number, high: Number) -> Kets | None:
    """Keep the kets whose number is from `low` to `high`, both included.

    sa: in-range[13, 19] (|age: 12> + 2|age: 19>)
    2|age: 19>
    """
    number = number_in(label)
    return {label: coefficient} if number is not None and low <= number <= high else None


@operator("is-in-range", on="ket")
def is_in_range(label: str, coefficient: float, low: Number, high: Number) -> Kets | None:
    """Say whether the number in each label is from `low` to `high`, both included.

    sa: is-in-range[13, 19] (|age: 12> . |age: 19>)
    |no> . |yes>
    """
    number = number_in(label)
    return None if number is None else yes_or_no(low <= number <= high)


@operator("is-mod", on="ket", asks_empty=True)
def is_mod(label: str, coefficient: float, divisor: NonZero) -> Kets:
    """Say whether each label holds a number whose remainder is within 0.0001 of 0.

    sa: is-mod[4] (|year: 2024> . |year: 2025> . |soon>)
    |yes> . |no> . |no>
    """
    number, bound = read_exact(split_value(label)[1]), as_exact(_TOLERANCE)
    return yes_or_no(
        number is not None and -bound <= decimals.modulo(number, as_exact(divisor)) <= bound
    )


@function("distance", reserved=True)
def distance(a: Value, b: Value) -> Kets | None:
    """Measure the straight line between two labels that differ only in the numbers they end in.

    sa: distance(|at: 1: 1>, |at: 4: 5>)
    |number: 5>
    """
    head, here = coordinates(first_label(a))
    other, there = coordinates(first_label(b))
    if not here or head != other or len(here) != len(there):
        return None
    return number_ket(hypot(*(x - y for x, y in zip(here, there, strict=True))))


def _converted(label: str, unit: str) -> Kets | None:
    before, _, value = label.rpartition(SEPARATOR)
    category, old_unit = split_value(before)
    old_scale, reading = _SCALES.get(old_unit[:1]), read_number(value)
    if old_scale is None or reading is None:
        return None
    if old_scale != _SCALES[unit]:
        (old_zero, old_degree), (zero, degree) = old_scale, _SCALES[unit]
        reading = (reading - old_zero) / old_degree * degree + zero
    if not isfinite(reading):
        raise OverflowError
    return {f"{category}{unit}{SEPARATOR}{reading:z.2f}": 1.0}


@operator("F", on="ket")
def fahrenheit(label: str, coefficient: float) -> Kets | None:
    """Convert a temperature to Fahrenheit. The part before the number starts with F, C or K.

    sa: F |oven: Celsius: 180>
    |oven: F: 356.00>
    """
    return _converted(label, "F")


@operator("C", on="ket")
def celsius(label: str, coefficient: float) -> Kets | None:
    """Convert a temperature to Celsius. The part before the number starts with F, C or K.

    sa: C |F: 98.6>
    |C: 37.00>
    """
    return _converted(label, "C")


@operator("K", on="ket")
def kelvin(label: str, coefficient: float) -> Kets | None:
    """Convert a temperature to Kelvin. The part before the number starts with F, C or K.

    sa: K |C: 100>
    |K: 373.15>
    """
    return _converted(label, "K")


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
