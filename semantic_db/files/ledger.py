"""What this run took from each file, so that a save never silently drops what a file held."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from weakref import WeakKeyDictionary

from semantic_db.errors import FaultyFileError
from semantic_db.store.context import Context
from semantic_db.store.knowledge import Knowledge


@dataclass
class FileRecord:
    # Why part of the file is not in memory.
    shortfall: str | None = None
    # The operators that it gave rules to, by context.
    contents: dict[str, set[str]] = field(default_factory=dict)
    was_loaded: bool = False
    is_prose: bool = False
    was_saved: bool = False
    # The contexts that this run last saved in it, each with its number of saves at the time.
    saved: WeakKeyDictionary[Context, int] = field(default_factory=WeakKeyDictionary)

    def now_holds(self, contexts: list[Context]) -> None:
        """Note a save of these whole contexts. Any that it displaced are unsaved work again."""
        for context, saves in self.saved.items():
            if context.saves == saves and context.changed_since(0):
                context.mark_unsaved()
        for context in contexts:
            context.mark_saved()
        self.saved = WeakKeyDictionary({context: context.saves for context in contexts})

    def objection(self, contexts: list[Context], ops: Collection[str] | None) -> str | None:
        """Why these rules must not replace the file."""
        if self.shortfall:
            return f"{self.shortfall}; mend it and load it again, or save under another name"
        if self.is_prose:
            return "it is a text whose words this run counted; save under another name"
        if missing := sorted(self.contents.keys() - {context.name for context in contexts}):
            return (
                f"it held rules of the context '{missing[0]}', which this save leaves out; "
                "use save multi, or save under another name"
            )
        held = {op for names in self.contents.values() for op in names}
        if ops is not None and (missing := sorted(held - set(ops))):
            return (
                f"it held rules of the operator '{missing[0]}', which this save leaves out; "
                "save everything, or save under another name"
            )
        return None

    def objection_to_other_data(self) -> str | None:
        """Why something that cannot hold every rule must not replace the file."""
        if self.was_loaded:
            return "this run loaded it, and this format cannot hold every rule"
        return self.objection([], None)

    @contextmanager
    def loading(self, knowledge: Knowledge) -> Iterator[None]:
        """Note what the block learns, and whether it gets to the end of the file."""
        before = {
            context: (context.version, not context.unsaved_changes)
            for context in knowledge.contexts.values()
        }
        self.was_loaded = True
        self.shortfall = "this run failed to read it"
        try:
            yield
            self.shortfall = None
        except FaultyFileError:
            self.shortfall = "it has faulty statements, which would be lost"
            raise
        finally:
            for context in knowledge.contexts.values():
                version, was_saved = before.get(context, (0, True))
                if ops := context.changed_since(version):
                    self.contents.setdefault(context.name, set()).update(ops)
                # What came from a file is not unsaved work.
                if was_saved:
                    context.disregard_changes()
