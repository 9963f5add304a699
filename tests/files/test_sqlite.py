import signal
import sqlite3
import sys
from contextlib import closing

import pytest

from processes import sdb
from semantic_db import SemanticDB, SemanticDBError
from semantic_db.files import sqlite, sqlite_access

from .test_texts import PETS


def query(path, sql):
    with closing(sqlite3.connect(path)) as database:
        return database.execute(sql).fetchall()


def make_table(path, rows, table="wordrelation(word text, right text, occurences INTEGER)"):
    with closing(sqlite3.connect(path)) as database, database:
        database.execute("PRAGMA journal_mode = WAL")
        database.execute(f"CREATE TABLE {table}")
        for row in rows:
            database.execute("INSERT INTO wordrelation VALUES (?, ?, ?)", row)


def test_the_table_is_written_and_says_what_it_lacks(folder, capsys):
    (folder / "pets.txt").write_text(PETS)
    db = SemanticDB()
    db.load_text("pets.txt")
    db.save("pets.db")
    assert query("pets.db", "SELECT count(*), sum(occurences) FROM wordrelation") == [(20, 22)]
    assert capsys.readouterr().err == ""
    db.run("age |Fred> => |3>\nwords-left |cat> +=> |my>\nwords-right |cat> +=> -2|purrs>")
    db.save("more.db")
    note = capsys.readouterr().err
    assert "rules of age" in note and "do not mirror" in note and "in words-right" in note
    with pytest.raises(SemanticDBError, match="no words-right rules"):
        SemanticDB().save("pets.db")


def test_a_notebook_table_is_mended_and_left_as_it_was(folder):
    rows = [(word, word, 1) for word in ("The", "the", "cat", "")]
    rows += [("The", "cat", 2), ("the", "Cat.", 3), ("cat", "sat\ndown", 1), ("", "cat", 9)]
    path = folder / "odd ?#%.db"
    make_table(path, rows)
    before = path.read_bytes()
    db = SemanticDB()
    db.load(path)
    assert dict(db.run("words-left |cat>")) == {"the": 5}
    assert dict(db.run("words-right |cat>")) == {"sat": 1, "down": 1}
    assert (list(folder.iterdir()), path.read_bytes()) == ([path], before)


def test_a_word_that_really_follows_itself_is_kept(folder):
    (folder / "echo.txt").write_text("No no no.")
    SemanticDB().run("load-text echo.txt\nsave echo.db")
    assert dict(SemanticDB().run("load echo.db\nwords-right |no>")) == {"no": 3}


def test_a_bad_database_teaches_nothing(folder):
    make_table("other.db", [], "people(name)")
    make_table("columns.db", [], "wordrelation(word, right)")
    make_table("count.db", [("a", "b", 1), ("a", "c", "many")])
    (folder / "text.db").write_text(PETS)
    causes = {
        "other.db": "no table wordrelation; its tables are people",
        "columns.db": "no column occurences",
        "count.db": "row 2 of wordrelation: 'many' is not a count",
        "text.db": "not a database",
        "missing.db": "no such file",
    }
    for name, cause in causes.items():
        db = SemanticDB()
        with pytest.raises(SemanticDBError, match=cause):
            db.load(name)
        assert not db.run("rel-kets[words-right]")
    assert not (folder / "missing.db").exists()


OURS = "CREATE TABLE wordrelation(word text, right text, occurences INTEGER);"
THEIRS = "CREATE TABLE people(name); INSERT INTO people VALUES ('Ada');"
ENDLESS = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT {} FROM n"
needs_linux = pytest.mark.skipif(sys.platform != "linux", reason="needs limits and timers")


def execute(path, script):
    with closing(sqlite3.connect(path)) as database:
        database.executescript(script)


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.fixture
def counted(folder):
    db = SemanticDB()
    db.run("words-right |red> => 2|hen>")
    return db


@pytest.mark.parametrize("mode", ["DELETE", "WAL"])
def test_a_save_touches_only_our_tables_while_the_database_is_open(mode, counted, folder):
    with closing(sqlite3.connect("mine.db", isolation_level=None)) as other:
        other.executescript(f"PRAGMA journal_mode = {mode}; {THEIRS} {OURS}")
        other.execute("CREATE INDEX by_word ON wordrelation(word)")
        other.execute("INSERT INTO wordrelation VALUES ('old', 'row', 1)")
        counted.save("mine.db")
        assert other.execute("SELECT * FROM wordrelation").fetchall() == [("red", "hen", 2)]
        other.execute("INSERT INTO people VALUES ('Bo')")
        counted.run("words-right |red> => |fox>\nsave mine.db")
        assert dict(SemanticDB().run("load mine.db\nwords-right |red>")) == {"fox": 1}
    assert query("mine.db", "SELECT * FROM people") == [("Ada",), ("Bo",)]
    assert query("mine.db", "SELECT name FROM sqlite_master WHERE type = 'index'") == [("by_word",)]
    assert query("mine.db", "PRAGMA journal_mode") == [(mode.lower(),)]
    assert list(contents(folder)) == ["mine.db"]


def test_counts_that_another_program_changed_are_not_replaced(counted):
    counted.save("mine.db")
    execute("mine.db", "UPDATE wordrelation SET occurences = 3")
    with pytest.raises(SemanticDBError, match="word counts have changed"):
        counted.save("mine.db")
    assert query("mine.db", "SELECT occurences FROM wordrelation") == [(3,)]
    execute("mine.db", "DROP TABLE wordrelation; DROP TABLE wordcount")
    counted.save("mine.db")


@pytest.mark.parametrize(
    ("script", "cause"),
    [
        ("CREATE TABLE wordcount(essay, words)", "wordcount whose columns are not just"),
        ("CREATE TABLE WordRelation(word, right, occurences, note)", "columns are not just"),
        ("CREATE TABLE wordcount(word, occurences AS (1))", "columns are not just"),
        (f"CREATE VIEW wordrelation AS {ENDLESS.format('i')}", "the view wordrelation"),
        (
            f"{OURS} CREATE TRIGGER t AFTER INSERT ON wordrelation BEGIN DELETE FROM people; END",
            "its trigger t on wordrelation",
        ),
        ("CREATE TABLE wordrelation(word, right, occurences CHECK (0))", "left as it was: CHECK"),
    ],
)
def test_a_table_that_is_not_ours_is_left_alone(script, cause, counted, folder):
    execute("mine.db", THEIRS + script)
    before = contents(folder)
    with pytest.raises(SemanticDBError, match=cause):
        counted.save("mine.db")
    assert contents(folder) == before


@pytest.mark.parametrize("text", ["\n", "notes", PETS * 100], ids=len)
def test_a_file_that_is_no_database_is_left_alone(text, counted, folder):
    (folder / "mine.db").write_text(text)
    with pytest.raises(SemanticDBError, match="not a database"):
        counted.save("mine.db")
    assert contents(folder) == {"mine.db": text.encode()}


def test_a_locked_database_is_an_error(counted, monkeypatch):
    monkeypatch.setattr(sqlite_access, "DATABASE_PATIENCE", 0.1)
    with closing(sqlite3.connect("mine.db", isolation_level=None)) as other:
        other.executescript(f"{THEIRS} BEGIN EXCLUSIVE")
        for work in (counted.save, SemanticDB().load):
            with pytest.raises(SemanticDBError, match="another program keeps it locked"):
                work("mine.db")
    counted.save("mine.db")


@pytest.mark.parametrize("is_new", [True, False])
def test_an_interrupted_save_leaves_no_trace(is_new, counted, folder, monkeypatch):
    def interrupted(self):
        yield "red", 1
        raise KeyboardInterrupt

    if not is_new:
        execute("mine.db", f"{THEIRS} {OURS} INSERT INTO wordrelation VALUES ('a', 'b', 1)")
    before = contents(folder)
    monkeypatch.setattr(sqlite._Export, "occurrences", interrupted)
    with pytest.raises(KeyboardInterrupt):
        counted.save("mine.db")
    assert contents(folder) == before


@needs_linux
@pytest.mark.parametrize("is_new", [True, False])
def test_a_full_disk_leaves_no_trace(is_new, folder):
    if not is_new:
        execute("mine.db", THEIRS)
    before = contents(folder)
    text = "words-right |a> => |w> _ range(|1>, |200000>)\nsave mine.db"
    done = sdb(stdin=text, limits={"RLIMIT_FSIZE": 200_000})
    assert "mine.db, which is left as it was" in done.stderr
    assert contents(folder) == before


@needs_linux
@pytest.mark.parametrize("kind", [KeyboardInterrupt, SystemExit])
def test_a_signal_stops_sqlite(kind, folder):
    def stop(*_):
        raise kind

    earlier = signal.signal(signal.SIGVTALRM, stop)
    try:
        with pytest.raises(kind), sqlite_access.writing_to(folder / "new.db") as database:
            signal.setitimer(signal.ITIMER_VIRTUAL, 0.05)
            database.execute(f"SELECT count(*) FROM ({ENDLESS.format('i')} LIMIT 300000000)")
    finally:
        signal.signal(signal.SIGVTALRM, earlier)
    assert not contents(folder)


@needs_linux
@pytest.mark.parametrize(
    ("script", "cause"),
    [
        (
            f"CREATE VIEW wordrelation AS {ENDLESS.format('i word, i [right], i occurences')}",
            "will not run the view wordrelation",
        ),
        (
            "CREATE VIRTUAL TABLE wordrelation USING fts5(word, right, occurences)",
            "will not run the virtual table wordrelation",
        ),
        (
            "CREATE TABLE wordrelation(word AS (hex(zeroblob(400000000))), right, occurences)",
            "will not run the generated column word",
        ),
        (
            f"CREATE TABLE wordrelation AS {ENDLESS.format('i [right], 1 occurences')} LIMIT 9000;"
            f"ALTER TABLE wordrelation ADD word DEFAULT '{'a' * 900_000}'",
            "larger than its file",
        ),
        (
            f"{OURS} INSERT INTO wordrelation VALUES ('{'a ' * 90_000}', '{'b ' * 90_000}', 1)",
            "extra pairs",
        ),
    ],
    ids=["view", "virtual", "generated", "default", "cells"],
)
def test_a_table_that_would_not_end_is_refused(script, cause, folder):
    execute("odd.db", script)
    done = sdb("odd.db", limits={"RLIMIT_AS": 600 << 20})
    assert done.returncode == 1 and cause in done.stderr


def test_a_view_named_wordcount_is_not_run(folder, capsys):
    make_table("odd.db", [("a", "b", 1)])
    execute("odd.db", f"CREATE VIEW wordcount AS {ENDLESS.format('i word, i occurences')}")
    assert dict(SemanticDB().run("load odd.db\nwords-right |a>")) == {"b": 1}
    assert "the view wordcount of odd.db was left out" in capsys.readouterr().err
