"""Results for other programs: rows to export, and JSON. Numbers keep their full precision."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, repeat, zip_longest
from math import isfinite
from operator import sub
from typing import Any, NamedTuple

from semantic_db.results import Answer
from semantic_db.results.rankings import (
    Block,
    Columns,
    Comparison,
    Correlation,
    Match,
    Ranking,
    RankingList,
    Rankings,
    WordPairs,
)
from semantic_db.results.tables import Table, exact_cell
from semantic_db.search.reasons import REASONS
from semantic_db.values.kets import Value

# A column for each reason, because a label may hold any separator.
_WHY = [f"why_{number}" for number in range(1, REASONS + 1)]


class Records(NamedTuple):
    header: Sequence[str]
    rows: Iterable[Sequence[str | int | float]]


class Batches:
    """Rows that are made a batch of columns at a time. A writer of columns can take them so."""

    def __init__(self, batches: Iterable[Sequence[Sequence[Any]]]) -> None:
        self.batches = batches

    def __iter__(self) -> Iterator[tuple[Any, ...]]:
        return chain.from_iterable(zip(*columns, strict=True) for columns in self.batches)


def value_records(value: Value) -> Records:
    if len(value) <= 1:
        return Records(("label", "coefficient"), value[0].items() if value else ())
    rows = ((position, *term) for position, kets in enumerate(value, 1) for term in kets.items())
    return Records(("position", "label", "coefficient"), rows)


def table_records(table: Table) -> Records:
    return Records(table.headings, ([exact_cell(table, x) for x in row] for row in table.rows))


def ranking_records(blocks: Iterable[Block], columns: Columns) -> Records:
    """A row for each match. A block is not taken until its rows are."""

    def cells(match: Match) -> Iterator[str]:
        if columns.has_reasons:
            yield from match.why + ("",) * (REASONS - len(match.why))
        yield from (", ".join(match.shown.get(op, ())) for op in columns.shown)
        if columns.has_labels:
            yield match.label

    def batch(block: Block) -> Sequence[Sequence[Any]]:
        if isinstance(block, Rankings):
            sizes = list(map(sub, block.offsets[1:], block.offsets))
            names = list(chain.from_iterable(map(repeat, block.names, sizes)))
            ranks = list(chain.from_iterable(range(1, size + 1) for size in sizes))
            return names, ranks, block.matches, block.scores
        rows = (
            (ranking.name, rank, match.name, match.score, *cells(match))
            for ranking in block.rankings
            for rank, match in enumerate(ranking.matches, 1)
        )
        return list(zip(*rows, strict=True))

    more = [*_WHY * columns.has_reasons, *columns.shown, *["label"] * columns.has_labels]
    return Records(["name", "rank", "match", "score", *more], Batches(map(batch, blocks)))


def answer_records(answer: Ranking | Comparison | WordPairs) -> Records:
    if isinstance(answer, Ranking):
        return ranking_records([RankingList([answer])], answer.columns)
    rows = list(_objects(answer))
    for row in rows:
        if "why" in row:
            row.update(zip_longest(_WHY, row.pop("why"), fillvalue=""))
    header = list(rows[0]) if rows else ["word", "other", "score"]
    return Records(header, [list(row.values()) for row in rows])


def json_lines(answer: Answer) -> Iterable[str]:
    from json import dumps

    return _joined(answer) if isinstance(answer, Rankings) else map(dumps, _objects(answer))


def _joined(block: Rankings) -> Iterator[str]:
    """Each name's line as for a `Ranking`. `dumps` would take over twice as long."""
    from json.encoder import encode_basestring_ascii as quoted

    scores = {score: f', "score": {score!r}' for score in set(block.scores)}
    ends = list(map(scores.__getitem__, block.scores))
    rows = [f'{{"name": {quoted(x)}{end}}}' for x, end in zip(block.matches, ends, strict=True)]
    for name, own in block.by_name():
        text = quoted(name)
        yield f'{{"query": {text}, "name": {text}, "matches": [{", ".join(rows[own])}]}}'


def _objects(
    answer: Ranking | RankingList | Comparison | WordPairs | Correlation,
) -> Iterator[dict[str, Any]]:
    match answer:
        case Ranking(query, name, matches, columns):
            yield {"query": query, "name": name, "matches": [_object(x, columns) for x in matches]}
        case RankingList(rankings):
            for ranking in rankings:
                yield from _objects(ranking)
        case Comparison(score=score, distance=distance, left=left, right=right):
            distances = {"distance": distance if isfinite(distance) else None}
            yield {"score": score, **distances, "left": left, "right": right, **_why(answer.why)}
        case WordPairs():
            for word, other, score, shared in answer.pairs:
                yield {"word": word, "other": other, "score": score, **_why(shared)}
        case Correlation():
            yield answer._asdict()


def _object(match: Match, columns: Columns) -> dict[str, Any]:
    fields: dict[str, Any] = {"name": match.name, "score": match.score}
    if columns.has_reasons:
        fields["why"] = match.why
    if columns.has_labels:
        fields["label"] = match.label
    if columns.shown:
        fields["shown"] = match.shown
    return fields


def _why(reasons: Sequence[str] | None) -> dict[str, Sequence[str]]:
    return {} if reasons is None else {"why": reasons}
