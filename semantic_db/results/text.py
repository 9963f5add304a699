"""Results as lines of text, and the one aligner of columns."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, islice, zip_longest
from math import isfinite
from typing import Literal, NamedTuple, assert_never

from semantic_db.results import Result
from semantic_db.results.dot import shortened
from semantic_db.results.pictures import BarChart, Bars, Graph
from semantic_db.results.rankings import Comparison, Correlation, Ranking, Rankings, WordPairs
from semantic_db.results.tables import Grid, Matrices, Matrix, Table, shown_columns
from semantic_db.text.terminal import columns_of, harmless, on_one_line, without_breaks
from semantic_db.values.kets import slice_kets
from semantic_db.values.numbers import fixed_form, short_coefficient, tidy_coefficient
from semantic_db.values.printing import short_number, show

_LABEL_COLUMNS, _BAR_COLUMNS = 36, 30
_PATTERN_KETS = 8


class Ruler(NamedTuple):
    """How text is spelt in a cell, and the room that it then takes."""

    spell: Callable[[str], str]
    width: Callable[[str], int]


TERMINAL = Ruler(on_one_line, columns_of)
PIPE = Ruler(str, len)
# For rows that stay one line each, and line up, wherever they go.
_ONE_LINE = Ruler(without_breaks, lambda text: columns_of(harmless(text)))


def aligned(
    column: Iterable[str], ruler: Ruler, side: Literal["<", ">"] = "<", width: int | None = None
) -> list[str]:
    """The cells filled out to `width`, or else to the widest."""
    cells, fill = list(column), str.ljust if side == "<" else str.rjust
    if (joined := "".join(cells)).isascii() and joined.isprintable():
        ruler = PIPE
    cells = list(map(ruler.spell, cells))
    widths = list(map(ruler.width, cells))
    room = max(widths, default=0) if width is None else width
    return [fill(cell, len(cell) + room - own) for cell, own in zip(cells, widths, strict=True)]


def text_lines(result: Result, ruler: Ruler) -> Iterable[str]:
    match result:
        case Table():
            return _table(result, ruler)
        case Matrices():
            return map(str.rstrip, _matrices(result, ruler))
        case Grid():
            return _grid(result, ruler)
        case Bars():
            return _bars(result, ruler)
        case BarChart():
            return _chart(result, ruler)
        case Graph():
            return map(ruler.spell, _edges(result))
        case Ranking():
            return _ranking(result)
        case Rankings():
            return _rankings(result)
        case Comparison():
            return _comparison(result)
        case WordPairs():
            return _word_pairs(result)
        case Correlation(spearman, pairs):
            shown = "undefined" if spearman is None else f"{spearman:.3f}"
            return [f"Spearman correlation: {shown}; known pairs: {pairs:,}"]
    assert_never(result)


def _table(table: Table, ruler: Ruler) -> Iterator[str]:
    columns = [
        aligned([heading, *cells], ruler)
        for heading, cells in zip(table.headings, shown_columns(table), strict=True)
    ]
    rule = "+" + "+".join("-" * (ruler.width(column[0]) + 2) for column in columns) + "+"
    rows = (f"| {' | '.join(row)} |" for row in zip(*columns, strict=True))
    yield from (rule, next(rows), *[rule] * (table.style != "transposed"))
    yield from islice(rows, len(table.rows))
    yield rule


def _side_by_side(columns: Iterable[Sequence[str]], ruler: Ruler, gap: str) -> list[str]:
    """The columns are level at the top, and may differ in length."""
    level = zip(*zip_longest(*columns, fillvalue=""), strict=True)
    return list(map(gap.join, zip(*(aligned(column, ruler) for column in level), strict=True)))


def _matrices(product: Matrices, ruler: Ruler) -> list[str]:
    def entries(matrix: Matrix, decimals: int, gap: str) -> list[str]:
        rows = matrix.row_labels
        columns = (
            [short_coefficient(column[x], decimals) if x in column else "0" for x in rows]
            for column in matrix.columns
        )
        return _side_by_side(columns, ruler, gap)

    def labels(names: Sequence[str]) -> list[str]:
        return [f"[ {name} ]" for name in aligned(names, ruler)]

    first = product.factors[0]
    if product.style == "series":
        return entries(first, 3, " ")
    blocks = [[f"[  {row}  ]" for row in entries(each, 2, "  ")] for each in product.factors]
    if product.style == "labelled":
        blocks = [labels(first.row_labels), ["="], *blocks, labels(product.column_labels)]
    return _side_by_side(blocks, ruler, " ")


def _grid(grid: Grid, ruler: Ruler) -> Iterable[str]:
    def shown(cell: str | float) -> str:
        if isinstance(cell, str):
            return cell
        text = short_coefficient(cell) if grid.style == "map" else tidy_coefficient(cell)
        return grid.zero if text == "0" else text

    def line(heading: object, indent: int, cells: Iterable[str], room: int) -> str:
        return f"{heading:<{indent}}" + "".join(aligned(cells, ruler, ">", room))

    rows = [list(map(shown, row)) for row in grid.rows]
    height, width = len(rows), max(map(len, rows), default=0)
    if grid.style == "frame":
        return map("".join, rows)
    if grid.style == "patch":
        widest = max((ruler.width(ruler.spell(x)) for x in set(chain(*rows))), default=0)
        return ("".join(aligned(row, ruler, "<", max(widest + 1, 3))) for row in rows)
    if grid.style == "map":
        body = (line(number, 4, row, 3) for number, row in enumerate(rows, 1))
        return [f"h: {height}", f"w: {width}", *body]
    numbers = line("", 3, map(str, range(width)), 4)
    body = (line(number, 3, row, 4) for number, row in enumerate(rows))
    return [f"width:  {width}", f"height: {height}", "", numbers, "", *body]


def _bars(bars: Bars, ruler: Ruler) -> list[str]:
    rows = zip(aligned((label for label, _ in bars.terms), ruler), bars.lengths(), strict=True)
    return ["-" * 10, *(f"{label} : {'|' * length}" for label, length in rows), "-" * 10]


def bar_labels(chart: BarChart) -> tuple[list[str], list[str]]:
    """The labels and the numbers that stand beside the bars."""
    labels = [shortened(label, _LABEL_COLUMNS) for label, _ in chart.terms]
    return labels, [short_number(number) for _, number in chart.terms]


def _chart(chart: BarChart, ruler: Ruler) -> Iterator[str]:
    (labels, numbers), (zero, lengths) = bar_labels(chart), chart.shares()
    left = round(zero * _BAR_COLUMNS)
    for label, number, length in zip(
        aligned(labels, ruler), aligned(numbers, ruler, ">"), lengths, strict=True
    ):
        bar = "█" * round(abs(length) * _BAR_COLUMNS)
        yield f"{label}  {number} " + (f"{bar:>{left}}│" if length < 0 else f"{'':{left}}│{bar}")


def _edges(graph: Graph) -> Iterator[str]:
    for source, relation, target, weight in graph.edges:
        end = f"{relation.arrow} {target.text}" if target.is_body else target.text
        yield f"{source.text} --{relation.caption(weight)}--> {end}"


def _percent(score: float) -> str:
    return fixed_form(100 * score, 2)


def _ranking(ranking: Ranking) -> Iterator[str]:
    pattern, matches = ranking.pattern or {}, ranking.matches
    start = without_breaks(show((slice_kets(pattern, 0, _PATTERN_KETS),)))
    guessed = "" if ranking.query == ranking.name else f" (nearest to {ranking.query!r})"
    yield f"name:     {ranking.name}{guessed}"
    yield f"operator: {ranking.source}"
    yield f"measure:  {ranking.scoring}"
    yield f"pattern:  {start}{' + ...' * (len(pattern) > _PATTERN_KETS)}"
    yield f"length:   {len(pattern):,}"
    yield ""
    if not matches:
        yield "no matches: no ket of this pattern has a weight above 0"
        return
    heading, *names = aligned(["name", *(match.name for match in matches)], _ONE_LINE)
    yield f"rank  {heading}   score{'  why' * ranking.has_reasons}"
    for rank, (name, (_, score, why)) in enumerate(zip(names, matches, strict=True), 1):
        reasons = f"  {without_breaks(', '.join(why))}" if why else ""
        yield f"{rank:>4}  {name}  {_percent(score):>6}{reasons}"


def rankings_heading(has_reasons: bool) -> str:
    return "name\trank\tmatch\tscore" + "\twhy" * has_reasons


def _rankings(block: Rankings) -> list[str]:
    """Tab-separated, and in one piece, since there may be millions of rows to write."""
    names = {name: without_breaks(name) for name in {*block.names, *block.matches}}
    scores = {score: _percent(score) for score in set(block.scores)}
    ends = [f"{names[x]}\t{scores[c]}" for x, c in zip(block.matches, block.scores, strict=True)]
    if block.reasons is not None:
        reasons = (without_breaks(", ".join(why)) for why in block.reasons)
        ends = list(map("\t".join, zip(ends, reasons, strict=True)))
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
    words = iter(aligned((word for pair in scored.pairs for word in pair[:2]), _ONE_LINE))
    for _, _, score, why in scored.pairs:
        yield f"{next(words)}  {next(words)}  {100 * score:6.2f}  {', '.join(why or ())}".rstrip()
