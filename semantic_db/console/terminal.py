"""The console at a terminal: the banner, the history file, unsaved work, timings and Ctrl-C."""

import signal
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path

from prompt_toolkit.history import FileHistory, History, InMemoryHistory
from prompt_toolkit.utils import is_dumb_terminal

from semantic_db.commands.recovery import offer
from semantic_db.commands.registry import Quit
from semantic_db.console.console import Console
from semantic_db.console.editor import Editor, read_plainly
from semantic_db.console.pager import TerminalOutput
from semantic_db.database import SemanticDB
from semantic_db.files.recovery_logs import private, state_folder
from semantic_db.syntax.lines import Entry, console_entries, numbered
from semantic_db.version import __version__

# Nobody notices a shorter wait.
_SHORTEST_TIME_SHOWN = 0.1
_BANNER = f"""\
Semantic DB {__version__}. Type help to look around, examples for files to load, or q to leave.
Try  friends |Fred> => |Sam> + |Mary>  and then  friends |Fred>"""


class TerminalConsole(Console):
    output: TerminalOutput

    def __init__(self, db: SemanticDB, shows_times: bool) -> None:
        super().__init__(db)
        self.shows_times = shows_times
        self._may_stop = False

    def run(self, prepare: Callable[[Console], None]) -> None:
        """Do what the command line asked, and then read entries until the user leaves."""
        self.db.allow_recovery(self.warn_of_lost_state, is_logged=True)
        before = signal.signal(signal.SIGINT, self._interrupt)
        try:
            with suppress(EOFError, Quit):
                with suppress(KeyboardInterrupt), self._stoppable():
                    prepare(self)
                self._converse()
            self.leave()
        finally:
            signal.signal(signal.SIGINT, before)

    def enter(self, entry: Entry) -> None:
        """Ctrl-C is reported and then raised, so that the rest of a paste is dropped."""
        started = self._working_time()
        with self._stoppable():
            super().enter(entry)
        seconds = self._working_time() - started
        if self.shows_times and seconds >= _SHORTEST_TIME_SHOWN:
            self.output.aside(f"({seconds:.2f} s)")

    def _converse(self) -> None:
        kept = _kept_history(self)
        self.history.extend(each.rstrip() for each in reversed(list(kept.load_history_strings())))
        read = partial(read_plainly, kept) if is_dumb_terminal() else Editor(self.db, kept).read
        self.output.message(_BANNER)
        if unsaved_work := offer():
            self.output.note(unsaved_work)
        while True:
            with suppress(KeyboardInterrupt):
                for entry in console_entries(numbered("<console>", read())):
                    self.enter(entry)

    @contextmanager
    def _stoppable(self) -> Iterator[None]:
        """Ctrl-C takes effect only in such a block, and rolls back the statement that it stops."""
        try:
            try:
                self._may_stop = True
                yield
            finally:
                self._may_stop = False
        except KeyboardInterrupt:
            # The terminal has echoed ^C on this line.
            self.output.message("")
            self.output.note("stopped; an unfinished statement is taken back, with all it learned")
            raise

    def _interrupt(self, number: int, frame: object) -> None:
        if self._may_stop and not _is_stopping():
            raise KeyboardInterrupt

    def _working_time(self) -> float:
        return time.perf_counter() - self.output.seconds_waited


class _ForgivingHistory(FileHistory):
    """A full disk, or a line that is not text, must not cost the user their session."""

    def __init__(self, path: Path, console: Console) -> None:
        super().__init__(path)
        self._path, self._console = path, console
        self._is_kept = True

    def store_string(self, string: str) -> None:
        try:
            if self._is_kept:
                _make_private(self._path)
                super().store_string(string.encode(errors="replace").decode())
        except OSError as failure:
            self._is_kept = False
            self._console.output.message("")
            self._console.warn_of_lost_state(failure)


def _kept_history(console: Console) -> History:
    try:
        folder = state_folder()
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        _make_private(folder / "history")
    except OSError as failure:
        console.warn_of_lost_state(failure)
        return InMemoryHistory()
    return _ForgivingHistory(folder / "history", console)


def _make_private(path: Path) -> None:
    """Create the file if need be. It may be a link to a device, which is left as it is."""
    open(path, "a", opener=private).close()
    if path.is_file():
        path.chmod(0o600)


def _is_stopping() -> bool:
    """Whether an earlier Ctrl-C is still being cleaned up after."""
    failure = sys.exception()
    while failure is not None and not isinstance(failure, KeyboardInterrupt):
        failure = failure.__context__
    return failure is not None
