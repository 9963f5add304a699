"""Making sequences, reading and writing by index, mapping along them, and shortening them."""

import heapq
import sys
from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from functools import partial
from itertools import count
from typing import Annotated

from semantic_db.errors import EvaluationError, Line
from semantic_db.evaluator.machine import Machine
from semantic_db.evaluator.parameters import Count, Natural, Op, Text, number_kind
from semantic_db.evaluator.registry import Step, function, operator
from semantic_db.limits import check_size
from semantic_db.operators.control import call_chain
from semantic_db.operators.rules import check_stored_name
from semantic_db.store.rules import StoredRule
from semantic_db.syntax.parser import parse_body
from semantic_db.values.kets import (
    EMPTY,
    Kets,
    Value,
    add_up,
    bounds,
    each_ket,
    first_ket,
    first_label,
    flatten,
    ket,
    named_operators,
    sequence,
    splice,
)
from semantic_db.values.numbers import read_number
from semantic_db.values.sizes import check_extent, checked_positions
from semantic_db.values.symbols import Builder, have_same_kets

# A run of one would be replaced by a name that repeats just as often, for ever.
RunLength = Annotated[
    int, number_kind("a whole number, 2 or more", lambda n: isinstance(n, int) and n >= 2)
]
_END = "\0"


@operator("sp2seq", on="seq", reserved=True)
def sp2seq(value: Value) -> list[Kets]:
    """Give every ket a position of its own.

    sa: sp2seq (|do> + 2|re> . |mi>)
    |do> . 2|re> . |mi>
    """
    check_extent(sum(map(len, value)))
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


def _named_indices(indices: Kets, length: int) -> Iterator[int]:
    """The index, from 0, that each label names. Labels that name none are passed over."""
    for index in map(_index, indices):
        if index is not None and abs(index) <= length:
            yield index - 1 if index > 0 else length + index


def _indices_between(first: Value, last: Value, length: int) -> range | None:
    """None unless both ends are indices."""
    start, stop = _index(first_label(first)), _index(first_label(last))
    if start is None or stop is None:
        return None
    return range(length)[slice(*bounds(start, stop, length))]


def _replaced(value: Value, chosen: Container[int], new: Value) -> Value:
    pieces = [new if index in chosen else (kets,) for index, kets in enumerate(value)]
    check_extent(sum(map(len, pieces)))
    return splice(pieces)


@function("sread", reserved=True)
def sread(indices: Value, *, given: Value) -> list[Kets]:
    """Read positions of the input by index. The first is 1 and the last is -1.

    Indices that share a position give the sum of what they name.

    sa: sread(|-1> . |1> + |2>) (|do> . |re> . |mi>)
    |mi> . |do> + |re>
    """
    return checked_positions(
        flatten(tuple(given[index] for index in _named_indices(kets, len(given))))
        for kets in indices
    )


@function("not-sread")
def not_sread(indices: Value, *, given: Value) -> list[Kets]:
    """Keep the positions of the input that no index names.

    sa: not-sread(|1> + |-1>) (|do> . |re> . |mi>)
    |re>
    """
    chosen = set(_named_indices(flatten(indices), len(given)))
    return [kets for index, kets in enumerate(given) if index not in chosen]


@function("sread-range", reserved=True)
def sread_range(first: Value, last: Value, *, given: Value) -> list[Kets]:
    """Read the positions of the input from one index to another.

    sa: sread-range(|2>, |-1>) (|do> . |re> . |mi>)
    |re> . |mi>
    """
    return [given[index] for index in _indices_between(first, last, len(given)) or ()]


@function("swrite", reserved=True)
def swrite(indices: Value, new: Value, *, given: Value) -> Value:
    """Give the input with each position that an index names replaced. No rule changes.

    sa: swrite(|1> + |-1>, |la> . |ti>) (|do> . |re> . |mi>)
    |la> . |ti> . |re> . |la> . |ti>
    """
    chosen = {index for kets in indices for index in _named_indices(kets, len(given))}
    return _replaced(given, chosen, new)


@function("swrite-range", reserved=True)
def swrite_range(first: Value, last: Value, new: Value, *, given: Value) -> Value:
    """Give the input with each position from one index to another replaced.

    sa: swrite-range(|2>, |3>, |la>) (|do> . |re> . |mi>)
    |do> . |la> . |la>
    """
    chosen = _indices_between(first, last, len(given))
    return EMPTY if chosen is None else _replaced(given, chosen, new)


@function("read")
def read_kets(indices: Value, *, given: Value) -> list[Kets]:
    """Read kets of the input by index, in the order asked. The first is 1 and the last is -1.

    sa: read(|-1> + |1>) (|gold> + |silver> + 3|bronze>)
    3|bronze> + |gold>
    """
    wanted = flatten(indices)
    listed = (list(kets.items()) for kets in given)
    return [add_up(terms[at] for at in _named_indices(wanted, len(terms))) for terms in listed]


@function("not-read")
def not_read(indices: Value, *, given: Value) -> list[Kets]:
    """Keep the kets of the input that no index names.

    sa: not-read(|1>) (|gold> + |silver> + 3|bronze>)
    |silver> + 3|bronze>
    """
    return write(indices, (), given=given)


@function("write")
def write(indices: Value, new: Value, *, given: Value) -> list[Kets]:
    """Give the input with each ket that an index names replaced by another, or removed for `|>`.

    sa: write(|2>, 5|tin>) (|gold> + |silver> + |bronze>)
    |gold> + 5|tin> + |bronze>
    """
    wanted, term = flatten(indices), first_ket(new[:1])

    def written(kets: Kets) -> Kets:
        chosen = set(_named_indices(wanted, len(kets)))
        return add_up(term if at in chosen else old for at, old in enumerate(kets.items()))

    return list(map(written, given))


def _map_windows(
    machine: Machine, value: Value, shortest: int, longest: int, steps: Sequence[Step]
) -> list[Kets]:
    sizes = range(max(shortest, 1), min(longest, len(value)) + 1)
    check_size(len(steps) * sum(len(value) - size + 1 for size in sizes), "the windows of smap")
    totals = [Builder() for _ in value]
    for size in sizes:
        for step in steps:
            for end in range(size, len(value) + 1):
                machine.learn("the", "smap pos", ket(str(end)))
                totals[end - 1].add((flatten(step(sequence(value[end - size : end]))),))
    return [flatten(total.finish()) for total in totals]


@operator("smap", on="seq")
def smap(
    machine: Machine, value: Value, shortest: Count, longest: Count, op: Op, *more: Op
) -> list[Kets]:
    """Apply operators to each window of these lengths, and add the answer where the window ends.

    During each call, `the |smap pos>` is the number of that position.

    sa: smap[1, 2, smerge] (|a> . |b> . |c>)
    |a> . |b> + |ab> . |c> + |bc>
    """
    steps = [partial(machine.apply, each) for each in (op, *more)]
    return _map_windows(machine, value, shortest, longest, steps)


@function("smap", reserved=True)
def smap_call(
    machine: Machine, shortest: Value, longest: Value, ops: Value, *, given: Value
) -> list[Kets]:
    """Do what `smap[...]` does to the input, with the lengths and operators given as kets.

    sa: smap(|2>, |3>, |op: smerge>) (|a> . |b> . |c>)
    |> . |ab> . |bc> + |abc>
    """
    steps = [partial(call_chain, machine, name) for name, _ in named_operators(flatten(ops))]
    return _map_windows(machine, given, _length(shortest), _length(longest), steps)


def _length(argument: Value) -> int:
    label = first_label(argument)
    if not isinstance(length := read_number(label), int):
        raise EvaluationError(f"the lengths given to smap must be whole numbers, not '{label}'")
    return length


@operator("smap-window", on="seq")
def smap_window(machine: Machine, value: Value, op: Op, length: Count) -> Kets:
    """Apply an operator, for what it learns or prints, to the window starting at each position.

    The last windows are shorter.

    sa: note (*) #=> learn(|op: rest>, sselect[1,1] |_self>, |_self>)
    sa: smap-window[note, 2] (|a> . |b> . |c>)
    |smap-window>
    sa: rest |b>
    |b> . |c>
    """
    for start in range(len(value)):
        machine.apply(op, sequence(value[start : start + length]))
    return {"smap-window": 1.0}


@operator("sexp", on="seq")
def sexp(machine: Machine, value: Value, op: Op, rounds: Natural = 10) -> Value:
    """Replace each position by its answer, if it has one, until the sequence stops growing.

    It stops after 10 rounds unless given another number.

    sa: parts |cat> => |c> . |at>
    sa: parts |at> => |a> . |t>
    sa: sexp[parts] (|cat> . |s>)
    |c> . |a> . |t> . |s>
    """
    visited = 0
    for _ in range(rounds):
        # Slow growth would never reach the limit on size.
        visited += len(value)
        check_size(visited, "the rounds of this expansion")
        expand = _expander(machine, op)
        grown: list[Kets] = []
        for kets in value:
            grown += expand(kets)
            check_extent(len(grown))
        if len(grown) == len(value):
            return tuple(grown)
        value = tuple(grown)
    return value


def _expander(machine: Machine, op: str) -> Callable[[Kets], Value]:
    """A long expansion repeats a few positions, so plain rules are asked once about each."""
    known: dict[int, Value] = {}

    def expand(kets: Kets) -> Value:
        if id(kets) in known:
            return known[id(kets)]
        context = machine.context
        is_plain = (
            context.count(op)
            and context.function(op, 1) is None
            and not any(isinstance(context.find(op, label), StoredRule) for label in kets or [""])
        )
        answer = machine.apply(op, sequence([kets]))
        answer = answer if any(answer) else (kets,)
        if is_plain:
            known[id(kets)] = answer
        else:
            # The code that ran may have learned something.
            known.clear()
        return answer

    return expand


@operator("scompress", on="none")
def scompress(
    machine: Machine,
    op: Op,
    dest: Op,
    prefix: Text = "scompress: ",
    shortest: RunLength = 2,
    longest: RunLength | None = None,
) -> Kets:
    """Learn the plain `op` rules under `dest`, with each repeated run replaced by a new name.

    Long runs go first. A name is `prefix` and a number, and `dest` of it is the run. `dest` of
    any other ket is that ket, so applying `dest` often enough gives the original back.

    sa: tune |1> => ssplit |abcxabc>
    sa: scompress[tune, short, "R"]
    |scompress>
    sa: short |1>
    |R0> . |x> . |R0>
    sa: short |R0>
    |a> . |b> . |c>
    """
    rules = {x.label: x.rule for x in machine.context.entries([op]) if isinstance(x.rule, tuple)}
    if not machine.context.holders(op):
        return {}
    check_stored_name(dest)
    rules.pop("", None)
    text, labels = _Sequences(rules.values()), list(rules)
    names = (f"{prefix}{number}" for number in count())
    length = longest or max(map(len, rules.values()), default=0)
    while (length := text.longest_repeat(shortest, length)) >= shortest:
        labels += text.name_repeats(length, names)
        length -= 1
    for label, value in zip(labels, text.values(), strict=True):
        machine.learn(dest, label, value)
    machine.learn(dest, "*", StoredRule(parse_body([Line("scompress", 1, "|_self>")])))
    return {"scompress": 1.0}


class _Sequences:
    """Sequences as one string, with a letter for each distinct position, so runs are substrings."""

    def __init__(self, values: Iterable[Value]) -> None:
        self._alike: dict[frozenset[str], list[tuple[Kets, str]]] = {}
        self._letter_count = 0
        self._positions: list[Kets] = []
        # For each letter of the text, its index in the positions. These keep their order.
        self._origins: list[int] = []
        self._text = "".join(map(self._admit, values))

    def values(self) -> Iterator[Value]:
        start = 0
        for end in self._starts(_END):
            yield self._value(start, end)
            start = end + 1

    def longest_repeat(self, least: int, most: int) -> int:
        """The length of the longest run, up to `most`, that occurs twice; or less than `least`."""

        def is_too_long(length: int) -> bool:
            return not any(map(self._rank, self._likely_repeats(range(len(self._text)), length)))

        # Long runs are slow to count, so the search works up to them.
        bound = least
        while bound <= most and not is_too_long(bound):
            least, bound = bound + 1, 2 * bound
        lengths = range(least, min(bound, most + 1))
        return least - 1 + bisect_left(lengths, True, key=is_too_long)

    def name_repeats(self, length: int, names: Iterator[str]) -> Iterator[str]:
        """Replace runs of this length until none repeats, and give the names that were used."""
        waiting: list[tuple[tuple[int, int], str]] = []

        def consider(runs: Iterable[str]) -> None:
            for run in runs:
                if rank := self._rank(run):
                    heapq.heappush(waiting, (rank, run))

        consider(self._likely_repeats(range(len(self._text)), length))
        while waiting:
            rank, run = heapq.heappop(waiting)
            # A rank only gets worse, so one that is still true is the best.
            if rank != self._rank(run):
                consider([run])
                continue
            yield (name := next(names))
            named = self._starts(self._replace(run, {name: 1.0}))
            around = {start for at in named for start in range(max(at - length + 1, 0), at + 1)}
            consider(self._likely_repeats(around, length))

    def _rank(self, run: str) -> tuple[int, int] | None:
        """Lowest for the run that first reaches the highest count. None if it does not repeat."""
        starts = list(self._starts(run))
        return (-len(starts), self._origins[starts[-1]]) if len(starts) > 1 else None

    def _likely_repeats(self, starts: Iterable[int], length: int) -> Iterator[str]:
        """Only hashes are kept, since all the runs together can be far larger than the text."""
        counts: Counter[int] = Counter()
        for start in starts:
            if self._text.find(_END, start, start + length) < 0:
                key = hash(run := self._text[start : start + length])
                counts[key] += 1
                if counts[key] == 2:
                    yield run

    def _replace(self, run: str, name: Kets) -> str:
        """Put the name in place of the run, and the run at the end. Gives the name's letter."""
        letter, first = self._letter(name), self._text.index(run)
        entry = self._admit(self._value(first, first + len(run)))
        for start in reversed(list(self._starts(run, len(run)))):
            self._positions[self._origins[start]] = name
            del self._origins[start + 1 : start + len(run)]
        self._text = self._text.replace(run, letter) + entry
        return letter

    def _starts(self, run: str, step: int = 1) -> Iterator[int]:
        start = self._text.find(run)
        while start >= 0:
            yield start
            start = self._text.find(run, start + step)

    def _value(self, start: int, end: int) -> Value:
        return tuple(self._positions[origin] for origin in self._origins[start:end])

    def _admit(self, value: Value) -> str:
        """Note the positions of a sequence that goes at the end, and give its text."""
        self._origins += range(len(self._positions), len(self._positions) + len(value) + 1)
        self._positions += [*value, {}]
        return "".join(map(self._letter, value)) + _END

    def _letter(self, kets: Kets) -> str:
        alike = self._alike.setdefault(frozenset(kets), [])
        for other, letter in alike:
            if have_same_kets((kets,), (other,)):
                return letter
        if self._letter_count == sys.maxunicode:
            raise EvaluationError(f"scompress takes at most {sys.maxunicode:,} distinct positions")
        self._letter_count += 1
        alike.append((kets, letter := chr(self._letter_count)))
        return letter
