"""One context as a snapshot holds it."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from semantic_db.files.snapshot.container import Array
from semantic_db.kernels.labels import LabelTable
from semantic_db.store.rules import Rule, RuleEntry
from semantic_db.store.table import Table
from semantic_db.values.labels import is_pattern


@dataclass
class Image:
    """Ordinal 0 is the label `context`, and no table has a row for it."""

    # None if the rules go into whichever context is current.
    name: str | None
    labels: LabelTable
    # So many labels are the known order, and their ordinals are also their numbers.
    known: int
    tables: dict[str, Table]
    # The ket rules that no table holds, in `dump` order.
    rules: list[RuleEntry]
    # The name, number of stars and rule of each.
    functions: list[tuple[str, int, Rule]]
    name_indexes: dict[str, Array] = field(default_factory=dict)

    def operators(self) -> list[str]:
        """In the order that `dump` first mentions them."""
        firsts = [(int(t.ordinals[0]), int(t.times[0]), op) for op, t in self.tables.items()]
        firsts += [(entry.ordinal, entry.time, entry.op) for entry in self.rules]
        return list(dict.fromkeys(op for _, _, op in sorted(firsts)))

    def operators_of_plain_labels(self) -> Iterator[str]:
        """Those with a rule for a label that is not a pattern."""
        text = self.labels.text
        found = {entry.op for entry in self.rules if not is_pattern(entry.label)}
        for op, table in self.tables.items():
            if not all(is_pattern(text(number)) for number in table.subjects.data):
                found.add(op)
        return (op for op in self.operators() if op in found)
