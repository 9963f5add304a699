"""Rules as they were at some time, and how they differ from those of another."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from semantic_db.store.rules import GrowingRule, Rule, Subject, is_same
from semantic_db.values.kets import EMPTY

if TYPE_CHECKING:
    from semantic_db.kernels.arrays import Ints
    from semantic_db.kernels.labels import LabelTable
    from semantic_db.store.table import Table


@dataclass(frozen=True, eq=False, slots=True)
class Excerpt:
    """Some or all of the rules of one name. It shares them with the store, and copies none."""

    # These come before the table's rows. An empty one stands for no rule.
    singles: dict[Subject, Rule | GrowingRule] = field(default_factory=dict)
    table: "Table | None" = None

    def get(self, subject: Subject) -> Rule:
        """It is empty if there is none."""
        if (rule := self.singles.get(subject)) is not None:
            return rule.summed() if isinstance(rule, GrowingRule) else rule
        if self.table and isinstance(subject, str) and (row := self.table.find(subject)) >= 0:
            return (self.table.kets(row),)
        return EMPTY

    def subjects(self) -> Iterator[Subject]:
        """Those that have a rule."""
        yield from (subject for subject, rule in self.singles.items() if rule)
        if table := self.table:
            yield from (x for x in table.labels.texts(table.subjects) if x not in self.singles)

    def differences(self, other: "Excerpt") -> list[Subject]:
        """The subjects that have another rule there, or have one in only one of the two."""
        ours, theirs = self.singles, other.singles
        suspects = [x for x in ours if ours[x] is not theirs.get(x)]
        suspects += [x for x in theirs if x not in ours]
        if self.table is not other.table and (table := self.table or other.table):
            from semantic_db.store.table import differing_subjects

            suspects += table.labels.texts(differing_subjects(self.table, other.table))
        return [x for x in dict.fromkeys(suspects) if not is_same(self.get(x), other.get(x))]


@dataclass(eq=False, slots=True)
class Subjects:
    """Some subjects of one name, as they were written: one at a time, or as label numbers."""

    singles: dict[Subject, None] = field(default_factory=dict)
    numbers: "list[Ints]" = field(default_factory=list)
    labels: "LabelTable | None" = None

    @classmethod
    def of(cls, *excerpts: Excerpt) -> "Subjects":
        tables = [each.table for each in excerpts if each.table]
        singles = dict.fromkeys(subject for each in excerpts for subject in each.singles)
        return cls(singles, [x.subjects for x in tables], tables[0].labels if tables else None)

    def among(self, wanted: dict[Subject, None]) -> set[Subject]:
        found = self.singles.keys() & wanted.keys()
        if self.numbers:
            found.update(self.numbered([x for x in wanted if isinstance(x, str)]))
        return found

    def numbered(self, labels: list[str]) -> list[str]:
        """Those of the labels that are here as numbers."""
        if self.labels is None or not labels:
            return []
        import numpy as np

        is_here = np.isin(self.labels.find_all(labels), np.concatenate(self.numbers))
        return [labels[at] for at in is_here.nonzero()[0].tolist()]


NO_RULES = Excerpt()
# By the names of the context and the operator.
Excerpts = dict[tuple[str, str], Excerpt]
