"""What a stretch of work wrote: which rules, what they were before, and what they are now."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Protocol

from semantic_db.store.edits import Edit, OperatorRules
from semantic_db.store.excerpts import Excerpt, Excerpts, Subjects
from semantic_db.store.rules import Rule, Subject
from semantic_db.values.kets import EMPTY

if TYPE_CHECKING:
    from semantic_db.kernels.arrays import Ints
    from semantic_db.kernels.labels import LabelTable


class Watched(Protocol):
    """A context."""

    name: str

    @property
    def labels(self) -> "LabelTable": ...

    def function(self, name: str, stars: int) -> Rule | None: ...

    def excerpt(self, op: str, subjects: Subjects) -> Excerpt: ...


@dataclass(eq=False, slots=True)
class _Trail:
    """One name's part in the work."""

    # The first stood at the start, and each step on the whole operator made another.
    editions: list[OperatorRules] = field(default_factory=list)
    was_empty: bool = True
    numbers: "list[Ints]" = field(default_factory=list)
    # As they were at the start, by number of stars.
    functions: dict[Subject, Rule] = field(default_factory=dict)


class Changes:
    """Contexts tell it of each name that they first write to. The rest is in the undo log."""

    def __init__(self, log: dict[OperatorRules, dict[str, Edit | None]]) -> None:
        # The contexts that were switched to, even if they were current already.
        self.named: dict[str, None] = {}
        self._log = log
        self._trails: dict[tuple[Watched, str], _Trail] = {}

    def note_rules(
        self, context: Watched, op: str, rules: OperatorRules, numbers: "Ints | None" = None
    ) -> None:
        """Call this before a write. `numbers` are the subjects of a step on the whole operator."""
        trail = self._trail(context, op)
        if not trail.editions:
            trail.was_empty = not rules
        if rules not in trail.editions[-1:]:
            trail.editions.append(rules)
        if numbers is not None:
            trail.numbers.append(numbers)

    def note_function(self, context: Watched, name: str, stars: int) -> None:
        old = context.function(name, stars) or EMPTY
        self._trail(context, name).functions.setdefault(stars, old)

    def written(self) -> dict[tuple[str, str], Subjects]:
        return {
            (context.name, op): subjects
            for (context, op), trail in self._trails.items()
            if (subjects := self._subjects(context, trail)).singles or subjects.numbers
        }

    def before_and_after(self) -> tuple[Excerpts, Excerpts]:
        """The rules that were written. A name that had none is left out of the first."""
        before: Excerpts = {}
        after: Excerpts = {}
        for (context, op), trail in self._trails.items():
            key, subjects = (context.name, op), self._subjects(context, trail)
            if not (subjects.singles or subjects.numbers):
                continue
            old = Excerpt()
            if not trail.was_empty:
                first = trail.editions[0]
                old = first.excerpt(subjects, self._log.get(first, {}))
            old.singles.update({stars: rule for stars, rule in trail.functions.items() if rule})
            if old.singles or old.table:
                before[key] = old
            after[key] = context.excerpt(op, subjects)
        return before, after

    def _trail(self, context: Watched, op: str) -> _Trail:
        if (trail := self._trails.get((context, op))) is None:
            trail = self._trails[context, op] = _Trail()
        return trail

    def _subjects(self, context: Watched, trail: _Trail) -> Subjects:
        singles = dict.fromkeys(trail.functions)
        for rules in trail.editions:
            singles.update(dict.fromkeys(self._log.get(rules, ())))
        return Subjects(singles, trail.numbers, context.labels if trail.numbers else None)
