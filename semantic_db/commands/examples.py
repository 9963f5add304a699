"""Commands that list and load the examples that come with the package."""

import textwrap
from collections.abc import Iterator
from pathlib import Path

from semantic_db.commands.registry import ALWAYS, Argument, command, recognise
from semantic_db.commands.session import Session
from semantic_db.errors import EvaluationError
from semantic_db.files.streams import explained
from semantic_db.shipped import shipped_folder
from semantic_db.store.context import CONTEXT_LABEL, CONTEXT_PREFIX
from semantic_db.syntax import tree
from semantic_db.syntax.lines import file_entries, numbered
from semantic_db.syntax.parser import parse
from semantic_db.text.suggestions import closest, did_you_mean
from semantic_db.values.kets import first_label

# A query that starts with one of these learns rules that the later ones need.
_PREPARING = ("find-inverse[", "map[")


@command("examples", "example", gives_way=ALWAYS)
def list_examples(session: Session) -> None:
    """List the examples that come with Semantic DB.

    sa: examples
    """
    paths = _examples()
    width = max(map(len, paths), default=0) + 4
    for name, path in paths.items():
        start = f"  {name}".ljust(width)
        session.output.print(
            textwrap.fill(_title(path), 80, initial_indent=start, subsequent_indent=" " * width)
        )
    session.output.print("\nLoad one by its name, as in: example family")


@command("example NAME", gives_way=ALWAYS)
def load_example(session: Session, name: Argument) -> None:
    """Load an example into a context of its own, and show what to try.

    sa: example plurals
    sa: plural |goose>
    |geese>
    """
    paths, knowledge = _examples(), session.machine.knowledge
    path = paths.get(name.text.lower().removesuffix(".sw"))
    if path is None:
        advice = did_you_mean(closest(name.text, paths)) or "; examples lists them"
        raise EvaluationError(f"there is no example called {name.text}{advice}")
    statements = list(_statements(path))
    home = next(filter(None, map(_context_named, statements)), path.stem)
    has_work = home in knowledge.contexts and knowledge.contexts[home].unsaved_changes
    question = f"The context '{home}' has unsaved rules, which this may replace. Go on?"
    if has_work and not session.output.confirm(question):
        return
    knowledge.switch(home)
    to_try = []
    for statement in statements:
        if isinstance(statement, tree.Query) and not statement.line.text.startswith(_PREPARING):
            to_try.append(statement.line.text)
        else:
            session.machine.run(statement)
    context = knowledge.current
    if not has_work:
        context.disregard_changes()
    to_try = to_try or [statements[0].line.text.partition("=>")[0].strip()]
    session.output.print(f"{_title(path)}\nIts rules are now in the context '{home}'. Try:\n")
    session.output.print_lines(f"  {text}" for text in [*to_try, "dump"])
    session.output.print(f"\nThe file, with comments, is {path}")


def _examples() -> dict[str, Path]:
    return {path.stem: path for path in sorted(shipped_folder("sw-examples").glob("*.sw"))}


def _text(path: Path) -> str:
    with explained(f"cannot read {path}"):
        return path.read_text(encoding="utf-8")


def _title(path: Path) -> str:
    return _text(path).partition("\n")[0].removeprefix("-- ")


def _statements(path: Path) -> Iterator[tree.Statement]:
    """In a script, `load` names another example. Its other commands, such as `save`, are left."""
    for entry in file_entries(numbered(path.name, _text(path))):
        if (invocation := recognise(entry.line)) is None:
            yield parse(entry)
        elif "load FILE" in invocation.command.forms:
            yield from _statements(path.with_name(invocation.arguments[0].text))


def _context_named(statement: tree.Statement) -> str | None:
    match statement:
        case tree.Learn("", subject, _, tree.Literal(value)):
            if tree.written_label(subject) == CONTEXT_LABEL:
                return first_label(value).removeprefix(CONTEXT_PREFIX)
    return None
