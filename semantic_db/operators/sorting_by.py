"""Putting kets in order by what an operator says of them."""

from functools import partial
from itertools import groupby
from typing import Any

from semantic_db.evaluator.answers import answers_of
from semantic_db.evaluator.machine import Machine
from semantic_db.evaluator.parameters import Op
from semantic_db.evaluator.registry import operator
from semantic_db.values.kets import Kets
from semantic_db.values.labels import natural_key, split_value
from semantic_db.values.numbers import read_number


def _keys(labels: list[str]) -> list[Any]:
    texts = [label.lower().replace(",", "") for label in labels]
    category = split_value(texts[0])[0] if texts else ""
    numbers = []
    for own_category, value in map(split_value, texts):
        if own_category != category or (number := read_number(value)) is None:
            return list(map(natural_key, texts))
        numbers.append(number)
    return numbers


def _ranks(labels: list[str]) -> list[int]:
    key_at = _keys(labels).__getitem__
    ranks = [0] * len(labels)
    for rank, (_, tied) in enumerate(groupby(sorted(range(len(labels)), key=key_at), key_at)):
        for place in tied:
            ranks[place] = rank
    return ranks


@operator("sort-by", on="sp")
def sort_by(machine: Machine, kets: Kets, op: Op) -> Kets:
    """Sort by the first label that `op` gives for each ket, ignoring case and commas.

    Numbers of one category are compared by value, and anything else in natural order. Kets with no
    answer come first. Kets with equal keys go by the key's coefficient, so `2|euro>` is before
    `9|euro>`; the coefficient of the ket itself plays no part in that.

    sa: depth |Baikal> => |m: 1,642>
    sa: depth |Erie> => |m: 64>
    sa: sort-by[depth] (|Baikal> + |Erie> + |Nowhere>)
    |Nowhere> + |Erie> + |Baikal>
    """
    ask = partial(answers_of, machine, [op])
    return ask(kets).sorted_by_first(_ranks, ask)
