"""Reading a sequence by the known ones: finding it in them with gaps, or cutting it into them."""

from collections.abc import Callable, Iterator
from functools import cache
from math import inf
from typing import NamedTuple

from semantic_db.search.ranking import Recaller, evaluated, indexed, merged
from semantic_db.store.context import Context
from semantic_db.values.kets import Value, first_labels
from semantic_db.values.labels import is_pattern
from semantic_db.values.similarity import MATCH_ALL, as_factor, scorer, tidy_score

Labels = tuple[str, ...]

_MOST_EXPANSIONS = 10


class Ending(NamedTuple):
    """All the matches that end after `end` positions of a holder's sequence."""

    holder: str
    best: float
    total: float
    end: int = 0
    sequence: Value = ()


def gapped_matches(machine: Recaller, op: str, query: Value) -> list[Ending]:
    """Ranked by their best weight. Ties go to the earlier holder, and then the earlier end."""
    if not (query and machine.context.count(op)):
        return []
    rules, pattern = indexed(machine.context, op), GappedPattern(query)
    # A row has just one position.
    index = rules.index
    rows, scores = index.scores(query[0] if len(query) == 1 else {})
    holders = index.labels.texts(index.owners[rows])
    totals = dict(zip(holders, map(as_factor, scores.tolist()), strict=True))
    held = [Ending(x, best, totals[x]) for x, best in index.ranking((rows, scores)).items()]
    loose = [
        Ending(holder, best, total, end, sequence)
        for holder, sequence in evaluated(machine, op, rules.candidates(query))
        for end, best, total in pattern.endings(sequence)
    ]
    return merged(machine.context, held, loose)


def explanation(machine: Recaller, op: str, value: Value) -> list[str]:
    """The fewest holders of `op` whose sequences spell out the first labels of a value."""
    context, labels = machine.context, first_labels(value)
    if not labels:
        return []

    @cache
    def parts_of(label: str) -> Labels:
        return first_labels(machine.answer(op, label, 1.0)) if label else ()

    causes = _possible_causes(context, op, labels, parts_of)
    plain = set(labels) - {parts[0] for _, _, parts in causes if len(parts) == 1}
    pieces = Pieces({x: inf if context.get(op, x) is None else context.ordinal(x) for x in plain})
    for ordinal, cause, parts in causes:
        for expansion in () if cause in plain else _expansions(parts, parts_of, len(labels)):
            pieces.add(expansion, cause, ordinal)
    return pieces.fewest(labels)


def _possible_causes(
    context: Context, op: str, labels: Labels, parts_of: Callable[[str], Labels]
) -> list[tuple[int, str, Labels]]:
    """The ordinal, label and first expansion of each holder that could explain some of `labels`."""
    if not context.count(op):
        return []
    rules = indexed(context, op)
    loose = sorted((context.ordinal(holder), holder) for holder in rules.loose)
    # A row counts if its first label is in the input, or can be expanded into several.
    growing = [holder for _, holder in loose]
    wanted = None if any(map(is_pattern, growing)) else {*labels, *growing, MATCH_ALL}
    rows, firsts = rules.index.starting_with(wanted)
    table, texts = rules.table, rules.table.labels.texts
    columns = table.ordinals[rows].tolist(), texts(table.subjects[rows]), texts(firsts)
    return [
        *((ordinal, holder, parts_of(holder)) for ordinal, holder in loose),
        *((ordinal, x, (first,)) for ordinal, x, first in zip(*columns, strict=True)),
    ]


class GappedPattern:
    """A match pairs each position with a later one of a sequence, and multiplies their scores."""

    def __init__(self, pattern: Value) -> None:
        self._scorers = [scorer(kets) for kets in pattern]
        self._positions: dict[str, list[int]] = {}
        for position, kets in enumerate(pattern):
            for label in kets:
                self._positions.setdefault(label, []).append(position)

    def endings(self, sequence: Value) -> Iterator[tuple[int, float, float]]:
        """Each length after which matches end, with the best of their weights and the sum.

        There can be exponentially many matches, so they are counted and never listed.
        """
        length = len(self._scorers)
        if length > len(sequence):
            return
        # Entry i stands for the matches so far of the first i positions.
        best, total = [1.0] + [0.0] * length, [1.0] + [0.0] * length
        for end, kets in enumerate(sequence, 1):
            positions = {i for label in (MATCH_ALL, *kets) for i in self._positions.get(label, ())}
            # Going backwards, no match can use this position twice.
            for i in sorted(range(length) if MATCH_ALL in kets else positions, reverse=True):
                if not best[i] or not (score := as_factor(self._scorers[i](kets))):
                    continue
                if i + 1 == length:
                    yield end, self._tidy(best[i] * score), total[i] * score
                else:
                    best[i + 1] = max(best[i + 1], best[i] * score)
                    total[i + 1] += total[i] * score

    def _tidy(self, weight: float) -> float:
        """A product can be very small, so it keeps twelve digits and not decimals."""
        return tidy_score(weight) if len(self._scorers) == 1 else float(f"{weight:.12g}")


class Piece(NamedTuple):
    """Where the choice makes no difference to the count, the piece that sorts first is taken."""

    ordinal: float
    length: int
    name: str


class _Node:
    __slots__ = ("next", "piece")

    def __init__(self) -> None:
        self.next: dict[str, _Node] = {}
        self.piece: Piece | None = None


class Pieces:
    """Runs of labels with their names, as a trie. `#STAR#` in a run matches any one label."""

    def __init__(self, plain: dict[str, float]) -> None:
        """`plain` has the ordinal of each label that may stand for itself."""
        self._root = _Node()
        self._plain = {label: Piece(ordinal, 1, label) for label, ordinal in plain.items()}

    def add(self, labels: Labels, name: str, ordinal: float) -> None:
        node = self._root
        for label in labels:
            node = node.next.get(label) or node.next.setdefault(label, _Node())
        piece = Piece(ordinal, len(labels), name)
        node.piece = min(node.piece or piece, piece)

    def fewest(self, labels: Labels) -> list[str]:
        """The names of the pieces. A label stands for itself where nothing else will do."""
        # For each start: the labels left unexplained, the count of pieces, and the first piece.
        cuts = [(0, 0, Piece(inf, 0, ""))] * (len(labels) + 1)
        for start in reversed(range(len(labels))):
            missed, count, _ = cuts[start + 1]
            cuts[start] = missed + 1, count + 1, Piece(inf, 1, labels[start])
            for piece in self._starting_at(labels, start):
                missed, count, _ = cuts[start + piece.length]
                cuts[start] = min(cuts[start], (missed, count + 1, piece))
        names, start = [], 0
        while start < len(labels):
            names.append(cuts[start][2].name)
            start += cuts[start][2].length
        return names

    def _starting_at(self, labels: Labels, start: int) -> Iterator[Piece]:
        if labels[start] in self._plain:
            yield self._plain[labels[start]]
        nodes = [self._root]
        while nodes and start < len(labels):
            keys = {labels[start], MATCH_ALL}
            nodes = [node.next[key] for node in nodes for key in keys if key in node.next]
            yield from (node.piece for node in nodes if node.piece)
            start += 1


def _expansions(first: Labels, parts_of: Callable[[str], Labels], longest: int) -> Iterator[Labels]:
    """`first`, then each label replaced by its parts, for as long as that lengthens it."""
    labels = first
    for turn in range(1, _MOST_EXPANSIONS + 1) if 0 < len(first) <= longest else ():
        yield labels
        parts = [parts_of(label) or (label,) for label in labels if turn < _MOST_EXPANSIONS]
        if not len(labels) < sum(map(len, parts)) <= longest:
            return
        labels = tuple([label for part in parts for label in part])
