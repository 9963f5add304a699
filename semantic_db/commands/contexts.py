"""Commands that list, switch and invert contexts."""

from semantic_db.commands.registry import Argument, command
from semantic_db.commands.session import Session
from semantic_db.commands.showing import dump
from semantic_db.commands.state import choose
from semantic_db.store.context import CONTEXT_PREFIX


@command("context")
def list_contexts(session: Session) -> None:
    """List the contexts, each with the number of labels that have rules.

    sa: context
    context list:
    * sw console (1)
    """
    session.output.print("context list:")
    for context in session.machine.knowledge.contexts.values():
        mark = "*" if context is session.machine.context else " "
        session.output.print(f"{mark} {context.name} ({len(context.holders())})")


@command("context NAME")
def switch_context(session: Session, name: Argument) -> None:
    """Switch to a context, creating it if need be, and dump it.

    sa: context zoo
    """
    session.machine.knowledge.switch(name.text.removeprefix(CONTEXT_PREFIX))
    dump(session)


@command("icontext")
def choose_context(session: Session) -> None:
    """Choose a context from a menu.

    sa: icontext
    """
    knowledge = session.machine.knowledge
    if (name := choose(session, list(knowledge.contexts))) is not None:
        knowledge.switch(name)


@command("create inverse")
def invert_context(session: Session) -> None:
    """Learn the inverse of every operator in this context.

    sa: mother |Nell> => |Iris>
    sa: create inverse
    sa: inverse-mother |Iris>
    |Nell>
    """
    from semantic_db.store.inverse import create_inverse

    create_inverse(session.machine.context)


@command("create multi inverse")
def invert_contexts(session: Session) -> None:
    """Learn the inverse of every operator in every context.

    sa: mother |Nell> => |Iris>
    sa: create multi inverse
    sa: inverse-mother |Iris>
    |Nell>
    """
    from semantic_db.store.inverse import create_inverse

    for context in session.machine.knowledge.contexts.values():
        create_inverse(context)
