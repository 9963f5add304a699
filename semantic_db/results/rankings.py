"""What a search finds: ranked matches with their reasons, and the scores of pairs of words."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from semantic_db.values.kets import Kets

Reasons = tuple[str, ...]


class Match(NamedTuple):
    """A name, its score from 0 to 1 and, if asked for, the reasons that count most."""

    name: str
    score: float
    why: Reasons = ()

    @property
    def label(self) -> str:
        """The name's own label, where a title stands in its place."""
        return str(getattr(self, "_label", self.name))

    @property
    def shown(self) -> Mapping[str, tuple[str, ...]]:
        """The labels that it has for each operator that was to be shown."""
        return dict(getattr(self, "_shown", {}))


class DetailedMatch(Match):
    """The tuple stays as it is, so that it still unpacks into three."""

    _label: str
    _shown: Mapping[str, tuple[str, ...]]

    def with_details(self, label: str, shown: Mapping[str, tuple[str, ...]]) -> Match:
        self._label, self._shown = label, shown
        return self


class Columns(NamedTuple):
    """What each match has besides its name and its score."""

    has_reasons: bool = False
    has_labels: bool = False
    shown: tuple[str, ...] = ()


class Ranking(NamedTuple):
    """The answers for `name`, best first. `query` is what was typed for it."""

    query: str
    name: str
    matches: tuple[Match, ...]
    columns: Columns = Columns()
    # What was compared and how, in words, and the name's own pattern.
    source: str = ""
    scoring: str = ""
    pattern: Kets | None = None
    # What `name` is, for a heading; the side of the matches; and whether a typo was mended.
    role: str = "name"
    side: str = ""
    is_guess: bool = False
    # That of the first name, which may have a title in `name`.
    label: str = ""
    # The words of a query that no document has.
    unknown: tuple[str, ...] = ()


class RankingList(NamedTuple):
    rankings: Sequence[Ranking]


class Rankings(NamedTuple):
    """The plain rankings of many names, as columns: a `Match` for each row would take too long."""

    names: Sequence[str]
    # Where each name's rows start, and then where the last one's end.
    offsets: Sequence[int]
    matches: Sequence[str]
    scores: Sequence[float]

    def by_name(self) -> Iterator[tuple[str, slice]]:
        return zip(self.names, map(slice, self.offsets, self.offsets[1:]), strict=True)


Block = Rankings | RankingList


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
