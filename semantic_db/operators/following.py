"""Following an operator from ket to ket."""

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Annotated

from semantic_db.errors import EvaluationError
from semantic_db.evaluator.machine import Machine
from semantic_db.evaluator.parameters import Natural, Op, number_kind
from semantic_db.evaluator.registry import operator
from semantic_db.limits import MAX_GENERATED_KETS, MAX_RULE_DEPTH, check_size
from semantic_db.values.kets import Kets, Value, add_up, flatten, ket
from semantic_db.values.labels import SEPARATOR

Steps = Annotated[
    int,
    number_kind(
        f"a whole number from 0 to {MAX_GENERATED_KETS:,}",
        lambda n: isinstance(n, int) and 0 <= n <= MAX_GENERATED_KETS,
    ),
]


def powers(machine: Machine, op: str, kets: Kets) -> Iterator[Kets]:
    """`kets`, `op kets`, `op op kets` and so on, flattened at each step, until one is empty."""
    while kets:
        yield kets
        kets = flatten(machine.apply(op, (kets,)))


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
    machine: Machine, op: str, steps: Iterator[Kets], keep_repeat: bool, asked_for: int = 0
) -> Iterator[Kets]:
    """All the steps of a walk or, if it can reach a cycle, those that bring a new label.

    With `keep_repeat`, the first step that brings none is given in either case.
    """
    seen: set[str] = set()
    for kets, new in with_new_counts(machine, op, steps, asked_for):
        if new:
            seen.update(kets)
            yield kets
            continue
        # Any cycle that the walk can reach, it can still reach from here.
        has_end = _is_acyclic(machine, op, kets, seen)
        if has_end or keep_repeat:
            yield kets
        if has_end:
            # No path is longer than this, though an operator that is no fixed graph could go on.
            yield from islice(steps, len(seen))
        return


def _is_acyclic(machine: Machine, op: str, starts: Kets, within: set[str]) -> bool:
    """Whether every path from these kets comes to an end without leaving `within`."""
    finished: set[str] = set()
    # The path so far, with what is left to visit from each label on it.
    path = {"": iter(starts)}
    while path:
        label = next(next(reversed(path.values())), None)
        if label is None:
            finished.add(path.popitem()[0])
        elif label in path or label not in within:
            return False
        elif label not in finished:
            path[label] = iter(flatten(machine.apply_to(op, label)))
    return True


def _sum(steps: Iterable[Kets]) -> Kets:
    return add_up(term for kets in steps for term in kets.items())


@operator("exp", on="ket")
def exp(machine: Machine, label: str, coefficient: float, op: Op, steps: Steps) -> Kets:
    """Add up a ket and everything that `op` reaches from it in up to so many steps.

    sa: child |Ada> => |Bo>
    sa: child |Bo> => |Cy>
    sa: exp[child, 2] |Ada>
    |Ada> + |Bo> + |Cy>
    """
    return _sum(islice(powers(machine, op, {label: coefficient}), steps + 1))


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
    walk = powers(machine, op, {label: coefficient})

    def while_many_are_new() -> Iterator[Kets]:
        for step, (kets, new) in enumerate(with_new_counts(machine, op, walk)):
            yield kets
            if step and new <= few:
                break

    return _sum(while_many_are_new() if few else _every_path(machine, op, walk, keep_repeat=True))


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
    walk = islice(powers(machine, op, flatten(machine.apply(op, value))), steps)
    return _sum(_every_path(machine, op, walk, keep_repeat=False, asked_for=steps or 0))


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
    return add_up((SEPARATOR.join((to, history, step)), 1.0) for to, is_hop, step in hops if is_hop)
