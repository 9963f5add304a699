"""Reading many decimal numbers at once, to the same doubles as `float` gives."""

import re

import numpy as np

from semantic_db.kernels.arrays import Floats, offsets_of
from semantic_db.kernels.spans import Spans

# Digits and a power of ten that both fit a double exactly give a correctly rounded quotient.
_EXACT_DIGITS = 15
_LONG_NUMBERS = re.compile(rb"(?:-?[0-9]{1,99}+(?:\.[0-9]*+)?+(?:e[+-]?[0-9]{1,2}+)?+\n)*+")


def read_decimals(texts: Spans) -> Floats:
    """Each text as a plain decimal number, or NaN where it must be read more carefully."""
    numbers = np.full(len(texts), np.nan)
    is_short = texts.lengths <= _EXACT_DIGITS
    if is_short.any():
        numbers[is_short] = _read_short_numbers(texts[is_short])
    if not is_short.all():
        long = texts[~is_short]
        offsets = offsets_of(long.lengths + 1)
        joined = np.full(offsets[-1], ord("\n"), np.uint8)
        long.copy_to(joined, offsets[:-1])
        if _LONG_NUMBERS.fullmatch(joined.data):
            numbers[~is_short] = list(map(float, joined.tobytes().split()))
    return numbers


def _read_short_numbers(texts: Spans) -> Floats:
    is_negative = texts.buffer.take(texts.starts) == ord("-")
    starts, lengths = texts.starts + is_negative, texts.lengths - is_negative
    digits, divisor = np.zeros(len(texts)), np.ones(len(texts))
    past_point = np.zeros(len(texts), np.bool_)
    is_valid = lengths > 0
    for place in range(int(lengths.max())):
        inside = lengths > place
        byte = texts.buffer.take(starts + place, mode="clip")
        digit = byte - np.uint8(ord("0"))
        is_digit = inside & (digit < 10)
        is_point = inside & (byte == ord(".")) & ~past_point & (place > 0)
        is_valid &= is_digit | is_point | ~inside
        digits = np.where(is_digit, digits * 10 + digit, digits)
        divisor = np.where(is_digit & past_point, divisor * 10, divisor)
        past_point |= is_point
    return np.where(is_valid, np.where(is_negative, -digits, digits) / divisor, np.nan)
