"""Running a `.sw` file's statements in order."""

import os

from semantic_db import progress
from semantic_db.files.formats import Reading
from semantic_db.files.sw.statements import StatementRunner
from semantic_db.files.text import decode, is_utf8
from semantic_db.syntax.lines import file_entries, numbered

# Parsing a smaller file takes less time than importing numpy for the scanner would.
SMALLEST_SCANNED = 1_000_000


def is_worth_scanning(size: int, encoding: str) -> bool:
    return size >= SMALLEST_SCANNED and is_utf8(encoding)


def read(reading: Reading) -> None:
    runner = StatementRunner(reading)
    size = os.fstat(reading.file.fileno()).st_size
    if is_worth_scanning(size, reading.options.encoding):
        from semantic_db.files.sw.bulk import BulkReader

        BulkReader(runner, reading.name, reading.file, size).run()
    else:
        text = decode(reading.name, reading.file.read(), reading.options.encoding)
        with progress.task(f"loading {reading.name}", text.count("\n") + 1) as task:
            for entry in file_entries(numbered(reading.name, text)):
                runner.run(runner.parse(entry))
                task.done = entry.line.number
    runner.finish()
