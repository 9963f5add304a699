"""What a table's columns mean, told from its first rows."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from semantic_db.files.cells import operator_name
from semantic_db.files.table_writers import distinct
from semantic_db.values.numbers import read_number

Row = Sequence[str]

# How many rows are looked at.
SAMPLE = 1000
EDGES_OPTION = "--edges OP"

_SOURCES = r"(link)?(source|src|from|subject|origin|head|start)(node)?(id|name)?|node(id)?[1a]"
_TARGETS = r"(link)?(target|dst|dest|destination|to|object|tail|end)(node)?(id|name)?|node(id)?[2b]"
_WEIGHTS = r"weights?|coefficients?"
_HEADINGS = (
    rf"{_SOURCES}|{_TARGETS}|(id|key|name|label|title|word|term|item|page|link|node|user|person"
    r"|friend|parent|child|product|category|tag|type|article|city|country)s?[12]?"
)
_AMOUNTS = rf"{_WEIGHTS}|count|value|score|rating|amount|cost|distance|strength|freq(uency)?|[nw]"
_DECIMAL_COMMA = re.compile(r"[-+]?(\d+|\d{1,3}([.\s]\d{3})+),\d+([eE][-+]?\d+)?")
_GROUPED = re.compile(r"[-+]?\d{1,3}([,\s]\d{3})+(\.\d+)?")
_YEAR = re.compile(r"(1[89]|2[01])\d\d")
# Escapes, web addresses and mail addresses.
_NEVER_A_HEADING = re.compile(r"%[0-9A-F]{2}|://|\w@\w+\.\w")


@dataclass
class Layout:
    """Columns are numbered from 0."""

    subject: int
    # The operator of each column of objects, unless a column of operators gives it.
    objects: dict[int, str]
    # A row must reach `required` cells, and may have `width`.
    required: int
    width: int
    operator: int | None = None
    weight: int | None = None
    # Whether each column is an operator, so that an empty cell is no fault.
    is_wide: bool = False
    notes: list[str] = field(default_factory=list)
    # The headers that could not be operators as they were, by the names they were given.
    renamed: dict[str, str] = field(default_factory=dict)

    @property
    def columns(self) -> list[int]:
        positions = (self.subject, self.operator, *self.objects, self.weight)
        return [position for position in positions if position is not None]


def with_point(cell: str) -> str:
    """A number that has a decimal comma, or a point and thousands, as plain digits and a point."""
    if _DECIMAL_COMMA.fullmatch(cell):
        return re.sub(r"[.\s]", "", cell).replace(",", ".")
    return re.sub(r"[,\s]", "", cell) if _GROUPED.fullmatch(cell) else cell


def is_number(cell: str) -> bool:
    return read_number(with_point(cell)) is not None


def edge_layout(op: str, rows: Sequence[Row]) -> Layout:
    """For an edge list with no header."""
    first = _first_used(rows)
    return Layout(first, {first + 1: op}, first + 2, first + 3, weight=first + 2)


def header_layout(
    header: Row, rows: Sequence[Row], edges: str | None, edges_option: str = EDGES_OPTION
) -> Layout:
    if edges is not None:
        return _named_edges(header, rows, edges)
    if layout := _fact_layout(header):
        return layout
    subject = _first_used([header, *rows])
    headings = {
        position: header[position] or f"column {position + 1}"
        for position in range(subject + 1, len(header))
    }
    # A header that is a name already keeps it, whatever the others turn into.
    ordered = sorted(dict.fromkeys(headings.values()), key=lambda x: operator_name(x) != x)
    names = dict(zip(ordered, distinct(map(operator_name, ordered)), strict=True))
    layout = Layout(
        subject,
        {position: names[heading] for position, heading in headings.items()},
        required=extent(header),
        width=len(header),
        is_wide=True,
        renamed={name: heading for heading, name in names.items() if name != heading},
    )
    if None not in (_find(header, _SOURCES), _find(header, _TARGETS), _find(header, _WEIGHTS)):
        layout.notes.append(f"each column is an operator; for weighted edges, use {edges_option}")
    elif _find(header, "operator") is not None and _find(header, "subject|object") is not None:
        layout.notes.append("each column is an operator; facts need subject, operator and object")
    return layout


def is_edge_header(first: Row, rows: Sequence[Row]) -> bool:
    if _find(first, _SOURCES) is not None and _find(first, _TARGETS) is not None:
        return True
    names = [cell for cell in first if cell]
    if any(map(is_number, names)):
        return False
    # A word above the weights is not enough: it may be a faulty weight.
    stems = {re.sub(r"(\d|[ _][ab])$", "", name.lower()) for name in names[:2]}
    return (
        all(map(is_heading, names[:2]))
        or any(_is(name, _AMOUNTS) for name in names[2:])
        or _heads_numbers(first[: _first_used([first]) + 2], rows)
        or (len(stems) == 1 and len(names) > 2 and _heads_numbers(first, rows))
    )


def is_heading(cell: str) -> bool:
    """Whether it is one of the words that usually head a column of names."""
    return _is(cell, _HEADINGS)


def is_fact_header(row: Row) -> bool:
    return _fact_layout(row) is not None


def looks_like_data(first: Row, rows: Sequence[Row]) -> bool:
    if is_fact_header(first):
        return False
    is_named = is_heading(first[_first_used([first])])
    if not rows:
        return not is_named
    for position, cell in enumerate(first):
        if _NEVER_A_HEADING.search(cell):
            return True
        if is_number(cell) and not is_named:
            heads_a_year = _YEAR.fullmatch(cell) and not all(
                map(_YEAR.fullmatch, _cells(rows, position))
            )
            if not heads_a_year:
                return True
    if is_named or _heads_numbers(first, rows):
        return False
    return not {cell for row in rows for cell in row if cell}.isdisjoint(first)


def extent(row: Row) -> int:
    """How many cells there are up to the last that is filled."""
    return next((position for position in range(len(row), 0, -1) if row[position - 1]), 0)


def _fact_layout(header: Row) -> Layout | None:
    subject, target = _find(header, "subject"), _find(header, "object")
    operator = _find(header, "operator|predicate")
    if subject is None or operator is None or target is None:
        return None
    required, weight = max(subject, operator, target) + 1, _find(header, _WEIGHTS)
    return _noting_unused(
        Layout(subject, {target: ""}, required, len(header), operator, weight), header
    )


def _named_edges(header: Row, rows: Sequence[Row], op: str) -> Layout:
    source, target = _find(header, _SOURCES), _find(header, _TARGETS)
    weight = _find(header, _WEIGHTS)
    others = [position for position, name in enumerate(header) if name and position != weight]
    if source is None or target is None:
        unnamed = [position for position, name in enumerate(header) if not name]
        # With no column left for the target, each row is found to lack one.
        source, target = sorted([*others, *unnamed, len(header), len(header) + 1][:2])
    others = [position for position in others if position not in (source, target)]
    is_last = len(others) == 1 and others[0] > max(source, target)
    if weight is None and is_last and any(map(is_number, _cells(rows, others[0]))):
        weight = others[0]
    required = max(source, target) + 1
    layout = Layout(source, {target: op}, required, max(required, len(header)), weight=weight)
    return _noting_unused(layout, header)


def _noting_unused(layout: Layout, header: Row) -> Layout:
    used = layout.columns
    layout.notes += [
        f"the column '{name}' was not read"
        for position, name in enumerate(header)
        if name and position not in used
    ]
    return layout


def _is(heading: str, pattern: str) -> bool:
    return bool(re.fullmatch(pattern, re.sub(r"[\s_-]", "", heading.lower())))


def _find(header: Row, pattern: str) -> int | None:
    return next((position for position, name in enumerate(header) if _is(name, pattern)), None)


def _cells(rows: Sequence[Row], position: int) -> list[str]:
    return [row[position] for row in rows if position < len(row) and row[position]]


def _first_used(rows: Sequence[Row]) -> int:
    return min(
        (next(p for p, cell in enumerate(row) if cell) for row in rows if any(row)), default=0
    )


def holds_numbers(rows: Sequence[Row], position: int) -> bool:
    cells = _cells(rows, position)
    return bool(cells) and all(map(is_number, cells))


def _heads_numbers(first: Row, rows: Sequence[Row]) -> bool:
    """Whether a word stands above a column of numbers."""
    return any(x and not is_number(x) and holds_numbers(rows, p) for p, x in enumerate(first))
