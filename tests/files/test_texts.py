"""The streaming counter against the plain definition, wherever the text is cut."""

import bz2
import gzip
import lzma
import re
import unicodedata
from collections import Counter
from random import Random

import pytest
from icu4py.breakers import SentenceBreaker, WordBreaker

from semantic_db import SemanticDB, SemanticDBError
from semantic_db.files import texts
from semantic_db.kernels import word_pairs
from semantic_db.limits import MAX_SENTENCE_WORDS
from semantic_db.values.words import tokens

PARTS = [
    *["the", "The", "cat", "Dog", "a", "42", "café", "cafe\u0301", "ΟΔΟΣ", "पीती", "it's", "it’s"],
    *[" "] * 14,
    *".!?,'\"”)]_-\t\u00a0।",
    *["\n", "\n", "\r\n", "\r", "\n \t\n", ". ", ".\n"],
]


def plain_counts(text, window):
    text = re.sub(r"\n(?![ \t]*\n)", " ", re.sub(r"\r\n?", "\n", text))
    pairs, occurrences = Counter(), Counter()
    for sentence in SentenceBreaker(text, "und"):
        chunks = unicodedata.normalize("NFC", sentence.lower()).replace("’", "'").split()
        segments = (each for chunk in chunks for each in WordBreaker(chunk, "und"))
        found = [each.strip("_") for each in segments if any(map(str.isalnum, each))]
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


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("बिल्ली दूध पीती है। बिल्ली", "बिल्ली दूध पीती है / बिल्ली"),
        ("İzmir, ọ̀rọ̀; Kinder\u00adgarten", "izmir ọ̀rọ̀ kindergarten"),
        ("می\u200cخواهم بروم؟ نه", "می\u200cخواهم بروم / نه"),
        ("»Komm herein.« Draußen", "komm herein / draußen"),
        ("_Very_ odd, e.g. at 3.14\nor so\n\nnext", "very odd e.g at 3.14 or so / next"),
        ("北京大学 位于 北京。 T恤 便宜。", "北京大学 位于 北京 / t恤 便宜"),
        (
            "机器学习 和 中华人民共和国 。 他们在上海工作。",
            "机器学习 和 中华人民共和国 / 他们 在 上海 工作",
        ),
        ("我喜欢猫。他喜欢狗。", "我 喜欢 猫 / 他 喜欢 狗"),
        ("ฉันชอบแมวมาก เขาชอบสุนัข", "ฉัน ชอบ แมว มาก เขา ชอบ สุนัข"),
        ("ฉัน\u200bชอบ\u200bแมวน้ำ", "ฉัน ชอบ แมวน้ำ"),
    ],
)
def test_words_and_sentences_in_any_script(text, expected):
    found = [word or "/" for stretch in tokens([text]) for word in stretch]
    assert " ".join(found) == f"{expected} /"


def test_a_sentence_without_end_is_not_held_whole():
    stretches = list(tokens(["One. Two ", *["and more " * 500] * 20, "end. Three"]))
    assert max(map(len, stretches)) < 2000
    found = [word for stretch in stretches for word in stretch]
    assert found == ["one", "", "two", *["and", "more"] * 10_000, "end", "", "three", ""]


def test_a_typed_word_is_read_as_the_text_was(db):
    assert db.word_search().resolve("“Drinks.”") == "drinks"


@pytest.mark.parametrize("module", [gzip, bz2, lzma], ids=[".gz", ".bz2", ".xz"])
def test_a_compressed_text(module, folder, request):
    (path := folder / f"pets.txt{request.node.callspec.id}").write_bytes(module.compress(b"a b a"))
    db = SemanticDB()
    db.load_text(path)
    assert db.recall("word-count", "a") == {"a": 2}


def test_a_programs_own_words(folder):
    (folder / "t.txt").write_text("New-York is\nbig * here. It is.")
    by_tokenizer, by_lists = SemanticDB(), SemanticDB()
    by_tokenizer.load_text("t.txt", tokenizer=str.split, window=1)
    by_lists.load_text(iter([["New-York", "is", "big", "*", "here."], ("It", "is.")]), window=1)
    expected = {("New-York", "is"): 1, ("is", "big"): 1, ("big", "here."): 1, ("It", "is."): 1}
    assert learned(by_tokenizer, "words-right") == learned(by_lists, "words-right") == expected
    for wrong in (["a sentence"], [[1]], [[]], 7):
        with pytest.raises(SemanticDBError):
            by_lists.load_text(wrong)
