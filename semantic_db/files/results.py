"""Writing a result for other programs, as a table."""

from pathlib import Path

from semantic_db.errors import FileError
from semantic_db.files.formats import Format
from semantic_db.files.table_writers import EXTENSIONS, distinct, write_rows
from semantic_db.files.workspace import FileManager
from semantic_db.results.records import Records


def check_result_name(name: str) -> None:
    if Format.of(Path(name)).extension not in EXTENSIONS:
        raise FileError(
            f"cannot write a result as {name}: name a file that ends in one of "
            f"{', '.join(EXTENSIONS)}"
        )


def write_result(files: FileManager, name: str, records: Records) -> bool:
    """Says whether it was written: at a terminal, the user may decline to replace a file."""
    check_result_name(name)
    header, rows = distinct(records.header), records.rows
    return files.write(name, lambda file, extension: write_rows(extension, file, header, rows))
