"""Plans: chains of operators with no effects, which the store can apply to many kets at once."""

from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple

from semantic_db.store import thresholds
from semantic_db.store.context import Context
from semantic_db.store.rules import StoredRule
from semantic_db.values.kets import Kets, LazyKets, Value

if TYPE_CHECKING:
    from semantic_db.store.packed.answers import PackedAnswers


class Recall(NamedTuple):
    op: str


class Relabel(NamedTuple):
    change: Callable[[str], str]


class Reweigh(NamedTuple):
    change: Callable[[float], float]


class ByKet(NamedTuple):
    """An operator whose answer is the sum of its answers for each ket."""

    apply: Callable[[Value], Value]


class BySize(NamedTuple):
    """An operator whose answer depends only on the number of kets."""

    apply: Callable[[Value], Value]


class Scale(NamedTuple):
    factor: float


class Sum(NamedTuple):
    """Each plan is applied to the input, and the results are added with these signs."""

    terms: tuple[tuple[float, "Plan"], ...]


PlanStep = Recall | Relabel | Reweigh | ByKet | BySize | Scale | Sum
# The steps in the order they are applied.
Plan = tuple[PlanStep, ...]
Planner = Callable[[StoredRule], Plan | None]


def map_at_once(context: Context, plan: Plan, dest: str, kets: Kets, planner: Planner) -> bool:
    """Learn `dest |x>` as the plan applied to each ket x.

    Gives False, with nothing learned, if the job is small or must go one ket at a time.
    """
    if len(kets) < thresholds.MAPPED_KETS:
        return False
    from semantic_db.store.packed.mapping import map_rows

    return map_rows(context, plan, dest, kets, planner)


def answer_at_once(
    context: Context, plan: Plan, kets: Kets, planner: Planner
) -> "PackedAnswers | None":
    """The plan applied to each ket, or None if it must go one ket at a time."""
    from semantic_db.store.packed.answers import PackedAnswers
    from semantic_db.store.packed.kets import packed_in
    from semantic_db.store.packed.mapping import answer_rows

    subjects = packed_in(context.known.packed().labels, kets, intern=True)
    rows = answer_rows(context, plan, subjects, planner)
    return None if rows is None else PackedAnswers(subjects, rows)


def is_worth_recalling_at_once(context: Context, op: str, kets: Kets) -> bool:
    """Whether arrays are in use already, and the kets are enough to pay for repacking `op`."""
    if len(kets) < thresholds.MAPPED_KETS or (rules := context.operators.get(op)) is None:
        return False
    is_edited = bool(rules.stamps or rules.hidden_count)
    if is_edited and len(kets) < len(rules) * thresholds.REPACK_SHARE:
        return False
    return rules.table is not None or isinstance(kets, LazyKets)
