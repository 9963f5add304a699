"""Commands that choose a folder and list its files."""

import os
import re
import time
from pathlib import Path

from semantic_db.commands.registry import Argument, command
from semantic_db.commands.session import Session
from semantic_db.files.formats import Format, is_knowledge_file
from semantic_db.files.streams import expanded, explained
from semantic_db.results.text import aligned
from semantic_db.syntax.tokens import LABEL
from semantic_db.text.plurals import counted
from semantic_db.values.labels import unescape

_CONTEXT_LINE = re.compile(rf"[ \t]*\|context>[ \t]*=>[ \t]*\|(?:context: )?({LABEL})>".encode())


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
        names, lines = aligned((path.name for path in paths), session.output.ruler), []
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


def _knowledge_files(folder: Path) -> list[Path]:
    paths = (path for path in folder.iterdir() if is_knowledge_file(path))
    return sorted(path for path in paths if Format.of(path).holds_everything and path.is_file())


def _contexts_named(path: Path) -> list[str]:
    kind = Format.of(path)
    if not kind.holds_statements or kind.is_compressed or not os.access(path, os.R_OK):
        return []
    with path.open("rb") as file:
        lines = (line.removeprefix(b"\xef\xbb\xbf") for line in file if b"|context>" in line)
        names = [match[1] for match in map(_CONTEXT_LINE.match, lines) if match]
    return [unescape(name.decode(errors="replace")) for name in dict.fromkeys(names)]
