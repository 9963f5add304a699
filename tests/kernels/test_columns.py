import csv
import io
import math
from random import Random

import numpy as np
import pytest

from semantic_db.kernels.columns import (
    changes,
    is_well_formed,
    read_decimals,
    split_cells,
    split_plain,
)
from semantic_db.kernels.labels import Spans


def decimal(rng):
    def digits(least):
        return "".join(rng.choices("0123456789", k=rng.randint(least, rng.choice([2, 8, 20]))))

    fraction = rng.choice(["", "." + digits(0)])
    power = rng.choice(["", "", f"e{rng.randint(-30, 30)}", f"E{rng.randint(-340, 280):+}"])
    return rng.choice(["", "", "-"]) + digits(1) + fraction + power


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


PIECES = [*"ab,;|\t\n\r \"'=+-@#>\\é\0\u2028\ufeff", "007", "NA", "1,5", "%41", "subject", "😀"]


def test_a_plain_split_is_what_the_csv_module_gives():
    random, splits = Random(1), 0
    for _ in range(3000):
        delimiter, width = random.choice(",\t; "), random.randint(2, 3)
        cells = ["a", "bé", "", "c d"] * 8 + PIECES
        text = "".join(
            delimiter.join(random.choices(cells, k=width)) + random.choice(["\n", "\r\n"])
            for _ in range(random.randint(1, 3))
        )
        buffer = np.frombuffer(b"x\n" + text.encode(), np.uint8)
        if columns := split_plain(buffer, slice(2, len(buffer)), delimiter):
            splits += 1
            lines = io.StringIO(text, newline="")
            rows = list(csv.reader(lines, delimiter=delimiter, skipinitialspace=True))
            assert list(map(list, zip(*map(Spans.texts, columns), strict=True))) == rows, text
    assert splits > 500


def test_changes_are_where_neighbours_differ():
    random = Random(2)
    for count in [*range(1, 60), 70_000]:
        texts = random.choices(["", "a", "b", "ab", "a long label 1", "a long label 2"], k=count)
        expected = [n for n in range(count) if not n or texts[n] != texts[n - 1]]
        assert changes(Spans.of(texts)).tolist() == expected


def test_utf8_is_what_decodes(monkeypatch):
    random, sound = Random(3), 0
    pieces = [*(x.encode() for x in ["a" * 17, *"é\u0800\ud7ff\U00010000\U0010ffff"])] * 6
    pieces += [bytes([x]) for x in b"\x80\x8f\x90\x9f\xa0\xbf\xc0\xc2\xe0\xed\xf0\xf4\xf5"]
    pieces += [b"\xed\xa0\x80", b"\xe0\x9f\x80", b"\xf0\x8f\x80\x80", b"\xf4\x90\x80\x80"]
    for turn in range(2000):
        monkeypatch.setattr("semantic_db.kernels.columns._CHECKED_BYTES", 99 if turn % 9 else 5)
        data = b"".join(random.choices(pieces, k=random.randint(0, 5)))
        sound += (is_valid := data.decode(errors="ignore").encode() == data)
        assert is_well_formed(np.frombuffer(data, np.uint8)) == is_valid, data
    assert 500 < sound < 1500


def test_split_cells_are_the_trimmed_items():
    random = Random(4)
    for count in range(40):
        cells = ["".join(random.choices("aé| ", k=random.randint(0, 6))) for _ in range(count)]
        items, owners = split_cells(Spans.of(cells), "|")
        expected = [(x.strip(), at) for at, cell in enumerate(cells) for x in cell.split("|")]
        assert list(zip(items.texts(), owners, strict=True)) == [x for x in expected if x[0]]
