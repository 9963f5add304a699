"""Results as HTML. Labels stay text, and only the part that is shown is read."""

from collections.abc import Iterable, Iterator, Sequence
from html import escape
from itertools import islice, starmap

from semantic_db.results.rankings import Match
from semantic_db.results.tables import Table, shown_columns
from semantic_db.text.terminal import harmless
from semantic_db.values.kets import Value, slice_kets
from semantic_db.values.numbers import fixed_form
from semantic_db.values.printing import show_coefficient, start_of

ROWS_SHOWN = 50
_CHARACTERS_IN_A_CELL = 300
# Without these classes, Jupyter typesets whatever stands between two dollar signs.
_FRAME = '<div class="tex2jax_ignore mathjax_ignore">{}</div>'
_WORDS, _NUMBERS = "text-align:left;white-space:pre-wrap", "text-align:right"


def table_html(table: Table) -> str:
    numeric = [isinstance(cell, int | float) for cell in (table.rows or [table.headings])[0]]
    rows = islice(zip(*shown_columns(table), strict=True), len(table.rows))
    return _element(table.headings, rows, len(table.rows), numeric)


def matches_html(matches: Sequence[Match], shown: Sequence[str]) -> str:
    has_reasons = any(match.why for match in matches)

    def row(rank: int, match: Match) -> list[str]:
        lists = [*(match.shown.get(op, ()) for op in shown), *[match.why] * has_reasons]
        return [str(rank), match.name, fixed_form(match.score, 3), *map(", ".join, lists)]

    headings = ["rank", "name", "score", *shown, *["why"] * has_reasons]
    numeric = [at in (0, 2) for at in range(len(headings))]
    return _element(headings, starmap(row, enumerate(matches, 1)), len(matches), numeric)


def value_html(value: Value) -> str:
    total = sum(len(kets) or 1 for kets in value)
    if total <= 1:
        return _FRAME.format(f"<pre>{escape(start_of(value))}</pre>")
    first = 0 if len(value) > 1 else 1
    headings, numeric = ("position", "label", "coefficient"), (True, False, True)
    rows = (row[first:] for row in _value_rows(value))
    return _element(headings[first:], rows, total, numeric[first:])


def _element(
    headings: Sequence[str], rows: Iterable[Sequence[str]], total: int, numeric: Sequence[bool]
) -> str:
    """The first rows, of `total`. `numeric` says which columns line up on the right."""

    def line(tag: str, row: Sequence[str]) -> str:
        cells = (
            f'<{tag} style="{_NUMBERS if is_number else _WORDS}">{_clipped(text)}</{tag}>'
            for text, is_number in zip(row, numeric, strict=True)
        )
        return f"<tr>{''.join(cells)}</tr>"

    body = "\n".join(line("td", row) for row in islice(rows, ROWS_SHOWN))
    table = f"<table><thead>{line('th', headings)}</thead>\n<tbody>{body}</tbody></table>"
    note = f"<p>the first {ROWS_SHOWN} of {total:,} rows</p>" if total > ROWS_SHOWN else ""
    return _FRAME.format(table + note)


def _value_rows(value: Value) -> Iterator[tuple[str, str, str]]:
    for position, kets in enumerate(value, 1):
        if not kets:
            yield str(position), "", ""
        for label, coefficient in slice_kets(kets, 0, ROWS_SHOWN).items():
            yield str(position), label, show_coefficient(coefficient)


def _clipped(text: str) -> str:
    more = " ..." if len(text) > _CHARACTERS_IN_A_CELL else ""
    return escape(harmless(text[:_CHARACTERS_IN_A_CELL])) + more
