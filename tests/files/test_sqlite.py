import sqlite3
from contextlib import closing

import pytest

from semantic_db import SemanticDB, SemanticDBError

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
