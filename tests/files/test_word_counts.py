"""The streaming counter against the plain definition, wherever the text is cut."""

import re
import unicodedata
from collections import Counter
from random import Random

import pytest

from semantic_db import SemanticDB
from semantic_db.files import texts
from semantic_db.kernels import word_pairs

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
