"""The patterns that names are compared by, weighted and indexed."""

from collections.abc import Callable, Iterable, Iterator
from functools import cached_property

import numpy as np

from semantic_db.kernels.arrays import (
    Bools,
    Floats,
    Ints,
    Spread,
    balanced_blocks,
    in_parallel,
    offsets_of,
    positions_in,
)
from semantic_db.kernels.kets import ArrayKets, added_rows, as_arrays
from semantic_db.kernels.labels import LabelTable
from semantic_db.kernels.measures import MEASURES, SIMM, Measure, row_sums, tidied
from semantic_db.kernels.postings import best_first
from semantic_db.kernels.rows import Rows
from semantic_db.kernels.word_pairs import pair_keys
from semantic_db.search.index import Index
from semantic_db.search.method import Method
from semantic_db.search.ranking import Recaller
from semantic_db.search.sides import FIRST_SIDE, Name, side_of
from semantic_db.search.sources import Gathered, Part, Sum, gathered, label_of, side_or_channel
from semantic_db.search.weights import Frequencies, weighting
from semantic_db.store.context import Context
from semantic_db.values.kets import Kets, add_up
from semantic_db.values.labels import INVERSE_PREFIX, SEPARATOR
from semantic_db.values.similarity import tidy_score

# A counted name that occurs less often is no answer.
MIN_OCCURRENCES = 5

_BLOCK_KETS = 1 << 18


class Patterns:
    """Each name's pattern under one method. A label that is on several sides means the first,
    unless it is a `Name` on another.
    """

    def __init__(self, machine: Recaller, method: Method) -> None:
        labels = machine.context.labels
        self.method, self.sources = method, gathered(machine, method)
        owners = self.sources.owners
        rare = None
        if method.counted_by is not None:
            rare = _too_rare(machine.context, method.counted_by, owners)
        rows, self.frequencies = _weighted(self.sources, method)
        measure = MEASURES[method.measure]
        # Nearly every word shares a neighbour with every other.
        self.index = Index(labels, owners, rows, measure, rare, is_dense=rare is not None)
        # The spare last entry stands for all later labels.
        self._row_of = np.full(len(labels) + 1, -1, np.int32)
        rows_in_turn = np.arange(len(owners), dtype=np.int32)
        self._row_of[owners[::-1]] = rows_in_turn[::-1]
        is_named = self._row_of[owners] == rows_in_turn if rare is None else ~rare
        self._names = ArrayKets(labels, owners[is_named])

    def names(self) -> Kets:
        return self._names

    def placed(self, label: str) -> Name | None:
        """The label on its side, if it has a pattern there."""
        return None if (row := self.find(label)) < 0 else Name.on(self._side_of(row), label)

    def pattern(self, label: str) -> Kets:
        own = self._row(self.sources.patterns, self.find(label))
        return self._spelt(own.ids, own.coefficients)

    def nearest(self, label: str, top: int | None) -> Kets:
        query = self._row(self.index.rows, self.find(label))
        return self.index.ranking(self.index.scores(query, top), top)

    def every_ranking(
        self, top: int, side: str | None, allowed: Bools | None, spread: Spread | None
    ) -> Iterator[tuple[Name, Kets]]:
        """As `Finder.every_ranking`."""
        labels, owners = self.index.labels, self.sources.owners
        offered = None if allowed is None else allowed.take(owners, mode="clip")
        # A row comes first in its own ranking, even if it may not be listed.
        wanted = top + (allowed is not None)
        for queries, matches in self.index.all_rankings(wanted, offered, spread):
            texts, is_first = (
                labels.texts(owners[queries]),
                self.rows_of(owners[queries]) == queries,
            )
            for at, row in enumerate(queries.tolist()):
                if is_first[at] if side is None else self._side_of(row) == side:
                    own = matches[at : at + 1]
                    found = ArrayKets(labels, owners[own.ids], own.coefficients)
                    yield (
                        Name.on(self._side_of(row), texts[at]),
                        passing(labels, found, allowed, top),
                    )

    def score(self, a: str, b: str) -> float:
        return score_of(self._terms(*self._pair(a, b)))

    def terms(self, a: str, b: str, most: int | None = None) -> Kets:
        """The shared features with their parts of the score: all, or the `most` largest."""
        terms = largest(self._terms(*self._pair(a, b)), most)
        return self._spelt(terms.ids, terms.coefficients)

    def query_of(self, counts: Kets) -> ArrayKets:
        """Counts of labels, such as the words of a question, weighted as the patterns are."""
        own = as_arrays(self.index.labels, counts)
        own = own.chosen(np.isin(own.ids, self.index.rows.ids, kind="table"))
        rows = Rows(np.array([0, len(own)]), own.ids, own.coefficients)
        if self.frequencies:
            rows = self.frequencies.weigh_query(rows)
        rows = for_index(rows, self.index.measure)
        return ArrayKets(self.index.labels, rows.ids, rows.coefficients)

    def answering(self, query: ArrayKets, top: int | None, allowed: Bools | None) -> Kets:
        """The names whose patterns are most like what `query_of` gave."""
        wanted = top if allowed is None else None
        ranked = self.index.ranking(self.index.scores(query, wanted), wanted)
        return passing(self.index.labels, ranked, allowed, top)

    def query_terms(self, query: ArrayKets, label: str) -> Kets:
        own = self._row(self.index.rows, self.find(label))
        _, ours, theirs = np.intersect1d(query.ids, own.ids, True, return_indices=True)
        terms = self.index.measure.combine(query.weights()[ours], own.weights()[theirs])
        return self._spelt(query.ids[ours], terms)

    def rows_of(self, ids: Ints) -> Ints:
        """Where the patterns of these label numbers are, or -1."""
        return self._row_of.take(ids, mode="clip")

    def find(self, label: str, side: str | None = None) -> int:
        """The label's row, or -1."""
        number, side = self.index.labels.find(label), side_of(label) if side is None else side
        row = int(self._row_of[number]) if 0 <= number < len(self._row_of) else -1
        if row < 0 or side is None or self.sources.sides is None:
            return row
        (keys, rows), kinds = self._rows_by_side, self.method.kinds
        if side not in kinds:
            return -1
        at = positions_in(keys, np.array([kinds.index(side) << 32 | number])).item()
        return -1 if at < 0 else int(rows[at])

    @cached_property
    def _rows_by_side(self) -> tuple[Ints, Ints]:
        assert self.sources.sides is not None
        order = (keys := pair_keys(self.sources.sides, self.sources.owners)).argsort()
        return keys[order], order

    def _side_of(self, row: int) -> str:
        sides = self.sources.sides
        return FIRST_SIDE if sides is None else self.method.kinds[sides[row]]

    def _pair(self, a: str, b: str) -> tuple[int, int]:
        """Their rows, with the second on the first's side."""
        name = self.placed(a) if self.method.sides else None
        return self.find(a), self.find(b, name.side if name is not None else None)

    def _terms(self, row: int, other: int) -> ArrayKets:
        if min(row, other) < 0:
            return ArrayKets(self.index.labels, np.zeros(0, np.int32))
        return self.index.terms(row, other)

    def _row(self, rows: Rows | Sum, row: int) -> ArrayKets:
        """Its numbers are those of features, which only `_spelt` can read."""
        if row < 0:
            return ArrayKets(self.index.labels, np.zeros(0, np.int32))
        own = rows[row : row + 1]
        return ArrayKets(self.index.labels, own.ids, own.coefficients)

    def _spelt(self, ids: Ints, values: Floats | None) -> Kets:
        """Features as a person would read them, such as `origin: Japan`."""
        labels, features, method = self.index.labels, self.sources.features, self.method
        if features is None:
            return ArrayKets(labels, ids, values)

        def spell(channel: int, label: str) -> Name:
            number, is_inward = divmod(channel, 2)
            side = method.sides[number][not is_inward] if method.sides else FIRST_SIDE
            op = INVERSE_PREFIX * is_inward + method.ops[number] + SEPARATOR
            return Name.on(side, label, op * (len(method.ops) > 1))

        own = features[ids]
        names = map(spell, side_or_channel(own).tolist(), labels.texts(label_of(own)))
        return add_up(zip(names, ArrayKets(labels, ids, values).weights().tolist(), strict=True))


def score_of(terms: ArrayKets) -> float:
    return tidy_score(float(terms.weights().cumsum()[-1:].sum()))


def largest(terms: ArrayKets, most: int | None) -> ArrayKets:
    """In the order that they had. Of equal ones the first are kept."""
    if most is None or len(terms) <= most:
        return terms
    return terms.chosen(np.sort((-tidied(terms.weights())).argsort(kind="stable")[:most]))


def passing(labels: LabelTable, ranked: Kets, allowed: Bools | None, top: int | None) -> ArrayKets:
    """The start of a ranking, of the labels that are allowed. The last mark is for later labels."""
    kets = as_arrays(labels, ranked, intern=True)
    kets = kets if allowed is None else kets.chosen(allowed.take(kets.ids, mode="clip"))
    return kets.chosen(slice(top))


def mean_ranking(labels: LabelTable, rankings: Iterable[Kets], names: Kets) -> ArrayKets:
    """The names by their mean score in some rankings. Ties keep the order of the names."""
    ids, count = as_arrays(labels, names, intern=True).ids, 0
    totals = np.zeros(len(labels) + 1)
    for ranked in rankings:
        kets = as_arrays(labels, ranked)
        totals[np.minimum(kets.ids, len(totals) - 1)] += kets.weights()
        count += 1
    found = totals[ids].nonzero()[0]
    rows, scores = best_first(found, totals[ids[found]] / count, None)
    return ArrayKets(labels, ids[rows], scores)


def _weighted(sources: Gathered, method: Method) -> tuple[Rows, Frequencies | None]:
    """The rows for an index. A long text's counts fill much of the memory, so each step works a
    block at a time, and in the same two arrays.
    """
    measure, patterns = MEASURES[method.measure], sources.patterns
    if measure is SIMM and method.weight == "none":
        return patterns[0 : len(patterns.keys)], None
    blocks = balanced_blocks(patterns.offsets, _BLOCK_KETS)
    # The room that stays unused is never touched, and so costs nothing.
    ids, values = np.empty(patterns.offsets[-1], np.int32), np.empty(patterns.offsets[-1])

    def filled(step: Callable[[slice], Rows]) -> Rows:
        lengths, end = np.zeros(len(patterns.keys), np.int64), 0
        # No step lengthens a block, so none overwrites what a later one has yet to read.
        for block, part in zip(blocks, in_parallel(step, blocks), strict=True):
            start, end = end, end + len(part.ids)
            ids[start:end], values[start:end] = part.ids, part.weights()
            lengths[block] = part.lengths()
        return Rows(offsets_of(lengths), ids[:end], values[:end])

    counts = filled(patterns.__getitem__)
    if method.themes and sources.features is not None:
        weigh, frequencies = _by_direction(method, counts, sources.features), None
    else:
        weigh, frequencies = weighting(method.weight, counts, is_exact=not method.themes)
    # The themes of words are better if a frequent word counts for more.
    if method.themes and method.counted_by:
        return filled(lambda block: weigh(counts[block])), frequencies
    return filled(lambda block: for_index(weigh(counts[block]), measure)), frequencies


def _by_direction(method: Method, counts: Rows, features: Ints) -> Callable[[Rows], Rows]:
    """Out-links and in-links are weighted apart, and each half gets the same length."""
    is_inward, unit = side_or_channel(features) % 2 == 1, MEASURES[method.measure].normalised
    halves = [
        (own, weighting(method.weight, counts.keeping(own[counts.ids])).weigh)
        for own in (~is_inward, is_inward)
    ]
    return lambda rows: added_rows(
        [unit(weigh(rows.keeping(own[rows.ids]))) for own, weigh in halves]
    )


def for_index(weighted: Rows, measure: Measure) -> Rows:
    return weighted if measure is SIMM else measure.normalised(weighted)


def _too_rare(context: Context, op: str, owners: Ints) -> Bools:
    """Names seen too seldom to offer. None is, in a text so short that they make up most of it."""
    table = context.rows(op)
    rows = Part(table.ordinals, table.rows).at(context.known_order().ordinals_of(owners))
    times = row_sums(rows, rows.weights())
    is_rare = times < MIN_OCCURRENCES
    is_long = (~is_rare).sum() > 1 and times[~is_rare].sum() > times[is_rare].sum()
    return is_rare if is_long else np.zeros(len(owners), np.bool_)
