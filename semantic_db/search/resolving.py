"""From what somebody typed to the name that a search is to take."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from semantic_db.errors import EvaluationError
from semantic_db.search.details import Details
from semantic_db.search.method import Method
from semantic_db.search.sides import Name
from semantic_db.store.context import Context
from semantic_db.store.prefixes import unabridged
from semantic_db.text.messages import did_you_mean
from semantic_db.text.spelling import padded
from semantic_db.values.kets import Kets, first_label
from semantic_db.values.labels import WIKI_REDIRECT

_OFFERED = 3
_COMPARED_TITLES = 200


class Pool(NamedTuple):
    """The names that a question may be about."""

    context: Context
    method: Method
    # What one of them is called.
    noun: str
    names: Callable[[], Kets]
    # Gives a label on its side, if it is one of them.
    placed: Callable[[str], Name | None]
    # How much is known of it, which decides among titles that fit equally.
    size: Callable[[Name], int]
    # Whether a label is known, though it is none of them; and what to say of it after its name.
    is_other: Callable[[str], bool]
    refusal: str
    # Such labels, for when one is typed roughly.
    others: Callable[[], Kets] = dict


def resolve(pool: Pool, typed: str, details: Details | None, may_guess: bool) -> Name:
    """A title or label as it is, or one with the typed words; or if allowed, one spelt alike."""
    typed = unabridged(pool.context, typed)
    titled = _Titled(pool, details) if details and details.is_titled else None
    if titled and (name := titled.called(typed)) is not None:
        return name
    side = details.side(pool.method, filters_only=True) if details else None
    for each in [typed] if side is None else [Name.on(side, typed), typed]:
        if (name := pool.placed(each)) is not None:
            return name
    if (name := _redirected(pool, typed.replace(" ", "_"))) is not None:
        return name
    if pool.is_other(typed):
        raise EvaluationError(f"{typed!r} {pool.refusal}")
    # A bare number is more likely an unknown label than a part of some title.
    return _roughly(pool, typed, None if typed.strip().isdigit() else titled, may_guess)


def _redirected(pool: Pool, typed: str) -> Name | None:
    """Where a wiki's redirect leads. It takes several steps if the parts were loaded in turn."""
    title, seen = typed, {typed}
    while isinstance(rule := pool.context.get(WIKI_REDIRECT, title), tuple):
        if (title := first_label(rule)) in seen:
            break
        if (name := pool.placed(title)) is not None:
            return name
        seen.add(title)
    if len(seen) > 1:
        raise EvaluationError(f"{typed!r} redirects to {title!r}, which {pool.refusal}")
    return None


class _Titled:
    """The pool's names by their titles."""

    def __init__(self, pool: Pool, details: Details) -> None:
        self._pool, self._details = pool, details
        self.titles = details.titles()

    def called(self, typed: str) -> Name | None:
        """With just this title, or just its words but for a remark in brackets, such as a year."""
        if any(typed in each for each in self.titles):
            if (name := self.best([typed])) is None and self._pool.placed(typed) is None:
                raise EvaluationError(f"{typed!r} {self._pool.refusal}")
            return name
        words = sorted(padded(typed).split())
        found = self.with_words(typed)
        return self.best(x for x in found if sorted(padded(x.partition(" (")[0]).split()) == words)

    def with_words(self, typed: str) -> list[str]:
        return [title for each in self.titles for title in each.all_meant(typed, _COMPARED_TITLES)]

    def best(self, titles: Iterable[str]) -> Name | None:
        pool = self._pool
        labels = (
            label for title in titles for label in self._details.with_title(pool.method, title)
        )
        names = (name for name in map(pool.placed, labels) if name is not None)
        return max(names, key=pool.size, default=None)


def _roughly(pool: Pool, typed: str, titled: _Titled | None, may_guess: bool) -> Name:
    from semantic_db.search.names import Names

    labels, titles = (
        Names.of(pool.context, pool.names()),
        titled.with_words(typed) if titled else [],
    )
    if titled and (name := titled.best(titles)) is not None:
        return name
    label = labels.meant(typed)
    if pool.context.count(WIKI_REDIRECT) and padded(label or "") != padded(typed):
        redirect = Names.holders(pool.context, WIKI_REDIRECT).meant(typed) or ""
        if padded(redirect) == padded(typed) and (name := _redirected(pool, redirect)) is not None:
            return name
    if label is not None and (name := pool.placed(label)) is not None:
        return name
    if other := next(iter(titles), None) or Names.of(pool.context, pool.others()).meant(typed):
        raise EvaluationError(f"{other!r} {pool.refusal}")
    every = [*(titled.titles if titled else ()), labels]
    for names in every if may_guess else ():
        if (found := names.guessed(typed)) is not None:
            name = titled.best([found]) if titled and names is not labels else pool.placed(found)
            if name is not None:
                name.is_guess = True
                return name
    where = f"no {pool.noun} in {pool.method.operators}"
    if typed.strip().isdigit():
        raise EvaluationError(f"{where} is called {typed!r}")
    if offers := [x for names in every for x in names.nearest(typed, _OFFERED)][:_OFFERED]:
        advice = did_you_mean(" or ".join(map(repr, offers)))
        raise EvaluationError(f"{where} is called {typed!r}{advice}")
    raise EvaluationError(f"{where} is near {typed!r}")
