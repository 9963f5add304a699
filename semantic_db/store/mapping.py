"""Plans: chains of operators with no effects, which the store can apply to many kets at once."""

from collections.abc import Callable
from typing import NamedTuple

from semantic_db.store import thresholds
from semantic_db.store.context import Context
from semantic_db.store.rules import StoredRule
from semantic_db.values.kets import Kets


class Recall(NamedTuple):
    op: str


class Relabel(NamedTuple):
    change: Callable[[str], str]


class Scale(NamedTuple):
    factor: float


class Sum(NamedTuple):
    """Each plan is applied to the input, and the results are added with these signs."""

    terms: tuple[tuple[float, "Plan"], ...]


# The steps in the order they are applied.
Plan = tuple[Recall | Relabel | Scale | Sum, ...]
Planner = Callable[[StoredRule], Plan | None]


def map_at_once(context: Context, plan: Plan, dest: str, kets: Kets, planner: Planner) -> bool:
    """Learn `dest |x>` as the plan applied to each ket x.

    Gives False, with nothing learned, if the job is small or must go one ket at a time.
    """
    if len(kets) < thresholds.MAPPED_KETS:
        return False
    from semantic_db.store.packed.mapping import map_rows

    return map_rows(context, plan, dest, kets, planner)
