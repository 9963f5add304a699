"""A transaction on an SQLite database that may be a stranger's, or open in another program."""

import os
import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from semantic_db.limits import DATABASE_PATIENCE

# Ctrl-C is noticed between two waits for a lock, and after this many of SQLite's instructions.
_LOCK_TICK = 0.05
_INSTRUCTIONS_PER_LOOK = 10_000
# Where the header has the file format's read version, and what that is in WAL mode.
_MODE_AT, _WAL_MODE = 19, b"\x02"


@contextmanager
def reading_from(path: Path, file: BinaryIO) -> Iterator[sqlite3.Connection]:
    """Every query in the block sees the same state. `file` is the database, at its start."""
    path = path.resolve()
    # Even read-only, SQLite makes files beside a database in WAL mode unless it is immutable.
    is_idle = file.read(_MODE_AT + 1)[_MODE_AT:] == _WAL_MODE and not Path(f"{path}-wal").exists()
    with _transaction(f"{path.as_uri()}?mode=ro&immutable={int(is_idle)}", "BEGIN") as database:
        yield database


@contextmanager
def writing_to(path: Path) -> Iterator[sqlite3.Connection]:
    """Unless the block ends well, the database stays as it was, or is not made."""
    path = Path(os.path.realpath(path))
    is_new = not path.exists()
    # SQLite would take a file of one byte for an empty one.
    if not is_new and (not path.is_file() or path.stat().st_size == 1):
        raise sqlite3.DatabaseError("file is not a database")
    try:
        with _transaction(path.as_uri(), "BEGIN EXCLUSIVE") as database:
            yield database
            database.commit()
    except BaseException:
        with suppress(OSError, sqlite3.Error):
            # After a failed write, it is the next reader that plays the journal back.
            with closing(sqlite3.connect(f"{path.as_uri()}?mode=rw", 0, uri=True)) as database:
                database.execute("PRAGMA schema_version")
            if is_new and not path.stat().st_size:
                path.unlink()
        raise


def kind_of(database: sqlite3.Connection, name: str) -> str | None:
    """Only a `table` is stored. Any other kind is a program, which may never end."""
    query = "SELECT type, rootpage FROM sqlite_master WHERE lower(name) = ? AND type != 'trigger'"
    for kind, first_page in database.execute(query, [name]).fetchall():
        return "virtual table" if kind == "table" and not first_page else str(kind)
    return None


def columns_of(database: sqlite3.Connection, table: str) -> dict[str, bool]:
    """Their names in lower case, each with whether it is generated."""
    columns = database.execute(f"PRAGMA table_xinfo({table})")
    return {name.lower(): bool(hidden) for _, name, *_, hidden in columns}


def triggers_on(database: sqlite3.Connection, table: str) -> list[str]:
    query = "SELECT name FROM sqlite_master WHERE lower(tbl_name) = ? AND type = 'trigger'"
    return [name for (name,) in database.execute(query, [table])]


def bytes_in(database: sqlite3.Connection) -> int:
    pages, size = (database.execute(f"PRAGMA page_{x}").fetchone()[0] for x in ("count", "size"))
    return int(pages * size)


@contextmanager
def _transaction(uri: str, begin: str) -> Iterator[sqlite3.Connection]:
    interruptions: list[BaseException] = []
    next(looks := _looks(interruptions))
    with closing(sqlite3.connect(uri, _LOCK_TICK, isolation_level=None, uri=True)) as database:
        database.set_progress_handler(looks.__next__, _INSTRUCTIONS_PER_LOOK)
        try:
            _begin(database, begin)
            yield database
        except sqlite3.Error:
            if interruptions:
                raise interruptions[0] from None
            raise


def _looks(interruptions: list[BaseException]) -> Iterator[bool]:
    """Says whether to stop. Signal handlers run in it, and sqlite3 would drop what they raise.

    A function would not do: they can run before it reaches its `try`.
    """
    try:
        while True:
            yield False
    except GeneratorExit:
        raise
    except BaseException as interruption:
        interruptions.append(interruption)
    yield True


def _begin(database: sqlite3.Connection, statement: str) -> None:
    """Take every lock that the transaction will need."""
    deadline = time.monotonic() + DATABASE_PATIENCE
    while True:
        try:
            database.execute(statement)
            database.execute("SELECT 1 FROM sqlite_master LIMIT 1").fetchall()
        except sqlite3.OperationalError as failure:
            if not failure.sqlite_errorname.startswith("SQLITE_BUSY"):
                raise
            if time.monotonic() > deadline:
                advice = "another program keeps it locked; end its transaction, and try again"
                raise sqlite3.OperationalError(advice) from None
            database.rollback()
        else:
            return
