import csv
import io
from contextlib import nullcontext
from random import Random

import numpy as np
import pytest

from semantic_db import SemanticDBError
from semantic_db.files.delimited import read_pairs
from semantic_db.kernels.columns import changes, check_utf8, split_plain
from semantic_db.kernels.labels import SLACK, Spans
from semantic_db.output import Output


@pytest.mark.parametrize(
    "text",
    [
        "# ratings\ncat\tdog\t7.5\nmilk\twater\t3\n",
        "\ufeffMy ratings;;\r\n\r\nFirst;Second;Mean\r\ncat;dog;7,5\r\n;;\r\nmilk;water;3\r\n",
        '"cat", "dog", "7,5"\rmilk, water, 3.0,',
        "mean,word 1,notes,word 2\n(0-10),,,\n7.5,cat,,dog\n3,milk,,water\n",
        "cat   dog 7.5\n milk water  3",
        ",cat,,dog,7.5\n,milk,,water,3",
    ],
)
def test_pairs_as_people_save_them(folder, text):
    (folder / "pairs").write_bytes(text.encode())
    assert read_pairs("pairs", Output()) == [("cat", "dog", 7.5), ("milk", "water", 3)]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("# nothing\n", "is empty"),
        ("cat,dog,1\nmilk\n", "pairs:2:1: a row needs two words"),
        ("cat,dog,1\nmilk,water,high\n", "pairs:2:1: the rating 'high'"),
        ("word 1,word 2,mean\n", "is empty"),
        ("first,second,mean\ncat,dog,n/a\nmilk,water,3\n", "pairs:2:1: the rating 'n/a'"),
        ("word 1,word 2,mean\ncat,dog,high\nmilk,water,3\n", "pairs:2:1: the rating 'high'"),
        ("cat,7\nmilk,3\n", "column 2 of pairs holds numbers"),
        ("cat,dog,7,5\n", "decimal point"),
    ],
)
def test_bad_pairs(folder, text, cause):
    (folder / "pairs").write_text(text)
    with pytest.raises(SemanticDBError, match=cause):
        read_pairs("pairs", Output())


PIECES = [*"ab,;|\t\n\r \"'=+-@#>\\é\0\u2028\ufeff", "007", "NA", "1,5", "%41", "subject", "😀"]


def label(random):
    return "".join(random.choices(PIECES, k=random.randint(1, 3)))


def test_a_plain_split_is_what_the_csv_module_gives():
    random, splits = Random(1), 0
    for _ in range(3000):
        delimiter, width = random.choice(",\t; "), random.randint(2, 3)
        cells = ["a", "bé", "", "c d"] * 8 + PIECES
        text = "".join(
            delimiter.join(random.choices(cells, k=width)) + random.choice(["\n", "\r\n"])
            for _ in range(random.randint(1, 3))
        )
        buffer = np.frombuffer(b"x\n" + text.encode() + bytes(SLACK), np.uint8)
        if columns := split_plain(buffer, slice(2, len(buffer) - SLACK), delimiter):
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


def test_utf8_is_what_decodes():
    random = Random(3)
    for _ in range(2000):
        data = bytes(random.choices(b"a\xc3\xa9\xe2\x82", k=random.randint(0, 5)))
        is_valid = data.decode(errors="ignore").encode() == data
        with nullcontext() if is_valid else pytest.raises(UnicodeDecodeError):
            check_utf8(np.frombuffer(data, np.uint8))
