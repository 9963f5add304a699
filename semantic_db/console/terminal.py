"""The console at a terminal: prompts, editing, history and timings."""

import time
from contextlib import suppress
from pathlib import Path

from platformdirs import user_state_path
from prompt_toolkit import PromptSession
from prompt_toolkit.history import FileHistory, History, InMemoryHistory
from prompt_toolkit.output import create_output

from semantic_db.commands.session import Quit
from semantic_db.console.console import Console
from semantic_db.errors import Line
from semantic_db.output import Output
from semantic_db.syntax.lines import console_entries, is_blank, numbered, opens_body
from semantic_db.version import __version__

_BANNER = f"Semantic DB {__version__}. Type help for the commands, or q to leave."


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
    history = _history(console.output)
    console.session.history.extend(reversed(list(history.load_history_strings())))
    prompts: PromptSession[str] = PromptSession(
        history=history, output=create_output(always_prefer_tty=True)
    )
    console.output.message(_BANNER)
    with suppress(EOFError, Quit):
        while True:
            try:
                _run(console, _read(prompts))
            except KeyboardInterrupt:
                continue
    if unsaved := console.session.machine.knowledge.unsaved():
        names = ", ".join(f"'{context.name}'" for context in unsaved)
        console.output.note(f"the rules learned in {names} were not saved")


def _read(prompts: PromptSession[str]) -> list[Line]:
    """A line, or several if they were pasted or make a body."""
    lines = prompts.prompt("sa: ").split("\n")
    while _is_in_body(lines):
        try:
            lines += prompts.prompt(": ").split("\n")
        except EOFError:
            break
    return list(numbered("<console>", "\n".join(lines)))


def _is_in_body(lines: list[str]) -> bool:
    for line in reversed(lines):
        if is_blank(line) or opens_body(line):
            return opens_body(line)
    return False


def _run(console: Console, lines: list[Line]) -> None:
    for entry in console_entries(lines):
        started = time.perf_counter()
        try:
            console.enter(entry)
        except KeyboardInterrupt:
            console.output.message("\nnote: stopped; what was already learned is kept")
            return
        if console.session.shows_times:
            console.output.message(f"({time.perf_counter() - started:.3f} s)")


def _history(output: Output) -> History:
    try:
        folder = user_state_path("semantic-db", appauthor=False)
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        (folder / "history").open("a").close()
    except (OSError, RuntimeError) as failure:
        output.warning(f"history will not be kept: {failure}")
        return InMemoryHistory()
    return _ForgivingHistory(folder / "history", output)
