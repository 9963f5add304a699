"""The streaming counter against the plain definition, wherever the text is cut."""

import re
import unicodedata
from collections import Counter
from random import Random

import pytest

from semantic_db import SemanticDB, SemanticDBError
from semantic_db.files import texts
from semantic_db.kernels import word_pairs
from semantic_db.limits import MAX_SENTENCE_WORDS

"""The streaming counter against the plain definition, wherever the text is cut."""

PARTS = [
    *["the", "The", "cat", "dog", "a", "42", "café", "cafe\u0301", "ΟΔΟΣ", "猫", "it's", "it’s"],
    *[" "] * 14,
    *".!?,'\"”)]_-\t\u00a0",
    *["\n", "\n", "\r\n", "\r", "\n \t\n", ". ", ".\n"],
]


def plain_counts(text, window):
    text = unicodedata.normalize("NFC", re.sub(r"\r\n?", "\n", text)).replace("’", "'")
    pairs, occurrences = Counter(), Counter()
    for sentence in re.split(r"""[.!?]["'”)\]]*(?:\s|$)|\n[ \t]*\n""", text):
        found = re.findall(r"[^\W_]+(?:'[^\W_]+)*", sentence.lower())
        occurrences.update(found)
        for i, word in enumerate(found):
            stop = None if window == "sentence" else i + 1 + window
            pairs.update((word, other) for other in found[i + 1 : stop])
    return pairs, occurrences


def learned(db, op):
    holders = db.run(f"rel-kets[{op}]")
    return {(word, other): c for word in holders for other, c in db.recall(op, word).items()}


@pytest.mark.parametrize("seed", range(150))
def test_counts_follow_the_definition(seed, tmp_path, monkeypatch):
    random = Random(seed)
    monkeypatch.setattr(texts, "_PIECE_BYTES", random.choice([1, 2, 3, 7, 50, 10_000]))
    monkeypatch.setattr(word_pairs, "BATCH", random.choice([1, 5, 40, 10_000]))
    window = random.choice([1, 2, 5, 10**12, "sentence"])
    db, pairs, occurrences = SemanticDB(), Counter(), Counter()
    # Two folders of two files: no sentence runs on between files, and a second load adds.
    for folder in (tmp_path / "one", tmp_path / "two"):
        folder.mkdir()
        for name in ("a.txt", "b.txt"):
            text = "".join(random.choices(PARTS, k=random.randrange(150))) + "end"
            (folder / name).write_bytes(text.encode(random.choice(["utf-8", "utf-8-sig"])))
            more_pairs, more_occurrences = plain_counts(text, window)
            pairs += more_pairs
            occurrences += more_occurrences
        db.run(f"load-text[{window}] {folder}")
    assert learned(db, "words-right") == pairs
    assert learned(db, "words-left") == {(b, a): c for (a, b), c in pairs.items()}
    assert learned(db, "word-count") == {(word, word): c for word, c in occurrences.items()}


PETS = "The cat drinks milk.\nThe dog drinks water.\nA cat chases the dog.\n"


@pytest.fixture
def db(folder):
    (folder / "pets.txt").write_text(PETS)
    db = SemanticDB()
    db.run("load-text pets.txt")
    return db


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
