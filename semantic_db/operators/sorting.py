"""Putting kets and positions in order."""

from semantic_db.evaluator.registry import operator
from semantic_db.values.kets import Kets, Value
from semantic_db.values.labels import natural_key


@operator("ket-sort", on="sp", reserved=True)
def ket_sort(kets: Kets) -> Kets:
    """Sort by label, ignoring case, with numbers in their natural order.

    sa: ket-sort (|Room 10> + |room 9> + |attic>)
    |attic> + |room 9> + |Room 10>
    """
    return dict(sorted(kets.items(), key=lambda term: natural_key(term[0])))


@operator("reverse", on="sp", reserved=True)
def reverse(kets: Kets) -> Kets:
    """Put the kets in reverse order.

    sa: reverse (|a> + 2|b>)
    2|b> + |a>
    """
    return dict(list(kets.items())[::-1])


@operator("sreverse", on="seq", reserved=True)
def sreverse(value: Value) -> Value:
    """Put the positions in reverse order.

    sa: sreverse (|a> . |b> + |c>)
    |b> + |c> . |a>
    """
    return value[::-1]
