"""Commands that load, save and list files."""

import os
import re
import time
from pathlib import Path

from semantic_db.commands.registry import Argument, command
from semantic_db.commands.session import Session
from semantic_db.commands.tallies import rules_in, tallying_load, tallying_save
from semantic_db.errors import EvaluationError
from semantic_db.files.formats import Format, ReadOptions
from semantic_db.files.manager import expanded, explained
from semantic_db.operators._layout import padded
from semantic_db.text.plurals import counted
from semantic_db.values.labels import unescape

_KNOWLEDGE_SUFFIXES = (".sw", ".swc", ".swb")
_CONTEXT_LINE = re.compile(rb"[ \t]*\|context>[ \t]*=>[ \t]*\|(?:context: )?([^|>]*)>")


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


@command("cd DIR")
def change_folder(session: Session, name: Argument) -> None:
    """Choose the folder for relative file names. DIR is relative to where sdb started.

    sa: cd notes
    sa: cd .
    """
    folder = expanded(name.text)
    with explained(f"cannot use {name.text} as a folder"):
        if not folder.is_dir():
            folder.mkdir(parents=True)
            session.output.note(f"created the folder {name.text}")
    session.files.folder = folder


@command("files")
def list_files(session: Session) -> None:
    """List the knowledge files in the chosen folder, with the contexts that each names.

    sa: files
    """
    with explained(f"cannot list {session.files.folder}"):
        paths = _knowledge_files(session.files.folder)
        names, lines = padded(session.output, [path.name for path in paths]), []
        for path, name in zip(paths, names, strict=True):
            status = path.stat()
            date = time.strftime("%Y-%m-%d %H:%M", time.localtime(status.st_mtime))
            contexts = session.output.cell(", ".join(_contexts_named(path)))
            lines.append(f"  {name}  {date}  {status.st_size:>13,}  {contexts}".rstrip())
    session.output.print_lines(lines, counted(len(lines), "file"))


@command("ls", "dir", "dirs")
def list_folders(session: Session) -> None:
    """List the folders where sdb started, with the number of knowledge files in each.

    sa: ls
    """
    with explained("cannot list this folder"):
        below = sorted(p for p in Path().iterdir() if p.is_dir() and not p.name.startswith("."))
        for folder in dict.fromkeys([Path(), *below, session.files.folder]):
            if os.access(folder, os.R_OK | os.X_OK):
                mark = "*" if folder == session.files.folder else " "
                name = session.output.cell(str(folder))
                session.output.print(f"{mark} {name} ({len(_knowledge_files(folder))})")


def _described(rules: int, name: str) -> str:
    text = counted(rules, "rule")
    return (
        text if Format.of(Path(name)).holds_everything else f"what this format can hold of {text}"
    )


def _knowledge_files(folder: Path) -> list[Path]:
    paths = (path for path in folder.iterdir() if path.suffix.lower() in _KNOWLEDGE_SUFFIXES)
    return sorted(path for path in paths if path.is_file())


def _contexts_named(path: Path) -> list[str]:
    if path.suffix.lower() == ".swb" or not os.access(path, os.R_OK):
        return []
    with path.open("rb") as file:
        lines = (line.removeprefix(b"\xef\xbb\xbf") for line in file if b"|context>" in line)
        names = [match[1] for match in map(_CONTEXT_LINE.match, lines) if match]
    return [unescape(name.decode(errors="replace")) for name in dict.fromkeys(names)]
