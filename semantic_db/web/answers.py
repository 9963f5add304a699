"""What a query printed, kept as values for a page to show."""

import re
from itertools import islice
from typing import NamedTuple

from semantic_db import limits
from semantic_db.commands.session import RECEIPTS
from semantic_db.errors import EvaluationError, SemanticDBError
from semantic_db.output import Output
from semantic_db.results import Result
from semantic_db.results.pictures import BarChart, Bars, chart_of
from semantic_db.results.records import Records, table_records, value_records
from semantic_db.results.tables import Table
from semantic_db.values.kets import Value

_MOST_PARTS = 200
_MOST_CHARACTERS = 200_000
# Where a warning arose: in what was typed, or in the workers' own snapshot.
_PLACE = re.compile(r"(?:<query>:(\d+):(\d+)|.*?\.swb:\d+:\d+): ")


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
        self._has_shown = False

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
        has_shown, self._has_shown = self._has_shown, False
        if table is None and not (has_shown and value in RECEIPTS):
            (header, rows), own = value_records(value), self._part(total := sum(map(len, value)))
            self._add(Rows(Records(header, list(islice(rows, own.start, own.stop))), total))

    def show(self, result: Result) -> None:
        if isinstance(result, Table):
            part = result._replace(rows=result.rows[self._part(len(result.rows))], left_out=())
            header, rows = table_records(part)
            self._add(Rows(Records(header, list(rows)), len(result.rows), part))
        elif isinstance(result, Bars) and result.terms:
            self._add(chart_of(dict(result.terms)))
        elif isinstance(result, BarChart):
            self._add(result)
        else:
            super().show(result)
        self._has_shown = True

    def warning(self, text: str) -> None:
        if place := _PLACE.match(text):
            where = f"line {place[1]}, column {place[2]}" if place[1] else "in a stored rule"
            text = f"{where}: {text[place.end() :]}"
        super().warning(text)

    def message(self, text: str) -> None:
        self._add(Remark(text))

    def _part(self, total: int) -> slice:
        """An answer of one page stays while the pages of another are turned."""
        return slice(0, total) if total <= self._rows.stop - self._rows.start else self._rows

    def _add(self, part: Part) -> None:
        if len(self.parts) >= _MOST_PARTS:
            raise EvaluationError(f"stopped after {_MOST_PARTS} answers and notes")
        self.parts.append(part)
