"""Putting kets and positions in order."""

from collections.abc import Sequence
from functools import partial
from itertools import groupby
from typing import Any, TypeVar

from semantic_db.evaluator.answers import answers_of
from semantic_db.evaluator.machine import Machine
from semantic_db.evaluator.parameters import Op, Whole
from semantic_db.evaluator.registry import operator
from semantic_db.values.kets import Kets, Value, heaviest_first, sorted_kets
from semantic_db.values.labels import natural_key, split_value
from semantic_db.values.numbers import read_number
from semantic_db.values.symbols import read_moment

Item = TypeVar("Item")


@operator("coeff-sort", on="sp", reserved=True)
def coeff_sort(kets: Kets) -> Kets:
    """Sort by coefficient, largest first. Ties keep their order.

    sa: coeff-sort (|fig> + 5|plum> + |apple>)
    5|plum> + |fig> + |apple>
    """
    return heaviest_first(kets)


@operator("ket-sort", on="sp", reserved=True, aliases=["natural-sort"])
def ket_sort(kets: Kets) -> Kets:
    """Sort by label, ignoring case, with numbers in their natural order.

    sa: ket-sort (|Room 10> + |room 9> + |attic>)
    |attic> + |room 9> + |Room 10>
    """
    return sorted_kets(kets, lambda term: natural_key(term[0]))


@operator("reverse", on="sp", reserved=True)
def reverse(kets: Kets) -> Kets:
    """Put the kets in reverse order.

    sa: reverse (|a> + 2|b>)
    2|b> + |a>
    """
    return dict(reversed(list(kets.items())))


@operator("sreverse", on="seq", reserved=True)
def sreverse(value: Value) -> Value:
    """Put the positions in reverse order.

    sa: sreverse (|a> . |b> + |c>)
    |b> + |c> . |a>
    """
    return value[::-1]


def _rotated(items: Sequence[Item], times: int) -> list[Item]:
    cut = times % (len(items) or 1)
    return [*items[cut:], *items[:cut]]


@operator("rotate-left", on="sp")
def rotate_left(kets: Kets, times: Whole = 1) -> Kets:
    """Move the first ket to the end, once or so many times.

    sa: rotate-left (|a> + 2|b> + |c>)
    2|b> + |c> + |a>
    """
    return dict(_rotated(list(kets.items()), times))


@operator("rotate-right", on="sp")
def rotate_right(kets: Kets, times: Whole = 1) -> Kets:
    """Move the last ket to the front, once or so many times.

    sa: rotate-right (|a> + 2|b> + |c>)
    |c> + |a> + 2|b>
    """
    return rotate_left(kets, -times)


@operator("srotate-left", on="seq")
def srotate_left(value: Value, times: Whole = 1) -> list[Kets]:
    """Move the first position to the end, once or so many times.

    sa: srotate-left[2] (|do> . |re> . |mi>)
    |mi> . |do> . |re>
    """
    return _rotated(value, times)


@operator("srotate-right", on="seq")
def srotate_right(value: Value, times: Whole = 1) -> list[Kets]:
    """Move the last position to the front, once or so many times.

    sa: srotate-right (|do> . |re> . |mi>)
    |mi> . |do> . |re>
    """
    return _rotated(value, -times)


@operator("shuffle", on="sp", reserved=True)
def shuffle(machine: Machine, kets: Kets) -> Kets:
    """Put the kets in random order.

    sa: ket-sort shuffle (|a> + 2|b> + |c>)
    |a> + 2|b> + |c>
    """
    return {label: kets[label] for label in machine.random.sample(list(kets), len(kets))}


@operator("sshuffle", on="seq", reserved=True)
def sshuffle(machine: Machine, value: Value) -> list[Kets]:
    """Put the positions in random order.

    sa: show-many sshuffle (|do> . |re> . |mi>)
    |number: 3>
    """
    return machine.random.sample(value, len(value))


def _keys(labels: list[str]) -> list[Any]:
    texts = [label.lower().replace(",", "") for label in labels]
    category = split_value(texts[0])[0] if texts else ""
    numbers = []
    for own_category, value in map(split_value, texts):
        if own_category != category or (number := read_number(value)) is None:
            return _moments(labels) or list(map(natural_key, texts))
        numbers.append(number)
    return numbers


def _moments(labels: list[str]) -> list[Any]:
    """The labels' dates or times, if all are of one category and kind."""
    moments, kinds = [], set()
    for category, value in map(split_value, labels):
        moment, kind = read_moment(value)
        kinds.add((category.lower(), kind))
        if moment is None or len(kinds) > 1:
            return []
        moments.append(moment)
    return moments


def _ranks(labels: list[str]) -> list[int]:
    key_at = _keys(labels).__getitem__
    ranks = [0] * len(labels)
    for rank, (_, tied) in enumerate(groupby(sorted(range(len(labels)), key=key_at), key_at)):
        for index in tied:
            ranks[index] = rank
    return ranks


@operator("sort-by", on="sp")
def sort_by(machine: Machine, kets: Kets, op: Op) -> Kets:
    """Sort by the first label that `op` gives for each ket, ignoring case and commas.

    Numbers, or ISO dates and times, of one category are compared by value, and anything else in
    natural order. Kets with no answer come first. Kets with equal keys go by the key's coefficient,
    so `2|euro>` is before `9|euro>`; the coefficient of the ket itself plays no part in that.

    sa: depth |Baikal> => |m: 1,642>
    sa: depth |Erie> => |m: 64>
    sa: sort-by[depth] (|Baikal> + |Erie> + |Nowhere>)
    |Nowhere> + |Erie> + |Baikal>
    """
    ask = partial(answers_of, machine, [op])
    return ask(kets).sorted_by_first(_ranks, ask)
