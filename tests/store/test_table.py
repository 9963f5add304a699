"""Whether a rule is in a table or a dict makes no difference to any statement."""

from random import Random
from unittest.mock import patch

import pytest

import samples
from semantic_db.evaluator import plans
from twins import DICTS, Twin

OPS = [*samples.OPS, "inverse-f"]
PLANNED_BODIES = [
    *["f |_self>", "hash[1] f |_self>", "to-upper g |_self>", "to-upper[1] |_self>", "|_self>"],
    *["2 f |_self>", "0 f |_self>", "f |_self> + g |_self>", "f |_self> - 0.5 g |__self>"],
    *["- f |_self>", "f g |_self>", "(f + g) |_self>", "(1 - f) g |_self>"],
    *["g (|_self> + f |_self>)", "ket-hash[2] inverse-f |_self>"],
    "to-upper hash[1] (f + 2) |_self>",
]
BODIES = [
    *PLANNED_BODIES,
    *["|_self> _ |s>", "|a> + |b>", "f |_self> . g |_self>", "|>", "nope[1] |_self>"],
    *["f^2 |_self>", "1e200 1e200 f |_self>", "hash[0] f |_self>", "hash[1] none |_self>"],
]
# These recall nothing, so no rule ever loops.
LEAF_BODIES = ["|a> + 2|b>", "to-upper |_self>", "2|_self>", "|_self> . |a>", "|>"]


def step(rng, odd):
    op, other, label = rng.choice(OPS), rng.choice(OPS), samples.label(rng, odd)
    inputs = rng.choice([f"rel-kets[{op}]", "rel-kets[*]", f"({samples.kets(rng, odd, 9)})"])
    arrow = rng.choice(["#=>", "#=>", "#=>", "!=>"])
    weighted_steps = [
        (8, samples.rule(rng, odd, OPS)),
        (odd * 8, samples.rule(rng, odd, ["", "to-upper", "previous"])),
        (odd * 8, f"{op} |{label}> {arrow} {rng.choice(LEAF_BODIES)}"),
        (odd, f"{op} (*) #=> |_self>"),
        (2, f"m |{rng.choice(['*', '*', 'a: *', label])}> {arrow} {rng.choice(BODIES)}"),
        (3, f"map[{rng.choice(['m', 'm', 'm', op, 'to-upper'])}, {other}] {inputs}"),
        (0.5, f"map[{rng.choice(['m', op])}] {inputs}"),
        (1, f"find-inverse[{op}]"),
        (0.5, "create inverse"),
        (1, f"rel-kets[{op}, {rng.choice([other, '*'])}]"),
        (1, f"supported-ops {inputs}"),
        (1, f"{op} {inputs}"),
        (1, f"{other} |{label}> => 2 {op} |{samples.label(rng)}>"),
        (1, f"select[1,3] similar[{op}] |{label}>"),
        (2, (op, label)),
    ]
    weights, steps = zip(*weighted_steps, strict=True)
    return rng.choices(steps, weights)[0]


def noting_plans(recalled):
    """Note each operator that a plan recalls to the end."""
    recall = plans._Runner._recall

    def watched(runner, op, rows):
        answers = recall(runner, op, rows)
        recalled.append(op)
        return answers

    return patch.object(plans._Runner, "_recall", watched)


@pytest.mark.parametrize("batch", range(6))
def test_arrays_equal_dicts_under_random_edits(batch):
    packed = 0
    for seed in range(12 * batch, 12 * batch + 12):
        rng = Random(seed)
        odd = rng.choice([0, 0.05, 0.2])
        plain, fast = Twin(DICTS), Twin.packed(seed)
        for _ in range(70):
            each = step(rng, odd)
            assert fast.take(each) == plain.take(each), (seed, each)
            # Looking settles a rule that is being added to, so it is not done at every step.
            if rng.random() < 0.2:
                assert fast.state() == plain.state(), (seed, each)
        assert fast.state() == plain.state(), seed
        assert not plain.has_arrays()
        packed += fast.has_arrays()
    assert packed > 9


@pytest.mark.parametrize("body", BODIES)
def test_map_on_arrays_equals_map_one_by_one(body):
    planned = []
    for seed in range(4):
        rng = Random(f"{seed} {body}")
        plain, fast = Twin(DICTS), Twin.packed(seed)
        script = [samples.rule(rng, 0.1 * (seed > 1)) for _ in range(25)]
        script += [f"f |{each}> => {samples.kets(rng, 0)}" for each in samples.PATTERNS[3 - seed :]]
        script += ["find-inverse[f]", f"m |*> #=> {body}", "map[m, out] rel-kets[*]"]
        script += [f"map[m, g] ({samples.kets(rng, 0, 12)})", "map[f] 2 rel-kets[g]"]
        for line in script:
            with noting_plans(planned):
                assert fast.run(line) == plain.run(line), (seed, line)
        assert fast.state() == plain.state(), seed
    assert "m" in planned or body not in PLANNED_BODIES
