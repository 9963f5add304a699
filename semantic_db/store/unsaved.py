"""How much of a context's work no file holds yet."""

from semantic_db.store.transactions import Journal, Undo


class UnsavedWork:
    def __init__(self, name: str, journal: Journal, maybe_unsaved: dict[str, None]) -> None:
        """It puts the context's name in `maybe_unsaved` whenever there is more."""
        self._name = name
        self._journal = journal
        self._maybe_unsaved = maybe_unsaved
        self._steps = 0
        # How often the context has been saved.
        self.saves = 0
        # Whether the open transaction has done anything that counts as work.
        self.is_dirty = False

    @property
    def changes(self) -> int:
        """How many transactions have changed the context since it was last saved."""
        return self._steps + self.is_dirty

    def mark_saved(self) -> None:
        self.saves += 1
        self.disregard()

    def mark_unsaved(self) -> None:
        self._maybe_unsaved[self._name] = None
        self._steps = max(self._steps, 1)

    def disregard(self) -> None:
        """What the context holds came from a file, and is no unsaved work."""
        self._steps, self.is_dirty = 0, False

    def set_dirty(self, is_dirty: bool) -> None:
        self._maybe_unsaved[self._name] = None
        self.is_dirty = is_dirty

    def checkpoint(self) -> Undo:
        """For a transaction's first write. If that commits, it counts as one change."""
        steps, was_dirty, saves = self._steps, self.is_dirty, self._journal.saves

        def restore() -> None:
            # A file written since then differs from the rules of that time.
            self._steps = steps if saves == self._journal.saves else max(steps, 1)
            self.set_dirty(was_dirty)

        def count_step() -> None:
            self._steps, self.is_dirty = self.changes, False

        return Undo(restore, on_commit=count_step)
