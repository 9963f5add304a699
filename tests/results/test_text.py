"""Results as lines of text."""

import random

import pytest
from wcwidth import wcswidth

from semantic_db import Match
from semantic_db.results.pictures import Bars
from semantic_db.results.rankings import Ranking, WordPair, WordPairs
from semantic_db.results.tables import Grid, Matrices, Matrix, Table
from semantic_db.results.text import tabulated, text_lines
from semantic_db.text.terminal import on_one_line

AWKWARD = ("tea", "咖啡", "cafe\u0301", "two\nlines", "\x1b[31mred", "tab\there", "")


@pytest.mark.parametrize("seed", range(5))
def test_a_column_is_as_wide_as_its_widest_cell(seed):
    chance = random.Random(seed)
    for _ in range(40):
        cells = chance.choices(AWKWARD, k=chance.randrange(4))
        spelt = list(map(on_one_line, cells))
        widest = max(map(wcswidth, spelt), default=0)
        expected = [f"{' ' * (widest - wcswidth(x))}{x}  |" for x in spelt]
        assert tabulated(((x, "|") for x in cells), right=[0]) == expected


@pytest.mark.parametrize(
    ("result", "rows"),
    [
        (Table(("名", "b"), tuple((x, ({x: 2.0},)) for x in AWKWARD)), slice(None)),
        (Matrices((Matrix(AWKWARD, ({},) * 7),), AWKWARD), slice(None)),
        (Bars(tuple((x, 1.0) for x in AWKWARD)), slice(1, -1)),
        (Grid(tuple((x,) for x in AWKWARD), "patch"), slice(None)),
        (Ranking("a", "a", tuple(Match(x, 0.5) for x in AWKWARD[:4])), slice(6, None)),
        (WordPairs(tuple(WordPair(x, "b", 0.5) for x in AWKWARD[:4])), slice(None)),
    ],
)
def test_rows_line_up_at_a_terminal_and_hold_no_control_characters(result, rows):
    lines = list(text_lines(result))[rows]
    assert all(line.isprintable() for line in lines)
    assert len(set(map(wcswidth, lines))) == 1
