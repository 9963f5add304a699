"""Transactions: an undo log, which serves rolling back and the `undo` command alike.

A write first logs what it replaces, unless its transaction has logged that already, so a loop of a
million rounds adds one entry. Because the log comes first, work that is cut off anywhere, even in
the middle of a write, can be rolled back.
"""

from collections import deque
from collections.abc import Callable, Hashable
from typing import Any, NamedTuple, Self

from semantic_db.errors import EvaluationError
from semantic_db.store.changes import Changes
from semantic_db.store.edits import Edit, OperatorRules

MAX_UNDO_STEPS = 100
# Older steps are dropped once this many kets are being kept only for the sake of undoing.
MAX_UNDO_KETS = 50_000_000


class Undo(NamedTuple):
    """How to take back a write other than to one rule. Restoring twice must do no harm."""

    restore: Callable[[], None]
    # Whether what was replaced differs from what is there now, in a way that a user could see.
    is_change: Callable[[], bool] = bool
    kets_kept: int = 0
    on_commit: Callable[[], None] | None = None


class _Item(NamedTuple):
    """The `Undo` for an item of a dict. There may be very many, so it holds no closures."""

    mapping: dict[Any, Any]
    key: Hashable
    old: Any
    kets_kept: int
    on_commit: None = None

    def restore(self) -> None:
        if self.old is None:
            self.mapping.pop(self.key, None)
        else:
            self.mapping[self.key] = self.old

    def is_change(self) -> bool:
        return (self.old or None) is not (self.mapping.get(self.key) or None)


class Transaction:
    """A `with` block whose writes are kept at its end, or taken back if it raises.

    Inside another it is a savepoint. An exception of a kind in `commit_on` ends it as a success.
    """

    __slots__ = (
        "_commit_on",
        "_journal",
        "_log",
        "_outer",
        "_was_cut_short",
        "description",
        "edits",
        "kets_kept",
    )

    def __init__(
        self, journal: "Journal", description: str, commit_on: tuple[type[Exception], ...] = ()
    ) -> None:
        self.description = description
        self.edits: dict[OperatorRules, dict[str, Edit | None]] = {}
        self.kets_kept = 0
        self._log: dict[Hashable, Undo | _Item] = {}
        self._journal = journal
        self._commit_on = commit_on
        self._was_cut_short = False

    def __enter__(self) -> Self:
        self._outer = self._journal.current
        self._journal.current = self
        return self

    def __exit__(self, kind: object, failure: BaseException | None, traceback: object) -> None:
        if self._was_cut_short:
            if failure is None:
                raise EvaluationError(
                    "this transaction was ended by one that began before it; "
                    "do not await or yield inside a transaction"
                )
            return
        is_kept = failure is None or isinstance(failure, self._commit_on)
        _to_the_end(self._commit if is_kept else self._roll_back)

    def log(self, key: Hashable, undo: Callable[[], Undo | _Item]) -> None:
        """Call this before a write to whatever `key` names."""
        if self is self._journal.idle:
            raise RuntimeError("knowledge can be changed only inside a transaction")
        if key not in self._log:
            self._log[key] = undo()

    def set_item(self, mapping: dict[Any, Any], key: Hashable, value: Any, kets: int = 0) -> None:
        """`kets` is the size of what this replaces. An empty value counts as none."""
        self.log((id(mapping), key), lambda: _Item(mapping, key, mapping.get(key), kets))
        mapping[key] = value

    def set_attribute(self, owner: object, name: str, value: object, kets: int = 0) -> None:
        old = getattr(owner, name)
        undo = Undo(
            lambda: setattr(owner, name, old), lambda: getattr(owner, name) is not old, kets
        )
        self.log((owner, name), lambda: undo)
        setattr(owner, name, value)

    def revert(self) -> None:
        for rules, edits in self.edits.items():
            rules.version = self._journal.tick()
            for label, edit in edits.items():
                rules.restore(label, edit)
        for undo in reversed(self._log.values()):
            undo.restore()

    def _commit(self) -> None:
        self._end_inner()
        if not self._has_changes():
            # A bound function's arguments, say, have come and gone. They leave no trace.
            self._roll_back()
            return
        if self._outer is self._journal.idle:
            self._become_a_step()
        else:
            self._outer._absorb(self)
        self._journal.current = self._outer

    def _roll_back(self) -> None:
        self._end_inner()
        self.revert()
        self._journal.current = self._outer

    def _end_inner(self) -> None:
        """Ctrl-C can strike an inner transaction just before its own end."""
        journal = self._journal
        while journal.current is not self and journal.current is not self._outer:
            inner = journal.current
            inner._outer._absorb(inner)
            inner._was_cut_short, journal.current = True, inner._outer

    def _has_changes(self) -> bool:
        """Learning a rule again counts, whether a dict or a table held the old one."""
        return any(self.edits.values()) or any(undo.is_change() for undo in self._log.values())

    def _absorb(self, inner: "Transaction") -> None:
        for rules, edits in inner.edits.items():
            if (own := self.edits.setdefault(rules, edits)) is not edits:
                for label, edit in edits.items():
                    own.setdefault(label, edit)
        for key, undo in inner._log.items():
            self._log.setdefault(key, undo)

    def _become_a_step(self) -> None:
        replaced = (edit for edits in self.edits.values() for edit in edits.values() if edit)
        self.kets_kept = sum(edit.kets for edit in replaced)
        for undo in self._log.values():
            self.kets_kept += undo.kets_kept
            if undo.on_commit:
                undo.on_commit()
        self._journal.keep(self)


class Journal:
    """The open transactions of one `Knowledge`, and the committed ones that can be undone."""

    def __init__(self) -> None:
        # Stands in for the innermost transaction while none is open, and refuses every write.
        self.idle = self.current = Transaction(self, "")
        # A logical clock. It never runs back, so a version never means two different things.
        self.clock = 0
        self.saves = 0
        self.watchers: list[Changes] = []
        self._steps: deque[Transaction] = deque(maxlen=MAX_UNDO_STEPS)

    def tick(self) -> int:
        self.clock += 1
        return self.clock

    def keep(self, step: Transaction) -> None:
        steps = self._steps
        if not steps or steps[-1] is not step:
            steps.append(step)
        while step.kets_kept and len(steps) > 1 and sum(x.kets_kept for x in steps) > MAX_UNDO_KETS:
            steps.popleft()

    def undo(self) -> str | None:
        """Take back the last step, and say what it was. None if there is none."""
        if self.current is not self.idle:
            raise EvaluationError("undo cannot be used inside a transaction")
        if not self._steps:
            return None
        step = self._steps[-1]

        def take_back() -> None:
            step.revert()
            if self._steps and self._steps[-1] is step:
                self._steps.pop()

        _to_the_end(take_back)
        return step.description

    def roll_back_to(self, outer: Transaction) -> None:
        while self.current is not outer:
            self.current._roll_back()


def _to_the_end(work: Callable[[], None]) -> None:
    """Do work that may be repeated but must be finished. Ctrl-C takes effect afterwards."""
    try:
        work()
    except KeyboardInterrupt:
        _to_the_end(work)
        raise
