"""Everything one database knows: its contexts, and which is current."""

from semantic_db.store.context import CONTEXT_LABEL, CONTEXT_PREFIX, Context
from semantic_db.values.kets import ket

FIRST_CONTEXT = "sw console"


class Knowledge:
    def __init__(self) -> None:
        self.reset()

    def reset(self) -> None:
        first = Context(FIRST_CONTEXT)
        self.contexts, self.current = {FIRST_CONTEXT: first}, first

    def switch(self, name: str) -> None:
        """Make a context current, creating it if need be, and note in it where we came from."""
        if name == self.current.name:
            return
        context = self.contexts.get(name) or Context(name)
        was_saved = context.is_saved
        context.learn("previous", CONTEXT_LABEL, ket(CONTEXT_PREFIX + self.current.name))
        if was_saved:
            context.saved_at = context.clock
        self.contexts[name] = self.current = context

    def unsaved(self) -> list[Context]:
        return [context for context in self.contexts.values() if not context.is_saved]
