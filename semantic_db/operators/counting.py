"""Counting kets and positions."""

from semantic_db.evaluator.registry import operator
from semantic_db.values.kets import Kets, Value, yes_or_no
from semantic_db.values.numbers import short_form


def number_ket(number: float) -> Kets:
    return {f"number: {short_form(number)}": 1.0}


@operator("how-many", on="sp", reserved=True, aliases=["count"])
def how_many(kets: Kets) -> Kets:
    """Count the kets, whatever their coefficients.

    sa: how-many (|fig> + 5|plum>)
    |number: 2>
    """
    return number_ket(len(kets))


@operator("show-many", on="seq", reserved=True)
def show_many(value: Value) -> Kets:
    """Count the positions of a sequence, empty ones included.

    sa: show-many (|do> . |> . |mi>)
    |number: 3>
    """
    return number_ket(len(value))


@operator("do-you-know", on="seq", reserved=True)
def do_you_know(value: Value) -> Kets:
    """Say whether there is any ket at all.

    sa: do-you-know age |Nobody>
    |no>
    """
    return yes_or_no(any(value))
