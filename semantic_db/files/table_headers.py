"""Where a table starts in a text, and whether its first row names the columns."""

import re
from collections import Counter
from collections.abc import Sequence

from semantic_db.files.delimited_text import TextRow
from semantic_db.files.options import ReadOptions
from semantic_db.files.table_layout import (
    AMOUNTS,
    SOURCES,
    TARGETS,
    Row,
    cells_at,
    extent,
    fact_columns,
    find,
    folded,
    has_index,
    used_columns,
)
from semantic_db.files.table_numbers import is_number

_HEADINGS = (
    rf"{SOURCES}|{TARGETS}|(.* )?id|(key|name|label|title|word|term|item|page|link|node|user"
    r"|person|friend|parent|child|product|category|tag|type|article|city|country|customer|movie)"
    r"s? ?(id|name|[12])?"
)
_YEAR = re.compile(r"(1[89]|2[01])\d\d")
# Escapes, web addresses and mail addresses.
_NEVER_A_HEADING = re.compile(r"%[0-9A-F]{2}|://|\w@\w+\.\w")
_NUMBERED = re.compile(r"\d+$")
_TITLE_ROWS = 10


def title_count(rows: Sequence[TextRow], options: ReadOptions) -> int:
    """How many of these rows stand above the table."""
    table, is_headed = [row.cells for row in rows], options.expects_header
    usual = Counter(map(extent, table)).most_common(1)[0][0]
    wanted = set(map(folded, options.columns or filter(None, [options.key, options.text]))) - {
        "row"
    }
    for index, cells in enumerate(table[: _TITLE_ROWS * is_headed]):
        if wanted <= set(map(folded, cells)) if wanted else fact_columns(cells):
            return index
    for index in range(1, min(len(rows) - 1, _TITLE_ROWS * is_headed)):
        if rows[index].line > rows[index - 1].line + 1 and _is_preamble(
            table[:index], table[index]
        ):
            return index
    for index, (_, line, cells, is_spaced) in enumerate(rows[:-1]):
        _, line_below, below, _ = rows[index + 1]
        filled, filled_below = sum(map(bool, cells)), sum(map(bool, below))
        # A header may leave the subjects' column unnamed.
        is_lone = filled == 1 and not (is_headed and extent(cells) == usual > 1)
        is_set_off = extent(cells) < usual and (
            line_below > line + 1 or filled_below == 1 or 2 * filled <= filled_below
        )
        is_comment = cells[0].startswith("#") and (
            (extent(cells) != usual and (is_headed or not all(map(is_number, cells[2:3]))))
            or _names_edges(below, table[index + 2 :])
        )
        is_header_next = _names_edges(below, table[index + 2 :]) and extent(below) == usual
        # A title may hold the separator, as in `Sales, May`.
        is_prose = (is_spaced and not any(x.is_spaced for x in rows[index + 1 :])) or (
            find(below[:1], _HEADINGS) == 0 and find(cells, _HEADINGS) is None and len(rows) > 2
        )
        is_set_off |= is_prose and (line_below > line + 1 or extent(cells) < usual)
        if not (is_lone or is_comment or (is_set_off and (is_headed or is_header_next))):
            return index
    return len(rows) - 1 if extent(table[-1]) > 1 else 0


def _is_preamble(above: Sequence[Row], header: Row) -> bool:
    """Whether rows that an empty one sets off, as on a bank's statement, are too narrow for it."""
    width = sum(map(bool, header))
    return not any(map(is_number, header)) and all(
        (filled := sum(map(bool, row))) < width
        and (extent(row) != extent(header) or 2 * filled <= width)
        for row in above
    )


def has_header(first: Row, rows: Sequence[Row], options: ReadOptions) -> bool | None:
    """None if it could be either."""
    if options.header is not None:
        return options.header
    if options.names_columns or (fact_columns(first) and not options.is_edge_list):
        return True
    recurs = not {cell for row in rows for cell in row if cell}.isdisjoint(first)
    if not options.is_edge_list:
        return None if _looks_like_data(first, rows, recurs) else True
    names = [cell for cell in first if cell]
    if _goes_on_below(first, rows):
        return False
    if has_index(first, rows) or None not in (find(first, SOURCES), find(first, TARGETS)):
        return None if _are_all_below(names[:2], rows) else True
    if any(map(is_number, names)):
        return False
    is_pair = len(options.columns or ()) == 2
    if _names_edges(first, rows) or (is_pair and _heads_numbers(first, rows)):
        return None if recurs and not _heads_numbers(first, rows) else True
    below = [cell for row in rows for cell in row[:2]]
    is_set_apart = below and all(map(str.islower, names[:2])) and not any(map(str.islower, below))
    return (
        None if (is_set_apart or find(names[:2], _HEADINGS) is not None) and not recurs else False
    )


def _goes_on_below(first: Row, rows: Sequence[Row]) -> bool:
    """Whether its first two cells are numbered names, such as `node1`, as those below are."""
    stems = [{_NUMBERED.sub("#", row[at]) for row in (first, *rows) if row[at:]} for at in (0, 1)]
    return bool(rows) and all(len(own) == 1 and "#" in min(own) for own in stems)


def _are_all_below(names: Row, rows: Sequence[Row]) -> bool:
    return {cell for row in rows for cell in row}.issuperset(names)


def _names_edges(first: Row, rows: Sequence[Row]) -> bool:
    names = [cell for cell in first if cell]
    # A word above the weights is not enough: it may be a faulty weight.
    return not any(map(is_number, names)) and (
        all(find([name], _HEADINGS) == 0 for name in names[:2])
        or find(names[2:], AMOUNTS) is not None
        or _heads_numbers(first[: used_columns([first])[0] + 2], rows)
    )


def _looks_like_data(first: Row, rows: Sequence[Row], recurs: bool) -> bool:
    if any(map(_NEVER_A_HEADING.search, first)):
        return True
    if find(first, _HEADINGS) == used_columns([first])[0]:
        return False
    for at, cell in enumerate(first):
        heads_a_year = _YEAR.fullmatch(cell) and not all(map(_YEAR.fullmatch, cells_at(rows, at)))
        if is_number(cell) and not heads_a_year:
            return True
    return recurs and not _heads_numbers(first, rows)


def _heads_numbers(first: Row, rows: Sequence[Row]) -> bool:
    """Whether a word stands above a column of numbers."""
    below = (cells_at(rows, at) for at, cell in enumerate(first) if cell and not is_number(cell))
    return any(cells and all(map(is_number, cells)) for cells in below)
