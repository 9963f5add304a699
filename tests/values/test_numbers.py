"""Every way of adding coefficients cancels as `net` does, in dicts and in arrays."""

from functools import reduce
from random import Random

import numpy as np
import pytest

from semantic_db.kernels.arrays import net_sums
from semantic_db.values.kets import add_up, heaviest_first, ket
from semantic_db.values.numbers import levelled, net
from semantic_db.values.symbols import add_at_seam
from twins import DICTS, Twin

AMOUNTS = [0.1, 0.2, 0.3, -0.1, -0.2, -0.3, 0.0, 1.0, -1.0, 1e-20, 1e13, -1e13]


def test_sums_equal_the_plain_definition():
    rng = Random(0)
    for _ in range(1000):
        terms = [(rng.randrange(3), rng.choice(AMOUNTS)) for _ in range(rng.randrange(1, 14))]
        plain = {x: reduce(net, [c for y, c in terms if y == x]) for x, _ in terms}
        labelled = {str(x): c for x, c in plain.items()}
        assert add_up((str(x), c) for x, c in terms) == labelled
        assert add_at_seam(ket(str(x), c) for x, c in terms) == (labelled,)
        groups, amounts = map(np.array, zip(*terms, strict=True))
        assert net_sums(groups, amounts, 3).tolist() == [plain.get(x, 0) for x in range(3)]


def test_the_short_cut_in_sorting_equals_levelling_everything():
    rng = Random(1)
    for _ in range(500):
        kets = {x: sum(rng.choices(AMOUNTS, k=3)) for x in "abcdef"}
        assert list(heaviest_first(kets)) == sorted(kets, key=lambda x: -levelled(kets[x]))


@pytest.mark.parametrize("seed", range(10))
def test_arrays_cancel_and_break_ties_as_dicts_do(seed, tmp_path):
    rng = Random(seed)

    def kets(labels, most):
        count = rng.randrange(1, most)
        return " + ".join(f"{rng.choice(AMOUNTS[:9])}|{rng.choice(labels)}>" for _ in range(count))

    path = tmp_path / "amounts.sw"
    path.write_text("".join(f"f |{x}> => {kets('ab', 7)}\n" for x in "pqrstuv"))
    plain, packed = Twin(DICTS), Twin.packed(seed)
    for twin in (plain, packed):
        twin.load(path)
        twin.run("g |*> #=> 0.1 f |_self> + 0.2 f |_self> - 0.3 f |_self>")
    assert packed.has_arrays()
    for _ in range(10):
        given = rng.choice([f"({kets('pqrstuvw', 12)})", "rel-kets[f]"])
        for question in (f"f {given}", f"sort-by[f] {given}", f"map[g, h] {given}"):
            assert packed.run(question) == plain.run(question), question
    assert packed.dumps() == plain.dumps()
