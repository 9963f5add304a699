"""Names found through arrays, against the plain definitions."""

import re
import unicodedata
from collections import Counter
from random import Random
from unittest.mock import patch

import pytest

from semantic_db import SemanticDB
from semantic_db.kernels.native import core
from semantic_db.search import names
from semantic_db.search.names import Names, name_of
from semantic_db.store.knowledge import Knowledge
from semantic_db.text.spelling import padded, spellings, typos
from semantic_db.values.similarity import ranking, scaled_similarity, tidy_score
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
    mistyped = [label[:cut] + label[cut + 1 :], label[cut:], label[:cut], label.upper()]
    return rng.choice([*mistyped, label, random_label(rng, alphabet)])


@pytest.fixture
def context():
    knowledge = Knowledge()
    with knowledge.transaction():
        yield knowledge.current


def holders(context, labels):
    for label in labels:
        context.put("op", label, RULE)
    return Names.holders(context, "op")


def grams(text):
    return Counter(text[at : at + n] for n in (1, 2, 3) for at in range(len(text) - n + 1))


def gram_score(a, b):
    return tidy_score(scaled_similarity(grams(a), grams(b)))


def plain_guess(labels, typed, count):
    def lowered(label):
        return label.lower().replace("ς", "σ").removeprefix("text: ")

    return ranking({x: gram_score(lowered(typed), lowered(x)) for x in labels}, count)


def preference(typed, label):
    name, wanted = name_of(label), name_of(typed)
    differences = label.lower() != typed.lower(), name != wanted, name.lower() != wanted.lower()
    return len(padded(name)), differences, label


def plain_with_words(labels, query, typed, read=name_of):
    found = [x for x in labels if set(query.split()) <= set(padded(read(x)).split())]
    return sorted(found, key=lambda x: (padded(name_of(x)) != query, preference(typed, x)))


def plain_matches(labels, typed, floor):
    queries = [query for query in map(padded, (typed, name_of(typed))) if query.split()]
    found = [typed] if typed in labels else []
    for query in queries:
        found += plain_with_words(labels, query, typed)
        if query == padded(typed) and query != " wp ":
            found += plain_with_words(labels, query, typed, str)
    scores = {x: max([gram_score(q, padded(name_of(x))) for q in queries] or [0]) for x in labels}
    near = [x for x in labels if scores[x] >= floor]
    return list(
        dict.fromkeys(found + sorted(near, key=lambda x: (-scores[x], preference(typed, x))))
    )


def plain_correction(labels, typed):
    name = name_of(typed).strip()
    if not (wanted := padded(name).strip()):
        return None
    counts = {x: typos(wanted, padded(name_of(x)).strip()) for x in labels}
    close = [(n, typos(typed, x) is None, len(x), x) for x, n in counts.items() if n is not None]
    if close:
        return min(close)[-1]
    is_word = len(name) >= 3 and not name.isdigit()
    return next(iter(plain_with_words(labels, padded(name), typed)), None) if is_word else None


def prefix_test(prefix):
    """Whether a label, with or without its category, starts as typed."""
    start = re.compile("".join(f"[{re.escape(''.join(spellings(c)))}]" for c in prefix))
    return lambda label: bool(start.match(label) or start.match(name_of(label)))


def plain_completions(labels, prefix, preferred=()):
    found = filter(prefix_test(prefix), labels)
    return sorted(found, key=lambda x: (x != prefix, x not in preferred, len(x.encode()), x))


@pytest.mark.parametrize("seed", range(16))
def test_every_match_follows_its_definition_as_labels_come_and_go(context, seed):
    rng, alphabet = Random(seed), ALPHABETS[seed % len(ALPHABETS)]
    labels = [random_label(rng, alphabet) for _ in range(60)]
    holders(context, labels)
    for _ in range(10):
        query, known = random_query(rng, alphabet, labels), list(context.holders("op"))
        chosen = sorted(rng.sample(known, rng.choice([5, len(known)])), key=known.index)
        among, count = Names.of(context, dict.fromkeys(chosen, 1.0)), rng.choice([1, 4, None])
        prefix, limit = query[: rng.randrange(5)], rng.choice([1, 3, 99])
        with small_blocks():
            guesses = among.guess(query, count)
            assert among.nearest(query, 4) == plain_matches(chosen, query, 0.34)[:4]
            assert among.resolve(query) == next(iter(plain_matches(chosen, query, 0.5)), None)
            assert among.correction(query) == plain_correction(chosen, query)
            assert among.completions(prefix, limit) == plain_completions(chosen, prefix)[:limit]
        expected = plain_guess(chosen, query, count)
        assert list(guesses) == list(expected)
        assert dict(guesses) == pytest.approx(expected) == names.guess_among(chosen, query, count)
        context.remove("op", rng.choice(labels))
        labels.append(random_label(rng, alphabet))
        holders(context, labels[-1:])


@pytest.mark.parametrize("alphabet", ["abcdefgh", "abc12 _", "аеиклмé"])
def test_a_correction_is_found_for_any_one_or_two_typos(context, alphabet):
    rng = Random(alphabet)
    labels = ["".join(rng.choices(alphabet, k=rng.randint(3, 12))) for _ in range(100)]
    labels = [rng.choice(["", "WP: ", "a b: "]) + label.title() for label in labels]
    among, corrected = holders(context, labels), 0
    for label in labels:
        typed = name_of(label)
        for _ in range(rng.choice([1, 2])):
            at = rng.randrange(len(typed))
            pair, letter = typed[at : at + 2], rng.choice(alphabet)
            wrong = rng.choice([pair[::-1], pair[1:], letter + pair, letter + pair[1:]])
            typed = typed[:at] + wrong + typed[at + 2 :]
        found = among.correction(typed)
        assert found == plain_correction(labels, typed), typed
        corrected += found is not None
    assert corrected > 25


@pytest.mark.parametrize("seed", range(8))
def test_every_mentioned_label_is_completed_and_no_other(context, seed):
    rng = Random(seed)
    labels = [random_label(rng, ALPHABETS[seed % len(ALPHABETS)]) for _ in range(150)]
    for _ in range(25):
        op = rng.choice("fg")
        for label in rng.sample(labels[:20], 3):
            kets = dict.fromkeys(rng.sample(labels, rng.choice([1, 15])), 1.0)
            context.put(op, label, (kets,) * rng.choice([1, 1, 2]))
        context.remove(op, rng.choice(labels[:20]))
        prefix = rng.choice(labels).removeprefix("WP: ")[: rng.randrange(4)].lower()
        mentioned = {x for entry in context.entries() for x in (entry.label, *entry.rule[0])}
        expected, limit = (
            plain_completions(mentioned, prefix, context.holders(op)),
            rng.choice([4, 999]),
        )
        assert Names.mentioned(context).completions(prefix, limit, op) == expected[:limit]


def test_very_long_labels_are_found(context):
    labels = ["ab" * 20_000, "abc" * 9_000, "abab", "b"]
    among = holders(context, labels)
    for query in ("ab" * 15_000, "abcabcabc", "ababababab"):
        assert dict(among.guess(query, 1)) == pytest.approx(plain_guess(labels, query, 1))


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
def test_names_as_people_type_them(context, typed, meant):
    assert holders(context, TITLES).resolve(typed) == meant


def test_completion_takes_any_case_and_needs_no_category(context):
    titles = holders(context, TITLES)
    assert titles.completions("richard f", 5) == ["WP: Richard_Feynman"]
    assert titles.completions("wp: é", 5) == ["WP: Éire"]
    assert titles.completions("wp", 2) == ["WP: Éire", "WP: Einsteinium"]


def test_only_new_labels_get_signatures(context):
    assert holders(context, TITLES).guess("einstein", 1)
    titles = holders(context, ["Paul_Dirac"])
    with patch.object(core, "sign_names", wraps=core.sign_names) as sign:
        assert list(titles.guess("pual dirac", 1)) == ["Paul_Dirac"]
    assert [call.args[2] for call in sign.call_args_list] == [1]


def test_guesses_follow_a_file_loaded_in_bulk(tmp_path):
    path = tmp_path / "pages.sw"
    targets = " + ".join(f"|the target of a link {n}>" for n in range(20))
    rules = (f"links-to |page {n}> => {targets}\n" for n in range(4000))
    path.write_text("".join(rules))
    db = SemanticDB()
    assert not dict(db.run("guess-ket |pag 123>").items())
    db.load(path)
    assert list(dict(db.run("guess-ket |pag 123>").items())) == ["page 123"]
    context = db._machine.context
    pages = context.holders("links-to")
    for typed in ("page 123", "PAGE_123", "pag 123"):
        assert Names.of(context, pages).resolve(typed) == "page 123"
    assert pages._unpacked is None
