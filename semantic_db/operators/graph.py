"""Following operators from ket to ket: closures, inheritance, paths and walks."""

from collections import deque
from collections.abc import Callable, Hashable, Iterable, Iterator
from enum import IntEnum
from functools import partial
from itertools import islice
from typing import Annotated

from semantic_db.errors import EvaluationError
from semantic_db.evaluator.answers import holding, survey
from semantic_db.evaluator.machine import Machine
from semantic_db.evaluator.parameters import Natural, Op, number_kind
from semantic_db.evaluator.registry import function, operator
from semantic_db.limits import MAX_GENERATED_KETS, MAX_PATH_VALUES, MAX_RULE_DEPTH, check_size
from semantic_db.store.context import Context
from semantic_db.store.rules import StoredRule
from semantic_db.values.kets import (
    EMPTY,
    Kets,
    Value,
    add_up,
    each_ket,
    first_label,
    flatten,
    ket,
    scale,
    tally,
)
from semantic_db.values.labels import OP_PREFIX, SEPARATOR
from semantic_db.values.numbers import net
from semantic_db.values.symbols import add_by_position

Steps = Annotated[
    int,
    number_kind(
        f"a whole number from 0 to {MAX_GENERATED_KETS:,}",
        lambda n: isinstance(n, int) and 0 <= n <= MAX_GENERATED_KETS,
    ),
]
_LONGEST_PATH = 10
Path = tuple[str, ...]


def powers(machine: Machine, op: str, kets: Kets) -> Iterator[Kets]:
    """`kets`, `op kets`, `op op kets` and so on, flattened at each step, until one is empty."""
    return _walk(partial(machine.apply, op), kets)


def _walk(step: Callable[[Value], Value], kets: Kets) -> Iterator[Kets]:
    while kets:
        yield kets
        kets = flatten(step((kets,)))


def with_new_counts(
    machine: Machine, op: str, terms: Iterable[Kets], asked_for: int = 0
) -> Iterator[tuple[Kets, int]]:
    """Each term with its number of new labels, for a walk that goes on while there are some."""
    seen: set[str] = set()
    # Only rules that make labels up can outlast the known kets.
    most = max(machine.context.known_count() + MAX_RULE_DEPTH, asked_for)
    for step, kets in enumerate(terms):
        if step > most:
            raise EvaluationError(
                f"{op} still gives new kets after {most:,} steps; it may have no end"
            )
        before = len(seen)
        seen.update(kets)
        check_size(len(seen), f"following {op}")
        yield kets, len(seen) - before


def _every_path(
    machine: Machine, op: str, start: Kets, keep_repeat: bool, most: int | None = None
) -> Iterator[Kets]:
    """Terms that add up to the steps of a walk. If it can reach a cycle, only the steps that bring
    a new label count, and with `keep_repeat` the first that brings none.
    """
    context = machine.context
    is_by_ket = not (machine.builtin_step(op) or context.function(op, 1))
    has_bodies = any(isinstance(entry.rule, StoredRule) for entry in context.irregular(op))
    # A body may print, learn or draw at random, so the test for a cycle must not run it again.
    links: dict[str, Kets] = {}

    def targets(label: str) -> Kets:
        return links[label] if label in links else flatten(machine.apply_to(op, label))

    def noting_links(value: Value) -> Value:
        answers = {label: machine.apply_to(op, label, c) for label, c in each_ket(value)}
        links.update((label, flatten(answer)) for label, answer in answers.items())
        return add_by_position(answers.values())

    step = noting_links if is_by_ket and has_bodies else partial(machine.apply, op)
    steps = islice(_walk(step, start), most)
    seen: set[str] = set()
    for kets, new in with_new_counts(machine, op, steps, most or 0):
        if new:
            seen.update(kets)
            yield kets
            continue
        # Any cycle that the walk can reach, it can still reach from here.
        order = _topological_order(targets, kets, seen)
        if order is None:
            yield from [kets] * keep_repeat
        elif is_by_ket and not has_bodies and most is None:
            yield _spread(targets, kets, order)
        else:
            yield kets
            # No path is longer than this, though an operator that is no fixed graph could go on.
            yield from islice(steps, len(seen))
        return


def _topological_order(
    targets: Callable[[str], Kets], starts: Kets, within: set[str]
) -> list[str] | None:
    """What these kets reach, or None if a path from them has no end or leaves `within`."""
    finished: dict[str, None] = {}
    # The path so far, with what is left to visit from each label on it.
    path = {"": iter(starts)}
    while path:
        label = next(next(reversed(path.values())), None)
        if label is None:
            finished[path.popitem()[0]] = None
        elif label in path or label not in within:
            return None
        elif label not in finished:
            path[label] = iter(targets(label))
    return [label for label in reversed(finished) if label]


def _spread(targets: Callable[[str], Kets], kets: Kets, order: list[str]) -> Kets:
    """The kets, and all that they reach by every path, with each link followed once."""
    total = dict(kets.items())
    for label in order:
        for target, weight in targets(label).items():
            total[target] = net(total.get(target, 0.0), total[label] * weight)
    return total


@operator("exp", on="ket")
def exp(machine: Machine, label: str, coefficient: float, op: Op, steps: Steps) -> Kets:
    """Add up a ket and everything that `op` reaches from it in up to so many steps.

    sa: child |Ada> => |Bo>
    sa: child |Bo> => |Cy>
    sa: exp[child, 2] |Ada>
    |Ada> + |Bo> + |Cy>
    """
    return add_up(each_ket(islice(powers(machine, op, {label: coefficient}), steps + 1)))


@operator("full-exp", on="ket")
def full_exp(machine: Machine, label: str, coefficient: float, op: Op, steps: Steps) -> Kets:
    """Do as `exp` does, with what is m steps away divided by m factorial.

    sa: child |Ada> => |Bo>
    sa: child |Bo> => |Cy>
    sa: full-exp[child, 2] |Ada>
    |Ada> + |Bo> + 0.5|Cy>
    """

    def terms() -> Iterator[tuple[str, float]]:
        factorial = 1.0
        for step, kets in enumerate(islice(powers(machine, op, {label: coefficient}), steps + 1)):
            factorial *= step or 1
            yield from ((x, c / factorial) for x, c in kets.items())

    return add_up(terms())


@operator("exp-max", on="ket")
def exp_max(machine: Machine, label: str, coefficient: float, op: Op, few: Natural = 0) -> Kets:
    """Do as `exp` does, to the end of every path.

    If a cycle can be reached, it ends with the first step that brings no new label. With `few`
    above 0 it always ends with the first that brings no more than that.

    sa: child |Ada> => |Bo>
    sa: child |Bo> => |Cy>
    sa: exp-max[child] |Ada>
    |Ada> + |Bo> + |Cy>
    """
    start = {label: coefficient}

    def while_many_are_new() -> Iterator[Kets]:
        walk = powers(machine, op, start)
        for step, (kets, new) in enumerate(with_new_counts(machine, op, walk)):
            yield kets
            if step and new <= few:
                break

    steps = while_many_are_new() if few else _every_path(machine, op, start, keep_repeat=True)
    return add_up(each_ket(steps))


@operator("transitive", on="seq")
def transitive(machine: Machine, value: Value, op: Op, steps: Steps | None = None) -> Kets:
    """Add up what `op` reaches, by every path of any length, or of at most `steps`.

    If a cycle can be reached, it stops before the first step that brings no new label.

    sa: inside |key> => |box>
    sa: inside |box> => |attic>
    sa: transitive[inside] |key>
    |box> + |attic>
    """
    if steps == 0:
        return {}
    first = flatten(machine.apply(op, value))
    return add_up(each_ket(_every_path(machine, op, first, keep_repeat=False, most=steps)))


@operator("stransitive", on="seq")
def stransitive(machine: Machine, value: Value, op: Op, steps: Steps) -> list[Kets]:
    """Make a sequence of what `op` reaches at each step, ending early if that is nothing.

    sa: inside |key> => |box>
    sa: inside |box> => |attic>
    sa: stransitive[inside, 5] |key>
    |box> . |attic>
    """
    positions: list[Kets] = []
    size = 0
    for _ in range(steps):
        if not any(value := machine.apply(op, value)):
            break
        size += sum(len(kets) or 1 for kets in value)
        check_size(size, f"following {op}")
        positions += value
    return positions


@operator("path-op", on="ket")
def path_op(machine: Machine, label: str, coefficient: float, op: Op) -> Kets | Value:
    """Extend a path written `|node: history>` by each `|next: step>` that `op` gives for its node.

    sa: hop |Voss> => |Geilo: bus>
    sa: hop |Geilo> => |Oslo: train>
    sa: path-op[hop] path-op[hop] |Voss>
    |Oslo: bus: train>
    """
    node, has_history, history = label.partition(SEPARATOR)
    answer = machine.apply(op, ket(node))
    if not has_history:
        return answer
    hops = (each.partition(SEPARATOR) for each in flatten(answer))
    return tally(SEPARATOR.join((to, history, step)) for to, is_hop, step in hops if is_hop)


@operator("inherit", on="ket")
def inherit(machine: Machine, label: str, coefficient: float, op: Op) -> Value:
    """Give what `op` says of a ket or, failing that, of the nearest ket along its `inherit` rules.

    sa: inherit |Tib> => |cat>
    sa: inherit |cat> => |mammal>
    sa: coat |mammal> => |fur>
    sa: inherit[coat] |Tib>
    |fur>
    """
    ancestors = powers(machine, "inherit", {label: coefficient})
    for kets, new in with_new_counts(machine, "inherit", ancestors):
        if not new:
            break
        if any(answer := machine.apply(op, (kets,))):
            return answer
    return EMPTY


@operator("inherit", on="ket")
def inherit_along(machine: Machine, label: str, coefficient: float, parent: Op, op: Op) -> Value:
    """Give the nearest plain `op` rule among a ket, its first `parent`, that one's, and so on.

    sa: kind |Tib> => |cat>
    sa: coat |cat> => |fur>
    sa: inherit[kind, coat] |Tib>
    |fur>
    """
    for ancestor in _line(machine, parent, label):
        if isinstance(rule := machine.context.get(op, ancestor), tuple):
            return scale(rule, coefficient)
    return EMPTY


@operator("inherit-path", on="ket")
def inherit_path(machine: Machine, label: str, coefficient: float, parent: Op) -> Kets:
    """Put a ket's first `parent` in front of it as a category, then that one's, and so on.

    sa: kind |Tib> => |cat>
    sa: kind |cat> => |mammal>
    sa: inherit-path[kind] |Tib>
    |mammal: cat: Tib>
    """
    return {SEPARATOR.join(reversed(list(_line(machine, parent, label)))): coefficient}


def _line(machine: Machine, parent: str, start: str) -> Iterator[str]:
    """A label and its ancestors, ending before a repeat."""

    def ancestors(label: str) -> Iterator[Kets]:
        while label:
            yield {label: 1.0}
            label = first_label(machine.apply_to(parent, label))

    for kets, new in with_new_counts(machine, parent, ancestors(start)):
        if not new:
            break
        yield from kets


class _Detail(IntEnum):
    """What must be new about a value for the search to go on from it. Less is quicker."""

    # With one goal and only own rules, a ket leads to the same kets whatever stands beside it.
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


@operator("train-of-thought", on="sp")
def train_of_thought(machine: Machine, kets: Kets, steps: Natural) -> list[Kets]:
    """From a random ket of the input, follow random rules. It gives the kets on the way.

    Each step applies one of the ket's own operators and picks one ket of the answer. A dead end
    cuts the train short.

    sa: eats |owl> => |vole>
    sa: home |vole> => |meadow>
    sa: train-of-thought[5] |owl>
    |owl> . |vole> . |meadow>
    """
    check_size(steps, "this train of thought")
    train: list[Kets] = []
    while kets:
        label, coefficient = machine.random.choice(list(kets.items()))
        train.append({label: coefficient})
        if len(train) > steps or not (ops := machine.context.operators_of(label)):
            break
        kets = flatten(machine.apply_to(machine.random.choice(ops), label, coefficient))
    return train
