"""Answers for every name at once."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from semantic_db.kernels.all_pairs import Answers, all_nearest
from semantic_db.kernels.arrays import blocks, offsets_of
from semantic_db.kernels.rows import Rows
from semantic_db.search.finder import Finder
from semantic_db.search.patterns import Patterns, patterns_for
from semantic_db.values.similarity import MATCH_ALL

_NAMES_AT_A_TIME = 64


class Everything(NamedTuple):
    """`answers` comes in blocks, whose queries and matches are places in `names`."""

    names: list[str]
    answers: Iterator[Answers]


def rank_all(finder: Finder, top: int) -> Everything:
    """`Finder.ranking` for each of the finder's names."""
    if patterns := _as_arrays(finder):
        return Everything(patterns.labels.texts(patterns.owners), all_nearest(patterns.space, top))
    names = list(finder.names())
    return Everything(names, _one_by_one(finder, names, top))


def _as_arrays(finder: Finder) -> Patterns | None:
    """The patterns, unless the answers depend on something that only the language can do."""
    machine, method = finder.machine, finder.method
    if method.is_self_similar:
        (op,) = method.ops
        context = machine.context
        if context.irregular(op) or context.patterns(op) or context.function(op, 1):
            return None
        if not context.rows(op) or context.labels.find(MATCH_ALL) >= 0:
            return None
    return patterns_for(machine, method)


def _one_by_one(finder: Finder, names: list[str], top: int) -> Iterator[Answers]:
    place_of = {name: place for place, name in enumerate(names)}
    for block in blocks(len(names), _NAMES_AT_A_TIME):
        # Running a stored rule may teach the operator new names, which are left out.
        rankings = [
            {
                other: score
                for other, score in finder.ranking(name, top).items()
                if other in place_of
            }
            for name in names[block]
        ]
        matches = Rows(
            offsets_of(np.array([len(ranking) for ranking in rankings])),
            np.array([place_of[name] for ranking in rankings for name in ranking], np.intp),
            np.array([score for ranking in rankings for score in ranking.values()]),
        )
        yield Answers(np.arange(block.start, block.stop), matches)
