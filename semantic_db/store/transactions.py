"""Transactions: an undo log, which serves rolling back and the `undo` command alike.

A write first logs what it replaces, unless its transaction has logged that already, so a loop of a
million rounds adds one entry. Because the log comes first, work that is cut off anywhere, even in
the middle of a write, can be rolled back.
"""

from collections import deque
from collections.abc import Callable, Hashable, Iterable
from typing import Any, NamedTuple, Self

from semantic_db.errors import EvaluationError
from semantic_db.limits import MAX_UNDO_BYTES, MAX_UNDO_STEPS
from semantic_db.store.changes import Changes
from semantic_db.store.edits import Edit, OperatorRules
from semantic_db.store.footprint import Footprint, Survey, combined_bytes

# What the log itself takes for each rule that was written.
_ENTRY_BYTES = 100


class Undo(NamedTuple):
    """How to take back a write other than to one rule. Restoring twice must do no harm."""

    restore: Callable[[], None]
    # Whether what was replaced differs from what is there now, in a way that a user could see.
    is_change: Callable[[], bool] = bool
    # What it keeps alive that would otherwise be freed.
    old: object = None
    on_commit: Callable[[], None] | None = None


class _Item(NamedTuple):
    """The `Undo` for an item of a dict. There may be very many, so it holds no closures."""

    mapping: dict[Any, Any]
    key: Hashable
    old: Any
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
    )

    def __init__(
        self, journal: "Journal", description: str, commit_on: tuple[type[Exception], ...] = ()
    ) -> None:
        self.description = description
        self.edits: dict[OperatorRules, dict[str, Edit | None]] = {}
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

    def set_item(self, mapping: dict[Any, Any], key: Hashable, value: Any) -> None:
        """An empty value counts as none."""
        old = mapping.get(key)
        self.log((id(mapping), key), lambda: _Item(mapping, key, old))
        if isinstance(old, OperatorRules) and self._has_edited(old):
            self.discard(old)
        mapping[key] = value

    def set_attribute(self, owner: object, name: str, value: object) -> None:
        old = getattr(owner, name)
        undo = Undo(lambda: setattr(owner, name, old), lambda: getattr(owner, name) is not old)
        self.log((owner, name), lambda: undo)
        setattr(owner, name, value)

    def discard(self, old: object) -> None:
        """Note that only the log will keep this alive, so that it counts against the cap."""
        self.log(("discarded", id(old)), lambda: Undo(lambda: None, old=old))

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

    def _has_edited(self, rules: OperatorRules) -> bool:
        each = self
        while rules not in each.edits and each is not self._journal.idle:
            each = each._outer
        return rules in each.edits

    def _become_a_step(self) -> None:
        for undo in self._log.values():
            if undo.on_commit:
                undo.on_commit()
        self._journal.keep(self)

    def footprint(self, earlier: Iterable[Footprint]) -> Footprint:
        """What is kept alive for the sake of undoing it."""
        kept: list[object] = [x.rule for edits in self.edits.values() for x in edits.values() if x]
        in_use: list[object] = []
        for undo in self._log.values():
            if undo.old is not None:
                kept.append(undo.old)
                if type(undo) is _Item and type(new := undo.mapping.get(undo.key)) is tuple:
                    in_use += new
        found = Survey(in_use, earlier).footprint(kept) if kept else Footprint()
        found.add(self, _ENTRY_BYTES * sum(map(len, self.edits.values())))
        return found


class _Step(NamedTuple):
    transaction: Transaction
    footprint: Footprint
    # The running sum of the footprints' totals, without this one.
    bytes_before: int

    @property
    def bytes_after(self) -> int:
        return self.bytes_before + self.footprint.total


class Journal:
    """The open transactions of one `Knowledge`, and the committed ones that can be undone."""

    def __init__(self) -> None:
        # Stands in for the innermost transaction while none is open, and refuses every write.
        self.idle = self.current = Transaction(self, "")
        # A logical clock. It never runs back, so a version never means two different things.
        self.clock = 0
        self.saves = 0
        # Those made and not undone, even if they are too old to undo.
        self.step_count = 0
        self.watchers: list[Changes] = []
        self._steps: deque[_Step] = deque(maxlen=MAX_UNDO_STEPS)

    def tick(self) -> int:
        self.clock += 1
        return self.clock

    def keep(self, step: Transaction) -> None:
        steps = self._steps
        if not steps or steps[-1].transaction is not step:
            footprint = step.footprint(each.footprint for each in reversed(steps))
            steps.append(_Step(step, footprint, steps[-1].bytes_after if steps else 0))
            self.step_count += 1
        # The plain sum is quicker, and is never less.
        if steps[-1].bytes_after - steps[0].bytes_before > MAX_UNDO_BYTES:
            while len(steps) > 1 and combined_bytes(x.footprint for x in steps) > MAX_UNDO_BYTES:
                steps.popleft()

    def undo(self) -> str | None:
        """Take back the last step, and say what it was. None if there is none."""
        if self.current is not self.idle:
            raise EvaluationError("undo cannot be used inside a transaction")
        if not self._steps:
            return None
        step = self._steps[-1].transaction

        def take_back() -> None:
            step.revert()
            if self._steps and self._steps[-1].transaction is step:
                self._steps.pop()
                self.step_count -= 1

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
