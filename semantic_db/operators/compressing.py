"""Shortening sequences by naming the runs that they repeat."""

import heapq
import sys
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import count
from typing import Annotated

from semantic_db.errors import EvaluationError, Line
from semantic_db.evaluator.machine import Machine
from semantic_db.evaluator.parameters import Op, Text, number_kind
from semantic_db.evaluator.registry import operator
from semantic_db.operators.copying import check_stored_name
from semantic_db.store.rules import StoredRule
from semantic_db.syntax.parser import parse_body
from semantic_db.values.infix import have_same_kets
from semantic_db.values.kets import Kets, Value

# A run of one would be replaced by a name that repeats just as often, for ever.
RunLength = Annotated[
    int, number_kind("a whole number, 2 or more", lambda n: isinstance(n, int) and n >= 2)
]

_END = "\0"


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
            places = self._starts(self._replace(run, {name: 1.0}))
            around = {start for at in places for start in range(max(at - length + 1, 0), at + 1)}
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
