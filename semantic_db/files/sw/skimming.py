"""Finding the lines of a large `.sw` file that may hold a mistake, and learning nothing."""

from collections.abc import Iterator
from heapq import merge

import numpy as np

from semantic_db.files.sw.bulk import BulkReader
from semantic_db.kernels.arrays import Ints
from semantic_db.syntax.lines import QUOTED, Entry, does_nothing, ends_file
from semantic_db.values.labels import unescape


class Skimmer(BulkReader):
    def entries(self) -> Iterator[Entry]:
        """Every entry but most of the literal rules, in order.

        Of those it gives each operator's first, and any that may replace a rule or be replaced.
        """
        others, end = self._other_entries()
        rules = self._rules_between(0, end)
        _, firsts = np.unique(self.scan.operator_numbers[rules], return_index=True)
        chosen = np.union1d(rules[firsts], np.intersect1d(rules, self._contested(others)))
        literal = (Entry(self._line(number)) for number in self.scan.rule_lines[chosen].tolist())
        return merge(others, literal, key=lambda entry: entry.line.number)

    def _other_entries(self) -> tuple[list[Entry], int]:
        """They come with the number of the line at which the file ends."""
        entries: list[Entry] = []
        resume = 0
        for number in self.scan.other_lines.tolist():
            if number >= resume:
                entry = self._entry(number)
                resume = number + 1 + len(entry.body)
                if ends_file(entry.line.text):
                    return entries, number
                if not does_nothing(entry.line.text):
                    entries.append(entry)
        return entries, self.line_count

    def _contested(self, others: list[Entry]) -> Ints:
        """The literal rules whose subject has a later `=>`, or is that of another kind of rule."""
        if not len(self.scan.rule_lines):
            return self.scan.rule_lines
        labels, keys, order = self._by_subject
        replaced = keys[1:][(keys[1:] == keys[:-1]) & ~self.scan.adds[order[1:]]]
        heads = (entry.line.text.partition("=>") for entry in others)
        subjects = labels.find_all(
            unescape(match["ket"][1:-1])
            for head, arrow, _ in heads
            for match in QUOTED.finditer(head)
            if arrow and match["ket"]
        )
        return order[np.isin(keys, replaced) | np.isin(keys // len(self.scan.operators), subjects)]
