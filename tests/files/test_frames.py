"""Frames, and what they have in common with graphs and matrices."""

import datetime
import random
import sys

import networkx as nx
import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy import sparse

from imported import facts, learned
from semantic_db import SemanticDB, SemanticDBError

LABELS = ["a", "nan", "NA", "007", "3.0", " b ", "a|b>", "two\nlines", "=1", "猫", "x: y", "None"]
frames = pytest.mark.parametrize("library", [pd, pl])


def random_db(seed):
    draw, db = random.Random(seed), SemanticDB()
    for step in range(30):
        kets = {x: draw.choice([1, 2, -0.1]) for x in draw.sample(LABELS, 3)}
        db.learn(draw.choice("fgh") if step else "f", draw.choice(LABELS), kets)
        if step == 15:
            # From here on, edits lie over arrays.
            db.to_matrix("f")
    return db


@pytest.mark.parametrize("seed", range(10))
def test_every_conversion_holds_the_facts_and_gives_them_back(seed):
    db = random_db(seed)
    expected = facts(db)
    assert list(db.to_pandas().itertuples(index=False, name=None)) == expected
    assert db.to_polars().rows() == expected
    for frame in (db.to_pandas(), db.to_polars()):
        assert facts(learned("learn_frame", frame)) == expected
    graph = db.to_networkx()
    assert {(s, op, o, c) for s, o, op, c in graph.edges(keys=True, data="weight")} == set(expected)
    assert set(facts(learned("learn_graph", graph))) == set(expected)
    for square in (False, True):
        matrix, rows, columns = db.to_matrix("f", square=square)
        cells = {(rows[i], "f", columns[j], c) for (i, j), c in matrix.todok().items()}
        assert cells == {fact for fact in expected if fact[1] == "f"}
        assert set(facts(learned("learn_matrix", "f", matrix, rows, columns))) == cells
        assert rows == columns or not square
        matrix.data[:] = 0
    assert facts(db) == expected


@frames
def test_a_wide_frame_skips_missing_values_and_keeps_numbers_plain(library):
    columns = {
        "name": ["tea", "jam", "tea"],
        "Unit price (€)": [3.0, float("nan"), 2.5],
        "size": np.array([0.1, np.nan, 2], np.float32),
        "sweet": [None, True, None],
        "since": [None, datetime.date(2020, 1, 2), None],
        "nothing": [None, None, None],
    }
    assert [fact[:3] for fact in facts(learned("learn_frame", library.DataFrame(columns)))] == [
        ("tea", "Unit-price", "3"),
        ("tea", "Unit-price", "2.5"),
        ("tea", "size", "0.1"),
        ("tea", "size", "2"),
        ("jam", "sweet", "true"),
        ("jam", "since", "2020-01-02"),
    ]


def test_pandas_own_types_and_its_index():
    columns = {
        "id": pd.array([2**60 + 1, None], "Int64"),
        "share": pd.array([None, 2.0], "Float64"),
        "kind": pd.Categorical([None, "x"]),
        "when": pd.to_datetime([None, None]),
        "mixed": np.array([True, 1], object),
        "absent": [pd.NA, pd.NaT],
    }
    assert [f[:3] for f in facts(learned("learn_frame", pd.DataFrame(columns, ["a", "b"])))] == [
        ("a", "id", str(2**60 + 1)),
        ("a", "mixed", "true"),
        ("b", "share", "2"),
        ("b", "kind", "x"),
        ("b", "mixed", "1"),
    ]
    filtered = pd.DataFrame({"name": ["a", "b"], "age": [1, 2]}).iloc[[1]]
    assert facts(learned("learn_frame", filtered)) == [("b", "age", "2", 1)]


@frames
def test_lists_edges_and_an_empty_frame(library):
    tags = library.DataFrame({"name": ["a", "b", "c"], "tags": [["x", "y"], None, []]})
    assert facts(learned("learn_frame", tags)) == [("a", "tags", "x", 1), ("a", "tags", "y", 1)]
    edges = library.DataFrame(
        {"target": [2, 2, 3], "source": [1, 1, 1], "weight": [2.0, 0.5, None]}
    )
    assert learned("learn_frame", edges, edges="to").recall("to", "1") == {"2": 2.5, "3": 1}
    empty = getattr(SemanticDB(), f"to_{library.__name__}")()
    assert empty.shape == (0, 4)
    assert facts(learned("learn_frame", empty)) == []


@frames
def test_a_frame_of_edges_is_told_the_python_option(library, capsys):
    learned("learn_frame", library.DataFrame({"source": ["a"], "target": ["b"], "weight": [2]}))
    assert capsys.readouterr().err.endswith("for an edge list, use edges=\n")


def test_an_export_says_what_it_left_out(capsys):
    db = SemanticDB()
    db.run("f |a> => |b>\nf |c> => |d> . |e>\nf |*> #=> |_self>\ng |a> => |z>")
    assert db.to_polars("f").rows() == [("a", "f", "b", 1)]
    assert "left out 1 sequence, 1 stored rule" in capsys.readouterr().err


IMPORTS = [
    ("learn_frame", pd.DataFrame({"name": ["a"], "f": ["new"], "g": ["new"]})),
    ("learn_matrix", "f", np.array([[0, 2], [1, 0]]), ["a", "b"]),
    ("learn_graph", nx.Graph([("a", "b")]), "f"),
]


@pytest.mark.parametrize("call", IMPORTS, ids=lambda call: call[0])
def test_an_import_is_one_step_to_undo(call):
    db = learned("learn", "f", "a", "old")
    getattr(db, call[0])(*call[1:])
    assert "old" not in db.recall("f", "a")
    db.run("undo")
    assert facts(db) == [("a", "f", "old", 1)]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (("learn_frame", {"a": [1]}), "not dict"),
        (("learn_frame", pl.DataFrame({"a": [1]})), "two columns"),
        (("learn_frame", pd.DataFrame({"a": ["x", None], "b": [1, 2]})), "row 2: .* no subject"),
        (("learn_matrix", "f", sparse.eye(2), ["a"]), r"shape \(2, 2\)"),
        (("learn_matrix", "f", sparse.eye(2) * np.inf, ["a", "b"]), "row 'a', column 'a': inf"),
        (("learn_matrix", "f", sparse.eye(2) * 1j, ["a", "b"]), "real numbers"),
        (("learn_matrix", "f", sparse.eye(2), ["a", None]), "None gives no label"),
        (("learn_graph", nx.Graph([(1, "1")]), "f"), "give the same label"),
        (("learn_graph", nx.Graph([(1, 2)])), "no 'operator' attribute"),
        (("learn_graph", nx.Graph([(1, 2), (2, 3, {"weight": "x"})]), "f"), "weight 'x'"),
        (("to_matrix", "frends"), "no rules for 'frends'.*friends"),
    ],
)
def test_a_fault_is_named_and_nothing_is_learned(call, message):
    db = learned("learn", "friends", "a", "b")
    with pytest.raises(SemanticDBError, match=message):
        getattr(db, call[0])(*call[1:])
    assert facts(db) == [("a", "friends", "b", 1)]


def test_a_missing_library_says_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "polars", None)
    with pytest.raises(SemanticDBError, match="pip install polars"):
        SemanticDB().to_polars()


def test_a_frame_of_edges_needs_targets():
    with pytest.raises(SemanticDBError, match="no column of targets"):
        SemanticDB().learn_frame(pl.DataFrame({"a": ["x"], "weight": [1]}), edges="f")


def test_unnamed_columns_are_a_source_a_target_and_perhaps_a_weight():
    for row, weight in ((["a", "b", 2], 2), (["a", "b"], 1)):
        db = SemanticDB()
        db.learn_frame(pd.DataFrame([row]), edges="e")
        assert dict(db.recall("e", "a")) == {"b": weight}
