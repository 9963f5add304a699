"""Everything one database knows: its contexts, which is current, and their transactions."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from types import MappingProxyType
from typing import TypeVar

from semantic_db.store.context import Context
from semantic_db.store.transactions import Journal, Transaction, Undo

Result = TypeVar("Result")

FIRST_CONTEXT = "sw console"


class Knowledge:
    def __init__(self) -> None:
        self._journal = Journal()
        self.current = Context(FIRST_CONTEXT, self._journal)
        self._contexts = {FIRST_CONTEXT: self.current}
        # In `verbatim`: the contexts used so far, and whether each was named.
        self._used: dict[Context, bool] | None = None

    @property
    def contexts(self) -> Mapping[str, Context]:
        return MappingProxyType(self._contexts)

    def transaction(self, description: str = "", *commit_on: type[Exception]) -> Transaction:
        """Every write needs one. The outermost is a step for `undo`, which gives its description.

        It is rolled back by any exception, Ctrl-C included, that is not of a kind in `commit_on`.
        """
        return Transaction(self._journal, description, commit_on)

    def transact(
        self, description: str, work: Callable[[], Result], *commit_on: type[Exception]
    ) -> Result:
        """Do some work in what may be the outermost transaction.

        Ctrl-C can strike a `with` block just before its transaction is ended. This ends it then.
        """
        journal = self._journal
        outer = journal.current
        try:
            with self.transaction(description, *commit_on):
                return work()
        except KeyboardInterrupt:
            journal.roll_back_to(outer)
            raise

    def undo(self) -> str | None:
        """Take back the last transaction that changed anything, and say what it was, if any."""
        return self._journal.undo()

    def on_undo(self, key: Hashable, react: Callable[[], None]) -> None:
        """Have a function called if the open transaction is rolled back, or later undone."""
        self._journal.current.log(key, lambda: Undo(react))

    def switch(self, name: str) -> None:
        """Make a context current, creating it if need be, and note in it where we came from."""
        transaction, left = self._journal.current, self.current
        if name not in self._contexts:
            transaction.set_item(self._contexts, name, Context(name, self._journal))
        entered = self._contexts[name]
        if self._used is not None:
            if not self._used and left.rule_count():
                self._used[left] = False
            self._used[entered] = True
        elif entered is not left:
            entered.note_previous(left.name)
        if entered is not left:
            transaction.set_attribute(self, "current", entered)

    @contextmanager
    def verbatim(self) -> Iterator[None]:
        """Keep only the contexts that a block uses, in its order, and add no rule to its own."""
        self._used = {}
        try:
            yield
            used = self._used or {self.current: False}
        finally:
            self._used = None
        for context, is_named in used.items():
            if not is_named:
                context.remove_name()
        self.keep_only(used)

    @contextmanager
    def visiting(self, name: str) -> Iterator[None]:
        """Make an existing context current for a block, and note nothing in it."""
        current = self.current
        try:
            self._journal.current.set_attribute(self, "current", self._contexts[name])
            yield
        finally:
            self.current = current

    def reset(self) -> None:
        self.keep_only([Context(FIRST_CONTEXT, self._journal)])

    def keep_only(self, contexts: Iterable[Context]) -> None:
        """Make these the contexts, in this order. If the current one goes, the first takes over."""
        kept, transaction = {each.name: each for each in contexts}, self._journal.current
        dropped = [each for each in self._contexts.values() if kept.get(each.name) is not each]
        transaction.set_attribute(self, "_contexts", kept, sum(each.size() for each in dropped))
        if self.current in dropped:
            transaction.set_attribute(self, "current", next(iter(kept.values())))

    def unsaved(self) -> list[Context]:
        return [context for context in self._contexts.values() if context.unsaved_changes]

    @property
    def saves(self) -> int:
        """How many files have been written."""
        return self._journal.saves

    def note_save(self) -> None:
        """A file now differs from every earlier state, so going back to one is unsaved work."""
        self._journal.saves += 1
