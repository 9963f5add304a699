"""Documents from a folder or a table's column, and searches among them."""

import gzip
from pathlib import Path
from random import Random

import pytest

from semantic_db import EvaluationError, FileError, SemanticDB
from semantic_db.values import words

TEXTS = {"a.txt": "Cats purr. Cats nap!", "b.md": "Dogs nap, and bark", "in/c.txt": "Rain fell"}


@pytest.fixture
def notes(folder):
    Path("notes/in").mkdir(parents=True)
    for name, text in TEXTS.items():
        Path("notes", name).write_text(text)
    return Path("notes")


def names(matches):
    return [match.name for match in matches]


def test_a_folder_has_a_document_in_each_text_file(notes, capsys):
    (notes / "empty.txt").write_text(" .\n")
    (notes / "d.txt.gz").write_bytes(gzip.compress("\ufeffrain\r\n".encode()))
    others = {"x.png": b"\x89\0", "t.csv": b"a,b", ".hidden": b"cats", "z.txt": b"caf\xe9"}
    for name, data in others.items():
        (notes / name).write_bytes(data)
    db = SemanticDB()
    db.load(notes)
    note = capsys.readouterr().err
    assert (
        "5 documents; 1 document with no words: 'empty.txt'" in note
        and "'t.csv', 'x.png', 'z.txt'" in note
    )
    assert db.recall("document-words", "a.txt") == {"cats": 2, "purr": 1, "nap": 1}
    assert names(db.similar("c")) == ["in/c.txt", "d.txt.gz"]
    for typed in ("empty.txt", "empty"):
        with pytest.raises(EvaluationError, match="has no words"):
            db.similar(typed)


def test_reload_follows_the_folder(notes):
    db = SemanticDB()
    db.load(notes)
    (notes / "a.txt").unlink()
    (notes / "b.md").write_text("Dogs dig")
    assert db.reload() == ["notes"]
    assert db.kets("document-words") == ["b.md", "in/c.txt"]
    assert db.recall("document-words", "b.md") == {"dogs": 1, "dig": 1}


def test_no_save_replaces_a_document(notes):
    db = SemanticDB()
    db.load(notes)
    with pytest.raises(FileError, match="read it as a document"):
        db.save(notes / "a.txt")
    with pytest.raises(FileError, match="read it as a document"):
        db.convert(notes, notes / "in" / "c.txt")
    assert all((notes / name).read_text() == text for name, text in TEXTS.items())


def test_a_query_needs_no_accents(notes):
    (notes / "fr.txt").write_text("Le café de l'école", encoding="utf-8")
    db = SemanticDB()
    db.load(notes)
    assert db.similar(query="cafe ecole", why=True)[0].why == ("café", "l'école")
    assert db.search().rank_text("cats and mice").unknown == ("mice",)


def test_a_folder_with_no_text_teaches_nothing(folder):
    db = SemanticDB()
    Path("none").mkdir()
    with pytest.raises(FileError, match="no text files"):
        db.load("none")
    assert not db.rule_count()


@pytest.mark.parametrize(
    ("name", "content", "first"),
    [
        ("t.csv", 'id,Body,year\na,"Cats purr.\nCats nap!",1\nb,"Dogs nap, and bark",2\n', "a"),
        ("t.csv", "body,year\nCats purr. Cats nap!,1\nDogs nap,2\n", "1"),
        ("t.csv", "day,body\nMon,Cats purr. Cats nap!\nMon,Dogs nap\n", "1"),
        ("t.csv", "body\nCats purr. Cats nap!\nDogs nap\n", "1"),
        ("t.jsonl", '{"id":"a","body":["Cats purr.","Cats nap!"]}\n{"id":"b","body":"nap"}\n', "a"),
    ],
)
def test_a_table_has_one_in_each_row(folder, name, content, first):
    Path(name).write_text(content)
    db = SemanticDB()
    db.load(name, text="body")
    assert db.recall("document-words", first) == {"cats": 2, "purr": 1, "nap": 1}
    assert db.recall("document-length", first) == {"4": 1}
    assert db.similar(first, why=True)[1].why == ("nap",)


@pytest.mark.parametrize("themes", [False, 5])
def test_a_word_that_one_document_has_finds_it(folder, themes):
    rng, common = Random(0), [f"w{n}" for n in range(40)]
    rows = (f"d{n},{' '.join(rng.choices(common, k=30))} only{n}" for n in range(300))
    Path("t.csv").write_text("\n".join(["id,text", *rows]))
    db = SemanticDB()
    db.load("t.csv", text="text")
    for n in range(0, 300, 30):
        best = db.similar(query=f"Only{n} w1, unheard-of", themes=themes, why=True)[0]
        assert (best.name, best.why[0]) == (f"d{n}", f"only{n}")
    with pytest.raises(EvaluationError, match="no document has any word"):
        db.similar(query="unheard d7")


def test_plain_words_are_cut_as_icu_would():
    rng = Random(1)
    for _ in range(3000):
        chunk = "".join(
            rng.choices("aB1-.,;:!?()[]\"'_", [9, 9, 9, 4, *[1] * 13], k=rng.randint(1, 7))
        )
        assert words._words(chunk) == words._only_words(words._segments(chunk))
