"""The kinds of rule."""

from math import inf
from pathlib import Path
from typing import Any, NamedTuple

from semantic_db.limits import MAX_CHARACTERS
from semantic_db.syntax.tree import Binding, Body, Stars, Store
from semantic_db.values.kets import Value, finite
from semantic_db.values.sizes import room_after, weight_of
from semantic_db.values.symbols import Builder

# Adding a smaller coefficient to a finite one cannot overflow.
_SAFE_TO_ADD = 1e290


class StoredRule:
    """A `#=>` or `!=>` rule. The evaluator keeps the compiled body in `code`."""

    __slots__ = ("bindings", "body", "code", "folder", "memoized", "memoizing")

    def __init__(
        self, body: Body, memoizing: bool = False, bindings: tuple[Binding, ...] = ()
    ) -> None:
        self.body = body
        self.memoizing = memoizing
        # The rules that a bound function assigns its arguments to.
        self.bindings = bindings
        self.code: Any = None
        # That of the file which it came from. While it runs, `load-file` cannot leave it.
        self.folder: Path | None = None
        # What it has answered in this run, by label.
        self.memoized: dict[str, Value] = {}

    @classmethod
    def of(cls, statement: Store, body: Body, folder: Path | None) -> "StoredRule":
        subject = statement.subject
        bindings = subject.bindings if isinstance(subject, Stars) else ()
        rule = cls(body, statement.arrow == "!=>", bindings)
        rule.folder = folder
        return rule

    def has_answered(self, subject: "Subject", value: "Rule") -> bool:
        """Whether this very value is what it memoized."""
        return isinstance(subject, str) and self.memoized.get(subject) is value

    @property
    def arrow(self) -> str:
        return "!=>" if self.memoizing else "#=>"


Rule = Value | StoredRule
# A label, or a function's number of stars.
Subject = str | int


def is_same(one: Rule, other: Rule) -> bool:
    """Whether they would be saved alike."""
    if isinstance(one, StoredRule) and isinstance(other, StoredRule):
        has_same_head = (one.arrow, one.bindings) == (other.arrow, other.bindings)
        return has_same_head and one.body.text == other.body.text
    if isinstance(one, StoredRule) or isinstance(other, StoredRule):
        return False
    return one is other or [list(x.items()) for x in one] == [list(x.items()) for x in other]


class RuleEntry(NamedTuple):
    """Entries sort into `dump` order: by the label's place in the known order, and then by the
    time at which it first got each operator.
    """

    ordinal: int
    time: int
    op: str
    label: str
    rule: Rule


def is_regular(label: str, rule: Rule) -> bool:
    """Whether a row of a table can hold the rule: one superposition, for a label with some text."""
    return isinstance(rule, tuple) and len(rule) == 1 and bool(rule[0]) and label != ""


class GrowingRule:
    """A plain rule with additions that are summed only when it is read.

    A long run of `+=>` or `.=>` then takes linear time, though every earlier state is kept whole.
    """

    __slots__ = ("added", "earlier", "is_appended", "origin", "room", "value")

    def __init__(self, earlier: "Value | GrowingRule", value: Value, is_appended: bool) -> None:
        self.earlier = earlier
        self.value = value
        self.is_appended = is_appended
        # The weight of the additions. One that is past the limits is the rule added to itself.
        self.added: int = weight_of(value)
        if self.added > MAX_CHARACTERS:
            room_after(value)
        if isinstance(earlier, GrowingRule):
            self.added += earlier.added
            # The rule before any addition, in a list that every later state shares.
            self.origin: list[Value] = earlier.origin
            # How many more additions may wait. Summing is paid for once they outnumber the rest.
            self.room: int = earlier.room - 1
        else:
            self.origin, self.room = [earlier], len(earlier) + len(earlier[-1]) + 16

    @classmethod
    def of(
        cls, earlier: "Value | GrowingRule", value: Value, is_appended: bool
    ) -> "Value | GrowingRule":
        grown = cls(earlier, value, is_appended)
        may_overflow = (
            not is_appended and max(map(abs, value[0].values()), default=0) > _SAFE_TO_ADD
        )
        return grown.summed() if may_overflow or not grown.room else grown

    def summed(self) -> Value:
        additions = []
        first: Value | GrowingRule = self
        while isinstance(first, GrowingRule):
            additions.append(first)
            first = first.earlier
        # Reading a rule must not fail.
        total = Builder(room=inf)
        total.append(first[-1:])
        for addition in reversed(additions):
            (total.append if addition.is_appended else total.add)(addition.value)
        return (*first[:-1], *map(finite, total.elements))
