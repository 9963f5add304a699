"""Turning kets into positions and back, and reading and writing positions by index."""

from collections.abc import Container, Iterator

from semantic_db.evaluator.parameters import Count
from semantic_db.evaluator.registry import function, operator
from semantic_db.limits import check_size
from semantic_db.operators.selection import bounds
from semantic_db.values.kets import EMPTY, Kets, Value, each_ket, first_label, flatten, splice
from semantic_db.values.numbers import read_number


@operator("sp2seq", on="seq", reserved=True)
def sp2seq(value: Value) -> list[Kets]:
    """Give every ket a position of its own.

    sa: sp2seq (|do> + 2|re> . |mi>)
    |do> . 2|re> . |mi>
    """
    return [{label: coefficient} for label, coefficient in each_ket(value)]


@operator("seq2sp", on="seq", reserved=True)
def seq2sp(value: Value) -> Kets:
    """Add all the positions into one.

    sa: seq2sp (|do> . |re> . |do>)
    2|do> + |re>
    """
    return flatten(value)


@operator("spike-merge", on="seq")
def spike_merge(value: Value, width: Count) -> list[Kets]:
    """Add each run of so many positions into one. The last run may be shorter.

    sa: spike-merge[2] (|do> . |do> . |re> . |mi> . |fa>)
    2|do> . |re> + |mi> . |fa>
    """
    return [flatten(value[start : start + width]) for start in range(0, len(value), width)]


@operator("sidx", on="seq")
def sidx(value: Value) -> list[Kets]:
    """Replace each position by its index, from 1.

    sa: sidx (|do> . |> . |mi>)
    |1> . |2> . |3>
    """
    return [{str(index): 1.0} for index in range(1, len(value) + 1)]


def _index(label: str) -> int | None:
    number = read_number(label)
    return (number or 1) if isinstance(number, int) else None


def named_places(indices: Kets, length: int) -> Iterator[int]:
    """The place, from 0, that each label names. Labels that name none are passed over."""
    for index in map(_index, indices):
        if index is not None and abs(index) <= length:
            yield index - 1 if index > 0 else length + index


def _places_between(first: Value, last: Value, length: int) -> range | None:
    """None unless both ends are indices."""
    start, stop = _index(first_label(first)), _index(first_label(last))
    if start is None or stop is None:
        return None
    return range(length)[slice(*bounds(start, stop, length))]


def _replaced(value: Value, places: Container[int], new: Value) -> Value:
    pieces = [new if place in places else (kets,) for place, kets in enumerate(value)]
    check_size(sum(map(len, pieces)), "the new sequence")
    return splice(pieces)


@function("sread", reserved=True)
def sread(indices: Value, *, given: Value) -> list[Kets]:
    """Read positions of the input by index. The first is 1 and the last is -1.

    Indices that share a position give the sum of what they name.

    sa: sread(|-1> . |1> + |2>) (|do> . |re> . |mi>)
    |mi> . |do> + |re>
    """
    return [
        flatten(tuple(given[place] for place in named_places(kets, len(given)))) for kets in indices
    ]


@function("not-sread")
def not_sread(indices: Value, *, given: Value) -> list[Kets]:
    """Keep the positions of the input that no index names.

    sa: not-sread(|1> + |-1>) (|do> . |re> . |mi>)
    |re>
    """
    places = set(named_places(flatten(indices), len(given)))
    return [kets for place, kets in enumerate(given) if place not in places]


@function("sread-range", reserved=True)
def sread_range(first: Value, last: Value, *, given: Value) -> list[Kets]:
    """Read the positions of the input from one index to another.

    sa: sread-range(|2>, |-1>) (|do> . |re> . |mi>)
    |re> . |mi>
    """
    return [given[place] for place in _places_between(first, last, len(given)) or ()]


@function("swrite", reserved=True)
def swrite(indices: Value, new: Value, *, given: Value) -> Value:
    """Give the input with each position that an index names replaced. No rule changes.

    sa: swrite(|1> + |-1>, |la> . |ti>) (|do> . |re> . |mi>)
    |la> . |ti> . |re> . |la> . |ti>
    """
    places = {place for kets in indices for place in named_places(kets, len(given))}
    return _replaced(given, places, new)


@function("swrite-range", reserved=True)
def swrite_range(first: Value, last: Value, new: Value, *, given: Value) -> Value:
    """Give the input with each position from one index to another replaced.

    sa: swrite-range(|2>, |3>, |la>) (|do> . |re> . |mi>)
    |do> . |la> . |la>
    """
    places = _places_between(first, last, len(given))
    return EMPTY if places is None else _replaced(given, places, new)
