"""The core's scanners on raw bytes, against the grammar and the csv module."""

import csv
import io

import numpy as np

from kernels.test_sw_text import changed_line, check_scan
from semantic_db.kernels.columns import is_well_formed, read_decimals, split_plain
from semantic_db.kernels.labels import Spans

from .choices import Choices


def check(data):
    text = data.decode(errors="ignore")
    assert is_well_formed(np.frombuffer(data, np.uint8).copy()) == (text.encode() == data)
    check_scan(text.split("\n"))
    rng = Choices(data)
    check_scan([changed_line(rng) for _ in range(4)])

    buffer, delimiter = np.frombuffer(f"{text}\n".encode(), np.uint8).copy(), rng.choice(",\t ")
    if (columns := split_plain(buffer, slice(0, len(buffer)), delimiter)) and len(columns) > 1:
        rows = csv.reader(io.StringIO(f"{text}\n", newline=""), delimiter=delimiter)
        assert list(map(list, zip(*map(Spans.texts, columns), strict=True))) == list(rows)
        for cell, number in zip(columns[0].texts(), read_decimals(columns[0]), strict=True):
            assert np.isnan(number) or number == float(cell)
