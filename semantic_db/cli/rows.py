"""`--json` and `--csv`: answers as rows for another program."""

import json
import sys

from semantic_db.files.streams import standard_output
from semantic_db.files.table_writers import distinct, write_rows
from semantic_db.output import Output
from semantic_db.results import Result
from semantic_db.results.records import Records, table_records, value_records
from semantic_db.results.tables import Table
from semantic_db.values.kets import Value


def print_csv(records: Records) -> None:
    with standard_output(is_text=True) as file:
        write_rows(".csv", file, *records)


def print_json(records: Records) -> None:
    """One array, on one line."""
    header = distinct(records.header)
    rows = [dict(zip(header, row, strict=True)) for row in records.rows]
    sys.stdout.write(f"{json.dumps(rows)}\n")


class RowsOutput(Output):
    """Standard output has only the answers. Whatever else is printed goes to standard error."""

    def __init__(self, is_json: bool) -> None:
        self._print_rows = print_json if is_json else print_csv
        # It is not shown yet, since it may be the answer.
        self._table: Table | None = None

    def print_answer(self, value: Value, table: Table | None) -> None:
        self._show_table(unless=table)
        self._print_rows(table_records(table) if table else value_records(value))

    def print(self, text: str = "") -> None:
        self.message(text)

    def show(self, result: Result) -> None:
        self._show_table()
        if isinstance(result, Table):
            self._table = result
        else:
            super().show(result)

    def _show_table(self, unless: Table | None = None) -> None:
        table, self._table = self._table, None
        if table is not None and table is not unless:
            super().show(table)
