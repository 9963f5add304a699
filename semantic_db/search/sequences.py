"""Finding the holders whose sequences bear on another. A row of a table has just one position."""

from collections.abc import Callable
from typing import NamedTuple

from semantic_db.search.ranking import Evaluate, evaluated, indexed, merged
from semantic_db.store.context import Context
from semantic_db.values.explanation import Labels
from semantic_db.values.kets import Value
from semantic_db.values.labels import is_pattern
from semantic_db.values.prediction import GappedPattern
from semantic_db.values.similarity import MATCH_ALL


class Matches(NamedTuple):
    """All the matches that end after `end` positions of a holder's sequence."""

    holder: str
    best: float
    total: float
    end: int = 0
    sequence: Value = ()


def gapped_matches(context: Context, op: str, query: Value, evaluate: Evaluate) -> list[Matches]:
    """Ranked by their best weight. Ties go to the earlier holder, and then the earlier end."""
    if not context.count(op) or not query:
        return []
    index = indexed(context, op)
    ranking = index.rank_rows(query) if len(query) == 1 else {}
    pattern = GappedPattern(query)
    from_edits = [
        Matches(holder, best, total, end, sequence)
        for holder, sequence in evaluated(context, op, index.candidates(query), evaluate)
        for end, best, total in pattern.endings(sequence)
    ]
    return merged(context, (Matches(x, score, score) for x, score in ranking.items()), from_edits)


def possible_causes(
    context: Context, op: str, labels: Labels, parts_of: Callable[[str], Labels]
) -> list[tuple[int, str, Labels]]:
    """The place, label and first expansion of each holder that could explain some of `labels`."""
    if not context.count(op):
        return []
    index = indexed(context, op)
    loose = sorted((context.ordinal(holder), holder) for holder in index.loose)
    causes = [(ordinal, holder, parts_of(holder)) for ordinal, holder in loose]
    if table := index.table:
        # A row counts if its first label is in the input, or can be expanded into several.
        growing = [holder for _, holder in loose]
        wanted = None if any(map(is_pattern, growing)) else {*labels, *growing, MATCH_ALL}
        rows, firsts = index.searcher.starting_with(wanted, index.hidden)
        texts = table.labels.texts
        columns = table.ordinals[rows].tolist(), texts(table.subjects[rows]), texts(firsts)
        causes += [(ordinal, x, (first,)) for ordinal, x, first in zip(*columns, strict=True)]
    return causes
