"""The relatives of `similar-input` agree with their definitions, packed or not."""

from random import Random

import pytest
from semantic_db.store.packed.packing import pack

from semantic_db.evaluator.machine import Machine
from semantic_db.operators import search as matching
from semantic_db.output import Output
from semantic_db.values.kets import sequence
from semantic_db.values.matching import is_star, unscaled_similarity
from semantic_db.values.similarity import overlap, ranking, sequence_similarity
from semantic_db.values.symbols import are_equal

SCORES = {
    matching.natural_similar_input: lambda a, b: sequence_similarity(a, b, overlap),
    matching.unscaled_similar_input: lambda a, b: sequence_similarity(a, b, unscaled_similarity),
    matching.strict_similar_input: lambda a, b: sequence_similarity(a, b) * (len(a) == len(b)),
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
def test_searches_follow_their_definitions(seed):
    random, machine = Random(seed), Machine(Output())
    for step in range(70):
        machine.learn("op", f"x{random.randrange(50)}", random_value(random), ":=>")
        if step == 50 and seed % 4:
            pack(machine.context, "op")
    rules = {x: machine.context.rule("op", x) for x in machine.context.holders("op")}
    queries = [random_value(random, ("a", "b", "#STAR#", "new")) for _ in range(15)]
    for query in [*queries, *random.sample(list(rules.values()), 10)]:
        for search, score in SCORES.items():
            top = random.choice([None, 3])
            expected = ranking({x: score(query, rule) for x, rule in rules.items()}, top)
            found = search(machine, query, "op", top=top)
            assert list(found) == list(expected)
            assert dict(found) == pytest.approx(expected)
        for search, test in (
            (matching.equal_input, are_equal),
            (matching.star_equal_input, star_equal),
        ):
            assert list(search(machine, query, "op")) == [x for x in rules if test(rules[x], query)]
