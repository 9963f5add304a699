"""Telling someone at a terminal how many rules a command handled."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager

from semantic_db.commands.session import Session
from semantic_db.errors import FaultyFileError
from semantic_db.store.context import CONTEXT_LABEL, Context
from semantic_db.text.escapes import on_one_line
from semantic_db.text.plurals import counted


def rules_in(contexts: Collection[Context], ops: Collection[str] | None = None) -> int:
    """The rules of these operators, or all but those that entering a context makes."""
    if ops is None:
        return sum(c.rule_count() - bool(c.get("previous", CONTEXT_LABEL)) for c in contexts)
    return sum(
        context.count(op) + sum(name == op for name, _ in context.functions)
        for context in contexts
        for op in set(ops)
    )


@contextmanager
def tallying_load(session: Session, name: str) -> Iterator[None]:
    """Say what the block learned from a file, even if some of its statements were faulty."""
    if not session.output.interactive:
        yield
        return
    knowledge = session.machine.knowledge
    first, before = knowledge.current, rules_in(knowledge.contexts.values())

    def report() -> None:
        total = rules_in(knowledge.contexts.values())
        text = f"loaded {name}: {counted(max(total - before, 0), 'new rule')}"
        if before:
            text += f", {total:,} in all"
        if knowledge.current is not first:
            text += f"; the context is now '{knowledge.current.name}'"
        session.output.note(on_one_line(text))

    try:
        yield
    except FaultyFileError:
        report()
        raise
    report()


@contextmanager
def tallying_save(session: Session, name: str, what: str) -> Iterator[None]:
    """Say what the block saved, unless the user declined to replace the file."""
    saves = session.machine.knowledge.saves
    yield
    if session.output.interactive and session.machine.knowledge.saves > saves:
        session.output.note(on_one_line(f"saved {what} to {name}"))
