"""One operator's rules: a dict of edits over a table that never changes."""

from collections.abc import Collection, Iterator, Mapping
from typing import TYPE_CHECKING, NamedTuple

from semantic_db.store.excerpts import Excerpt, Subjects
from semantic_db.store.order import KnownOrder
from semantic_db.store.rules import GrowingRule, Rule, Subject
from semantic_db.values.kets import EMPTY
from semantic_db.values.labels import category_patterns, is_pattern

if TYPE_CHECKING:
    from semantic_db.store.table import Table


class Edit(NamedTuple):
    """What the dict holds for a label. An empty rule is a tombstone for the table's row."""

    rule: Rule | GrowingRule
    time: int


class OperatorRules:
    """Private to the store. `Context` logs each write before it calls this."""

    __slots__ = (
        "_edits",
        "_has_only_star",
        "_order",
        "_patterns",
        "_replaced_rows",
        "_times",
        "rebuilt_kets",
        "table",
        "version",
        "written",
    )

    def __init__(self, order: KnownOrder, table: "Table | None" = None, version: int = 0) -> None:
        self.table = table or None
        self.version = version
        # How much it held when it was built from earlier rules.
        self.rebuilt_kets = 0
        # The labels written since an incremental index last looked, if there is one.
        self.written: set[str] | None = None
        self._order = order
        self._edits: dict[str, Rule | GrowingRule] = {}
        # For each edit that is no tombstone.
        self._times: dict[str, int] = {}
        # These two are sets, as dicts: empty ones are smaller, and the collector skips them.
        self._replaced_rows: dict[int, None] = {}
        # Every general pattern that has been an edit.
        self._patterns: dict[str, None] = {}
        self._has_only_star = not table

    def __len__(self) -> int:
        return len(self._times) + (len(self.table) - len(self._replaced_rows) if self.table else 0)

    @property
    def kets(self) -> int:
        """Roughly how much it holds."""
        return len(self._times) + (len(self.table.rows.ids) if self.table else 0)

    def get(self, label: str) -> Rule | None:
        """The rule for exactly this label."""
        rule = self._edits.get(label)
        if rule is None:
            if self.table is None or (row := self._row_of(label)) < 0:
                return None
            return (self.table.kets(row),)
        if isinstance(rule, GrowingRule):
            rule = self._edits[label] = rule.summed()
        return rule or None

    def find(self, label: str) -> Rule | None:
        """The rule for this label, or else for the narrowest pattern that covers it."""
        rule = self._edits.get(label)
        if rule is None and self._has_only_star:
            rule = self._edits.get(label := "*")
            if rule is None:
                return None
        if rule and not isinstance(rule, GrowingRule):
            return rule
        if found := self.get(label):
            return found
        in_table = self.table.patterns if self.table else ()
        for pattern in (*category_patterns(label), "*"):
            if (pattern in self._edits or pattern in in_table) and (found := self.get(pattern)):
                return found
        return None

    def unsummed(self, label: str) -> Rule | GrowingRule | None:
        return self._edits.get(label) or self.get(label)

    def time_of(self, label: str) -> int | None:
        """When the label first got this operator. None if it has no rule."""
        if label in self._edits or self.table is None or (row := self._row_of(label)) < 0:
            return self._times.get(label)
        return int(self.table.times[row])

    def patterns(self) -> list[str]:
        """The general patterns that have a rule."""
        candidates = {*self._patterns, *(self.table.patterns if self.table else ())}
        return [pattern for pattern in candidates if self.time_of(pattern) is not None]

    def edited_labels(self) -> Collection[str]:
        """Those whose rule, or lack of one, is not the table's."""
        return self._edits.keys()

    def live_edits(self) -> Collection[str]:
        return self._times.keys()

    def replaced_rows(self) -> list[int]:
        return list(self._replaced_rows)

    def has_trace_of(self, label: str) -> bool:
        return label in self._edits or self._row_of(label) >= 0

    def edits(self) -> Iterator[tuple[str, Rule, int]]:
        for label, time in list(self._times.items()):
            yield label, self.get(label) or EMPTY, time

    def unedited(self) -> "Table | None":
        """The rows of the table that still count."""
        return self.table and self.table.without_rows(self._replaced_rows)

    def whole(self) -> Excerpt:
        return Excerpt(dict(self._edits.items()), self.table)

    def excerpt(self, subjects: Subjects, earlier: Mapping[str, Edit | None]) -> Excerpt:
        """The rules of some subjects, as they were before the edits that `earlier` has logged."""
        singles: dict[Subject, Rule | GrowingRule] = {}
        rows = []
        edited = subjects.numbered([*self._edits, *earlier]) if subjects.numbers else ()
        for label in dict.fromkeys([*subjects.singles, *edited]) if edited else subjects.singles:
            if not isinstance(label, str):
                continue
            if label in earlier:
                rule = edit.rule if (edit := earlier[label]) else None
            else:
                rule = self._edits.get(label)
            if rule is not None:
                singles[label] = rule
            elif (row := self._row_of(label)) >= 0:
                rows.append(row)
        if self.table and (rows or subjects.numbers):
            return Excerpt(singles, self.table.part(rows, subjects.numbers) or None)
        return Excerpt(singles)

    def edit(self, label: str) -> Edit | None:
        rule = self._edits.get(label)
        return None if rule is None else Edit(rule, self._times.get(label, 0))

    def has_edit(self, label: str, edit: Edit | None) -> bool:
        rule = self._edits.get(label)
        if edit is None:
            return rule is None
        return rule is edit.rule and self._times.get(label, 0) == edit.time

    def replace(self, label: str, rule: Rule | GrowingRule) -> bool:
        """The commonest write: set a rule if the label has an edit already, and say if it had."""
        if label not in self._times:
            return False
        self._edits[label] = rule
        if self.written is not None:
            self.written.add(label)
        return True

    def restore(self, label: str, edit: Edit | None) -> None:
        """Make this the label's edit, whatever state a write that was cut off has left it in."""
        if self.written is not None:
            self.written.add(label)
        row = self._row_of(label) if self.table else -1
        if edit is None or (not edit.rule and row < 0):
            self._edits.pop(label, None)
            self._times.pop(label, None)
            self._replaced_rows.pop(row, None)
            return
        if label.endswith("*") and is_pattern(label):
            self._patterns[label] = None
            self._has_only_star &= label == "*"
        self._edits[label] = edit.rule
        if edit.rule:
            self._times[label] = edit.time
        else:
            self._times.pop(label, None)
        if row >= 0:
            self._replaced_rows[row] = None

    def _row_of(self, label: str) -> int:
        return self.table.row_of(self._order.ordinal(label)) if self.table else -1
