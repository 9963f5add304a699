"""One context as a snapshot holds it."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from semantic_db.files.snapshot.container import Array
from semantic_db.store.context import RuleEntry
from semantic_db.store.packed.directory import Directory
from semantic_db.store.packed.table import Table
from semantic_db.store.rules import Rule
from semantic_db.values.labels import is_pattern


@dataclass
class Image:
    """Place 0 is the label `context`, and no table has a row for it."""

    # None if the rules go into whichever context is current.
    name: str | None
    # A label's place is also its number.
    directory: Directory
    tables: dict[str, Table]
    # The ket rules that no table holds, in `dump` order.
    rules: list[RuleEntry]
    # The name, number of stars and rule of each.
    functions: list[tuple[str, int, Rule]]
    name_indexes: dict[str, Array] = field(default_factory=dict)

    def operators(self) -> list[str]:
        """In the order that `dump` first mentions them."""
        firsts = [(int(t.holders[0]), int(t.stamps[0]), op) for op, t in self.tables.items()]
        firsts += [(entry.place, entry.stamp, entry.op) for entry in self.rules]
        return list(dict.fromkeys(op for _, _, op in sorted(firsts)))

    def operators_of_plain_labels(self) -> Iterator[str]:
        """Those with a rule for a label that is not a pattern."""
        text = self.directory.labels.text
        found = {entry.op for entry in self.rules if not is_pattern(entry.label)}
        for op, table in self.tables.items():
            if not all(is_pattern(text(place)) for place in table.holders.data):
                found.add(op)
        return (op for op in self.operators() if op in found)
