"""Converting between Fahrenheit, Celsius and Kelvin."""

from math import isfinite

from semantic_db.evaluator.registry import operator
from semantic_db.values.kets import Kets
from semantic_db.values.labels import SEPARATOR, split_value
from semantic_db.values.numbers import read_number

# What each scale reads at 0 °C, and how many of its degrees make one of Celsius.
_SCALES = {"F": (32.0, 1.8), "C": (0.0, 1.0), "K": (273.15, 1.0)}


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
