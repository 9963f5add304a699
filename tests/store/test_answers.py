"""Built-ins that ask an operator about many kets: arrays against dicts, and both against words."""

from collections import Counter
from random import Random

import pytest

import samples
from semantic_db.values.kets import add_up, each_ket, flatten, sequence
from twins import DICTS, Twin

from .test_table import PLANNED_BODIES, noting_plans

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
    planned = []
    for seed in range(3):
        rng = Random(f"{seed} {body}")
        odd = 0.1 * (seed == 2)
        plain, fast = Twin(DICTS), Twin.packed(seed)
        lines = [*script(rng, odd), f"m |*> #=> {body}"]
        for question in QUESTIONS:
            inputs = ["rel-kets[*]", "0.5 rel-kets[f]", f"({samples.kets(rng, odd, 12)})"]
            op = rng.choice(["m", "m", "m", "f", "test", "ket-length"])
            lines += [question.format(op=op, kets=rng.choice(inputs)), samples.rule(rng, odd)]
        with noting_plans(planned):
            for line in lines:
                assert fast.run(line) == plain.run(line), (seed, line)
        assert fast.state() == plain.state(), seed
    assert "m" in planned or body in UNPLANNED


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
        twin.take(("f", samples.label(rng)))
        text = " + ".join(f"|{samples.label(rng, odd)}>" for _ in range(3)) + " + |a>"
        given, known = flatten(twin.value(text)), list(machine.context.holders())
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
        assert dict(flatten(machine.context.get("unique-f", x) or ())) == unique


def test_filters_and_sorting_follow_their_definitions():
    for seed in range(30):
        rng = Random(seed)
        twin = Twin.packed(seed) if seed % 3 else Twin(DICTS)
        for line in script(rng, 0):
            twin.run(line)
        for label in rng.sample(samples.LABELS, 8):
            twin.run(f"age |{label}> => {rng.choice([1, 1, 2])}|{rng.choice([9, 10, 2.5, -1])}>")
        for kets in ("rel-kets[*]", "0.5 rel-kets[f]", f"({samples.kets(rng, 0, 12)})"):
            for op, expected in plain_answers(twin.machine, flatten(twin.value(kets))).items():
                assert list(each_ket(twin.value(f"{op} {kets}"))) == expected, (seed, op, kets)


def plain_answers(machine, kets):
    def said(op, label, coefficient=1.0):
        return list(each_ket(machine.apply_to(op, label, coefficient)))

    def where(test):
        return [term for term in kets.items() if test(*term)]

    def is_true(label, coefficient):
        firsts = said("test", label, coefficient)[:1] if coefficient > 0 else []
        return any(x in ("yes", "TRUE") and c >= 0.5 * min(coefficient, 1) for x, c in firsts)

    def mentions(op, label):
        return any(x in ("a", "b") for x, _ in said(op, label))

    def age(term):
        return [(float(x), c) for x, c in said("age", term[0])]

    own = machine.context.operators_of
    return {
        "such-that[test]": where(is_true),
        "filter(|op: f>, |a> + |b>)": where(lambda x, _: mentions("f", x)),
        "not-filter(|op: f>, |a> + |b>)": where(lambda x, _: not mentions("f", x)),
        "filter(|op: g>, |*>)": where(lambda x, _: said("g", x)),
        "filter(|*>, |a> + |b>)": where(lambda x, _: any(mentions(op, x) for op in own(x))),
        "sort-by[age]": sorted(kets.items(), key=age),
    }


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
