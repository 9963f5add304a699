"""Finding the label that a typed name means."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import chain, islice
from typing import TYPE_CHECKING, Any

from semantic_db.store import thresholds
from semantic_db.store.context import Context
from semantic_db.values.kets import Kets, LazyKets
from semantic_db.values.similarity import ranking
from semantic_db.values.spelling import gram_scorer, lowered, name_of, padded, prefix_test

if TYPE_CHECKING:
    from numpy.typing import NDArray

    from semantic_db.store.packed.names import PackedNames

# Raise this when the arrays of `export_indexes` change their meaning.
INDEX_LAYOUT = 1
# A guess must share half its n-grams: any one typo in a name of four letters or more leaves that.
TAKEN_FLOOR = 0.5
# The padding alone can give two unrelated names a third.
OFFERED_FLOOR = 0.34


def resolve(context: Context, typed: str, among: Kets | None = None) -> str | None:
    """The label itself, or else the best by "whole words first". None if nothing is near."""
    if _is_candidate(context, typed, among):
        return typed
    return next(_matches(_candidates(context, among), typed, 1, TAKEN_FLOOR), None)


def nearest(context: Context, typed: str, count: int, among: Kets | None = None) -> list[str]:
    """Up to `count` labels to offer instead, best first."""
    exact = [typed] if _is_candidate(context, typed, among) else []
    matches = _matches(_candidates(context, among), typed, count, OFFERED_FLOOR)
    return list(islice(_distinct(chain(exact, matches)), count))


def complete(context: Context, prefix: str, limit: int, among: Kets | None = None) -> list[str]:
    """Any `limit` of the labels that start so, in any case and with or without their category."""
    found = filter(prefix_test(prefix), _candidates(context, among).may_start_with(prefix))
    return sorted(islice(found, limit))


def guess(context: Context, label: str, count: int | None) -> Kets:
    """The ranking of the known kets by letter n-grams: its first `count`, or all of it."""
    return _candidates(context, None).guess(label, count)


def plain_guess(labels: Iterable[str], label: str, count: int | None) -> Kets:
    score = gram_scorer(lowered(label))
    return ranking({other: score(lowered(other)) for other in labels}, count)


def export_indexes(context: Context) -> "dict[str, NDArray[Any]]":
    """The name indexes as flat arrays, built now if need be. A small context has none."""
    if not isinstance(_candidates(context, None), _PlainNames):
        from semantic_db.store.packed.name_index import exported

        return exported(context)
    return {}


def adopt_indexes(context: Context, arrays: "Mapping[str, NDArray[Any]]") -> None:
    """Use what `export_indexes` gave for a context with the same directory. Nothing is read yet."""
    if arrays:
        from semantic_db.store.packed.name_index import adopt

        adopt(context, arrays)


class _PlainNames:
    """Candidates that are few enough to look at one by one."""

    def __init__(self, labels: Kets) -> None:
        self.labels = labels

    def guess(self, label: str, count: int | None) -> Kets:
        return plain_guess(self.labels, label, count)

    def with_words(self, query: str, count: int) -> list[str]:
        words = set(query.split())
        return [label for label in self.labels if words.issubset(padded(name_of(label)).split())]

    def spelt_like(self, query: str, count: int, floor: float) -> Kets:
        score = gram_scorer(query)
        scores = {label: score(padded(name_of(label))) for label in self.labels}
        return {label: score for label, score in scores.items() if score >= floor}

    def may_start_with(self, prefix: str) -> Iterable[str]:
        return self.labels


def _candidates(context: Context, among: Kets | None) -> "_PlainNames | PackedNames":
    if among is None:
        version = context.clock, context.rule_count()
        return context.derived(
            "known names", version, lambda: _candidates(context, context.known_kets())
        )
    if len(among) < thresholds.PACKED_NAMES:
        return _PlainNames(among)
    from semantic_db.store.packed.names import PackedNames

    return PackedNames(context, among)


def _is_candidate(context: Context, label: str, among: Kets | None) -> bool:
    if among is None:
        return bool(label and context.operators_of(label))
    if isinstance(among, LazyKets):
        from semantic_db.store.packed.kets import PackedKets

        if isinstance(among, PackedKets):
            return among.labels.find(label) in among.ids
    return label in among


def _matches(
    candidates: "_PlainNames | PackedNames", typed: str, count: int, floor: float
) -> Iterator[str]:
    """Labels with all the typed words, then labels spelt alike. The first `count` are in order."""
    # What looks like a category may be the start of a title, so both readings are tried.
    queries = [query for query in _distinct(map(padded, (typed, name_of(typed)))) if query.split()]

    def preference(label: str) -> tuple[int, bool, bool, bool, str]:
        name, typed_name = name_of(label), name_of(typed)
        return (
            len(padded(name)),
            label.lower() != typed.lower(),
            name != typed_name,
            name.lower() != typed_name.lower(),
            label,
        )

    for query in queries:
        found = candidates.with_words(query, count)
        order = {label: (padded(name_of(label)) != query, preference(label)) for label in found}
        yield from sorted(order, key=order.__getitem__)
    scores: dict[str, float] = {}
    for query in queries:
        for label, score in candidates.spelt_like(query, count, floor).items():
            scores[label] = max(score, scores.get(label, 0.0))
    yield from sorted(scores, key=lambda label: (-scores[label], preference(label)))


def _distinct(texts: Iterable[str]) -> Iterator[str]:
    seen = set()
    for text in texts:
        if text not in seen:
            seen.add(text)
            yield text
