"""Other programs' values as labels, coefficients and operators."""

import re
import unicodedata
from collections.abc import Iterable, Mapping
from contextlib import suppress
from decimal import Decimal
from math import isfinite
from typing import Any
from urllib.parse import unquote

import numpy as np

from semantic_db.errors import EvaluationError
from semantic_db.evaluator.runtime import SUPPORTED_OPS
from semantic_db.files.table_writers import plain_number
from semantic_db.results.public import checked_label
from semantic_db.syntax.parser import is_operator_name

# The texts of each key.
Record = Mapping[str, list[str]]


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


def text_of(value: Any) -> str:
    if isinstance(value, str):
        return value
    if value is None or value != value:
        return ""
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, Decimal):
        digits = f"{value:f}"
        return digits.rstrip("0").removesuffix(".") if "." in digits else digits
    if isinstance(value, bytes):
        return value.decode(errors="backslashreplace")
    return str(plain_number(value))


def flattened(members: Iterable[tuple[str, Any]]) -> Record:
    """A list gives its key several texts, and `b` inside `a` has the key `a.b`."""
    record: dict[str, list[str]] = {}

    def add(key: str, value: Any) -> None:
        if isinstance(value, dict):
            for inner, each in value.items():
                add(f"{key}.{inner}", each)
        elif isinstance(value, list | tuple) and value:
            for each in value:
                add(key, each)
        else:
            record.setdefault(key, []).extend([] if value == [] else [text_of(value)])

    for key, value in members:
        add(key, value)
    return record


def operator_name(header: str) -> str:
    """The header if it can be typed as an operator, or else its words joined by hyphens."""
    header = unicodedata.normalize("NFC", header.strip())
    if header and header != SUPPORTED_OPS and is_operator_name(header):
        return header
    kept = "".join(c if unicodedata.category(c)[0] in "LMN" or c == "_" else " " for c in header)
    name = "-".join(kept.split()).strip("_-")
    if name and name != SUPPORTED_OPS and is_operator_name(name):
        return name
    name = f"column-{name}".rstrip("-")
    return name if is_operator_name(name) else re.sub(r"[^-\w]", "", name, flags=re.ASCII)


def unquoted(name: str) -> str:
    """With its percent escapes decoded, unless they do not spell UTF-8."""
    try:
        return unquote(name, errors="strict")
    except UnicodeDecodeError:
        return name
