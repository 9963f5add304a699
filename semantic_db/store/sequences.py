"""Finding the holders whose sequences bear on another. A row of a table has just one position."""

from collections.abc import Callable
from typing import NamedTuple

from semantic_db.store.context import Context
from semantic_db.store.search import Evaluate, evaluated, indexed, merged, rank_table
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
    if op not in context.operators or not query:
        return []
    rules, index = indexed(context, op)
    ranking = rank_table(rules, query) if len(query) == 1 else {}
    pattern = GappedPattern(query)
    from_edits = [
        Matches(holder, best, total, end, sequence)
        for holder, sequence in evaluated(context, op, index.candidates(rules, query), evaluate)
        for end, best, total in pattern.endings(sequence)
    ]
    return merged(context, (Matches(x, score, score) for x, score in ranking.items()), from_edits)


def possible_causes(
    context: Context, op: str, labels: Labels, parts_of: Callable[[str], Labels]
) -> list[tuple[int, str, Labels]]:
    """The place, label and first expansion of each holder that could explain some of `labels`."""
    if op not in context.operators:
        return []
    rules, place_of = indexed(context, op)[0], context.known.place_of
    edits = sorted((place_of(holder), holder) for holder in rules.stamps if holder)
    causes = [(place, holder, parts_of(holder)) for place, holder in edits]
    if table := rules.table:
        # A row counts if its first label is in the input, or can be expanded into several.
        growing = [holder for _, holder in edits]
        wanted = None if any(map(is_pattern, growing)) else {*labels, *growing, MATCH_ALL}
        rows, firsts = table.searcher.starting_with(wanted, rules.hidden)
        texts = table.directory.labels.texts
        columns = table.holders[rows].tolist(), texts(table.subjects(rows)), texts(firsts)
        causes += [(place, x, (first,)) for place, x, first in zip(*columns, strict=True)]
    return causes
