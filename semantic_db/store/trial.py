"""Work whose changes to the knowledge are all taken back."""

from collections.abc import Iterator
from contextlib import contextmanager

from semantic_db.store.edit_log import EditLog
from semantic_db.store.journal import _ContextState
from semantic_db.store.knowledge import Knowledge


@contextmanager
def trial(knowledge: Knowledge) -> Iterator[None]:
    """What the block changes is put back, and so is neither unsaved work nor a step to undo."""
    contexts, current, log = dict(knowledge.contexts), knowledge.current, EditLog()
    states = [(_ContextState(each), each._logged, each._log) for each in contexts.values()]
    try:
        for state, _, _ in states:
            state.context.log_changes(state.operators, log)
        yield
    finally:
        log.revert()
        for state, logged, outer_log in states:
            state.restore()
            state.context.passing_changes += state.context.changes - state.changes
            state.context.log_changes(logged, outer_log)
        knowledge.contexts, knowledge.current = contexts, current
