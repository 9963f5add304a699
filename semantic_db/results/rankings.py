"""What a search finds: ranked matches with their reasons, and the scores of pairs of words."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from semantic_db.search import Match
from semantic_db.values.kets import Kets

Reasons = tuple[str, ...]


class Ranking(NamedTuple):
    """The names most like `name`, best first. `query` is what was typed for it."""

    query: str
    name: str
    matches: tuple[Match, ...]
    has_reasons: bool = False
    # What was compared and how, in words, and the name's own pattern.
    source: str = ""
    scoring: str = ""
    pattern: Kets | None = None


class Rankings(NamedTuple):
    """The rankings of many names, as columns: a `Match` for each row would take too long."""

    names: Sequence[str]
    # Where each name's rows start, and then where the last one's end.
    offsets: Sequence[int]
    matches: Sequence[str]
    scores: Sequence[float]
    reasons: Sequence[Reasons] | None = None

    def by_name(self) -> Iterator[tuple[str, slice]]:
        return zip(self.names, map(slice, self.offsets, self.offsets[1:]), strict=True)


class Comparison(NamedTuple):
    """Two words. `left`, `right` and `distance` are Bhattacharyya's, of their neighbours."""

    word: str
    other: str
    score: float
    scoring: str
    distance: float
    left: float
    right: float
    why: Reasons | None = None


class WordPair(NamedTuple):
    word: str
    other: str
    score: float
    why: Reasons | None = None


class WordPairs(NamedTuple):
    pairs: tuple[WordPair, ...]


class Correlation(NamedTuple):
    """How well the scores of so many pairs agree with their ratings, if that is defined."""

    spearman: float | None
    pairs: int
