"""Running a `.sw` file's statements in order."""

import os

from semantic_db.files.formats import Reading
from semantic_db.files.sw.statements import StatementRunner
from semantic_db.files.text import decode
from semantic_db.store import thresholds
from semantic_db.syntax.lines import file_entries, numbered


def read(reading: Reading) -> None:
    runner = StatementRunner(reading)
    size = os.fstat(reading.file.fileno()).st_size
    if size >= max(thresholds.BULK_BYTES, 1):
        from semantic_db.files.sw.bulk import BulkReader

        BulkReader(runner, reading.name, reading.file, size).run()
    else:
        text = decode(reading.name, reading.file.read())
        for entry in file_entries(numbered(reading.name, text)):
            runner.run(runner.parse(entry))
    runner.finish()
