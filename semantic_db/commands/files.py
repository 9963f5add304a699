"""Commands that load and save files, choose a folder, and download from the web.

Only these use the network, and a loaded file cannot give a command.
"""

import os
import re
import time
from contextlib import AbstractContextManager
from pathlib import Path

from semantic_db.commands.registry import ALWAYS, Argument, command, incomplete
from semantic_db.commands.session import Session, rules_in
from semantic_db.files.formats import Format, is_knowledge_file
from semantic_db.files.options import bracketed_keywords, refuse_flags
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

    Loading a file again replaces what it taught before. Rules that you typed since then stay.

    `load[OP] FILE` reads a table's rows as a source, a target and perhaps a weight, and learns them
    under OP. The brackets also take `columns=SOURCE,TARGET,WEIGHT`, `key=COLUMN`,
    `split=COLUMN=SEPARATOR`, `sheet=NAME`, `delimiter=";"`, `encoding=E` and `format=csv`.
    They take `header` or `no-header` too.
    After any of these, `unquote` decodes percent-encoded names.

    The text files of a folder are read as documents, and with `text=COLUMN` so are a table's rows.
    A dump of Wikipedia or another MediaWiki site gives its links. Name its parts by their folder,
    or with a `*`.

    sa: age |Ada> => |36>
    sa: save people.sw
    sa: reset
    sa: load people.sw
    sa: age |Ada>
    |36>
    """
    refuse_flags(file.line.text[file.column :])
    keywords = {} if file.ops is None else bracketed_keywords(file.ops)
    with session.reporting_load(file.text):
        session.files.load(file.text, **keywords)


@command("reload", gives_way=ALWAYS)
def reload(session: Session) -> None:
    """Load again every file that has changed. Rules that you typed since then stay.

    sa: reload
    """
    names = session.reload()
    session.output.note(f"reloaded {', '.join(names)}" if names else "no loaded file has changed")


@command("save FILE", "save", "save[OP, ...] FILE")
def save(session: Session, file: Argument | None = None) -> None:
    """Write this context to a file, or only the rules of some operators.

    A text file that was loaded is edited, so its comments and layout stay. `save` alone means the
    file that was last loaded or saved, and writes all of that file's contexts too.

    sa: age |Ada> => |36>
    sa: save[age] ages.sw
    sa: save people.sw
    sa: age |Ada> => |37>
    sa: save
    """
    name, contexts, ops = file.text if file else None, [session.machine.context], None
    if file is None:
        contexts = session.files.chosen()[1]
    elif file.ops is not None:
        ops = [op.strip().strip('"') for op in file.ops.split(",")] if file.ops.strip() else []
    with _reporting_rules(session, name, rules_in(contexts, ops)):
        session.files.save(name, ops=ops)


@command("save multi FILE", "save multi")
def save_multi(session: Session, file: Argument | None = None) -> None:
    """Write every context to a file, or to the one that was last loaded or saved.

    sa: save multi everything.sw
    """
    name, contexts = file.text if file else None, session.machine.knowledge.contexts.values()
    with _reporting_rules(session, name, rules_in(contexts)):
        session.files.save(name, every_context=True)


@command("save-as-dot FILE")
def save_as_dot(session: Session, file: Argument) -> None:
    """Write this context as a Graphviz graph.

    sa: mother |Nell> => |Iris>
    sa: save-as-dot family.dot
    """
    with session.reporting_save(file.text, "the graph"):
        session.files.save(file.text, like=".dot")


incomplete("load", "line-load", "load[OP]", "cd", needs="a file or folder name after it")
incomplete("save[OP, ...]", "save-as-dot", needs="a file or folder name after it")


def _reporting_rules(
    session: Session, name: str | None, rules: int
) -> AbstractContextManager[None]:
    name, text = name or session.files.chosen()[0].name, counted(rules, "rule")
    is_whole = Format.of(Path(name)).holds_everything
    return session.reporting_save(
        name, text if is_whole else f"what this format can hold of {text}"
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
    if not kind.holds_statements or kind.compression or not os.access(path, os.R_OK):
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
            source = web.download(url, file, kind, session.files.encoding)
            # For good, since a downloaded rule may run at any later time.
            session.may_load_files = False
            with session.reporting_load(url):
                session.files.load_download(source, path, file)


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
