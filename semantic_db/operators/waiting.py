"""Letting time pass."""

import time
from typing import Annotated

from semantic_db.evaluator.parameters import number_kind
from semantic_db.evaluator.registry import operator
from semantic_db.values.kets import Value

Seconds = Annotated[float, number_kind("a number of seconds, 0 or more", lambda n: n >= 0)]


@operator("sleep", on="seq")
def sleep(value: Value, seconds: Seconds) -> Value:
    """Wait, and then pass the input on.

    sa: sleep[0.01] |tea>
    |tea>
    """
    time.sleep(seconds)
    return value
