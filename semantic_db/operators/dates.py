"""Dates, the clock, lengths of time and waiting."""

import re
import time
from typing import Annotated

from semantic_db.evaluator.machine import Machine
from semantic_db.evaluator.parameters import number_kind
from semantic_db.evaluator.registry import operator
from semantic_db.values.kets import Kets, Value
from semantic_db.values.numbers import number_in, write_number

_DATE = r"(?s)(?:.*: )?date: +0*([0-9]{1,4})([/-])0*([0-9]{1,2})\2[0]*([0-9]{1,2}) *"
_DAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
_MILLISECONDS = {
    "week": 604_800_000,
    "day": 86_400_000,
    "hour": 3_600_000,
    "minute": 60_000,
    "second": 1_000,
    "millisecond": 1,
}
Seconds = Annotated[float, number_kind("a number of seconds, 0 or more", lambda n: n >= 0)]


@operator("day-of-the-week", on="ket", reserved=True)
def day_of_the_week(label: str, coefficient: float) -> Kets | None:
    """Name the day of `|date: Y/M/D>` or `|date: Y-M-D>`.

    sa: day-of-the-week |date: 1969/7/20>
    |day: Sunday>
    """
    from datetime import date

    if (match := re.fullmatch(_DATE, label)) is None:
        return None
    try:
        day = date(*map(int, match.group(1, 3, 4)))
    except ValueError:
        return None
    return {f"day: {_DAYS[day.weekday()]}": coefficient}


@operator("current-date", on="ket", reserved=True, asks_empty=True)
def current_date(machine: Machine, label: str, coefficient: float) -> Kets:
    """Give today's local date, such as `|date: 2030-01-05>`.

    sa: has-prefix["date: "] current-date
    |yes>
    """
    return {time.strftime("date: %Y-%m-%d", time.localtime(machine.clock.now())): 1.0}


@operator("current-time", on="ket", reserved=True, asks_empty=True)
def current_time(machine: Machine, label: str, coefficient: float) -> Kets:
    """Give the local date and time, such as `|Sat Jan  5 09:30:00 2030>`.

    sa: ket-length current-time
    |number: 24>
    """
    return {time.ctime(machine.clock.now()): 1.0}


@operator("display-time", on="ket", reserved=True)
def display_time(label: str, coefficient: float) -> Kets | None:
    """Write a number of seconds in units from weeks down to milliseconds.

    sa: display-time |90061.25>
    |1 day, 1 hour, 1 minute, 1 second, 250 milliseconds>
    """
    from fractions import Fraction

    seconds = number_in(label)
    if seconds is None or seconds < 0:
        return None
    # By its decimal digits, because 1.001 * 1000 is just short of 1001.
    left = int(Fraction(seconds if isinstance(seconds, int) else repr(seconds)) * 1000)
    parts = []
    for unit, length in _MILLISECONDS.items():
        count, left = divmod(left, length)
        if count:
            parts.append(f"{write_number(count)} {unit}{'s' * (count > 1)}")
    return {", ".join(parts) or "0": 1.0}


@operator("sleep", on="seq")
def sleep(machine: Machine, value: Value, seconds: Seconds) -> Value:
    """Wait, and then pass the input on.

    sa: sleep[0.01] |tea>
    |tea>
    """
    machine.clock.sleep(seconds)
    return value
