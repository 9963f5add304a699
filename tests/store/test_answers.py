"""Built-ins that ask an operator about many kets: arrays against dicts, and both against words."""

from collections import Counter
from random import Random
from unittest.mock import patch

import pytest
from semantic_db.store.packed import mapping

import samples
from semantic_db.values.kets import add_up, flatten, sequence
from twins import DICTS, Twin

from .test_array_store import PLANNED_BODIES

PLANNED = [
    *PLANNED_BODIES[::2],
    *["how-many f |_self>", "is-greater-than[2] how-many f |_self>", "count g f |_self>"],
    *["do-you-know f |_self>", "ket-length f |_self>", "push-float f |_self>", "split f |_self>"],
    *["clean f |_self>", "invert (f - g) |_self>", "has-prefix[a] f |_self>", "|>", "0.5|yes>"],
    *["f |a> + |_self>", "is-mod[2] ket-length g |_self>"],
    *["pop-float how-many g |_self>", "is-prime ket-length |_self>", "log f |_self>"],
]
UNPLANNED = [
    *["|_self> _ |s>", "f |_self> . g |_self>", "1e200 1e200 f |_self>", "nope[1] |_self>"],
    *["expand-hierarchy f |_self>", "square square 1e200 f |_self>", "print f |_self>"],
]
QUESTIONS = [
    *["such-that[{op}] {kets}", "such-that[test, {op}] {kets}", "such-that-or[{op}, test] {kets}"],
    *["sort-by[{op}] {kets}", "common[{op}] {kets}", "common[{op}] select[1,2] {kets}"],
    *["union[{op}] {kets}", "union[{op}] select[1,2] {kets}", "{op} {kets}", "inverse[{op}] |a>"],
    *["inverse[{op}] {kets}", "find-unique[{op}]", "filter(|op: {op}>, |a> + |yes> + |zz>) {kets}"],
    *["not-filter(|op: {op} g>, |*>) {kets}", "filter(|*>, |b>) {kets}", "map[{op}, out] {kets}"],
    *["starts-with {kets}", "starts-with (|a: > . |>)"],
]
VERDICTS = ["|yes>", "|TRUE>", "|no>", "0.5|yes>", "0.4|yes>", "|no> + |yes>", "3|yes>"]


def script(rng, odd):
    lines = [samples.rule(rng, odd) for _ in range(25)]
    lines += [f"test |{samples.label(rng, odd)}> => {rng.choice(VERDICTS)}" for _ in range(12)]
    return [*lines, "find-inverse[f, g]"]


@pytest.mark.parametrize("body", PLANNED + UNPLANNED)
def test_answers_on_arrays_equal_answers_one_by_one(body):
    answer_rows, outcomes = mapping.answer_rows, []

    def watched(context, plan, *others):
        rows = answer_rows(context, plan, *others)
        outcomes.append((plan[0], rows is not None))
        return rows

    for seed in range(3):
        rng = Random(f"{seed} {body}")
        odd = 0.1 * (seed == 2)
        plain, fast = Twin(DICTS), Twin.packed(seed)
        lines = [*script(rng, odd), f"m |*> #=> {body}"]
        for question in QUESTIONS:
            inputs = ["rel-kets[*]", "0.5 rel-kets[f]", f"({samples.kets(rng, odd, 12)})"]
            op = rng.choice(["m", "m", "m", "f", "test", "ket-length"])
            lines += [question.format(op=op, kets=rng.choice(inputs)), samples.rule(rng, odd)]
        with patch.object(mapping, "answer_rows", watched):
            for line in lines:
                assert fast.run(line) == plain.run(line), (seed, line)
        assert fast.state() == plain.state(), seed
    assert (mapping.Recall("m"), True) in outcomes or body in UNPLANNED


@pytest.mark.parametrize("seed", range(20))
def test_scans_follow_their_definitions_as_rules_change(seed):
    rng = Random(seed)
    odd = rng.choice([0, 0.1])
    twin = Twin.packed(seed) if seed % 3 else Twin(DICTS)
    for line in script(rng, odd):
        twin.run(line)
    machine = twin.machine
    for _ in range(8):
        twin.run(samples.rule(rng, odd))
        machine.context.forget("f", samples.label(rng))
        text = " + ".join(f"|{samples.label(rng, odd)}>" for _ in range(3)) + " + |a>"
        given, known = flatten(twin.value(text)), list(machine.context.known_kets())
        said = {x: flatten(machine.apply_to("f", x)) for x in known}
        inverse = add_up((x, 1.0) for target in given for x in known if target in said[x])
        started = add_up((x, 1.0) for start in given for x in known if x.startswith(start))
        for op, expected in (("inverse[f]", inverse), ("starts-with", started)):
            assert list(flatten(twin.value(f"{op} ({text})")).items()) == list(expected.items())
        for op, name in (("common", "intersection"), ("union", "union")):
            expected = twin.value(f"{name}(f |a>, f |b>, f |c>)")
            found = twin.value(f"{op}[f] (|a> + |b> + |c>)")
            assert list(map(dict, found)) == list(map(dict, sequence(expected)))
    holders = list(machine.context.holders("f"))
    mentions = Counter(label for x in holders for label in said[x])
    twin.run("find-unique[f]")
    for x in holders:
        unique = {label: c for label, c in said[x].items() if mentions[label] == 1}
        assert dict(flatten(machine.context.rule("unique-f", x) or ())) == unique


def first_path(machine, start, goal, most):
    """Try every sequence of operators, the short ones first."""
    reached = [((), start)]
    for path, kets in reached:
        for op in dict.fromkeys(op for x in kets for op in machine.context.operators_of(x)):
            following = flatten(machine.apply(op, (kets,)))
            if all(following.get(label, 0) > 0 for label in goal):
                return [*path, op]
            if len(path) + 1 < most:
                reached.append(((*path, op), following))
    return None


@pytest.mark.parametrize("seed", range(40))
def test_the_pruned_search_finds_the_first_shortest_path(seed):
    rng = Random(seed)
    twin = Twin.packed(seed) if seed % 3 else Twin(DICTS)
    labels, signs = "abcdefghijkl", "++-" if seed % 4 == 0 else "+"
    for label in rng.choices(labels, k=18) + ["*"] * (seed % 5 == 0):
        value = f"|{rng.choice(labels)}> {rng.choice(signs)} |{rng.choice(labels)}>"
        twin.run(f"{rng.choice('fg')} |{label}> => {value}")
    twin.run("find-unique[f]")
    for _ in range(6):
        start, goal = rng.choice(labels), rng.sample(labels, rng.choice([1, 1, 2]))
        expected = first_path(twin.machine, {start: 1.0}, goal, most=5)
        found = twin.run(f"find-path-between(|{start}>, |{'> + |'.join(goal)}>)")
        if expected:
            assert found == " . ".join(f"|op: {op}>" for op in expected)
        else:
            assert found == "|path not found>" or found.count("op: ") > 5
