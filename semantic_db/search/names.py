"""Finding the label that a typed name means."""

from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import TYPE_CHECKING

from semantic_db.store.context import Context
from semantic_db.values.kets import Kets, LazyKets
from semantic_db.values.similarity import ranking
from semantic_db.values.spelling import gram_scorer, lowered, name_of, padded, prefix_test

if TYPE_CHECKING:
    from semantic_db.search.name_scan import PackedNames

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


def _candidates(context: Context, among: Kets | None) -> "PackedNames":
    from semantic_db.search.name_scan import PackedNames

    if among is not None:
        return PackedNames(context, among)
    return context.cached(
        "known names", context.version, lambda: PackedNames(context, context.holders())
    )


def _is_candidate(context: Context, label: str, among: Kets | None) -> bool:
    if among is None:
        return bool(label and context.operators_of(label))
    if isinstance(among, LazyKets):
        from semantic_db.kernels.kets import ArrayKets

        if isinstance(among, ArrayKets):
            return among.labels.find(label) in among.ids
    return label in among


def _matches(candidates: "PackedNames", typed: str, count: int, floor: float) -> Iterator[str]:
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
