"""Other libraries' values as labels and coefficients."""

from collections.abc import Iterable
from contextlib import suppress
from math import isfinite
from typing import Any

import numpy as np

from semantic_db.errors import EvaluationError
from semantic_db.files.tables.records import text_of
from semantic_db.values.public import checked_label


def label_of(value: object) -> str:
    """The value as text, where 3.0 is `3`. A missing value gives the empty label."""
    if isinstance(value, str):
        return checked_label(value)
    if isinstance(value, np.floating):
        # By way of its digits, or a 32-bit 0.1 would gain more.
        value = float(str(value))
    try:
        return text_of(bool(value) if isinstance(value, np.bool_) else value)
    except TypeError:
        # pandas.NA is neither equal to itself nor unequal.
        return ""
    except ValueError:
        raise EvaluationError(f"an array cannot be a label: {value!r}") from None


def labels_of(values: Iterable[object], what: str) -> list[str]:
    """The labels of things that must each have one, and must not come to share it."""
    if isinstance(values, str) or not isinstance(values, Iterable):
        raise EvaluationError(f"expected a list of {what}s, not {values!r}")
    labels = []
    owners: dict[str, object] = {}
    for value in values:
        if not (label := label_of(value)):
            raise EvaluationError(f"the {what} {value!r} gives no label")
        if (owner := owners.setdefault(label, value)) != value:
            raise EvaluationError(f"the {what}s {owner!r} and {value!r} give the same label")
        labels.append(label)
    return labels


def coefficient_of(value: Any) -> float | None:
    """The value if it is a finite number, or 1 if it is missing."""
    with suppress(TypeError, ValueError, OverflowError):
        if isfinite(number := float(value)):
            return number
    return None if label_of(value) else 1.0


def checked_operator(op: object) -> str:
    if not (name := checked_label(op)):
        raise EvaluationError("an operator needs a name")
    return name
