"""One operator's rules: a dict of edits, over an optional table of arrays that never changes."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from semantic_db.syntax.tree import Binding, Body, Stars, Store
from semantic_db.values.kets import Kets, Value
from semantic_db.values.labels import category_patterns

if TYPE_CHECKING:
    from semantic_db.store.packed.table import Table
    from semantic_db.store.search import EditIndex


class StoredRule:
    """A `#=>` or `!=>` rule. The evaluator keeps the compiled body in `code`."""

    __slots__ = ("bindings", "body", "code", "memoizing")

    def __init__(
        self, body: Body, memoizing: bool = False, bindings: tuple[Binding, ...] = ()
    ) -> None:
        self.body = body
        self.memoizing = memoizing
        # The rules that a bound function assigns its arguments to.
        self.bindings = bindings
        self.code: Any = None

    @classmethod
    def of(cls, statement: Store, body: Body) -> "StoredRule":
        subject = statement.subject
        return cls(
            body, statement.arrow == "!=>", subject.bindings if isinstance(subject, Stars) else ()
        )

    @property
    def arrow(self) -> str:
        return "!=>" if self.memoizing else "#=>"


Rule = Value | StoredRule
# A plain rule that is being added to. Nothing else holds the list or its last element, so both
# may change in place, and a long run of `+=>` or `.=>` takes linear time.
Draft = list[Kets]


class Rules:
    """A rule's *stamp* says when its label first got this operator, and so orders them."""

    __slots__ = (
        "_edits",
        "_has_patterns",
        "changed",
        "edit_index",
        "hidden",
        "hidden_count",
        "stamps",
        "table",
    )

    def __init__(self, table: "Table | None" = None, changed: int = 0) -> None:
        self.table = table
        self.changed = changed
        self._edits: dict[str, Rule | Draft] = {}
        # Its keys are the labels of the edits.
        self.stamps: dict[str, int] = {}
        # One byte for each row of the table, set if that row was replaced or forgotten.
        self.hidden = bytearray(len(table) if table else 0)
        self.hidden_count = 0
        self.edit_index: EditIndex | None = None
        self._has_patterns = table is not None

    def __len__(self) -> int:
        return len(self._edits) + len(self.hidden) - self.hidden_count

    def __contains__(self, label: str) -> bool:
        return label in self._edits or self.row_of(label) >= 0

    def get(self, label: str) -> Rule | None:
        """The rule for exactly this label."""
        rule = self._edits.get(label)
        if rule is None:
            if self.table is None or (row := self.row_of(label)) < 0:
                return None
            return (self.table.kets(row),)
        if isinstance(rule, list):
            rule = self._edits[label] = tuple(rule)
        return rule

    def find(self, label: str) -> Rule | None:
        """The rule for this label, or else for the narrowest pattern that covers it."""
        rule = self._edits.get(label)
        if rule is None and not self._has_patterns:
            rule = self._edits.get(label := "*")
            if rule is None:
                return None
        if rule is not None and not isinstance(rule, list):
            return rule
        if found := self.get(label):
            return found
        for pattern in category_patterns(label):
            if found := self._get_pattern(pattern):
                return found
        return self._get_pattern("*")

    def _get_pattern(self, pattern: str) -> Rule | None:
        may_exist = pattern in self._edits or (self.table and pattern in self.table.patterns)
        return self.get(pattern) if may_exist else None

    def draft(self, label: str) -> Draft | None:
        rule = self._edits.get(label)
        return rule if isinstance(rule, list) else None

    def stamp_of(self, label: str) -> int | None:
        if label in self.stamps or self.table is None or (row := self.row_of(label)) < 0:
            return self.stamps.get(label)
        return int(self.table.stamps[row])

    def row_of(self, label: str) -> int:
        """The table's row for this label, or -1 if it has none that still counts."""
        row = self.table.row_of(label) if self.table else -1
        return -1 if row < 0 or self.hidden[row] else row

    def edits(self) -> Iterator[tuple[str, Rule]]:
        for label in list(self._edits):
            if rule := self.get(label):
                yield label, rule

    def put(self, label: str, rule: Rule | Draft, stamp: int) -> None:
        """Set a rule. If it replaces one, it takes over that one's stamp."""
        row = -1
        if label not in self.stamps:
            if self.table is not None and (row := self.row_of(label)) >= 0:
                stamp = int(self.table.stamps[row])
            self._has_patterns = self._has_patterns or label.endswith(": *")
            self.stamps[label] = stamp
        self._edits[label] = rule
        if row >= 0:
            self._hide(row)
        if self.edit_index is not None:
            self.edit_index.pending.add(label)

    def remove(self, label: str) -> None:
        if label in self._edits:
            del self._edits[label], self.stamps[label]
        elif (row := self.row_of(label)) >= 0:
            self._hide(row)

    def _hide(self, row: int) -> None:
        self.hidden[row] = 1
        self.hidden_count += 1
