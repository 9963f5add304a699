"""`transitive` and `exp-max` on random graphs, beside sums of powers worked out here."""

from collections import Counter
from random import Random

import pytest

from semantic_db import SemanticDB

NODES = "abcdef"


def steps_from(graph, start):
    """More steps than any path without a cycle has."""
    steps = [Counter(start)]
    for _ in NODES:
        step = Counter()
        for node, count in steps[-1].items():
            step.update({target: count * weight for target, weight in graph[node].items()})
        steps.append(step)
    return steps


def first_repeat(steps):
    return next(n for n, step in enumerate(steps) if set(step) <= set().union(*steps[:n]))


@pytest.mark.parametrize("seed", range(4))
def test_every_path_counts_unless_there_is_a_cycle(seed):
    rng = Random(seed)
    for _ in range(40):
        graph = {
            x: {y: rng.randint(1, 3) for y in NODES if rng.random() < (0.6 if y > x else 0.04)}
            for x in NODES
        }
        db = SemanticDB()
        for node, targets in graph.items():
            db.learn("to", node, targets)
        db.run("via |*> #=> to |_self>")
        _, *later = steps = steps_from(graph, "a")
        if later[-1]:
            steps = steps[: first_repeat(steps) + 1]
            later = later[: first_repeat([*later, later[-1]])]
        assert dict(db.run("exp-max[to] |a>")) == sum(steps, Counter()), graph
        assert dict(db.run("transitive[to] |a>")) == sum(later, Counter()), graph
        assert dict(db.run("transitive[via] |a>")) == sum(later, Counter()), graph
        assert dict(db.run("transitive[to, 3] |a>")) == sum(later[:3], Counter()), graph
