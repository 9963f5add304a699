"""Commands that load and save files."""

from pathlib import Path

from semantic_db.commands.registry import Argument, command
from semantic_db.commands.session import Session
from semantic_db.commands.tallies import rules_in, tallying_load, tallying_save
from semantic_db.errors import EvaluationError
from semantic_db.files.formats import Format, ReadOptions
from semantic_db.text.plurals import counted


@command("load FILE", "line-load FILE", "load[OP] FILE")
def load(session: Session, file: Argument) -> None:
    """Learn a file's rules, on top of what is known.

    `load[OP] FILE` reads a table with no header as a source, a target and perhaps a weight, and
    learns it under OP. `load[OP, unquote] FILE` also decodes percent-encoded names.

    sa: age |Ada> => |36>
    sa: save people.sw
    sa: reset
    sa: load people.sw
    sa: age |Ada>
    |36>
    """
    options = ReadOptions() if file.ops is None else _edge_options(file.ops)
    with tallying_load(session, file.text):
        session.files.load(file.text, options)


def _edge_options(inside: str) -> ReadOptions:
    op, *flags = (word.strip() for word in inside.split(","))
    if not op or flags not in ([], ["unquote"]):
        raise EvaluationError(
            "write load[OP] FILE or load[OP, unquote] FILE, as in load[links-to] a.tsv"
        )
    return ReadOptions(edges=op.strip('"'), unquote=bool(flags))


@command("save FILE", "save[OP, ...] FILE")
def save(session: Session, file: Argument) -> None:
    """Write this context to a file, or only the rules of some operators.

    sa: age |Ada> => |36>
    sa: save people.sw
    sa: save[age] ages.sw
    """
    ops = None if file.ops is None else [op.strip().strip('"') for op in file.ops.split(",")]
    if file.ops is not None and not file.ops.strip():
        ops = []
    rules = rules_in([session.machine.context], ops)
    with tallying_save(session, file.text, _described(rules, file.text)):
        session.files.save(file.text, ops=ops)


@command("save multi FILE")
def save_multi(session: Session, file: Argument) -> None:
    """Write every context to a file.

    sa: save multi everything.sw
    """
    rules = rules_in(session.machine.knowledge.contexts.values())
    with tallying_save(session, file.text, _described(rules, file.text)):
        session.files.save(file.text, every_context=True)


@command("save-as-dot FILE")
def save_as_dot(session: Session, file: Argument) -> None:
    """Write this context as a Graphviz graph.

    sa: mother |Nell> => |Iris>
    sa: save-as-dot family.dot
    """
    with tallying_save(session, file.text, "the graph"):
        session.files.save(file.text, like=".dot")


@command(
    "load", "line-load", "load[OP]", "save", "save[OP, ...]", "save multi", "save-as-dot", "cd"
)
def missing_name(session: Session) -> None:
    raise EvaluationError("this command needs a file or folder name after it")


def _described(rules: int, name: str) -> str:
    text = counted(rules, "rule")
    return (
        text if Format.of(Path(name)).holds_everything else f"what this format can hold of {text}"
    )
