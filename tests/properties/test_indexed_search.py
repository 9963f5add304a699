from random import Random
from unittest.mock import patch

import pytest

from semantic_db.kernels.index import Index
from semantic_db.values.kets import ket
from semantic_db.values.similarity import ranking, sequence_similarity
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
    holders = machine.context.holders("f")
    return ranking({x: sequence_similarity(query, machine.answer("f", x, 1.0)) for x in holders})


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
                twin.machine.context.forget("f", holder)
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
        assert list(found.values()) == pytest.approx([c for _, c in expected], abs=2e-10)


@pytest.mark.parametrize("batch", range(4))
def test_searching_arrays_equals_the_definition(batch):
    with patch.object(Index, "search", autospec=True, side_effect=Index.search) as search:
        for seed in range(8 * batch, 8 * batch + 8):
            check_searches(seed, Twin.packed)
    tops = [call.args[3] for call in search.call_args_list]
    assert sum(top is not None for top in tops) > 15


@pytest.mark.parametrize("seed", range(8))
def test_searching_dicts_equals_the_definition(seed):
    check_searches(seed, lambda seed: Twin(DICTS))


def test_a_search_after_one_edit_keeps_the_index():
    twin = Twin({"PACKED_KETS": 20})
    for holder in HOLDERS:
        twin.machine.learn("f", holder, ket("x"))
    for _ in range(2):
        twin.run("similar-input[f] |x>")
    twin.run("f |h3> => |y>")
    with patch.object(Index, "__init__", side_effect=AssertionError("rebuilt")):
        assert twin.run("select[3,4] similar-input[f] |x>") == "|h2> + |h4>"
        assert twin.run("similar-input[f] |y>") == "|h3>"
    assert twin.has_arrays()
