"""Finding the operators that lead from one value to another."""

from collections import deque
from collections.abc import Hashable
from enum import IntEnum

from semantic_db.errors import EvaluationError
from semantic_db.evaluator.answers import holding, survey
from semantic_db.evaluator.machine import Machine
from semantic_db.evaluator.registry import function
from semantic_db.limits import MAX_GENERATED_KETS, MAX_PATH_VALUES
from semantic_db.operators.calling import OP_PREFIX
from semantic_db.store.context import Context
from semantic_db.values.kets import Kets, Value, each_ket, first_label, flatten

_LONGEST_PATH = 10

Path = tuple[str, ...]


class _Detail(IntEnum):
    """What must be new about a value for the search to go on from it. Less is quicker."""

    # With one goal and only own rules, a ket leads to the same places whatever stands beside it.
    A_LABEL = 0
    ITS_LABELS = 1
    # Coefficients can cancel, and a stored rule can read them.
    ITS_KETS = 2


def _detail_for(context: Context, op: str) -> _Detail:
    kinds = survey(context, op)
    if not kinds.is_positive:
        return _Detail.ITS_KETS
    return _Detail.ITS_LABELS if kinds.is_general else _Detail.A_LABEL


def _supported_ops(context: Context, kets: Kets) -> list[str]:
    count = sum(bool(holding(context, kets, op)) for op in context.operators())
    ops: dict[str, None] = {}
    for label in kets:
        if len(ops) == count:
            break
        ops.update(dict.fromkeys(context.operators_of(label)))
    return list(ops)


def _holds(kets: Kets, goal: Kets) -> bool:
    return all(kets.get(label, 0.0) > 0 for label in goal)


def _marks(kets: Kets, detail: _Detail) -> set[Hashable]:
    if detail is _Detail.A_LABEL:
        return set(kets)
    return {frozenset(kets if detail is _Detail.ITS_LABELS else kets.items())}


def _search(machine: Machine, start: Kets, goal: Kets, detail: _Detail) -> Path | _Detail:
    """The path, which is empty if there is none, or the greater detail that finding it takes."""
    seen, held = _marks(start, detail), 0
    reached: list[tuple[Path, Kets]] = [((), start)]
    # The list grows as it is read, so shorter paths come first.
    for path, kets in reached:
        for op in _supported_ops(machine.context, kets):
            if (needed := _detail_for(machine.context, op)) > detail:
                return needed
            following = flatten(machine.apply(op, (kets,)))
            if _holds(following, goal):
                return (*path, op)
            if len(path) + 1 < _LONGEST_PATH and not (marks := _marks(following, detail)) <= seen:
                seen |= marks
                reached.append(((*path, op), following))
                held += len(following)
        if (
            held > MAX_GENERATED_KETS
            or len(reached) > MAX_PATH_VALUES + machine.context.known_count()
        ):
            raise EvaluationError(
                f"there are too many paths to try; none has {len(path)} or fewer steps"
            )
    return ()


def _shortest_path(machine: Machine, start: Kets, goal: Kets) -> Path:
    if not goal:
        return ()
    found: Path | _Detail = _Detail.A_LABEL if len(goal) == 1 else _Detail.ITS_LABELS
    if any(coefficient <= 0 for coefficient in start.values()):
        found = _Detail.ITS_KETS
    while isinstance(found, _Detail):
        found = _search(machine, start, goal, found)
    return found


@function("find-path-between", reserved=True)
def find_path_between(machine: Machine, start: Value, goal: Value) -> list[Kets]:
    """Find the fewest operators, at most 10, that lead from `start` to all of `goal`.

    sa: road |Voss> => |Geilo>
    sa: rail |Geilo> => |Oslo>
    sa: find-path-between(|Voss>, |Oslo>)
    |op: road> . |op: rail>
    """
    path = _shortest_path(machine, flatten(start), flatten(goal))
    return [{OP_PREFIX + op: 1.0} for op in path] or [{"path not found": 1.0}]


@function("find-steps-between", reserved=True)
def find_steps_between(machine: Machine, start: Value, goal: Value) -> list[Kets]:
    """List the kets on the way along the path that `find-path-between` finds.

    sa: road |Voss> => |Bergen> + |Geilo>
    sa: rail |Geilo> => |Oslo>
    sa: find-steps-between(|Voss>, |Oslo>)
    |Voss> . |Geilo> . |Oslo>
    """
    first, last = flatten(start), flatten(goal)
    path = _shortest_path(machine, first, last)
    tried: set[tuple[int, str]] = set()

    def steps_from(kets: Kets, done: int) -> list[Kets]:
        following = flatten(machine.apply(path[done], (kets,)))
        if done + 1 == len(path):
            return [kets, last] if _holds(following, last) else []
        for label in following:
            if (done, label) not in tried:
                tried.add((done, label))
                if rest := steps_from({label: 1.0}, done + 1):
                    return [kets, *rest]
        return []

    return (steps_from(first, 0) if path else []) or [{"steps not found": 1.0}]


@function("find-operators-between")
def find_operators_between(machine: Machine, start: Value, goal: Value) -> list[Kets]:
    """Find the operators on a shortest way from one label to another, by plain rules alone.

    sa: road |Voss> => |Bergen> + |Geilo>
    sa: rail |Geilo> => |Oslo>
    sa: find-operators-between(|Voss>, |Oslo>)
    |op: road> . |op: rail>
    """
    first, last = first_label(start), first_label(goal)
    came_by: dict[str, tuple[str, str] | None] = {first: None}
    waiting = deque([first] if first and last else [])
    while waiting and last not in came_by:
        label = waiting.popleft()
        for op, rule in machine.context.rules_of(label):
            for target, _ in each_ket(rule) if isinstance(rule, tuple) else ():
                if target not in came_by:
                    came_by[target] = op, label
                    waiting.append(target)
    path: list[Kets] = []
    while step := came_by.get(last):
        op, last = step
        path.append({OP_PREFIX + op: 1.0})
    return path[::-1]
