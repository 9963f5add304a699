"""From what somebody typed to the name that a search is to take."""

from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple

from semantic_db.errors import EvaluationError
from semantic_db.search.details import Details
from semantic_db.search.method import Method
from semantic_db.search.sides import Name
from semantic_db.store.context import Context
from semantic_db.store.prefixes import unabridged
from semantic_db.text.messages import did_you_mean
from semantic_db.values.kets import Kets

if TYPE_CHECKING:
    pass

_OFFERED = 3


class Pool(NamedTuple):
    """The names that a question may be about."""

    context: Context
    method: Method
    # What one of them is called.
    noun: str
    names: Callable[[], Kets]
    # Gives a label on its side, if it is one of them.
    placed: Callable[[str], Name | None]
    # Whether a label is known, though it is none of them; and what to say of it after its name.
    is_other: Callable[[str], bool]
    refusal: str
    # Such labels, for when one is typed roughly.
    others: Callable[[], Kets] = dict


def resolve(pool: Pool, typed: str, details: Details | None, may_guess: bool) -> Name:
    """A label or title as it is, or one with the typed words; or if allowed, one spelt alike."""
    typed = unabridged(pool.context, typed)
    if details and details.with_title(pool.method, typed):
        return _titled(pool, details, typed)
    side = details.side(pool.method, filters_only=True) if details else None
    for each in [typed] if side is None else [Name.on(side, typed), typed]:
        if (name := pool.placed(each)) is not None:
            return name
    if pool.is_other(typed):
        raise EvaluationError(f"{typed!r} {pool.refusal}")
    return _roughly(pool, typed, details, may_guess)


def _roughly(pool: Pool, typed: str, details: Details | None, may_guess: bool) -> Name:
    from semantic_db.search.names import Names

    lookups: list[tuple[Names, Callable[[str], Name | None]]] = []
    others = [Names.of(pool.context, pool.others())]
    # A bare number is more likely an unknown label than a part of some title.
    is_number = typed.strip().isdigit()
    if details and not is_number and (titles := details.titles(pool.names())):
        lookups.append((titles, lambda title: _titled(pool, details, title)))
        others += filter(None, [details.titles()])
    lookups.append((Names.of(pool.context, pool.names()), pool.placed))
    for names, take in lookups:
        if (found := names.meant(typed)) is not None and (name := take(found)) is not None:
            return name
    for names in others:
        if (found := names.meant(typed)) is not None:
            raise EvaluationError(f"{found!r} {pool.refusal}")
    for names, take in lookups if may_guess else ():
        if (found := names.guessed(typed)) is not None and (name := take(found)) is not None:
            name.is_guess = True
            return name
    where = f"no {pool.noun} in {pool.method.operators}"
    if is_number:
        raise EvaluationError(f"{where} is called {typed!r}")
    if offers := [x for names, _ in lookups for x in names.nearest(typed, _OFFERED)][:_OFFERED]:
        advice = did_you_mean(" or ".join(map(repr, offers)))
        raise EvaluationError(f"{where} is called {typed!r}{advice}")
    raise EvaluationError(f"{where} is near {typed!r}")


def _titled(pool: Pool, details: Details, title: str) -> Name:
    for label in details.with_title(pool.method, title):
        if (name := pool.placed(label)) is not None:
            return name
    raise EvaluationError(f"{title!r} {pool.refusal}")
