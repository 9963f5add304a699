from concurrent.futures import ThreadPoolExecutor
from random import Random
from unittest.mock import patch

import numpy as np
import pytest

from semantic_db.kernels.kets import rows_of
from semantic_db.kernels.labels import LabelTable
from semantic_db.kernels.postings import Postings
from semantic_db.search.index import Index
from semantic_db.values.similarity import scaled_similarity
from twins import ARRAYS, DICTS, MIXED, Twin


def random_rules(seed, count, spread):
    rng = Random(seed)
    lengths = rng.choices([1, 2, 7, 30], k=count)
    return [{f"x{n}": rng.random() for n in rng.sample(range(spread), size)} for size in lengths]


def index_of(rules):
    labels = LabelTable()
    return Index(labels, np.arange(len(rules)), rows_of(labels, rules))


def scores(index, query):
    rows, found = index.scores(query)
    return dict(zip(rows.tolist(), found.tolist(), strict=True))


@pytest.mark.parametrize("seed", range(5))
def test_a_scan_the_postings_and_a_loose_rule_agree_to_the_last_bit(seed):
    rules = random_rules(seed, 40, 40)
    searched = index_of(rules)
    for query in rules:
        plain = {row: x for row, rule in enumerate(rules) if (x := scaled_similarity(query, rule))}
        assert scores(index_of(rules), query) == scores(searched, query) == plain
    assert searched.built


def test_a_prediction_is_not_rounded_by_the_index():
    for sizes in (DICTS, ARRAYS):
        twin = Twin(sizes)
        twin.run("f |x> => |a> + |b> + |c>")
        assert [twin.value("predict[f] |a>") for _ in range(2)] == [({"x: ": 1 / 3},)] * 2


def test_threads_can_share_an_index():
    rules = random_rules(0, 5000, 3000)
    index, queries = index_of(rules), rules[:300]
    expected = [scores(index, query) for query in queries]
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(scores, [index] * len(queries), queries)) == expected


def test_a_search_after_one_edit_keeps_the_postings():
    twin = Twin(MIXED)
    for number in range(40):
        twin.run(f"f |h{number}> => |x>")
    for _ in range(2):
        twin.run("similar-input[f] |x>")
    twin.run("f |h3> => |y>")
    with (
        patch.object(Postings, "search", autospec=True, side_effect=Postings.search) as search,
        patch.object(Postings, "__init__", side_effect=AssertionError("rebuilt")),
    ):
        assert twin.run("select[3,4] similar-input[f] |x>") == "|h2> + |h4>"
        assert twin.run("similar-input[f] |y>") == "|h3>"
    assert search.call_count == 2


def test_an_index_is_built_for_the_second_search_and_then_kept():
    twin = Twin(DICTS)
    for number in range(9):
        twin.run(f"f |h{number}> => |h{number // 2}> + |h{number // 3}>")
    with patch.object(Postings, "__init__", autospec=True, side_effect=Postings.__init__) as built:
        twin.run("like[f] |h1>")
        assert built.call_count == 0
        twin.run("like[f] |h2>")
        twin.run("other |new> => |rule>")
        twin.run("like[f] |h3>")
        assert built.call_count == 1
