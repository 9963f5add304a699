"""The console at a terminal: the banner, the history, and reading entries until the user leaves."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path

from platformdirs import user_state_path
from prompt_toolkit.history import FileHistory, History, InMemoryHistory
from prompt_toolkit.utils import is_dumb_terminal

from semantic_db.commands.session import Quit
from semantic_db.console.completion import ConsoleCompleter
from semantic_db.console.console import Console
from semantic_db.console.prompts import Editor, read_plainly
from semantic_db.output import Output
from semantic_db.syntax.lines import console_entries, numbered
from semantic_db.version import __version__

_BANNER = f"""\
Semantic DB {__version__}. Type help to look around, examples for files to load, or q to leave.
Try  friends |Fred> => |Sam> + |Mary>  and then  friends |Fred>"""


class _ForgivingHistory(FileHistory):
    """A full disk, or a line that is not text, must not cost the user their session."""

    def __init__(self, path: Path, output: Output) -> None:
        super().__init__(path)
        self._output = output
        self._is_kept = True

    def store_string(self, string: str) -> None:
        try:
            if self._is_kept:
                super().store_string(string.encode(errors="replace").decode())
        except OSError as failure:
            self._is_kept = False
            self._output.message("")
            self._output.warning(f"history will not be kept: {failure.strerror}")


def run_terminal(console: Console) -> None:
    session = console.session
    history = _history(console.output)
    session.history.extend(each.rstrip() for each in reversed(list(history.load_history_strings())))
    completer = ConsoleCompleter(session)
    read: Callable[[], str] = partial(read_plainly, history)
    if not is_dumb_terminal():
        read = Editor(session.machine, completer, history).read
    console.output.message(_BANNER)
    with suppress(EOFError, Quit):
        while True:
            with suppress(KeyboardInterrupt):
                lines = numbered("<console>", read())
                with completer.paused():
                    for entry in console_entries(lines):
                        console.enter(entry)
    console.leave()


def _history(output: Output) -> History:
    try:
        folder = user_state_path("semantic-db", appauthor=False)
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        (folder / "history").open("a").close()
    except (OSError, RuntimeError) as failure:
        output.warning(f"history will not be kept: {failure}")
        return InMemoryHistory()
    return _ForgivingHistory(folder / "history", output)
