"""pandas and polars frames, in the layouts that tables in files have."""

import sys
from typing import Any

import numpy as np

from semantic_db.errors import EvaluationError
from semantic_db.evaluator.machine import Machine
from semantic_db.files.cells import checked_operator, flattened, label_of
from semantic_db.files.facts import Coded, Operators, facts_to_convert
from semantic_db.files.formats import require
from semantic_db.files.options import ReadOptions
from semantic_db.files.table_layout import SAMPLE
from semantic_db.files.table_writers import FACT_HEADER
from semantic_db.files.tables import Source, TableImport, learn_records
from semantic_db.kernels.arrays import Floats, first_mentions
from semantic_db.kernels.labels import Spans

_NESTED = (dict, list, tuple, set, frozenset, np.ndarray)


class _PandasColumn:
    def __init__(self, series: Any) -> None:
        self.series = series
        self.name = label_of(series.name)

    def is_nested(self) -> bool:
        if self.series.dtype.kind != "O" or self.series.dtype == "string":
            return False
        return any(issubclass(kind, _NESTED) for kind in set(map(type, self.series.tolist())))

    def numbers(self) -> Floats | None:
        # A shorter float goes by way of its digits.
        if self.series.dtype.kind not in "iuf" or self.series.dtype.itemsize < 8:
            return None
        return np.asarray(self.series.to_numpy(np.float64, na_value=np.nan))

    def labels(self) -> Spans:
        # Among objects of mixed types, True would be taken for 1.
        series = self.series.map(label_of) if self.series.dtype == object else self.series
        codes, values = series.factorize()
        values = values.to_numpy() if values.dtype.kind == "f" else values.tolist()
        # The code of a missing value is -1.
        return Spans.of([*map(label_of, values), ""])[codes]


class _PolarsColumn:
    def __init__(self, series: Any) -> None:
        self.series = series
        self.name: str = series.name

    def is_nested(self) -> bool:
        return bool(self.series.dtype.is_nested() or str(self.series.dtype) == "Object")

    def numbers(self) -> Floats | None:
        is_exact = self.series.dtype.is_integer() or str(self.series.dtype) == "Float64"
        return self.series.cast(float).to_numpy() if is_exact else None

    def labels(self) -> Spans:
        if self.series.null_count() == len(self.series):
            return Spans.of([""])[np.zeros(len(self.series), np.int32)]
        polars = sys.modules["polars"]
        if self.series.dtype == polars.String:
            # Hashing text is quicker than sorting it.
            numbered = self.series.cast(polars.Categorical).to_physical() + 1
        else:
            numbered = self.series.rank("dense")
        codes = numbered.fill_null(0).to_numpy().astype(np.int64)
        positions = np.zeros(codes.max() + 1, np.int64)
        firsts = np.arange(len(codes))[first_mentions(codes, len(positions))]
        positions[codes[firsts]] = np.arange(len(firsts))
        values = self.series.gather(firsts)
        # As a Python float, a 32-bit 0.1 would gain digits.
        values = values.to_numpy() if values.dtype.is_float() else values.to_list()
        return Spans.of(map(label_of, values))[positions[codes]]


def learn_frame(machine: Machine, frame: Any, options: ReadOptions) -> None:
    columns = _columns(frame)
    if len(columns) < 2:
        raise EvaluationError("a frame needs two columns or more")
    header = [column.name for column in columns]
    if options.edges is not None:
        checked_operator(options.edges)
    source = Source(machine, "the frame", options, has_lines=False)
    if any(column.is_nested() for column in columns):
        rows = zip(*(map(_plain, column.series.to_list()) for column in columns), strict=True)
        records = [flattened(zip(header, row, strict=True)) for row in rows]
        learn_records(source, lambda: enumerate(records, 1))
        return
    sample = [type(column)(column.series.head(SAMPLE)).labels().texts() for column in columns]
    is_unnamed = options.edges is not None and header == list(map(str, range(len(header))))
    layout = source.layout(None if is_unnamed else header, list(zip(*sample, strict=True)))
    if layout.weight is not None and layout.weight >= len(columns):
        layout.weight = None
    table = TableImport(source, layout)
    kind = type(columns[0])
    table.add(*table.converted(columns, kind.labels, kind.numbers, np.arange(len(frame)) + 1))
    table.learn()


def to_pandas(machine: Machine, ops: Operators) -> Any:
    pandas = require("pandas", "frames", "making a pandas frame")
    texts, coefficients = _fact_columns(machine, ops)
    columns = [pandas.Series(each.texts, dtype=str).array.take(each.codes) for each in texts]
    return pandas.DataFrame(dict(zip(FACT_HEADER, [*columns, coefficients], strict=True)))


def to_polars(machine: Machine, ops: Operators) -> Any:
    polars = require("polars", "frames", "making a polars frame")
    texts, coefficients = _fact_columns(machine, ops)
    columns = [polars.Series(each.texts, dtype=polars.String).gather(each.codes) for each in texts]
    return polars.DataFrame(dict(zip(FACT_HEADER, [*columns, coefficients], strict=True)))


def _fact_columns(machine: Machine, ops: Operators) -> tuple[list[Coded], Floats]:
    facts = facts_to_convert(machine, ops, "a frame")
    texts = [facts.coded(facts.subjects), facts.operators, facts.coded(facts.objects)]
    return texts, facts.coefficients


def _columns(frame: Any) -> list[_PandasColumn] | list[_PolarsColumn]:
    # Whoever has a frame has imported its library.
    pandas, polars = sys.modules.get("pandas"), sys.modules.get("polars")
    if polars and isinstance(frame, polars.DataFrame):
        return list(map(_PolarsColumn, frame.get_columns()))
    if not pandas or not isinstance(frame, pandas.DataFrame):
        raise EvaluationError(f"expected a pandas or polars DataFrame, not {type(frame).__name__}")
    levels = map(frame.index.get_level_values, range(frame.index.nlevels))
    # An index of whole numbers with no name only numbers the rows.
    index = [each.to_series() for each in levels if each.name or each.dtype.kind not in "iu"]
    return list(map(_PandasColumn, index + [series for _, series in frame.items()]))


def _plain(value: object) -> object:
    """A cell as labels, in lists and dicts."""
    if isinstance(value, dict):
        return {key: _plain(each) for key, each in value.items()}
    if isinstance(value, set | frozenset):
        return sorted(map(label_of, value))
    return list(map(_plain, value)) if isinstance(value, _NESTED) else label_of(value)
