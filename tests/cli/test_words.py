"""`sdb words`, run as a user would."""

import json

import pytest

from processes import outcome, sdb
from semantic_db import SemanticDB
from semantic_db.kernels.measures import spearman


@pytest.fixture(autouse=True)
def texts(folder):
    pets = "The cat drinks milk.\nThe dog drinks water.\nA cat chases the dog.\n"
    (folder / "pets.txt").write_text(pets)
    longer = "The cat drinks milk. The dog drinks water. " * 5 + "The yak drinks milk. " * 4
    (folder / "longer.txt").write_text(longer + "Amen.")


def answers(*arguments):
    done = sdb("words", *arguments, "--json")
    assert done.returncode == 0, done.stderr
    return [json.loads(line) for line in done.stdout.splitlines()]


def test_two_words():
    expected = {"score": 0.542486, "distance": 1.421212, "left": 0.763441, "right": 0.316228}
    assert answers("pets.txt", "Cat", "dog") == [pytest.approx(expected, abs=1e-6)]
    [apart] = answers("pets.txt", "milk", "water", "--window", "sentence", "--why")
    assert (apart["distance"], apart["right"], apart["why"]) == (None, 0, ["drinks", "the"])
    assert "distance: infinite" in sdb("words", "pets.txt", "milk", "water").stdout


def test_rare_words_are_offered_only_in_a_tiny_text():
    def names(text, word):
        return [match["name"] for match in answers(text, word)[0]["matches"]]

    assert names("pets.txt", "milk")[0] == "milk" and "water" in names("pets.txt", "milk")
    assert "yak" not in names("longer.txt", "cat")
    assert names("longer.txt", "yak")[:2] == ["yak", "cat"]


@pytest.mark.parametrize("name", ["counts.sw", "counts.swb", "COUNTS.DB"])
def test_saved_counts_give_the_same_answers(name):
    first = answers("longer.txt", "cat", "--why", "-o", name)
    assert answers(name, "cat", "--why") == first
    assert answers(name, "amen")[0]["matches"] == []


def test_rated_pairs(folder):
    (folder / "pairs.csv").write_text("a,b,mean\nCat,dog,9\nmilk,water,3\ncat,zebra,5\ncat,cat,10")
    *rows, last = answers("pets.txt", "--pairs", "pairs.csv")
    assert [row["score"] for row in rows] == pytest.approx([0.542486, 0.636456, 1], abs=1e-6)
    assert last == {"spearman": 0.5, "pairs": 3}


def test_equal_numbers_share_their_rank():
    assert spearman([1, 2, 2, 3], [1, 3, 2, 4]) == pytest.approx(0.9**0.5)
    assert spearman([1, 1], [1, 2]) is None


def test_a_search_sees_a_new_text():
    db = SemanticDB()
    assert "yak" not in db.run("load-text longer.txt\nsimilar-words |cat>")
    assert "yak" in db.run("load-text longer.txt\nsimilar-words |cat>")


@pytest.mark.parametrize(
    ("arguments", "status", "cause"),
    [
        ("pets.txt drinsk", 1, "unknown word 'drinsk'; the nearest known words are drinks"),
        ("pets.txt cat zebra", 1, "unknown word 'zebra'"),
        ("pets.txt -o pets.txt", 1, "cannot save counts as pets.txt"),
        ("nowhere.txt cat", 1, "no such file"),
        ("pets.txt cat --window none", 2, "the window must be"),
        ("pets.txt", 2, "give a WORD"),
    ],
)
def test_mistakes(arguments, status, cause):
    code, printed, errors = outcome(sdb("words", *arguments.split()))
    assert (code, printed) == (status, "") and cause in errors
