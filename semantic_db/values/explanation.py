"""Cutting a sequence of labels into the fewest known pieces."""

from collections.abc import Callable, Iterator
from math import inf
from typing import NamedTuple

from semantic_db.values.kets import Value
from semantic_db.values.similarity import MATCH_ALL

Labels = tuple[str, ...]

_MOST_EXPANSIONS = 10


class Piece(NamedTuple):
    """Where the choice makes no difference to the count, the piece that sorts first is taken."""

    place: float
    length: int
    name: str


class _Node:
    __slots__ = ("next", "piece")

    def __init__(self) -> None:
        self.next: dict[str, _Node] = {}
        self.piece: Piece | None = None


class Pieces:
    """Runs of labels with their names, as a trie. `#STAR#` in a run matches any one label."""

    def __init__(self) -> None:
        self._root = _Node()
        self._plain: dict[str, Piece] = {}

    def add_plain(self, label: str, place: float) -> None:
        """Let a label stand for itself."""
        self._plain[label] = Piece(place, 1, label)

    def add(self, labels: Labels, name: str, place: float) -> None:
        node = self._root
        for label in labels:
            node = node.next.get(label) or node.next.setdefault(label, _Node())
        piece = Piece(place, len(labels), name)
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


def first_labels(value: Value) -> Labels:
    return tuple([next(iter(kets), "") for kets in value])


def expansions(first: Labels, parts_of: Callable[[str], Labels], longest: int) -> Iterator[Labels]:
    """`first`, then each label replaced by its parts, for as long as that lengthens it."""
    labels = first
    for turn in range(1, _MOST_EXPANSIONS + 1) if 0 < len(first) <= longest else ():
        yield labels
        parts = [parts_of(label) or (label,) for label in labels if turn < _MOST_EXPANSIONS]
        if not len(labels) < sum(map(len, parts)) <= longest:
            return
        labels = tuple([label for part in parts for label in part])
