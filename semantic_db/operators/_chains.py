"""Reading chains of patterns.

`encode` gives each symbol a set of kets. A *pattern* is such a set with a column number added to
every label, so that one symbol can stand in many places. A *node* has a `pattern`, and the
pattern that follows it as its `then`.
"""

from collections.abc import Iterator

from semantic_db.evaluator.machine import Machine
from semantic_db.limits import check_size
from semantic_db.search.rules import search
from semantic_db.values.kets import Kets, Value, add_up, ket
from semantic_db.values.labels import SEPARATOR
from semantic_db.values.printing import show

END = "end of sequence"
_COLUMNS = 10
# A pattern that uses one of a symbol's ten columns scores 0.1.
_LEAST_SCORE = 0.09


def with_columns(kets: Kets, count: int) -> Kets:
    check_size(len(kets) * count, "these columns")
    return {f"{x}{SEPARATOR}{column}": c for x, c in kets.items() for column in range(count)}


def name_of(machine: Machine, pattern: Value) -> str:
    """The symbol that a pattern stands for, or the empty label."""
    without_columns = tuple(
        add_up((label.rsplit(SEPARATOR, 1)[0], c) for label, c in kets.items()) for kets in pattern
    )
    return _nearest(machine, "encode", without_columns)


def nodes_of(machine: Machine, symbol: Value) -> list[str]:
    """The nodes at which a symbol stands, best match first."""
    pattern = tuple(with_columns(kets, _COLUMNS) for kets in machine.apply("encode", symbol))
    return [x for x, score in search(machine, "pattern", pattern).items() if score >= _LEAST_SCORE]


def then(machine: Machine, node: str) -> Value:
    return machine.apply_to("then", node)


def nodes_after(machine: Machine, nodes: list[str], steps: int) -> dict[str, None]:
    """The nodes that are from 1 to `steps` steps on from any of these, nearest first."""
    reached: dict[str, None] = {}
    while nodes and steps:
        following = (_nearest(machine, "pattern", then(machine, node)) for node in nodes)
        nodes = [node for node in dict.fromkeys(following) if node and node not in reached]
        reached |= dict.fromkeys(nodes)
        steps -= 1
    return reached


def walk(machine: Machine, pattern: Value) -> Iterator[str]:
    """The names from a pattern on, until the chain ends, breaks off or comes round again."""
    used = set()
    while (name := name_of(machine, pattern)) and name != END:
        yield name
        node = _nearest(machine, "pattern", pattern)
        if not node or node in used:
            return
        used.add(node)
        pattern = then(machine, node)


def print_ket(machine: Machine, label: str, coefficient: float = 1.0) -> None:
    machine.output.print(show(ket(label, coefficient)))


def print_walk(machine: Machine, pattern: Value) -> Kets | None:
    for name in walk(machine, pattern):
        print_ket(machine, name)
    return {END: 1.0} if pattern else None


def _nearest(machine: Machine, op: str, pattern: Value) -> str:
    return next(iter(search(machine, op, pattern, 1)), "")
