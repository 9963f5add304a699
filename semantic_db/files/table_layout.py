"""What a table's columns mean, told from its header and the options."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from unicodedata import normalize

from semantic_db.files.cells import operator_name
from semantic_db.files.options import ReadOptions
from semantic_db.files.table_numbers import is_number, quoted, weight_attribute
from semantic_db.files.table_writers import distinct
from semantic_db.text.messages import closest, did_you_mean
from semantic_db.values.words import DOCUMENT_WORDS

Row = Sequence[str]

# How many rows are looked at.
SAMPLE = 1000
_MOST_LISTED = 40

# These match a heading as lower-case words with a space between.
SOURCES = (
    r"(link ?)?(source|src|from|subject|origin|head|start)( ?node)? ?(id|name)?|node ?(id)? ?[1a]"
)
TARGETS = (
    r"(link ?)?(target|dst|dest|destination|to|object|tail|end)( ?node)? ?(id|name)?"
    r"|node ?(id)? ?[2b]"
)
_WEIGHTS = r"weights?|coeff(icient)?s?"
AMOUNTS = (
    rf"(.* )?({_WEIGHTS}|count|score|rating|amount|cost|distance|strength|freq(uency)?|quantity)"
    r"|value|qty|similarity|[nw]"
)


class LayoutError(Exception):
    """Its first argument is the cause."""

    def __str__(self) -> str:
        return str(self.args[0])


class NoSuchColumn(LayoutError):
    """Its second argument is the column, as it was given."""


@dataclass
class Layout:
    """Columns are numbered from 0."""

    # None if the rows' numbers are the subjects.
    subject: int | None
    # The operator of each column of objects, unless a column of operators gives it.
    objects: dict[int, str]
    operator: int | None = None
    weight: int | None = None
    # Whether each column is an operator, so that an empty cell is no fault.
    is_wide: bool = False
    # A row must reach `required` cells, and may have `width`.
    required: int = 0
    width: int = 0
    # The separator of each column that holds lists.
    splits: dict[int, str] = field(default_factory=dict)
    # The column of documents, which is among the objects but gives none.
    text: int | None = None
    headings: Row = ()
    # For the note on the load: each column as a message calls it, and what else there is to say.
    names: list[str] = field(default_factory=list)
    left_out: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    # The headings that could not be operators as they were, by the names they were given.
    renamed: dict[str, str] = field(default_factory=dict)
    # Under the usual spelling of dates or numbers, the columns that have another.
    as_typed: dict[str, list[int]] = field(default_factory=dict)

    @property
    def columns(self) -> list[int]:
        positions = (self.subject, self.operator, *self.objects, self.weight)
        return [position for position in positions if position is not None]


def layout_of(
    header: Row | None, rows: Sequence[Row], options: ReadOptions, spell: Callable[[str], str]
) -> Layout:
    """`spell` gives an option as the user would type it."""
    width = len(header) if header else Counter(map(len, rows)).most_common(1)[0][0]
    headings = list(header or [""] * width)
    if options.columns:
        source, target, *weight = (column_named(name, headings) for name in options.columns)
        if len({source, target, *weight}) < len(options.columns):
            raise LayoutError(f"{spell('columns')} names one column twice")
        # As the user spelled it, so that it does not depend on the header's letter case.
        typed = options.columns[1]
        op = (headings[target] or f"column {typed}") if typed.isdigit() else typed
        op = options.edges or operator_name(op)
        layout = Layout(source, {target: op}, weight=weight[0] if weight else None)
    elif options.edges is not None and header:
        layout = _named_edges(header, rows, options.edges)
    elif options.edges is not None:
        first = used_columns(rows)[0]
        layout = Layout(first, {first + 1: options.edges}, weight=first + 2)
        headings += [""] * (first + 3 - width)
    elif options.key is None and options.text is None and (found := fact_columns(headings)):
        layout = Layout(found[0], {found[2]: ""}, found[1], find(headings, _WEIGHTS))
    else:
        layout = _wide(headings, rows, options.key, options.text)
        if None not in (find(headings, SOURCES), find(headings, TARGETS)):
            layout.notes.append(f"for an edge list, use {spell('edges')}")
        elif None not in (find(headings, "operator"), find(headings, "subject|object")):
            layout.notes.append("a fact in each row would need subject, operator and object")
    # An edge's weight may be left off.
    needed = [at for at in layout.columns if at != layout.weight or options.columns]
    layout.required = (
        max(extent(headings), 2 - bool(options.text)) if layout.is_wide else max(needed) + 1
    )
    layout.width, layout.headings = len(headings), headings
    layout.names = [quoted(x) if x else f"column {at}" for at, x in enumerate(headings, 1)]
    unused = sorted({*used_columns([headings, *rows])} - {*layout.columns})
    layout.left_out = [layout.names[at] for at in unused if at < len(headings)]
    if options.columns is None and options.edges and layout.weight is None and layout.left_out:
        layout.notes.append(f"{spell('columns')} can name a weight")
    for name, separator in options.split:
        if (at := column_named(name, headings)) not in (layout.subject, *layout.objects):
            raise LayoutError(f"cannot split {layout.names[at]}: it gives no subjects or objects")
        if layout.text is not None and at in (layout.subject, layout.text):
            raise LayoutError(f"cannot split {layout.names[at]}: a row is one document")
        layout.splits[at] = separator
    return layout


def _wide(headings: Row, rows: Sequence[Row], key: str | None, text: str | None) -> Layout:
    first = min(used_columns([headings, *rows]), default=0)
    documents = None if text is None else column_named(text, headings)
    # Each row is a document, so a first column that repeats cannot name them.
    firsts = [] if documents is None else cells_at(rows, first)
    subject = None if first == documents or len(set(firsts)) < len(firsts) else first
    if key is not None:
        is_numbered = folded(key) == "row" and "row" not in map(folded, headings)
        subject = None if is_numbered else column_named(key, headings)
    if subject is not None and subject == documents:
        raise LayoutError("one column cannot be both the key and the text")
    own = {
        at: headings[at] or f"column {at + 1}"
        for at in range(first, len(headings))
        if at != subject
    }
    if not own:
        raise LayoutError("there is no column of objects")
    # A header that is a name already keeps it, whatever the others turn into.
    ordered = sorted(dict.fromkeys(own.values()), key=lambda x: operator_name(x) != x)
    names = dict(zip(ordered, distinct(map(operator_name, ordered)), strict=True))
    objects = {at: names[heading] for at, heading in own.items()}
    renamed = {
        op: quoted(headings[at]) for at, op in objects.items() if headings[at] not in (op, "")
    }
    if documents is not None:
        objects[documents] = DOCUMENT_WORDS
    return Layout(subject, objects, is_wide=True, text=documents, renamed=renamed)


def _named_edges(header: Row, rows: Sequence[Row], op: str) -> Layout:
    source, target = find(header, SOURCES), find(header, TARGETS)
    weight = find(header, _WEIGHTS)
    others = [at for at in used_columns([header, *rows]) if at != weight and at < len(header)]
    if source is None or target is None:
        if len(others) < 2:
            raise LayoutError("there is no column of targets")
        names = [at for at in others if find([header[at]], AMOUNTS) is None]
        source, target = others[has_index(header, rows) and len(names) > 2 :][:2]
    for at in others:
        if weight is None and at not in (source, target):
            cells = cells_at(rows, at)
            is_amount = find([header[at]], AMOUNTS) == 0 and any(map(is_number, cells))
            has_weights = any(x[0] == "{" and weight_attribute(x) not in ("", x) for x in cells)
            weight = at if is_amount or has_weights else None
    return Layout(source, {target: op}, weight=weight)


def column_named(name: str, headings: Row) -> int:
    """By its heading, in any letter case, or else by its number."""
    found = [at for at, heading in enumerate(headings) if heading == name]
    found = found or [at for at, heading in enumerate(headings) if folded(heading) == folded(name)]
    if len(found) > 1:
        numbers = " and ".join(str(at + 1) for at in found[:2])
        raise LayoutError(f"columns {numbers} are both called {quoted(name)}; give its number")
    if found := found or [at for at in range(len(headings)) if name == str(at + 1)]:
        return found[0]
    known = [heading for heading in headings if heading]
    shown = ", ".join(map(quoted, known[:_MOST_LISTED])) + ", ..." * (len(known) > _MOST_LISTED)
    choices = f"the columns are {shown}" if known else f"they go by number, 1 to {len(headings)}"
    advice = did_you_mean(closest(name, known))
    raise NoSuchColumn(f"there is no column {quoted(name)}; {choices}{advice}", name)


def fact_columns(header: Row) -> list[int] | None:
    """Those of the subject, the operator and the object, if all are there."""
    found = [find(header, name) for name in ("subject", "operator|predicate", "object")]
    return None if None in found else [at for at in found if at is not None]


def has_index(header: Row, rows: Sequence[Row]) -> bool:
    """Whether the first column is the index that pandas and R write."""
    return header[0] in ("", "Unnamed: 0", "index") and bool(cells_at(rows, 0))


def find(header: Row, pattern: str) -> int | None:
    for at, name in enumerate(header):
        words = re.sub(r"(?<=[a-z])(?=[A-Z])|[\s_-]+", " ", name.lstrip("#")).strip().lower()
        if re.fullmatch(pattern, words) or re.fullmatch(pattern, words.replace(" ", "")):
            return at
    return None


def folded(name: str) -> str:
    return normalize("NFC", name).strip().casefold()


def extent(row: Row) -> int:
    """How many cells there are up to the last that is filled."""
    return next((position for position in range(len(row), 0, -1) if row[position - 1]), 0)


def cells_at(rows: Sequence[Row], position: int) -> list[str]:
    return [row[position] for row in rows if position < len(row) and row[position]]


def used_columns(rows: Sequence[Row]) -> list[int]:
    return sorted({at for row in rows for at, cell in enumerate(row) if cell})
