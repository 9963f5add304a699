"""Commands that explain the others, and the built-ins."""

from semantic_db.commands.registry import COMMANDS, Argument, command
from semantic_db.commands.session import Session
from semantic_db.errors import EvaluationError
from semantic_db.evaluator import reference
from semantic_db.evaluator.registry import REGISTRY


@command("h", "help")
def help_(session: Session) -> None:
    """List the commands."""
    rows = [(", ".join(each.forms), each.summary) for each in COMMANDS if each.summary]
    width = max(len(forms) for forms, _ in rows)
    session.output.print("Learn with  op |ket> => value  and ask with  op |ket>.  The commands:\n")
    session.output.print_lines(f"  {forms:<{width}}  {summary}" for forms, summary in rows)


@command("usage", "usage NAME")
def usage(session: Session, names: Argument | None = None) -> None:
    """List the built-in operators, or describe those named."""
    if names is None:
        session.output.print(reference.listing())
        return
    descriptions = []
    for name in names.text.replace(",", " ").split():
        if not (builtins := REGISTRY.named(name)):
            raise EvaluationError(f"there is no built-in called {name}; usage lists them")
        descriptions += [reference.describe(builtin, name) for builtin in builtins]
    session.output.print("\n\n".join(descriptions))
