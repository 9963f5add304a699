import networkx as nx
import pytest

from imported import facts, learned
from semantic_db import SemanticDBError


def test_an_undirected_graph_goes_both_ways(capsys):
    graph = nx.Graph([(1, 2, {"weight": 3}), (2, 2)])
    graph.add_node("alone")
    db = learned("learn_graph", graph, "near")
    assert facts(db) == [("1", "near", "2", 3), ("2", "near", "1", 3), ("2", "near", "2", 1)]
    assert "left out 1 node with no edges" in capsys.readouterr().err
    back = db.to_networkx(directed=False)
    assert list(back.edges(data="weight")) == [("1", "2", 3), ("2", "2", 1)]
    assert learned("learn_graph", graph, "near", weight=None).recall("near", "1") == {"2": 1}
    db.learn("near", "1", "2")
    with pytest.raises(SemanticDBError, match="must be directed"):
        db.to_networkx(directed=False)


def test_operators_come_from_keys_or_attributes():
    graph = nx.MultiDiGraph([("a", "b", "likes", {}), ("a", "b", 0, {"operator": "owes"})])
    assert facts(learned("learn_graph", graph)) == [("a", "likes", "b", 1), ("a", "owes", "b", 1)]
