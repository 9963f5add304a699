"""The streaming counter against the plain definition, wherever the text is cut."""

import re
import unicodedata
from collections import Counter
from random import Random

import pytest

from semantic_db import SemanticDB
from semantic_db.files import words
from semantic_db.kernels import word_pairs
from semantic_db.search import Finder, word_patterns
from semantic_db.search.words import WordFinder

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
    monkeypatch.setattr(words, "_PIECE_BYTES", random.choice([1, 2, 3, 7, 50, 10_000]))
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


@pytest.mark.parametrize("seed", range(20))
def test_patterns_made_in_blocks_rank_as_any_others(seed, tmp_path, monkeypatch):
    random = Random(seed)
    monkeypatch.setattr(word_patterns, "_BLOCK_KETS", random.choice([2, 9, 10_000]))
    monkeypatch.setattr(word_patterns, "MIN_OCCURRENCES", 0)
    text = " ".join(random.choices([*"abcdefghijklmnop", ".", ".", "."], k=40))
    (tmp_path / "text").write_text(text)
    db = SemanticDB()
    db.run(f"load-text[2] {tmp_path / 'text'}")
    ours = WordFinder(db.session.machine)
    general = Finder(db.session.machine, ("words-left", "words-right"), "cosine", "ppmi")
    assert list(ours.names()) == list(general.names())
    for word in ours.names():
        assert dict(ours.pattern(word)) == dict(general.pattern(word))
        assert dict(ours.ranking(word)) == pytest.approx(dict(general.ranking(word)))
