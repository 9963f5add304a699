"""What a query printed, kept as values for a page to show."""

from itertools import islice
from typing import NamedTuple

from semantic_db import limits
from semantic_db.errors import EvaluationError, SemanticDBError
from semantic_db.output import Output
from semantic_db.results import Result
from semantic_db.results.pictures import BarChart, Bars, chart_of
from semantic_db.results.records import Records, table_records, value_records
from semantic_db.results.tables import Table
from semantic_db.values.kets import Value

_MOST_PARTS = 200
_MOST_CHARACTERS = 200_000


class Printed(NamedTuple):
    lines: list[str]


class Remark(NamedTuple):
    text: str


class Rows(NamedTuple):
    """Some of the `total` rows of a value, or of a table, whose cells may be values."""

    records: Records
    total: int
    table: Table | None = None


Part = Printed | Remark | Rows | BarChart | SemanticDBError


class Collector(Output):
    # Hints are not rationed, so a query's answer does not depend on those before it.
    interactive = True

    def __init__(self, rows: slice) -> None:
        self.parts: list[Part] = []
        self._rows, self._characters = rows, 0

    @staticmethod
    def too_large() -> EvaluationError:
        size = limits.MAX_ANSWER_BYTES >> 20
        return EvaluationError(f"the answer is over {size} MB; ask for less, as with select[1,100]")

    def print(self, text: str = "") -> None:
        if not (self.parts and isinstance(last := self.parts[-1], Printed)):
            self._add(last := Printed([]))
        last.lines.append(text[: _MOST_CHARACTERS - self._characters])
        self._characters += len(text) + 1
        if self._characters >= _MOST_CHARACTERS:
            raise EvaluationError(f"stopped after printing {_MOST_CHARACTERS:,} characters")

    def print_answer(self, value: Value, table: Table | None) -> None:
        if table is None:
            header, rows = value_records(value)
            chosen = list(islice(rows, self._rows.start, self._rows.stop))
            self._add(Rows(Records(header, chosen), sum(map(len, value))))

    def show(self, result: Result) -> None:
        if isinstance(result, Table):
            part = result._replace(rows=result.rows[self._rows], left_out=())
            header, rows = table_records(part)
            self._add(Rows(Records(header, list(rows)), len(result.rows), part))
        elif isinstance(result, Bars) and result.terms:
            self._add(chart_of(dict(result.terms)))
        elif isinstance(result, BarChart):
            self._add(result)
        else:
            super().show(result)

    def message(self, text: str) -> None:
        self._add(Remark(text))

    def _add(self, part: Part) -> None:
        if len(self.parts) >= _MOST_PARTS:
            raise EvaluationError(f"stopped after {_MOST_PARTS} answers and notes")
        self.parts.append(part)
