"""Finding the lines of a large `.sw` file that are not literal rules, and learning nothing."""

from collections.abc import Iterator

from semantic_db.files.sw.bulk import BulkReader
from semantic_db.syntax.lines import Entry, does_nothing, ends_file


class Skimmer(BulkReader):
    def other_entries(self) -> Iterator[Entry]:
        resume = 0
        for number in self.scan.other_lines.tolist():
            if number >= resume:
                entry = self._entry(number)
                resume = number + 1 + len(entry.body)
                if ends_file(entry.line.text):
                    return
                if not does_nothing(entry.line.text):
                    yield entry
