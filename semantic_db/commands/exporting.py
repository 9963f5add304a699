"""The command that writes a result for other programs."""

from semantic_db.commands.registry import Argument, command, unless_naming
from semantic_db.commands.session import Session
from semantic_db.errors import EvaluationError
from semantic_db.files.table_writers import EXTENSIONS
from semantic_db.text.escapes import on_one_line
from semantic_db.text.plurals import counted


@command("export FILE", gives_way=unless_naming(*EXTENSIONS))
def export(session: Session, file: Argument) -> None:
    """Write the last result or table as .csv, .tsv, .jsonl or .parquet.

    sa: age |Ada> => |36>
    sa: table[name, age] |Ada>
    sa: export ages.csv
    """
    from semantic_db.files.results import result_of, write_result
    from semantic_db.operators.tables import table_behind

    value = session.last_value
    if not any(value):
        raise EvaluationError("there is nothing to export: the last query, if any, gave |>")
    if write_result(session.files, file.text, result_of(value)) and session.output.interactive:
        table = table_behind(value)
        rows = len(table.rows) if table else sum(map(len, value))
        session.output.note(on_one_line(f"wrote {counted(rows, 'row')} to {file.text}"))


@command("export", gives_way=unless_naming(*EXTENSIONS))
def missing_file(session: Session) -> None:
    raise EvaluationError("this command needs a file name after it, as in export result.csv")
