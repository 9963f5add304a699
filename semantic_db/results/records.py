"""Results for other programs: rows to export, and JSON. Numbers keep their full precision."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import repeat, zip_longest
from math import isfinite
from operator import add
from typing import Any, NamedTuple

from semantic_db.results import Answer
from semantic_db.results.rankings import Comparison, Correlation, Ranking, Rankings, WordPairs
from semantic_db.results.tables import Table, exact_cell
from semantic_db.search import Match
from semantic_db.search.reasons import REASONS
from semantic_db.values.kets import Value

# A column for each reason, because a label may hold any separator.
_WHY = [f"why_{number}" for number in range(1, REASONS + 1)]


class Records(NamedTuple):
    header: Sequence[str]
    rows: Iterable[Sequence[str | int | float]]


def value_records(value: Value) -> Records:
    if len(value) <= 1:
        return Records(("label", "coefficient"), value[0].items() if value else ())
    rows = ((position, *term) for position, kets in enumerate(value, 1) for term in kets.items())
    return Records(("position", "label", "coefficient"), rows)


def table_records(table: Table) -> Records:
    return Records(table.headings, ([exact_cell(table, x) for x in row] for row in table.rows))


def match_records(matches: Sequence[Match], has_reasons: bool) -> Records:
    """The first match is the name that was asked about."""
    names, scores = [match.name for match in matches], [match.score for match in matches]
    reasons = [match.why for match in matches] if has_reasons else None
    blocks = [Rankings(names[:1], [0, len(names)], names, scores, reasons)] if names else []
    return ranking_records(blocks, has_reasons)


def ranking_records(blocks: Iterable[Rankings], has_reasons: bool) -> Records:
    """A row for each match. A block is not taken until its rows are."""

    def rows() -> Iterator[tuple[Any, ...]]:
        for block in blocks:
            for name, own in block.by_name():
                ranks = range(1, own.stop - own.start + 1)
                found = zip(repeat(name), ranks, block.matches[own], block.scores[own])
                if block.reasons is None:
                    yield from found
                else:
                    cells = (why + ("",) * (REASONS - len(why)) for why in block.reasons[own])
                    yield from map(add, found, cells)

    return Records(["name", "rank", "match", "score", *_WHY * has_reasons], rows())


def answer_records(answer: Answer) -> Records:
    if isinstance(answer, Ranking):
        return match_records(answer.matches, answer.has_reasons)
    if isinstance(answer, Rankings):
        return ranking_records([answer], answer.reasons is not None)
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
    from json import dumps
    from json.encoder import encode_basestring_ascii as quoted

    scores = {score: f', "score": {score!r}' for score in set(block.scores)}
    ends = list(map(scores.__getitem__, block.scores))
    if block.reasons is not None:
        ends = [f'{x}, "why": {dumps(why)}' for x, why in zip(ends, block.reasons, strict=True)]
    rows = [f'{{"name": {quoted(x)}{end}}}' for x, end in zip(block.matches, ends, strict=True)]
    for name, own in block.by_name():
        text = quoted(name)
        yield f'{{"query": {text}, "name": {text}, "matches": [{", ".join(rows[own])}]}}'


def _objects(answer: Ranking | Comparison | WordPairs | Correlation) -> Iterator[dict[str, Any]]:
    match answer:
        case Ranking(query, name, matches, has_reasons):
            fields = Match._fields if has_reasons else Match._fields[:2]
            listed = [dict(zip(fields, match, strict=False)) for match in matches]
            yield {"query": query, "name": name, "matches": listed}
        case Comparison(score=score, distance=distance, left=left, right=right):
            distances = {"distance": distance if isfinite(distance) else None}
            yield {"score": score, **distances, "left": left, "right": right, **_why(answer.why)}
        case WordPairs():
            for word, other, score, shared in answer.pairs:
                yield {"word": word, "other": other, "score": score, **_why(shared)}
        case Correlation():
            yield answer._asdict()


def _why(reasons: Sequence[str] | None) -> dict[str, Sequence[str]]:
    return {} if reasons is None else {"why": reasons}
