"""Texts, SQLite tables and tables of pairs, as they are read and written."""

import sqlite3
from contextlib import closing

import pytest

from semantic_db import SemanticDB, SemanticDBError
from semantic_db.files.delimited import read_pairs
from semantic_db.limits import MAX_SENTENCE_WORDS
from semantic_db.output import Output

PETS = "The cat drinks milk.\nThe dog drinks water.\nA cat chases the dog.\n"


@pytest.fixture
def db(folder):
    (folder / "pets.txt").write_text(PETS)
    db = SemanticDB()
    db.run("load-text pets.txt")
    return db


def query(path, sql):
    with closing(sqlite3.connect(path)) as database:
        return database.execute(sql).fetchall()


def make_table(path, rows, table="wordrelation(word text, right text, occurences INTEGER)"):
    with closing(sqlite3.connect(path)) as database, database:
        database.execute("PRAGMA journal_mode = WAL")
        database.execute(f"CREATE TABLE {table}")
        for row in rows:
            database.execute("INSERT INTO wordrelation VALUES (?, ?, ?)", row)


def test_distances_in_the_language(db):
    assert dict(db.run("words-left |dog>")) == {"the": 2, "a": 1, "cat": 1, "chases": 1}
    left = db.run("bhattacharyya(words-left |cat>, words-left |dog>)")
    assert left["bhattacharyya"] == pytest.approx(0.763441, abs=1e-6)
    assert str(db.run("word-distance(|cat>, |dog>)")) == "|distance: 1.421212>"
    assert str(db.run("word-distance(|cat>, |cat>)")) == "|distance: 0>"
    assert str(db.run("word-distance(|milk>, |water>)")) == "|distance: infinite>"
    with pytest.raises(SemanticDBError, match="unknown word 'zebra'"):
        db.run("word-distance(|cat>, |zebra>)")


@pytest.mark.parametrize(
    ("data", "command", "cause"),
    [
        (b"", "load-text", "is empty"),
        (b"... -- !\n", "load-text", "has no words"),
        (b"cat dog\ncaf\xe9 cat", "load-text", r"bad.txt:2:4: byte 0xE9 is not UTF-8"),
        ("cat dog".encode("utf-16-le"), "load-text", "binary or UTF-16"),
        (b"cat " * (MAX_SENTENCE_WORDS + 1), "load-text[sentence]", "more than 5,000 words"),
        (b"cat " * (MAX_SENTENCE_WORDS + 1), "load-text[999999]", "more than 5,000 words"),
        (b"cat dog", "load-text[0]", "the window must be"),
    ],
    ids=range(7),
)
def test_a_bad_text_teaches_nothing(db, folder, data, command, cause):
    (folder / "bad.txt").write_bytes(data)
    with pytest.raises(SemanticDBError, match=cause):
        db.run(f"{command} bad.txt")
    assert dict(db.run("word-count |cat>")) == {"cat": 2}


def test_counts_do_not_replace_a_stored_rule(db):
    db.run("words-right |cat> #=> |purr>")
    with pytest.raises(SemanticDBError, match="stored rule"):
        db.run("load-text pets.txt")
    assert dict(db.run("words-left |cat>")) == {"the": 1, "a": 1}


def test_the_table_is_written_and_says_what_it_lacks(db, capsys):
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


@pytest.mark.parametrize(
    "text",
    [
        "# ratings\ncat\tdog\t7.5\nmilk\twater\t3\n",
        "\ufeffMy ratings;;\r\n\r\nFirst;Second;Mean\r\ncat;dog;7,5\r\n;;\r\nmilk;water;3\r\n",
        '"cat", "dog", "7,5"\rmilk, water, 3.0,',
        "mean,word 1,notes,word 2\n(0-10),,,\n7.5,cat,,dog\n3,milk,,water\n",
        "cat   dog 7.5\n milk water  3",
        ",cat,,dog,7.5\n,milk,,water,3",
    ],
)
def test_pairs_as_people_save_them(folder, text):
    (folder / "pairs").write_bytes(text.encode())
    assert read_pairs("pairs", Output()) == [("cat", "dog", 7.5), ("milk", "water", 3)]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("# nothing\n", "is empty"),
        ("cat,dog,1\nmilk\n", "pairs:2:1: a row needs two words"),
        ("cat,dog,1\nmilk,water,high\n", "pairs:2:1: the rating 'high'"),
        ("word 1,word 2,mean\n", "is empty"),
        ("first,second,mean\ncat,dog,n/a\nmilk,water,3\n", "pairs:2:1: the rating 'n/a'"),
        ("word 1,word 2,mean\ncat,dog,high\nmilk,water,3\n", "pairs:2:1: the rating 'high'"),
        ("cat,7\nmilk,3\n", "column 2 of pairs holds numbers"),
        ("cat,dog,7,5\n", "decimal point"),
    ],
)
def test_bad_pairs(folder, text, cause):
    (folder / "pairs").write_text(text)
    with pytest.raises(SemanticDBError, match=cause):
        read_pairs("pairs", Output())


def test_a_counted_text_is_never_replaced_by_a_save(folder):
    (folder / "book.txt").write_text("The cat drinks milk.")
    db = SemanticDB()
    db.load_text("book.txt")
    with pytest.raises(SemanticDBError, match="text whose words this run counted"):
        db.save("book.txt")
    assert (folder / "book.txt").read_text() == "The cat drinks milk."


def test_loading_saved_counts_doubles_nothing(folder):
    (folder / "book.txt").write_text("The cat drinks milk.")
    db = SemanticDB()
    db.load_text("book.txt")
    db.save("counts.db")
    db.load("counts.db")
    assert db.recall("words-right", "drinks") == {"milk": 1}
