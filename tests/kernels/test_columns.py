import math
from random import Random

import pytest

from semantic_db.kernels.columns import read_decimals
from semantic_db.kernels.labels import Spans


def decimal(rng):
    def digits(least):
        return "".join(rng.choices("0123456789", k=rng.randint(least, rng.choice([2, 8, 20]))))

    return rng.choice(["", "", "-"]) + digits(1) + rng.choice(["", "." + digits(0)])


@pytest.mark.parametrize("seed", range(3))
def test_plain_decimals_read_as_float_does(seed):
    rng = Random(seed)
    texts = ["-0", "0.", "9007199254740993", *(decimal(rng) for _ in range(3000))]
    numbers = read_decimals(Spans.of(texts)).tolist()
    assert list(map(repr, numbers)) == [repr(float(each)) for each in texts]


def test_anything_else_is_read_rightly_or_left_unread():
    rng = Random(0)
    for _ in range(400):
        number = decimal(rng)
        at = rng.randint(0, len(number))
        odd = number[:at] + rng.choice([*"-+._ e/\0٣", "e-7", "e999", "inf"]) + number[at:]
        found = read_decimals(Spans.of([odd, "-", "", "."])).tolist()
        assert all(map(math.isnan, found[1:]))
        if not math.isnan(found[0]):
            assert math.isfinite(found[0])
            assert found[0] == float(odd), odd
            assert odd.isascii() and "_" not in odd
