"""Undoing statements.

Arrays never change, and a step on a whole operator makes new `Rules`, so going back is mostly a
matter of keeping references. Only rules that are changed in place need a log.
"""

from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from weakref import WeakKeyDictionary

from semantic_db.store.context import Context
from semantic_db.store.edit_log import EditLog
from semantic_db.store.knowledge import Knowledge
from semantic_db.store.rules import Rules

MAX_STEPS = 100
# Older steps are dropped once this many kets are being kept only for the sake of undoing.
MAX_RETAINED_KETS = 50_000_000


class _ContextState:
    def __init__(self, context: Context) -> None:
        self.context = context
        self.changes = context.changes
        self._clock = context.clock
        self.was_saved = context.is_saved
        self.operators = dict(context.operators)
        self._functions = {stars: dict(rules) for stars, rules in context.functions.items()}
        self._emptied = len(context.emptied)
        self._known = context.known
        self._restore_known = context.known.bookmark()

    def is_current(self) -> bool:
        """Packing changes no rule, but it does replace the objects that hold them."""
        return self._clock == self.context.clock and self.operators == self.context.operators

    def has_other_rules(self) -> bool:
        """Whether more has changed than the note of which context came before."""
        context = self.context
        return self.changes != context.changes and bool(
            context.changed_since(self._clock) or self.operators.keys() - context.operators.keys()
        )

    def restore(self) -> None:
        context = self.context
        if self.is_current():
            return
        self._restore_known()
        context.known = self._known
        context.operators = dict(self.operators)
        context.functions = {stars: dict(rules) for stars, rules in self._functions.items()}
        context.emptied = dict.fromkeys(list(context.emptied)[: self._emptied])
        context.note_restored(self.was_saved)

    def retained_kets(self, knowledge: Knowledge) -> int:
        is_alive = knowledge.contexts.get(self.context.name) is self.context
        current = self.context.operators if is_alive else {}
        return sum(
            _size(rules) for op, rules in self.operators.items() if current.get(op) is not rules
        )


def _size(rules: Rules) -> int:
    return len(rules.stamps) + (len(rules.table.rows.ids) if rules.table else 0)


@dataclass
class _Step:
    description: str
    current: Context
    states: list[_ContextState]
    log: EditLog = field(default_factory=EditLog)
    retained_kets: int = 0
    # The contexts whose unsaved changes it is counted among.
    unsaved_in: list[Context] = field(default_factory=list)


class Journal:
    def __init__(self, knowledge: Knowledge) -> None:
        self._knowledge = knowledge
        self._steps: deque[_Step] = deque(maxlen=MAX_STEPS)
        self._is_recording = False
        # The contexts as the last step left them. Most are the same at the next one.
        self._states: list[_ContextState] = []
        self._current = knowledge.current
        self._unsaved: WeakKeyDictionary[Context, int] = WeakKeyDictionary()
        # Running totals, from which a caller can tell whether its work did either.
        self.steps_taken = self.saves = 0

    def unsaved_changes(self, context: Context) -> int:
        """How many steps have changed the context since it was last saved."""
        return 0 if context.is_saved else max(self._unsaved.get(context, 0), 1)

    @contextmanager
    def recording(self, description: str) -> Iterator[None]:
        """Make what the block changes one step, even if it ends in an error."""
        if self._is_recording:
            yield
            return
        if self._has_changed():
            # Something went on unrecorded, so the older steps no longer lead back from here.
            self._steps.clear()
        self._take_states()
        step = _Step(description, self._current, self._states)
        for state in step.states:
            state.context.log_changes(state.operators, step.log)
        self._is_recording = True
        try:
            yield
        finally:
            self._is_recording = False
            for state in step.states:
                state.context.log_changes({}, None)
            self._keep(step)

    def undo(self) -> str | None:
        """Take back the last step, and say what it was. None if there is none."""
        if not self._steps or self._has_changed():
            return None
        step = self._steps.pop()
        step.log.revert()
        for context in step.unsaved_in:
            self._unsaved[context] = max(self._unsaved.get(context, 0) - 1, 0)
        for state in step.states:
            state.restore()
        self._knowledge.contexts = {state.context.name: state.context for state in step.states}
        self._knowledge.current = step.current
        self._take_states()
        return step.description

    def note_save(self) -> None:
        """A file now differs from every earlier state, so going back to one is unsaved work."""
        self.saves += 1
        for context in [each for each in self._unsaved if each.is_saved]:
            del self._unsaved[context]
        for step in self._steps:
            for state in step.states:
                state.was_saved = False
        self._states = []
        self._take_states()

    def _keep(self, step: _Step) -> None:
        if self._has_changed():
            kept = sum(state.retained_kets(self._knowledge) for state in self._stale_states())
            step.retained_kets = kept + len(step.log)
            self._steps.append(step)
            self.steps_taken += 1
            self._count_unsaved(step)
            while step.retained_kets and len(self._steps) > 1 and self._is_too_heavy():
                self._steps.popleft()
        elif self._steps:
            self._steps[-1].log.absorb(step.log)
        self._take_states()

    def _count_unsaved(self, step: _Step) -> None:
        before = {state.context: state for state in self._states}
        for context in self._knowledge.unsaved():
            if context not in before or before[context].has_other_rules():
                step.unsaved_in.append(context)
                self._unsaved[context] = self._unsaved.get(context, 0) + 1

    def _is_too_heavy(self) -> bool:
        return sum(step.retained_kets for step in self._steps) > MAX_RETAINED_KETS

    def _stale_states(self) -> list[_ContextState]:
        contexts = self._knowledge.contexts
        return [
            state
            for state in self._states
            if state.changes != state.context.changes
            or contexts.get(state.context.name) is not state.context
        ]

    def _has_changed(self) -> bool:
        knowledge = self._knowledge
        is_same = knowledge.current is self._current and len(knowledge.contexts) == len(
            self._states
        )
        return not is_same or bool(self._stale_states())

    def _take_states(self) -> None:
        old = {state.context: state for state in self._states if state.is_current()}
        contexts = self._knowledge.contexts.values()
        self._states = [old.get(context) or _ContextState(context) for context in contexts]
        self._current = self._knowledge.current
