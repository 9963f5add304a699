"""Commands that reuse what was typed, set the default ket or a switch, leave or recover."""

from semantic_db.commands.registry import ALWAYS, Argument, Instruction, Quit, command
from semantic_db.commands.session import Session
from semantic_db.errors import EvaluationError
from semantic_db.syntax.lines import console_entries, numbered
from semantic_db.values.kets import Value, ket
from semantic_db.values.printing import show

_HISTORY_LINES = 40


@command("q", "quit", "exit")
def quit_(session: Session) -> None:
    """Leave, without saving.

    What was typed at a terminal can be brought back with `recover`.

    sa: quit
    """
    raise Quit


@command("recover", "recover NAME", is_recorded=False, gives_way=ALWAYS)
def recover(session: Session, name: Argument | None = None) -> None:
    """Bring back the work that the last console left unsaved, even if it was killed.

    It goes on top of what is known. `undo` leaves it for another time, and `reset` discards it.
    Repeat this for earlier consoles.
    If some of the work cannot be done again, the error gives a NAME by which to try once more.

    sa: recover
    """
    if session.recover is None:
        raise EvaluationError("recover works only in the sdb command")
    session.recover(name.text if name else None)


@command("x = TEXT")
def set_default_ket(session: Session, text: Argument) -> None:
    """Set the default ket, which a query with no ket of its own is applied to.

    sa: age |Ada> => |36>
    sa: x = Ada
    sa: age
    |36>
    """
    session.default_ket = session.evaluate(text) if "|" in text.text else ket(text.text)


@command("id")
def show_default_ket(session: Session) -> Value:
    """Show the default ket.

    sa: x = Ada
    sa: id
    |Ada>
    """
    return session.default_ket


@command("s", "store")
def store(session: Session) -> None:
    """Make the last result the default ket.

    sa: |tea> + |jam>
    |tea> + |jam>
    sa: store
    stored: |tea> + |jam>
    sa: how-many
    |number: 2>
    """
    session.default_ket = session.last.value
    session.output.print(f"stored: {show(session.default_ket)}")


@command(".", is_recorded=False)
def repeat(session: Session) -> Instruction:
    """Run the last query or rule again.

    sa: cups |Ada> +=> |tea>
    sa: .
    sa: cups |Ada>
    2|tea>
    """
    if session.last_statement is None:
        raise EvaluationError("there is no query or rule to repeat yet")
    return session.last_statement


@command("history", "history N")
def history(session: Session, count: Argument | None = None) -> None:
    """Show the last 40, or N, lines entered.

    sa: x = Ada
    sa: history 2
      x = Ada
      history 2
    """
    lines = [line for entry in session.client.history for line in entry.split("\n")]
    for line in lines[max(len(lines) - (int(count.text) if count else _HISTORY_LINES), 0) :]:
        session.output.print(f"  {line}")


@command("i", is_recorded=False)
def choose_from_history(session: Session) -> Instruction | None:
    """Choose a recent line from a menu and run it.

    sa: i
    """
    recent = [entry for entry in session.client.history if entry != "i"][-_HISTORY_LINES:]
    chosen = session.choose(recent)
    entry = next(console_entries(numbered("<history>", chosen or "")), None)
    return entry and session.read(entry)


@command("save history")
def save_history(session: Session) -> None:
    """Write the history file, which at a terminal happens after every line anyway.

    sa: save history
    """
    if not session.output.interactive:
        session.output.note("history is kept only at a terminal")


@command("quiet on")
def hide_times(session: Session) -> None:
    """Hide the time that each statement takes.

    sa: quiet on
    """
    session.client.shows_times = False


@command("quiet off")
def show_times(session: Session) -> None:
    """Show the time that each statement takes, at a terminal.

    sa: quiet off
    """
    session.client.shows_times = True


@command("info on", "debug on")
def report_misses(session: Session) -> None:
    """Print a note whenever a recall finds no rule.

    sa: info on
    sa: age |Ada>
    |>
    """
    session.machine.on_miss = lambda op, label: session.output.note(f"no rule for {op} |{label}>")


@command("info off", "debug off")
def ignore_misses(session: Session) -> None:
    """Stop the notes that `info on` starts.

    sa: info off
    """
    session.machine.on_miss = None
