from collections import Counter
from itertools import product
from math import log, sqrt
from random import Random
from unittest.mock import patch

import pytest

from semantic_db import SemanticDB
from semantic_db.kernels import all_pairs
from semantic_db.search import Finder, WordFinder
from semantic_db.search.method import MEASURES, WEIGHTS, Method, word_method
from semantic_db.values.kets import flatten, positive
from semantic_db.values.similarity import scaled_similarity, shares
from twins import DICTS, Twin

from .test_ranking import HOLDERS, edit

COEFFICIENTS = [[""], ["", "", "2", "3"], ["", "0.25", "5", "0", "-1"]]


def cosine(a, b):
    norms = sqrt(sum(c * c for c in a.values()) * sum(c * c for c in b.values()))
    return sum(c * b.get(x, 0) for x, c in a.items()) / norms


def bhattacharyya(a, b):
    theirs = shares(b)
    return sum(sqrt(p * theirs.get(x, 0)) for x, p in shares(a).items())


def plain_score(measure, a, b):
    if measure == "simm":
        return scaled_similarity(a, b)
    a, b = positive(a), positive(b)
    if not a or not b:
        return 0
    if measure == "jaccard":
        return len(a.keys() & b.keys()) / len(a.keys() | b.keys())
    return cosine(a, b) if measure == "cosine" else bhattacharyya(a, b)


def plain_patterns(machine, ops, direction):
    links = [
        (name, op, target, coefficient)
        for name in machine.context.holders()
        for op in ops
        if machine.context.get(op, name)
        for target, coefficient in flatten(machine.answer(op, name, 1.0)).items()
    ]
    is_apart = direction and len(ops) > 1
    patterns = {} if is_apart else {name: Counter() for name, *_ in links}
    for name, op, target, coefficient in links if direction != "in" else ():
        patterns.setdefault(name, Counter())[f"{op}: {target}" if is_apart else target] += (
            coefficient
        )
    for name, op, target, coefficient in links if direction in ("in", "both") else ():
        feature = f"inverse-{op}: {name}" if is_apart else name
        patterns.setdefault(target, Counter())[feature] += coefficient
    return {name: kets for name, kets in patterns.items() if kets}


def plain_weights(patterns, weight):
    if weight == "none":
        return patterns
    patterns = {name: positive(kets) for name, kets in patterns.items()}
    count = sum(map(bool, patterns.values()))
    holders, totals = Counter(), Counter()
    for kets in patterns.values():
        holders.update(kets.keys())
        totals.update(kets)
    z = sum(total**0.75 for total in totals.values())

    def weigh(kets, x):
        if weight == "idf":
            return kets[x] * log(count / holders[x])
        if weight == "tf-idf":
            damped = 1 + log(kets[x]) if kets[x] > 1 else kets[x]
            return damped * log((count + 1) / holders[x]) * holders[x] / (holders[x] + count / 500)
        return log(kets[x] * z / (sum(kets.values()) * totals[x] ** 0.75))

    return {
        name: {x: value for x in kets if (value := weigh(kets, x)) > 1e-12}
        for name, kets in patterns.items()
    }


def link(rng, coefficients):
    length = rng.choice([1, 1, 2, 3, 5, 9, 18, 50])
    targets = rng.sample(range(length + rng.choice([2, 12])), length)
    kets = " + ".join(f"{rng.choice(coefficients)}|h{n}>" for n in targets)
    arrow, kets = rng.choice([("=>", kets)] * 12 + [("=>", f"{kets} . |h1>"), ("#=>", "aside |x>")])
    return f"{rng.choice('ffg')} |{rng.choice(HOLDERS)}> {arrow} {kets}"


def everything(finder, top):
    if (every := finder.all_rankings(top, None)) is None:
        return dict(finder.every_ranking(top, None, None, None))
    names, answers = every
    found = {}
    for queries, matches in answers:
        for place, query in enumerate(queries):
            own = matches[place : place + 1]
            found[names[query]] = {names[x]: c for x, c in zip(own.ids, own.weights(), strict=True)}
    return found


def assert_same(found, expected):
    assert list(found) == list(expected)
    assert list(found.values()) == pytest.approx(list(expected.values()), abs=1e-10)


@pytest.mark.parametrize(("measure", "weight"), list(product(MEASURES, WEIGHTS)))
@pytest.mark.parametrize("direction", [None, "in", "out", "both"])
def test_every_search_equals_the_definition(measure, weight, direction, monkeypatch):
    monkeypatch.setattr("semantic_db.search.patterns._BLOCK_KETS", 100)
    monkeypatch.setattr("semantic_db.kernels.postings.LONG_BLOCK", 300)
    rng = Random(f"{measure} {weight} {direction}")
    twin, coefficients = Twin.packed(rng.randrange(10)), rng.choice(COEFFICIENTS)
    twin.run("aside |x> => |h1> + |h2>")
    for _ in range(50):
        twin.run(link(rng, coefficients))
    ops = rng.choice([("f",), ("f", "g")]) if direction else ("f", "g")
    finder = Finder(twin.machine, Method(ops, measure, weight, direction))
    for change in (link(rng, coefficients), "aside |x> => |h3>", link(rng, coefficients)):
        twin.run(change)
        raw = plain_patterns(twin.machine, ops, direction)
        patterns = plain_weights(raw, weight)
        offered = list(raw)
        assert list(finder.names()) == offered
        top = rng.choice([1, 2, 4, 100])
        with patch.multiple(all_pairs, _JOB_TERMS=3000):
            every = everything(finder, top)
        assert list(every) == offered
        for name in rng.sample(list(raw), 12):
            scores = {
                x: plain_score(measure, patterns[name], patterns[x]) for x in [name, *offered]
            }
            order = sorted(positive(scores), key=lambda x: (x != name, -round(scores[x], 11)))
            expected = {x: scores[x] for x in order[:top]}
            assert dict(finder.pattern(name)) == raw[name]
            assert_same(finder.ranking(name, top), expected)
            assert_same(every.get(name, expected), expected)
            other = rng.choice(offered)
            assert finder.score(name, other) == pytest.approx(scores[other], abs=1e-10)
            reasons = list(finder.reasons(name, other).values())
            assert sum(reasons) == pytest.approx(scores[other], abs=1e-9)
            assert reasons == sorted(reasons, reverse=True)


@pytest.mark.parametrize("seed", range(12))
def test_plain_simm_is_self_similar_with_the_name_first(seed):
    rng = Random(seed)
    twin = Twin.packed(seed) if seed % 3 else Twin(DICTS)
    coefficients, odd = rng.choice(COEFFICIENTS), rng.choice([0, 0.1])
    for _ in range(40):
        twin.run(edit(rng, coefficients, odd))
    finder, top = Finder(twin.machine, Method(("f",), "simm", "none", None)), rng.choice([1, 3, 50])
    every = twin.write(everything, finder, top)
    assert list(every) == list(finder.names())
    for name, found in every.items():
        scores = flatten(twin.value(f"self-similar[f] |{name}>"))
        expected = {x: scores[x] for x in sorted(scores, key=lambda x: x != name)[:top]}
        assert_same(finder.ranking(name, top), expected)
        assert_same(found, expected)


@pytest.mark.parametrize("seed", range(10))
def test_words_are_ranked_by_their_neighbours_and_rare_ones_are_not_offered(seed, tmp_path):
    rng, db = Random(seed), SemanticDB()
    words = rng.choices("abcdefghijklmnop.", [*range(1, 17), 20], k=150)
    (tmp_path / "text").write_text(" ".join(words))
    db.run(f"load-text[2] {tmp_path / 'text'}")
    finder = WordFinder(db._machine, word_method(db._machine.context))
    raw = plain_patterns(db._machine, ("words-left", "words-right"), None)
    patterns = plain_weights(raw, "ppmi")
    offered = [word for word in raw if words.count(word) >= 5]
    assert list(finder.names()) == offered != list(raw)
    for word, neighbours in raw.items():
        assert list(finder.pattern(word).items()) == neighbours.most_common()
        scores = {x: plain_score("cosine", patterns[word], patterns[x]) for x in [word, *offered]}
        assert dict(finder.ranking(word)) == pytest.approx(positive(scores))


@pytest.mark.parametrize("measure", MEASURES)
@pytest.mark.parametrize("sides", [1, 2])
def test_every_ranking_under_a_filter_is_each_names_own(measure, sides, monkeypatch):
    monkeypatch.setattr(all_pairs, "_COMMON", 5)
    rng, db = Random(measure), SemanticDB()
    for n in range(150):
        db.learn("to", str(n), [str(n % 2), *map(str, rng.sample(range(2, 400), rng.randrange(2)))])
        db.learn("kind", str(n), rng.choice("abc"))
    settings = {"measure": measure, "sides": sides, "direction": "out", "where": {"kind": "a"}}
    search, every = db.search("to", 3, **settings), []
    search.rank_all(every.extend)
    assert len(every[0].rankings) == 150
    assert every[0].rankings == [search.rank([x.name]) for x in every[0].rankings]
