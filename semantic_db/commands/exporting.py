"""The command that writes a result for other programs."""

from semantic_db.commands.registry import Argument, command, unless_naming
from semantic_db.commands.session import Session
from semantic_db.errors import EvaluationError
from semantic_db.files.results import write_result
from semantic_db.files.table_writers import EXTENSIONS
from semantic_db.results.records import table_records, value_records
from semantic_db.text.escapes import on_one_line
from semantic_db.text.plurals import counted


@command("export FILE", gives_way=unless_naming(*EXTENSIONS))
def export(session: Session, file: Argument) -> None:
    """Write the last result or table as .csv, .tsv, .jsonl or .parquet.

    sa: age |Ada> => |36>
    sa: table[name, age] |Ada>
    sa: export ages.csv
    """
    value, table = session.last_value, session.last_table
    if not any(value):
        raise EvaluationError("there is nothing to export: the last query, if any, gave |>")
    records = table_records(table) if table else value_records(value)
    if write_result(session.files, file.text, records) and session.output.interactive:
        rows = len(table.rows) if table else sum(map(len, value))
        session.output.note(on_one_line(f"wrote {counted(rows, 'row')} to {file.text}"))


@command("export", gives_way=unless_naming(*EXTENSIONS))
def missing_file(session: Session) -> None:
    raise EvaluationError("this command needs a file name after it, as in export result.csv")
