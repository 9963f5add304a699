"""Results as lines of text, and the one table printer."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, zip_longest
from math import isfinite
from typing import assert_never

from semantic_db.results import Result
from semantic_db.results.dot import shortened
from semantic_db.results.pictures import BarChart, Bars, Graph
from semantic_db.results.rankings import (
    Columns,
    Comparison,
    Correlation,
    Match,
    Ranking,
    RankingList,
    Rankings,
    WordPairs,
)
from semantic_db.results.tables import Grid, Matrices, Matrix, Table, shown_columns
from semantic_db.text.terminal import columns_of, harmless, on_one_line, padded, without_breaks
from semantic_db.values.kets import Kets, slice_kets
from semantic_db.values.numbers import fixed_form, short_coefficient, tidy_coefficient
from semantic_db.values.printing import short_number, show

_LABEL_COLUMNS, _BAR_COLUMNS = 36, 30
_PATTERN_KETS = 8
# A wider cell sticks out, and does not push every other row apart.
_WIDEST_COLUMN = 80


def tabulated(
    rows: Iterable[Iterable[str]], gap: int = 2, right: Sequence[int] = (), is_boxed: bool = False
) -> list[str]:
    """A line for each row, with the columns lined up. Those numbered in `right` are set right."""
    from prettytable import PrettyTable

    table = PrettyTable(header=False, border=is_boxed)
    for row in rows:
        table.add_row(list(map(on_one_line, row)))
    if not table.rowcount:
        return []
    for number, name in enumerate(table.field_names):
        table.align[name] = "r" if number in right else "l"
    if is_boxed:
        return table.get_string().split("\n")
    text = table.get_string(left_padding_width=gap, right_padding_width=0)
    return [line[gap:] for line in text.split("\n")]


def text_lines(result: Result) -> Iterable[str]:
    match result:
        case Table():
            return _table(result)
        case Matrices():
            return map(str.rstrip, _matrices(result))
        case Grid():
            return _grid(result)
        case Bars():
            return _bars(result)
        case BarChart():
            return _chart(result)
        case Graph():
            return map(on_one_line, _edges(result))
        case Ranking():
            return _ranking(result)
        case Rankings():
            return _rankings(result)
        case RankingList():
            return _ranking_list(result)
        case Comparison():
            return _comparison(result)
        case WordPairs():
            return _word_pairs(result)
        case Correlation(spearman, pairs):
            shown = "undefined" if spearman is None else f"{spearman:.3f}"
            return [f"Spearman correlation: {shown}; known pairs: {pairs:,}"]
    assert_never(result)


def _table(table: Table) -> list[str]:
    rows = chain([table.headings], zip(*shown_columns(table), strict=True))
    rule, heading, *lines = tabulated(rows, is_boxed=True)
    return [rule, heading, *[rule] * (table.style != "transposed"), *lines[: len(table.rows)], rule]


def _matrices(product: Matrices) -> list[str]:
    def entries(matrix: Matrix, decimals: int, gap: int) -> list[str]:
        def entry(column: Kets, label: str) -> str:
            return short_coefficient(column[label], decimals) if label in column else "0"

        return tabulated(([entry(c, x) for c in matrix.columns] for x in matrix.row_labels), gap)

    def labels(names: Sequence[str]) -> list[str]:
        return tabulated((("[", name, "]") for name in names), 1)

    first = product.factors[0]
    if product.style == "series":
        return entries(first, 3, 1)
    blocks = [[f"[  {row}  ]" for row in entries(each, 2, 2)] for each in product.factors]
    if product.style == "labelled":
        blocks = [labels(first.row_labels), ["="], *blocks, labels(product.column_labels)]
    return tabulated(zip_longest(*blocks, fillvalue=""), 1)


def _grid(grid: Grid) -> Iterable[str]:
    def shown(cell: str | float) -> str:
        if isinstance(cell, str):
            return cell if grid.style == "frame" else on_one_line(cell)
        text = short_coefficient(cell) if grid.style == "map" else tidy_coefficient(cell)
        return grid.zero if text == "0" else text

    def line(heading: object, indent: int, cells: Iterable[str], room: int) -> str:
        return f"{heading:<{indent}}" + "".join(padded(cell, room, ">") for cell in cells)

    rows = [list(map(shown, row)) for row in grid.rows]
    height, width = len(rows), max(map(len, rows), default=0)
    if grid.style == "frame":
        return map("".join, rows)
    if grid.style == "patch":
        room = max([2, *map(columns_of, set(chain(*rows)))]) + 1
        return ("".join(padded(cell, room) for cell in row) for row in rows)
    if grid.style == "map":
        body = (line(number, 4, row, 3) for number, row in enumerate(rows, 1))
        return [f"h: {height}", f"w: {width}", *body]
    numbers = line("", 3, map(str, range(width)), 4)
    body = (line(number, 3, row, 4) for number, row in enumerate(rows))
    return [f"width:  {width}", f"height: {height}", "", numbers, "", *body]


def _bars(bars: Bars) -> list[str]:
    rows = zip(tabulated([label] for label, _ in bars.terms), bars.lengths(), strict=True)
    return ["-" * 10, *(f"{label} : {'|' * length}" for label, length in rows), "-" * 10]


def bar_labels(chart: BarChart) -> tuple[list[str], list[str]]:
    """The labels and the numbers that stand beside the bars."""
    labels = [shortened(label, _LABEL_COLUMNS) for label, _ in chart.terms]
    return labels, [short_number(number) for _, number in chart.terms]


def _chart(chart: BarChart) -> Iterator[str]:
    starts = tabulated(zip(*bar_labels(chart), strict=True), right=[1])
    zero, lengths = chart.shares()
    left = round(zero * _BAR_COLUMNS)
    for start, length in zip(starts, lengths, strict=True):
        bar = "█" * round(abs(length) * _BAR_COLUMNS)
        yield f"{start} " + (f"{bar:>{left}}│" if length < 0 else f"{'':{left}}│{bar}")


def _edges(graph: Graph) -> Iterator[str]:
    for source, relation, target, weight in graph.edges:
        end = f"{relation.arrow} {target.text}" if target.is_body else target.text
        yield f"{source.text} --{relation.caption(weight)}--> {end}"


def _percent(score: float) -> str:
    return fixed_form(100 * score, 2)


def _ranking(ranking: Ranking) -> Iterator[str]:
    pattern, matches, columns = ranking.pattern, ranking.matches, ranking.columns
    guessed = "" if ranking.query == ranking.name else f" (nearest to {ranking.query!r})"
    yield f"{ranking.role + ':':<10}{without_breaks(ranking.name)}{guessed}"
    yield f"operator: {ranking.source}"
    yield f"measure:  {ranking.scoring}"
    if pattern is not None:
        start = without_breaks(show((slice_kets(pattern, 0, _PATTERN_KETS),)))
        yield f"pattern:  {start}{' + ...' * (len(pattern) > _PATTERN_KETS)}"
        yield f"length:   {len(pattern):,}"
    yield ""
    if not matches:
        yield "no matches: nothing scores above 0"
        return
    # Importing the table library would add a tenth to the time of an answer from a snapshot.
    rows = [["rank", "name", "score", *_more_headings(columns)]]
    rows += [_cells(rank, match, columns) for rank, match in enumerate(matches, 1)]
    widths = [[columns_of(harmless(x)) for x in cells] for cells in zip(*rows, strict=True)]
    rooms = [max(min(x, _WIDEST_COLUMN) for x in own) for own in widths]
    for rank, name, score, *more in rows:
        rest = "".join(f"  {padded(x, room)}" for x, room in zip(more, rooms[3:], strict=True))
        yield f"{rank:>4}  {padded(name, rooms[1])}  {score:>6}{rest}".rstrip(" ")


def _more_headings(columns: Columns) -> list[str]:
    return [*map(without_breaks, columns.shown), *["why"] * columns.has_reasons]


def _cells(rank: int, match: Match, columns: Columns) -> list[str]:
    lists = [*(match.shown[op] for op in columns.shown), *[match.why] * columns.has_reasons]
    texts = (without_breaks(", ".join(labels)) for labels in lists)
    return [str(rank), without_breaks(match.name), _percent(match.score), *texts]


def rankings_heading(columns: Columns) -> str:
    return "\t".join(["name", "rank", "match", "score", *_more_headings(columns)])


def _ranking_list(block: RankingList) -> list[str]:
    """As `_rankings`."""
    rows = [
        "\t".join([without_breaks(ranking.name), *_cells(rank, match, ranking.columns)])
        for ranking in block.rankings
        for rank, match in enumerate(ranking.matches, 1)
    ]
    return ["\n".join(rows)] if rows else []


def _rankings(block: Rankings) -> list[str]:
    """Tab-separated, and in one piece, since there may be millions of rows to write."""
    names = {name: without_breaks(name) for name in {*block.names, *block.matches}}
    scores = {score: _percent(score) for score in set(block.scores)}
    ends = [f"{names[x]}\t{scores[c]}" for x, c in zip(block.matches, block.scores, strict=True)]
    rows = [
        f"{names[name]}\t{rank}\t{end}"
        for name, own in block.by_name()
        for rank, end in enumerate(ends[own], 1)
    ]
    return ["\n".join(rows)] if rows else []


def _comparison(pair: Comparison) -> Iterator[str]:
    apart = f"{pair.distance:.6f}" if isfinite(pair.distance) else "infinite"
    yield f"words:    {pair.word}, {pair.other}"
    yield f"score:    {_percent(pair.score)} ({pair.scoring})"
    yield f"distance: {apart} (Bhattacharyya, both sides)"
    yield f"left:     {fixed_form(pair.left, 6)}"
    yield f"right:    {fixed_form(pair.right, 6)}"
    if pair.why is not None:
        yield f"why:      {', '.join(pair.why) or 'nothing in common'}"


def _word_pairs(scored: WordPairs) -> Iterator[str]:
    rows = (
        (a, b, f"{100 * score:6.2f}", ", ".join(why or ())) for a, b, score, why in scored.pairs
    )
    return map(str.rstrip, tabulated(rows))
