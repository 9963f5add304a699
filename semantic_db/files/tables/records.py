"""Rows whose cells may be lists or objects, as JSON Lines and Parquet have, made flat."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import islice
from typing import Any

from semantic_db.files.tables import plain_number
from semantic_db.files.tables.importing import Source, TableImport
from semantic_db.files.tables.layout import SAMPLE, Layout, header_layout, is_heading
from semantic_db.kernels.arrays import BLOCK

# The texts of each key.
Record = Mapping[str, list[str]]


def flattened(members: Iterable[tuple[str, Any]]) -> Record:
    """A list gives its key several texts, and `b` inside `a` has the key `a.b`."""
    record: dict[str, list[str]] = {}

    def add(key: str, value: Any) -> None:
        if isinstance(value, dict):
            for inner, each in value.items():
                add(f"{key}.{inner}", each)
        elif isinstance(value, list | tuple) and value:
            for each in value:
                add(key, each)
        else:
            record.setdefault(key, []).extend([] if value == [] else [text_of(value)])

    for key, value in members:
        add(key, value)
    return record


def text_of(value: Any) -> str:
    if isinstance(value, str):
        return value
    if value is None or value != value:
        return ""
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, bytes):
        return value.decode(errors="backslashreplace")
    return str(plain_number(value))


def learn_records(
    source: Source, keys: Sequence[str], records: Iterable[tuple[int, Record]]
) -> None:
    """Learn records, each with its line. `keys` are all that they have, in order."""
    remaining = iter(records)
    block = list(islice(remaining, SAMPLE))
    sample = [["".join(record.get(key, [])[:1]) for key in keys] for _, record in block]
    if len(keys) < 2:
        raise source.fault(block[0][0] if block else 1, "a table needs two columns or more")
    layout = header_layout(keys, sample, source.options.edges, source.edges_option)
    if layout.width > len(keys):
        raise source.fault(block[0][0] if block else 1, "this row has no target")
    if layout.is_wide and not is_heading(subject := keys[layout.subject]):
        layout.notes.append(f"the subjects are the values of the first key, '{subject}'")
    table = TableImport(source, layout)
    while block:
        lines, rows = [], []
        for line, record in block:
            cells = [record.get(key, [""]) for key in keys]
            if any(len(cells[p]) > 1 for p in layout.columns if p not in layout.objects):
                raise source.fault(line, "only objects can be given as a list")
            for row in _rows(cells, layout):
                lines.append(line)
                rows.append(row)
        table.add_rows(rows, lines)
        block = list(islice(remaining, BLOCK))
    table.learn()


def _rows(cells: list[list[str]], layout: Layout) -> Iterator[list[str]]:
    """One row for each item of the longest list of objects."""
    for item in range(max(len(cells[place]) for place in layout.objects)):
        yield [
            "".join(texts[item : item + 1] if place in layout.objects else texts[:1])
            for place, texts in enumerate(cells)
        ]
