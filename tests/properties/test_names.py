"""Names found through arrays, against the plain definitions."""

import re
import sys
import unicodedata
from collections import Counter
from random import Random
from unittest.mock import patch

import pytest

from semantic_db import SemanticDB
from semantic_db.kernels import substrings
from semantic_db.kernels.signatures import Signatures
from semantic_db.store import names, thresholds
from semantic_db.store.context import Context
from semantic_db.values.similarity import ranking, scaled_similarity, tidy_score
from semantic_db.values.spelling import padded
from twins import small_blocks

ALPHABETS = [
    "ab",
    "abcAB _",
    "abcdefghijklmnopqrstuvwxyz_ 1",
    "aiİıIßẞΣσς _éEe\u0301ﬁ½Kk:\n\0😀中—",
]
RULE = ({"x": 1.0},)


def random_label(rng, alphabet):
    text = "".join(rng.choices(alphabet, k=rng.choice([1, 1, 2, 3, 5, 8, 13, 40])))
    return rng.choice(["", "", "WP: ", "Text: ", "a b: "]) + text


def random_query(rng, alphabet, labels):
    label = rng.choice(labels)
    cut = rng.randrange(len(label))
    slips = [label[:cut] + label[cut + 1 :], label[cut:], label[:cut], label.upper()]
    return rng.choice([*slips, label, random_label(rng, alphabet)])


def context_of(labels):
    context = Context("names")
    for label in labels:
        context.learn("op", label, RULE)
    return context


def packed_from(size):
    return patch.object(thresholds, "PACKED_NAMES", size)


def answers(context, query, among):
    return (
        [list(names.guess(context, query, count).items()) for count in (1, 4, None)],
        names.resolve(context, query, among),
        names.nearest(context, query, 4, among),
        names.complete(context, query[:5], 1000, among),
    )


@pytest.mark.parametrize("seed", range(16))
def test_arrays_agree_with_a_plain_scan_as_labels_come_and_go(seed):
    rng, alphabet = Random(seed), ALPHABETS[seed % len(ALPHABETS)]
    labels = [random_label(rng, alphabet) for _ in range(80)]
    plain, packed = context_of(labels), context_of(labels)
    for _ in range(12):
        query = random_query(rng, alphabet, labels)
        among = rng.choice([None, *(dict.fromkeys(rng.sample(labels, n), 1.0) for n in (5, 50))])
        with packed_from(sys.maxsize):
            expected = answers(plain, query, among)
        with packed_from(1):
            assert answers(packed, query, among) == expected
        gone = rng.choice(labels)
        labels.append(random_label(rng, alphabet))
        for context in (plain, packed):
            context.forget("op", gone)
            context.learn("op", labels[-1], RULE)


@pytest.mark.parametrize("seed", range(8))
def test_scans_with_no_index_agree_across_blocks(seed):
    rng, alphabet = Random(seed), ALPHABETS[seed % len(ALPHABETS)]
    labels = [random_label(rng, alphabet) for _ in range(60)]
    plain = context_of(labels)
    for _ in range(12):
        query = random_query(rng, alphabet, labels)
        expected = names.resolve(plain, query), names.complete(plain, query[:2], 99)
        with packed_from(1), small_blocks(), patch.object(substrings, "_SCAN_BYTES", 50):
            fresh = context_of(labels)
            assert (names.resolve(fresh, query), names.complete(fresh, query[:2], 99)) == expected


@pytest.mark.parametrize("size", [1, sys.maxsize])
@pytest.mark.parametrize("alphabet", ALPHABETS)
def test_a_guess_is_the_simm_of_letter_ngrams(alphabet, size):
    def grams(label):
        text = label.lower().removeprefix("text: ")
        return Counter(text[at : at + n] for n in (1, 2, 3) for at in range(len(text) - n + 1))

    rng = Random(0)
    labels = [random_label(rng, alphabet) for _ in range(60)]
    context = context_of(labels)
    for _ in range(10):
        query = random_query(rng, alphabet, labels)
        scores = {x: scaled_similarity(grams(query), grams(x)) for x in context.known_kets()}
        expected = ranking({label: tidy_score(score) for label, score in scores.items()}, 5)
        with packed_from(size):
            found = names.guess(context, query, 5)
        assert list(found) == list(expected)
        assert dict(found) == pytest.approx(expected)


def test_very_long_labels_are_found():
    labels = ["ab" * 20_000, "abc" * 9_000, "abab", "b"]
    for query in ("ab" * 15_000, "abcabcabc", "ababababab"):
        expected = names.plain_guess(labels, query, 1)
        with packed_from(1):
            assert dict(names.guess(context_of(labels), query, 1)) == expected


def test_folding_keeps_runs_of_letters_and_digits():
    for text in ("Édouard_Manet", "İstanbul (ﬁlm)", "€2 — coins", "e\u0301te\u0301"):
        parts = unicodedata.normalize("NFKD", text.lower())
        bare = "".join(c for c in parts if not unicodedata.combining(c))
        assert padded(text) == " " + " ".join(re.findall(r"[^\W_]+", bare)) + " "


TITLES = [
    *("WP: Richard_Feynman", "WP: Feynman_diagrams_in_physics", "WP: Einsteinium"),
    *("WP: Albert_Einstein", "WP: Alien: Resurrection", "WP: Resurrection", "WP: Éire"),
    *("C", "C++", "dog: Fred", "person: Fred", "Star Wars: A New Hope"),
]


@pytest.mark.parametrize("size", [1, sys.maxsize])
@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("feynman", "WP: Richard_Feynman"),
        ("WP: feynman", "WP: Richard_Feynman"),
        ("richard feynmna", "WP: Richard_Feynman"),
        ("einstein", "WP: Albert_Einstein"),
        ("eire", "WP: Éire"),
        ("alien: resurrection", "WP: Alien: Resurrection"),
        ("c++", "C++"),
        ("person: fred", "person: Fred"),
        ("star wars", "Star Wars: A New Hope"),
        ("wp", None),
        ("xqzjvk", None),
        ("?!", None),
        ("", None),
    ],
)
def test_names_as_people_type_them(typed, meant, size):
    with packed_from(size):
        assert names.resolve(context_of(TITLES), typed) == meant


def test_completion_takes_any_case_and_needs_no_category():
    context = context_of(TITLES)
    assert names.complete(context, "richard f", 5) == ["WP: Richard_Feynman"]
    assert names.complete(context, "wp: é", 5) == ["WP: Éire"]
    assert len(names.complete(context, "wp", 3)) == 3


def test_only_new_labels_are_indexed_after_a_change_or_an_adoption():
    with packed_from(1):
        arrays = names.export_indexes(context_of(TITLES))
        for array in arrays.values():
            assert array.ndim == 1
            array.flags.writeable = False
        context = context_of(TITLES)
        names.adopt_indexes(context, arrays)
        context.learn("op", "Paul_Dirac", RULE)
        context.forget("op", "WP: Albert_Einstein")
        with patch.object(Signatures, "of", wraps=Signatures.of) as made:
            assert list(names.guess(context, "pual dirac", 1)) == ["Paul_Dirac"]
            assert names.resolve(context, "einstein") == "WP: Einsteinium"
    assert {len(call.args[0]) for call in made.call_args_list} == {1}
    assert names.export_indexes(context_of(TITLES)) == {}


def test_guesses_follow_a_file_loaded_in_bulk(tmp_path):
    path = tmp_path / "pages.sw"
    targets = " + ".join(f"|the target of a link {n}>" for n in range(20))
    rules = (f"links-to |page {n}> => {targets}\n" for n in range(4000))
    path.write_text("".join(rules))
    db = SemanticDB()
    assert not dict(db.run("guess-ket |pag 123>").items())
    db.load(path)
    assert list(dict(db.run("guess-ket |pag 123>").items())) == ["page 123"]
    holders = db.session.machine.context.holders("links-to")
    for typed in ("page 123", "PAGE_123", "pag 123"):
        assert names.resolve(db.session.machine.context, typed, holders) == "page 123"
    assert holders._unpacked is None
