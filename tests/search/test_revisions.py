from collections import Counter
from itertools import product
from random import Random

import pytest

from semantic_db.search import Finder, revisions
from semantic_db.search.method import MEASURES, Method
from semantic_db.search.patterns import Patterns
from semantic_db.search.revisions import Revision
from twins import Twin

from .test_finder import COEFFICIENTS

NAMES = [f"n{number}" for number in range(90)]


def edit(rng, coefficients, names):
    targets = dict.fromkeys(rng.choices(names, k=rng.choice([1, 1, 2, 3, 9])))
    kets = " + ".join(f"{rng.choice(coefficients)}|{x}>" for x in targets)
    rest = rng.choice([f"=> {kets}"] * 5 + [f"+=> {kets}", f"-=> {kets}", f".=> {kets}", ":=> |>"])
    return f"{rng.choice('fffgh')} |{rng.choice([*names[::2], '*'])}> {rest}"


def assert_identical(found, expected):
    assert list(found.items()) == list(expected.items())


@pytest.mark.parametrize(("measure", "weight"), list(product(MEASURES, ["none", "idf"])))
@pytest.mark.parametrize("direction", [None, "in", "out", "both"])
def test_a_revision_equals_a_rebuild_to_the_last_bit(measure, weight, direction, monkeypatch):
    monkeypatch.setattr(revisions, "_REBUILT_SHARE", 1)
    rng = Random(f"{measure} {weight} {direction}")
    twin, coefficients = Twin.packed(rng.randrange(10)), rng.choice(COEFFICIENTS)
    for _ in range(70):
        twin.run(edit(rng, coefficients, NAMES[:70]))
    ops = ("f",) if direction else ("f", "g")
    finder, kinds = Finder(twin.machine, Method(ops, measure, weight, direction)), Counter()
    twin.run("h |n0> => |n1>")
    for _ in range(16):
        others = ["undo", "undo", "f |n2> #=> h |n0>", "find-inverse[h]", "map[h,f] rel-kets[h]"]
        twin.run(rng.choice(others) if rng.random() < 0.2 else edit(rng, coefficients, NAMES))
        found = twin.write(finder._patterns)
        expected = twin.write(Patterns, twin.machine, finder.method)
        kinds[type(found)] += 1
        assert_identical(found.names(), expected.names())
        for name in rng.sample([*NAMES, "unknown"], 8):
            top, other = rng.choice([1, 2, 4, None]), rng.choice(NAMES)
            assert_identical(found.pattern(name), expected.pattern(name))
            assert_identical(nearest := found.nearest(name, top), expected.nearest(name, top))
            for each in (other, *list(nearest)[-1:]):
                assert_identical(found.terms(name, each), expected.terms(name, each))
        if twin.machine.context.irregular("f"):
            twin.run("f |n2> => |n3>")
    assert kinds[Revision]


@pytest.mark.parametrize("measure", ["cosine", "simm", "bhattacharyya"])
def test_a_shift_of_weights_reorders_patterns_that_no_edit_touched(measure):
    twin = Twin.packed(1)
    for number in range(60):
        twin.run(f"f |other {number}> => |own {number}>")
    for line in ("f |q> => |x> + |y>", "f |a> => 1.05|x> + |p>", "f |b> => |y> + |r>"):
        twin.run(line)
    finder = Finder(twin.machine, Method(("f",), measure, "idf", "out"))
    assert [list(finder.ranking("q", 2)) for _ in range(2)] == [["q", "a"]] * 2
    twin.run("f |new> => 0.01|x> + |s>")
    assert list(finder.ranking("q", 2)) == ["q", "b"]
    assert isinstance(finder._patterns(), Revision)


@pytest.mark.parametrize("line", ["f |new> => |y>", "f |new> => 1e308|x> + 1e308|own 1>"])
def test_a_weight_of_zero_and_a_huge_coefficient_are_as_in_a_rebuild(line):
    twin = Twin.packed(1)
    for number in range(40):
        twin.run(f"f |n{number}> => |own {number}>" + " + |everywhere>" * ("y" in line))
    finder = Finder(twin.machine, Method(("f",), "cosine", "idf", "out"))
    assert [list(finder.ranking("n1")) for _ in range(2)] == [["n1"]] * 2
    twin.run(line)
    assert_identical(
        finder.ranking("n1"), Patterns(twin.machine, finder.method).nearest("n1", None)
    )
    assert len(finder.ranking("n1")) > 1
