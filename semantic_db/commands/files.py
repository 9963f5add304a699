"""Commands that load and save files, choose a folder, and download from the web.

Only these use the network, and a loaded file cannot give a command.
"""

import os
import re
import time
from pathlib import Path

from semantic_db.commands.registry import Argument, command, incomplete
from semantic_db.commands.session import Session, rules_in
from semantic_db.errors import EvaluationError, FileError
from semantic_db.files.formats import Format, ReadOptions, is_knowledge_file
from semantic_db.files.streams import expanded, explained
from semantic_db.results.text import tabulated
from semantic_db.syntax.tokens import LABEL
from semantic_db.text.messages import counted
from semantic_db.values.labels import unescape
from semantic_db.values.words import WINDOW

_CONTEXT_LINE = re.compile(rf"[ \t]*\|context>[ \t]*=>[ \t]*\|(?:context: )?({LABEL})>".encode())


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
    with session.reporting_load(file.text):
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
    with session.reporting_save(file.text, _saved_rules(rules, file.text)):
        session.files.save(file.text, ops=ops)


@command("save multi FILE")
def save_multi(session: Session, file: Argument) -> None:
    """Write every context to a file.

    sa: save multi everything.sw
    """
    rules = rules_in(session.machine.knowledge.contexts.values())
    with session.reporting_save(file.text, _saved_rules(rules, file.text)):
        session.files.save(file.text, every_context=True)


@command("save-as-dot FILE")
def save_as_dot(session: Session, file: Argument) -> None:
    """Write this context as a Graphviz graph.

    sa: mother |Nell> => |Iris>
    sa: save-as-dot family.dot
    """
    with session.reporting_save(file.text, "the graph"):
        session.files.save(file.text, like=".dot")


incomplete("load", "line-load", "load[OP]", "cd", needs="a file or folder name after it")
incomplete(
    "save", "save[OP, ...]", "save multi", "save-as-dot", needs="a file or folder name after it"
)


def _saved_rules(rules: int, name: str) -> str:
    text = counted(rules, "rule")
    return (
        text if Format.of(Path(name)).holds_everything else f"what this format can hold of {text}"
    )


@command("load-text FILE", "load-text[WINDOW] FILE")
def load_text(session: Session, file: Argument) -> None:
    """Count each word's neighbours in a text or folder. WINDOW is a number (5) or sentence.

    sa: load-text story.txt
    sa: load-text[sentence] story.txt
    """
    from semantic_db.files import texts

    window = WINDOW if file.ops is None else texts.read_window(file.ops)
    with session.reporting_load(file.text):
        texts.load_text(session.files, file.text, window)


incomplete("load-text", "load-text[WINDOW]", needs="the name of a text file or folder after it")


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
        rows = []
        for path in _knowledge_files(session.files.folder):
            status = path.stat()
            date = time.strftime("%Y-%m-%d %H:%M", time.localtime(status.st_mtime))
            rows.append(
                (path.name, date, f"{status.st_size:>13,}", ", ".join(_contexts_named(path)))
            )
    lines = (f"  {line}".rstrip() for line in tabulated(rows))
    session.output.print_lines(lines, counted(len(rows), "file"))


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


@command("web-load URL")
def web_load(session: Session, address: Argument) -> None:
    """Download a knowledge file over HTTP or HTTPS, and learn its rules.

    The extension in the URL chooses the format. Afterwards `load-file` is off until sdb is
    started again, so that a downloaded rule cannot read your files.

    sa: web-load https://example.org/family.sw
    """
    from tempfile import TemporaryDirectory

    from semantic_db.files import web

    url = address.text
    kind = Format.of(web.file_name(url))
    # A format that cannot be read is refused before the download.
    kind.reader()
    with explained(f"cannot load {url}"), TemporaryDirectory(prefix="sdb-") as folder:
        path = Path(folder, "download")
        with path.open("w+b") as file:
            web.download(url, file)
            # For good, since a downloaded rule may run at any later time.
            session.machine.load_file = _refuse_local_file
            with session.reporting_load(url):
                session.files.read(url, path, file, kind)


@command("web-files URL")
def web_files(session: Session, address: Argument) -> None:
    """List the knowledge files that a web page links to.

    sa: web-files https://example.org/knowledge/
    """
    from semantic_db.files import web

    if urls := web.linked_files(address.text):
        session.output.print_lines(urls)
    else:
        session.output.note("this page links to no knowledge files")


incomplete("web-load", "web-files", needs="a web address after it")


def _refuse_local_file(name: str) -> None:
    raise FileError(
        "load-file is off after web-load, so that downloaded rules cannot read your files; "
        "use the load command"
    )
