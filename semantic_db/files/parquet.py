"""Parquet. Labels go between Arrow's buffers and the store with no strings made."""

import json
from collections.abc import Callable, Iterator
from itertools import chain, islice
from pathlib import Path
from struct import unpack
from typing import Any
from urllib.parse import unquote

import numpy as np
from numpy.typing import NDArray

from semantic_db import progress
from semantic_db.errors import FileError
from semantic_db.files.cells import Record, flattened, text_of
from semantic_db.files.facts import facts_to_save
from semantic_db.files.formats import Reading, Writing, require
from semantic_db.files.streams import parts_in, too_compressed
from semantic_db.files.table_layout import SAMPLE
from semantic_db.files.table_writers import FACT_HEADER
from semantic_db.files.tables import Source, TableImport, learn_records
from semantic_db.kernels.arrays import Floats, Ints, balanced_blocks, in_parallel, made_ahead
from semantic_db.kernels.labels import Spans
from semantic_db.limits import most_expanded

arrow = require("pyarrow", "parquet", "reading or writing Parquet")
parquet = require("pyarrow.parquet", "parquet", "reading or writing Parquet")

_ROWS_AT_ONCE = 1 << 17
_BYTES_PER_FACT = 24
# The folder that Hive and Spark make for rows with no value to be parted by.
_NO_PARTITION = "__HIVE_DEFAULT_PARTITION__"


def read(reading: Reading) -> None:
    try:
        _read(Source.of(reading), _parts(reading))
    except MemoryError:
        raise
    except (arrow.ArrowException, OSError, ValueError, OverflowError) as failure:
        cause = " ".join(str(failure).split())
        raise FileError(f"cannot read {reading.name} as Parquet: {cause}") from None


def _parts(reading: Reading) -> "list[_Part]":
    if not reading.path.is_dir():
        return [_Part(reading.name, reading.path, {})]
    parts = []
    for path in parts_in(reading.path):
        inner = path.relative_to(reading.path)
        folders = (unquote(name).partition("=") for name in inner.parts[:-1])
        cells = {key: "" if cell == _NO_PARTITION else cell for key, sign, cell in folders if sign}
        parts.append(_Part(str(Path(reading.name, inner)), path, cells))
    return parts


def _read(source: Source, parts: "list[_Part]") -> None:
    names = list(dict.fromkeys(name for part in parts for name in part.names))
    lost = [name for part in parts for name in part.lost]
    if lost and source.options.key is None and not source.options.is_edge_list:
        cause = f"the parts do not hold the index {lost[0]}, which would be the subject"
        raise FileError(f"{source.name}: {cause}; choose a column with {source.spell('key')}")
    rows = (row for part in parts for row in part.rows(names))
    if any(part.is_nested for part in parts):
        learn_records(source, lambda: _records(parts, names))
        return
    layout = source.layout(names, [list(map(text_of, row)) for row in islice(rows, SAMPLE)])
    # These columns repeat themselves, so each distinct text is read once.
    repeating = [names[at] for at in (layout.subject, layout.operator) if at is not None]
    count = sum(part.metadata.num_rows for part in parts)
    table = TableImport(source, layout, size=_BYTES_PER_FACT * count)

    def blocks() -> Iterator[tuple[dict[int, Spans], Ints, Floats | None]]:
        done = 0
        for columns in (x for part in parts for x in part.batches(names, _ROWS_AT_ONCE, repeating)):
            numbers = np.arange(done + 1, (done := done + len(columns[0])) + 1)
            yield table.converted(columns, _spans, _numbers, numbers)

    with progress.task(f"reading {source.name}", count) as task:
        for block in made_ahead(blocks()):
            table.add(*block)
            task.advance(len(block[1]))
    table.learn()


def _records(parts: "list[_Part]", names: list[str]) -> Iterator[tuple[int, Record]]:
    rows = chain.from_iterable(part.rows(names) for part in parts)
    return enumerate((flattened(zip(names, row, strict=True)) for row in rows), 1)


class _Part:
    """One file. `shared` has the cells that its folders' names give all its rows."""

    def __init__(self, name: str, path: Path, shared: dict[str, str]) -> None:
        self._path, self._shared = path, shared
        try:
            with self._opened() as file:
                self.metadata, schema = file.metadata, file.schema_arrow
        except arrow.ArrowInvalid as failure:
            raise FileError(f"cannot read {name} as Parquet: {failure}") from None
        self._schema = schema
        groups = map(self.metadata.row_group, range(self.metadata.num_row_groups))
        self._chunks = [group.column(at) for group in groups for at in range(group.num_columns)]
        # A run of equal cells takes a few bytes however long it is, so each cell counts as one.
        size = sum(max(each.total_uncompressed_size, each.num_values) for each in self._chunks)
        if size > (most := most_expanded(path.stat().st_size)):
            raise too_compressed(name, most, "write it as CSV and load that")
        if len(set(schema.names)) < len(schema.names):
            raise FileError(f"{name}: two columns have the same name")
        self._intervals = {x.path for x in self.metadata.schema if x.converted_type == "INTERVAL"}
        self.is_nested = any(arrow.types.is_nested(field.type) for field in schema)
        # pandas stores its index last, or as a range, though it is the first column.
        index = json.loads((self.metadata.metadata or {}).get(b"pandas", "{}"))
        levels = index.get("index_columns", [])
        ranges = {str(x["name"]): x for x in levels if isinstance(x, dict) and x["name"]}
        # Each part of a frame has the range of the whole, which says nothing of its own rows.
        self._ranges = {
            name: own
            for name, x in ranges.items()
            if len(own := range(x["start"], x["stop"], x["step"])) == self.metadata.num_rows
        }
        self.lost = list(ranges.keys() - self._ranges.keys())
        stored = [each for each in levels if each in schema.names]
        row_numbers = [x for x in stored if x[:7] == "__index" and schema.field(x).type == "int64"]
        every = dict.fromkeys([*self._ranges, *stored, *schema.names, *shared])
        self.names = [each for each in every if each not in row_numbers]

    def batches(self, names: list[str], size: int, repeating: list[str]) -> Iterator[list[Any]]:
        """Each is a list of these columns."""
        # Arrow cannot make a dictionary of the encodings that DuckDB may choose.
        odd = {x.path_in_schema for x in self._chunks if "DELTA" in "".join(x.encodings)}
        stored = [name for name in names if name in self._schema.names]
        coded, done = [name for name in repeating if name in stored and name not in odd], 0
        with self._opened(coded) as file:
            for batch in file.iter_batches(size, columns=stored):
                yield [self._column(name, batch, done) for name in names]
                done += len(batch)

    def rows(self, names: list[str]) -> Iterator[tuple[Any, ...]]:
        for columns in self.batches(names, SAMPLE, []):
            yield from zip(*map(_values_of, columns), strict=True)

    def _opened(self, coded: list[str] | None = None) -> Any:
        return parquet.ParquetFile(self._path, read_dictionary=coded, pre_buffer=False)

    def _column(self, name: str, batch: Any, done: int) -> Any:
        if name in self._intervals:
            return arrow.array(list(map(_interval, batch.column(name).to_pylist())), "string")
        if name in batch.schema.names:
            return _with_periods(batch.column(name), batch.schema.field(name))
        if index := self._ranges.get(name):
            return _array(np.arange(done, done + len(batch)) * index.step + index.start)
        return arrow.repeat(self._shared.get(name, ""), len(batch))


def _interval(stored: bytes | None) -> str | None:
    """In ISO form. Arrow gives the bytes of its months, days and milliseconds."""
    if stored is None:
        return None
    months, days, milliseconds = unpack("<3I", stored)
    return f"P{months}M{days}DT{text_of(milliseconds / 1000)}S"


def _with_periods(column: Any, field: Any) -> Any:
    """pandas stores a period, such as a month, as a count of them."""
    notes = field.metadata or {}
    if notes.get(b"ARROW:extension:name") == b"pandas.period":
        frequency = json.loads(notes[b"ARROW:extension:metadata"])["freq"]
    elif getattr(column.type, "extension_name", None) == "pandas.period":
        column, frequency = column.storage, column.type.freq
    else:
        return column
    pandas = require("pandas", "frames", f"reading the periods in the column {field.name}")
    counts = column.to_pylist()
    texts = {x: str(pandas.Period(ordinal=x, freq=frequency)) for x in {*counts} - {None}}
    return arrow.array(list(map(texts.get, counts)), "string")


def _values_of(column: Any) -> list[Any]:
    convert = _converter(column.type)
    return [None if each is None else convert(each) for each in column.to_pylist()]


def _converter(kind: Any) -> Callable[[Any], Any]:
    """What makes a map a dict, and keeps a short float from gaining digits, at any depth."""

    def inner(kind: Any) -> Callable[[Any], Any]:
        convert = _converter(kind)
        return lambda value: None if value is None else convert(value)

    if arrow.types.is_map(kind):
        key, item = inner(kind.key_type), inner(kind.item_type)
        return lambda pairs: {text_of(key(a)): item(b) for a, b in pairs}
    if arrow.types.is_struct(kind):
        members = {field.name: inner(field.type) for field in kind}
        return lambda value: {name: members[name](each) for name, each in value.items()}
    if arrow.types.is_dictionary(kind):
        return _converter(kind.value_type)
    if hasattr(kind, "value_type"):
        element = inner(kind.value_type)
        return lambda values: list(map(element, values))
    short = {"float": np.float32, "halffloat": np.float16}.get(str(kind))
    return (lambda value: float(str(short(value)))) if short else (lambda value: value)


def _numbers(column: Any) -> Floats | None:
    """The column as doubles, if that is how it is stored."""
    if str(column.type) != "double" or column.null_count:
        return None
    return _values(column, "f8")


def _values(column: Any, kind: str) -> NDArray[Any]:
    """Arrow's own `to_numpy` would import pandas."""
    return np.frombuffer(column.buffers()[1], kind)[column.offset : column.offset + len(column)]


def _array(values: NDArray[Any]) -> Any:
    """And so would its `array`."""
    buffers = [None, arrow.py_buffer(np.ascontiguousarray(values))]
    return arrow.Array.from_buffers(arrow.from_numpy_dtype(values.dtype), len(values), buffers)


def _spans(column: Any) -> Spans:
    kind = str(column.type)
    if kind.startswith("dictionary") and "indices=int32" in kind and not column.null_count:
        return _spans(column.dictionary)[_values(column.indices, "i4")]
    if kind.startswith(("int", "uint", "dictionary<values=string", "string_view")):
        column, kind = column.cast("string"), "string"
    if kind not in ("string", "large_string"):
        return Spans.of(map(text_of, _values_of(column)))
    if column.null_count:
        column = column.fill_null("")
    _, bounds, data = column.buffers()
    offsets: Ints = np.frombuffer(bounds, "i4" if kind == "string" else "i8")
    offsets = offsets[column.offset : column.offset + len(column) + 1]
    text = np.frombuffer(data or b"\0", np.uint8)
    # Nothing has yet checked that the file's text is UTF-8.
    column.validate(full=True)
    return Spans(text, offsets[:-1].copy(), np.diff(offsets))


def write(writing: Writing) -> None:
    texts, codes = arrow.large_string(), arrow.dictionary(arrow.int32(), arrow.large_string())
    schema = arrow.schema(zip(FACT_HEADER, (codes, codes, texts, arrow.float64()), strict=True))
    facts = facts_to_save(writing)
    labels, ops = _strings(facts.labels.spans()), _strings(Spans.of(facts.ops.texts))

    def group(rules: slice) -> Any:
        rows = facts.rows[rules]
        own = np.arange(len(rows), dtype=np.int32).repeat(rows.lengths())
        columns = (
            arrow.DictionaryArray.from_arrays(
                _array(own), labels.take(_array(facts.holders[rules])), safe=False
            ),
            arrow.DictionaryArray.from_arrays(
                _array(facts.ops.codes[rules].astype(np.int32)[own]), ops, safe=False
            ),
            labels.take(_array(rows.ids)),
            _array(rows.weights().astype(np.float64, copy=False)),
        )
        return arrow.Table.from_arrays(columns, schema=schema)

    # Without Arrow's own schema, other programs see plain columns of text.
    settings = {"store_schema": False, "write_statistics": False}
    coded = [name for name in FACT_HEADER if name != "object"]
    with parquet.ParquetWriter(writing.file, schema, use_dictionary=coded, **settings) as writer:
        for table in in_parallel(group, balanced_blocks(facts.rows.offsets, _ROWS_AT_ONCE)):
            writer.write_table(table)


def _strings(texts: Spans) -> Any:
    """They must lie end to end."""
    offsets = np.append(texts.starts, texts.starts[-1:] + texts.lengths[-1:]).astype(np.int64)
    bounds = arrow.py_buffer(offsets if len(texts) else np.zeros(1, np.int64))
    return arrow.LargeStringArray.from_buffers(len(texts), bounds, arrow.py_buffer(texts.buffer))
