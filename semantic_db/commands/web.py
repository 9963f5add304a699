"""The only commands that use the network. Being commands, no loaded file can give them."""

from pathlib import Path

from semantic_db.commands.registry import Argument, command
from semantic_db.commands.session import Session
from semantic_db.commands.tallies import tallying_load
from semantic_db.errors import EvaluationError, FileError
from semantic_db.files.formats import Format
from semantic_db.files.streams import explained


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
            with tallying_load(session, url):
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


@command("web-load", "web-files")
def missing_address(session: Session) -> None:
    raise EvaluationError("this command needs a web address after it")


def _refuse_local_file(name: str) -> None:
    raise FileError(
        "load-file is off after web-load, so that downloaded rules cannot read your files; "
        "use the load command"
    )
