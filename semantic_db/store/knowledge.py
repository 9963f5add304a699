"""Everything one database knows: its contexts, which is current, and their transactions."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from types import MappingProxyType
from typing import Any, TypeVar

from semantic_db.errors import EvaluationError
from semantic_db.store.changes import Changes
from semantic_db.store.context import Context
from semantic_db.store.transactions import Journal, Transaction, Undo
from semantic_db.text.messages import closest, did_you_mean, listed

Result = TypeVar("Result")

FIRST_CONTEXT = "sw console"


def require_context(name: str, known: list[str], source: str) -> None:
    if name not in known:
        advice = did_you_mean(closest(name, known)) or f"; it has {listed(known)}"
        raise EvaluationError(f"{source} has no context '{name}'{advice}")


class Knowledge:
    def __init__(self) -> None:
        self._journal = Journal()
        # Among these are the names of all the contexts that have unsaved work.
        self._maybe_unsaved: dict[str, None] = {}
        self.current = self._new_context(FIRST_CONTEXT)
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

    @property
    def steps(self) -> int:
        """It rises by one with each transaction that changes anything, and falls with `undo`."""
        return self._journal.step_count

    @contextmanager
    def watching(self, *commit_on: type[Exception]) -> Iterator[Changes]:
        """A transaction that can say what was written in it, until the next write."""
        watchers = self._journal.watchers
        depth = len(watchers)
        with self.transaction("", *commit_on) as transaction:
            try:
                watchers.append(changes := Changes(transaction.edits))
                yield changes
            finally:
                del watchers[depth:]

    def set_item(self, mapping: dict[Any, Any], key: Hashable, value: Any) -> None:
        """Change a record that is kept beside the rules, so that it is taken back with them."""
        self._journal.current.set_item(mapping, key, value)

    def tick(self) -> int:
        """A time later than that of every write so far."""
        return self._journal.tick()

    def enter(self, name: str) -> None:
        """Make a context current, creating it if need be, and note nothing in it."""
        transaction = self._journal.current
        if name not in self._contexts:
            transaction.set_item(self._contexts, name, self._new_context(name))
        if self._contexts[name] is not self.current:
            transaction.set_attribute(self, "current", self._contexts[name])

    def switch(self, name: str) -> None:
        """Make a context current, creating it if need be, and note in it where we came from."""
        left = self.current
        self.enter(name)
        for watcher in self._journal.watchers:
            watcher.named[name] = None
        if self._used is not None:
            if not self._used and left.rule_count():
                self._used[left] = False
            self._used[self.current] = True
        elif self.current is not left:
            self.current.note_previous(left.name)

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
            self.enter(name)
            yield
        finally:
            self.current = current

    def reset(self) -> None:
        self.keep_only([self._new_context(FIRST_CONTEXT)])

    def keep_only(self, contexts: Iterable[Context]) -> None:
        """Make these the contexts, in this order. If the current one goes, the first takes over."""
        kept, transaction = {each.name: each for each in contexts}, self._journal.current
        dropped = [each for each in self._contexts.values() if kept.get(each.name) is not each]
        # Undoing this may bring back unsaved work.
        names = dict.fromkeys(each.name for each in dropped)
        transaction.log(object(), lambda: Undo(lambda: self._maybe_unsaved.update(names)))
        transaction.set_attribute(self, "_contexts", kept)
        for each in dropped:
            transaction.discard(each)
        if self.current in dropped:
            transaction.set_attribute(self, "current", next(iter(kept.values())))

    def has_unsaved(self) -> bool:
        """Over many calls, it takes no longer for there being many contexts."""
        names = self._maybe_unsaved
        while names:
            context = self._contexts.get(next(reversed(names)))
            if context and context.unsaved.changes:
                return True
            names.popitem()
        return False

    def unsaved(self) -> list[Context]:
        """In the order of `contexts`, which need not be read for just one."""
        contexts, names = self._contexts, self._maybe_unsaved
        for name in [x for x in names if x not in contexts or not contexts[x].unsaved.changes]:
            del names[name]
        return [contexts[x] for x in (contexts if len(names) > 1 else names) if x in names]

    @property
    def saves(self) -> int:
        """How many files have been written."""
        return self._journal.saves

    def note_save(self) -> None:
        """A file now differs from every earlier state, so going back to one is unsaved work."""
        self._journal.saves += 1

    def _new_context(self, name: str) -> Context:
        return Context(name, self._journal, self._maybe_unsaved)
