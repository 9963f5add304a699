from random import Random
from unittest.mock import patch

import pytest

from semantic_db.kernels.postings import Postings
from semantic_db.operators import similarity_search as built_ins
from semantic_db.values.kets import sequence
from semantic_db.values.similarity import (
    is_star,
    overlap,
    ranking,
    sequence_similarity,
    unscaled_similarity,
)
from semantic_db.values.symbols import are_equal
from twins import DICTS, Twin

HOLDERS = [f"h{number}" for number in range(40)]
WEIGHTS = [[""], ["", "", "2", "3"], ["", "0.1", "0.7", "5", "0", "-1"], ["", "1e308", "1e-300"]]


def pattern(rng, weights, odd):
    def superposition():
        length = rng.choice([1, 1, 2, 3, 4, 9, 10, 33])
        labels = [f"x{n}" for n in rng.sample(range(length + rng.choice([2, 12])), length)]
        if rng.random() < odd:
            labels.insert(rng.randrange(2), rng.choice(["#STAR#", "unknown"]))
        return " + ".join(f"{rng.choice(weights)}|{label}>" for label in labels)

    if rng.random() < odd:
        return rng.choice(["|> . |> . {}", "{} . |>", "{} . {}"]).format(
            superposition(), superposition()
        )
    return superposition()


def edit(rng, weights, odd):
    holder = rng.choice(["", "*"] if rng.random() < odd / 2 else HOLDERS)
    arrow = rng.choice(["#=>", "!=>", ".=>", "+=>"]) if rng.random() < 2 * odd else "=>"
    return f"f |{holder}> {arrow} {pattern(rng, weights, odd)}"


def by_definition(twin, query):
    machine = twin.machine
    rules = {x: twin.write(machine.answer, "f", x, 1.0) for x in machine.context.holders("f")}
    return ranking({x: sequence_similarity(query, rule) for x, rule in rules.items()})


def check_searches(seed, make_twin):
    rng = Random(seed)
    weights, odd = rng.choice(WEIGHTS), rng.choice([0, 0.1])
    plain, searched = Twin(DICTS), make_twin(seed)
    for turn in range(25):
        for _ in range(rng.choice([0, 0, 0, 1, 3]) if turn else 40):
            line = edit(rng, weights, odd)
            assert searched.run(line) == plain.run(line)
        if rng.random() < 0.2:
            holder = rng.choice(HOLDERS)
            for twin in (plain, searched):
                twin.write(twin.machine.context.remove, "f", holder)
        holder, text = rng.choice(HOLDERS), pattern(rng, weights, odd)
        search, query, left_out = rng.choice(
            [
                (f"similar-input[f] ({text})", text, None),
                (f"self-similar[f] |{holder}>", f"f |{holder}>", None),
                (f"similar[f] |{holder}>", f"f |{holder}>", holder),
            ]
        )
        expected = [t for t in by_definition(plain, plain.value(query)).items() if t[0] != left_out]
        if rng.random() < 0.7:
            first, last = rng.choice([1, 1, 2]), rng.choice([1, 2, 3, 5, 50, -2])
            factor = rng.choice([1, 100, -1])
            search = f"select[{first},{last}] {factor} {search}"
            expected = [(x, c * factor) for x, c in expected[first - 1 : last + (last < 0)]]
        (found,) = searched.value(search) or ({},)
        assert list(found) == [label for label, _ in expected], (seed, search)
        assert list(found.values()) == [c for _, c in expected]


@pytest.mark.parametrize("batch", range(4))
def test_searching_arrays_equals_the_definition(batch):
    with patch.object(Postings, "search", autospec=True, side_effect=Postings.search) as search:
        for seed in range(8 * batch, 8 * batch + 8):
            check_searches(seed, Twin.packed)
    tops = [call.args[3] for call in search.call_args_list]
    assert sum(top is not None for top in tops) > 15


@pytest.mark.parametrize("seed", range(8))
def test_searching_dicts_equals_the_definition(seed):
    check_searches(seed, lambda seed: Twin(DICTS))


SCORES = {
    built_ins.natural_similar_input: lambda a, b: sequence_similarity(a, b, overlap),
    built_ins.unscaled_similar_input: lambda a, b: sequence_similarity(a, b, unscaled_similarity),
    built_ins.strict_similar_input: lambda a, b: sequence_similarity(a, b) * (len(a) == len(b)),
}


def random_value(random, labels=("a", "b", "c", "*", "#STAR#")):
    weights = [1.0, 1.0, 1.0, 1.00001, 2.0, 0.0, -1.0, 1e308]
    return sequence(
        {x: random.choice(weights) for x in random.sample(labels, random.choice([0, 1, 1, 2, 3]))}
        for _ in range(random.choice([1, 1, 1, 2]))
    )


def star_equal(rule, query):
    pairs = zip(rule, query, strict=False)
    return len(rule) == len(query) and all(is_star(a) or are_equal((a,), (b,)) for a, b in pairs)


@pytest.mark.parametrize("seed", range(20))
def test_the_relatives_of_simm_follow_their_definitions(seed):
    random, twin = Random(seed), Twin.packed(seed) if seed % 4 else Twin(DICTS)
    machine = twin.machine
    for step in range(70):
        twin.write(machine.learn, "op", f"x{random.randrange(50)}", random_value(random), ":=>")
        if step == 50:
            twin.run("similar-input[op] |a>")
    rules = {x: machine.context.get("op", x) for x in machine.context.holders("op")}
    queries = [random_value(random, ("a", "b", "#STAR#", "new")) for _ in range(15)]
    for query in [*queries, *random.sample(list(rules.values()), 10)]:
        for search, score in SCORES.items():
            top = random.choice([None, 3])
            expected = ranking({x: score(query, rule) for x, rule in rules.items()}, top)
            found = twin.attempt(search, machine, query, "op", top=top)
            assert list(found) == list(expected)
            assert dict(found) == expected
        for search, test in (
            (built_ins.equal_input, are_equal),
            (built_ins.star_equal_input, star_equal),
        ):
            assert list(search(machine, query, "op")) == [x for x in rules if test(rules[x], query)]
