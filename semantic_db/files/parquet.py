"""Reading Parquet. Labels go from Arrow's buffers into the store with no strings made."""

import json
from collections.abc import Iterator
from itertools import chain, islice
from typing import Any

import numpy as np
from numpy.typing import NDArray

from semantic_db import progress
from semantic_db.errors import FileError
from semantic_db.files.cells import Record, flattened, text_of
from semantic_db.files.formats import Reading, require
from semantic_db.files.streams import size_of, too_compressed
from semantic_db.files.table_layout import SAMPLE
from semantic_db.files.tables import Source, TableImport, learn_records
from semantic_db.kernels.arrays import Floats, Ints
from semantic_db.kernels.labels import SLACK, Spans
from semantic_db.limits import most_expanded

_ROWS_AT_ONCE = 1 << 20


def read(reading: Reading) -> None:
    arrow = require("pyarrow", "parquet", "reading Parquet")
    parquet = require("pyarrow.parquet", "parquet", "reading Parquet")
    try:
        _read(reading, arrow, parquet)
    except MemoryError:
        raise
    except (arrow.ArrowException, OSError, ValueError, OverflowError) as failure:
        cause = " ".join(str(failure).split())
        raise FileError(f"cannot read {reading.name} as Parquet: {cause}") from None


def _read(reading: Reading, arrow: Any, parquet: Any) -> None:
    source, file = Source.of(reading), parquet.ParquetFile(reading.file)
    _check_expansion(reading, file.metadata)
    names = _column_names(file.schema_arrow)
    if any(arrow.types.is_nested(field.type) for field in file.schema_arrow):
        learn_records(source, lambda: _records(file, names))
        return
    if len(set(names)) < len(names):
        raise FileError(f"{reading.name}: two columns have the same name")
    sample = [
        row
        for batch in islice(file.iter_batches(SAMPLE, columns=names), 1)
        for row in zip(*(map(text_of, each.to_pylist()) for each in batch.columns), strict=True)
    ]
    layout = source.layout(names, sample)
    # These columns repeat themselves, so each distinct text is read once.
    repeating = [names[p] for p in (layout.subject, layout.operator) if p is not None]
    file = parquet.ParquetFile(reading.file, metadata=file.metadata, read_dictionary=repeating)
    table, done = TableImport(source, layout), 0
    with progress.task(f"reading {reading.name}", file.metadata.num_rows) as task:
        for batch in file.iter_batches(_ROWS_AT_ONCE, columns=names):
            table.add_typed(batch.columns, _spans, _numbers, np.arange(len(batch)) + done + 1)
            done += len(batch)
            task.advance(len(batch))
    table.learn()


def _check_expansion(reading: Reading, metadata: Any) -> None:
    """A run of equal cells takes a few bytes however long it is, so each cell counts as one."""
    groups = map(metadata.row_group, range(metadata.num_row_groups))
    chunks = (group.column(at) for group in groups for at in range(group.num_columns))
    size = sum(max(chunk.total_uncompressed_size, chunk.num_values) for chunk in chunks)
    if size > (most := most_expanded(size_of(reading.file))):
        raise too_compressed(reading.name, most, "write it as CSV and load that")


def _column_names(schema: Any) -> list[str]:
    """pandas stores its index last, though it is the first column, or else only row numbers."""
    stored = json.loads((schema.metadata or {}).get(b"pandas", "{}")).get("index_columns", [])
    index = [name for name in stored if name in schema.names]
    kept = [n for n in index if not (n.startswith("__index") and schema.field(n).type == "int64")]
    return kept + [name for name in schema.names if name not in index]


def _records(file: Any, names: list[str]) -> Iterator[tuple[int, Record]]:
    batches = file.iter_batches(columns=names)
    rows = chain.from_iterable(batch.to_pylist() for batch in batches)
    return enumerate((flattened(row.items()) for row in rows), 1)


def _numbers(column: Any) -> Floats | None:
    """The column as doubles, if that is how it is stored."""
    if str(column.type) != "double" or column.null_count:
        return None
    return _values(column, "f8")


def _values(column: Any, kind: str) -> NDArray[Any]:
    """Arrow's own `to_numpy` would import pandas."""
    return np.frombuffer(column.buffers()[1], kind)[column.offset : column.offset + len(column)]


def _spans(column: Any) -> Spans:
    kind = str(column.type)
    if kind.startswith("dictionary") and "indices=int32" in kind and not column.null_count:
        return _spans(column.dictionary)[_values(column.indices, "i4")]
    if kind.startswith(("int", "uint", "dictionary<values=string", "string_view")):
        column, kind = column.cast("string"), "string"
    if kind not in ("string", "large_string"):
        return Spans.of(map(text_of, column.to_pylist()))
    if column.null_count:
        column = column.fill_null("")
    _, bounds, data = column.buffers()
    offsets: Ints = np.frombuffer(bounds, "i4" if kind == "string" else "i8")
    offsets = offsets[column.offset : column.offset + len(column) + 1]
    text = np.concatenate((np.frombuffer(data or b"", np.uint8), np.zeros(SLACK, np.uint8)))
    # Nothing has yet checked that the file's text is UTF-8.
    column.validate(full=True)
    return Spans(text, offsets[:-1].copy(), np.diff(offsets))
