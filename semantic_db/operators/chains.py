"""Chains of patterns: making their patterns, and reciting them."""

from collections.abc import Callable
from functools import cache

from semantic_db.errors import EvaluationError
from semantic_db.evaluator.machine import Machine
from semantic_db.evaluator.parameters import Count, Op
from semantic_db.evaluator.registry import operator
from semantic_db.limits import MAX_RULE_DEPTH
from semantic_db.operators._chains import END, name_of, print_ket, print_walk, walk, with_columns
from semantic_db.operators.knowledge import starts_with
from semantic_db.values.kets import Kets, Value, sequence
from semantic_db.values.labels import SEPARATOR

_START = "start-node"


@operator("append-column", on="sp")
def append_column(kets: Kets, columns: Count) -> Kets:
    """Repeat each ket once for every column, with the column's number added to its label.

    sa: append-column[3] 2|x>
    2|x: 0> + 2|x: 1> + 2|x: 2>
    """
    return with_columns(kets, columns)


@operator("random-column", on="ket")
def random_column(machine: Machine, label: str, coefficient: float, columns: Count) -> Kets:
    """Add the number of a random column, counted from 0, to each label.

    sa: random-column[1] (|x> + 2|y>)
    |x: 0> + 2|y: 0>
    """
    return {f"{label}{SEPARATOR}{machine.random.randrange(columns)}": coefficient}


@operator("follow-sequence", on="sp")
def follow_sequence(machine: Machine, kets: Kets, op: Op | None = None) -> Kets | None:
    """Print the symbols of a stored chain from the input pattern on, or apply `op` to each.

    `encode` gives each symbol its kets, and a pattern is those kets with a column added. A chain
    is nodes, each with a `pattern` and with the following pattern as its `then`. It stops at the
    symbol `end of sequence`, where it breaks off, or where it would use a node again.

    sa: encode |tick> => |1>
    sa: encode |tock> => |2>
    sa: pattern |node 1> => |1: 4>
    sa: then |node 1> => |2: 7>
    sa: follow-sequence |1: 4>
    |tick>
    |tock>
    |end of sequence>
    """
    if op is None or not kets:
        return print_walk(machine, sequence([kets]))
    for name in walk(machine, (kets,)):
        machine.apply_to(op, name)
    return {END: 1.0}


@operator("recall-sequence", on="sp")
def recall_sequence(machine: Machine, kets: Kets) -> Kets:
    """Do `follow-sequence` from the input's `start-node`. Without one, pass the input on.

    sa: encode |tick> => |1>
    sa: start-node |clock> => |1: 4>
    sa: recall-sequence |clock>
    |tick>
    |end of sequence>
    """
    return print_walk(machine, machine.apply(_START, sequence([kets]))) or kets


@operator("print-sequence", on="ket")
def print_sequence(
    machine: Machine, label: str, coefficient: float, op: Op = _START
) -> Kets | None:
    """Print the chain that begins at a ket's `op`, by default its `start-node`.

    A symbol that has a chain of its own is replaced by that chain. A ket without one is passed on.

    sa: encode |tick> => |1>
    sa: encode |clock> => |2>
    sa: start-node |clock> => |1: 4>
    sa: start-node |hall> => |2: 0>
    sa: print-sequence |hall>
    |tick>
    |end of sequence>
    """

    def chain_of(name: str) -> Value | None:
        inner = machine.apply_to(op, name)
        return inner if inner and name_of(machine, inner) != name else None

    start = machine.apply_to(op, label, coefficient)
    if not start:
        return {label: coefficient}
    if name_of(machine, start) == label:
        print_ket(machine, label, coefficient)
        return None
    return _print_nested(machine, start, chain_of)


@operator("recall-sentence", on="sp")
def recall_sentence(machine: Machine, kets: Kets) -> Kets | None:
    """Do `follow-sequence`, replacing a symbol that names a class by one of the class's chains.

    The chains of a class `noun` are the `start-node` rules of `|noun: 1>`, `|noun: 2>` and so on.
    One is picked at random.

    sa: encode |noun> => |1>
    sa: encode |owl> => |2>
    sa: start-node |noun: 1> => |2: 5>
    sa: recall-sentence |1: 0>
    |owl>
    |end of sequence>
    """

    @cache
    def members(name: str) -> list[str]:
        return list(starts_with(machine, {name + SEPARATOR: 1.0}))

    def chain_of(name: str) -> Value | None:
        if members(name) and machine.apply_to(_START, members(name)[0]):
            return machine.apply_to(_START, machine.random.choice(members(name)))
        return None

    return _print_nested(machine, (kets,), chain_of) if kets else None


def _print_nested(machine: Machine, start: Value, chain_of: Callable[[str], Value | None]) -> Kets:
    """Print a walk. Where `chain_of` gives a pattern for a name, the walk from it stands in."""
    walks = [walk(machine, start)]
    while walks:
        if (name := next(walks[-1], None)) is None:
            walks.pop()
        elif (inner := chain_of(name)) is None:
            print_ket(machine, name)
        elif len(walks) < MAX_RULE_DEPTH:
            walks.append(walk(machine, inner))
        else:
            raise EvaluationError(
                f"the chain of |{name}> is nested {MAX_RULE_DEPTH:,} deep; it may contain itself"
            )
    return {END: 1.0}
