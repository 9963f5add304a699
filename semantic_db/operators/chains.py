"""Chains of patterns: making them, reciting them, and predicting what comes next.

`encode` gives each symbol a set of kets. A *pattern* is such a set with a column number added to
every label, so that one symbol can stand in many places. A *node* has a `pattern`, and the
pattern that follows it as its `then`.
"""

from collections.abc import Callable, Iterable, Iterator
from functools import cache

from semantic_db.errors import EvaluationError
from semantic_db.evaluator.machine import Machine
from semantic_db.evaluator.parameters import Count, Natural, Op
from semantic_db.evaluator.registry import function, operator
from semantic_db.limits import MAX_RULE_DEPTH, check_size
from semantic_db.operators.rules import starts_with
from semantic_db.search.ranking import search
from semantic_db.values.kets import EMPTY, Kets, Value, add_up, ket, sequence, tally
from semantic_db.values.labels import SEPARATOR
from semantic_db.values.printing import show

END = "end of sequence"
_COLUMNS = 10
# A pattern that uses one of a symbol's ten columns scores 0.1.
_LEAST_SCORE = 0.09
_START = "start-node"


def name_of(machine: Machine, pattern: Value) -> str:
    """The symbol that a pattern stands for, or the empty label."""
    without_columns = tuple(
        add_up((label.rsplit(SEPARATOR, 1)[0], c) for label, c in kets.items()) for kets in pattern
    )
    return _nearest(machine, "encode", without_columns)


def nodes_of(machine: Machine, symbol: Value) -> list[str]:
    """The nodes at which a symbol stands, best match first."""
    pattern = tuple(append_column(kets, _COLUMNS) for kets in machine.apply("encode", symbol))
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


def print_walk(
    machine: Machine, start: Value, chain_of: Callable[[str], Value | None] = lambda name: None
) -> Kets | None:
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
    return {END: 1.0} if start else None


def _nearest(machine: Machine, op: str, pattern: Value) -> str:
    return next(iter(search(machine, op, pattern, 1)), "")


@operator("append-column", on="sp")
def append_column(kets: Kets, columns: Count) -> Kets:
    """Repeat each ket once for every column, with the column's number added to its label.

    sa: append-column[3] 2|x>
    2|x: 0> + 2|x: 1> + 2|x: 2>
    """
    check_size(len(kets) * columns, "these columns")
    return {f"{x}{SEPARATOR}{column}": c for x, c in kets.items() for column in range(columns)}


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
    return print_walk(machine, start, chain_of)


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

    return print_walk(machine, sequence([kets]), chain_of)


@operator("next", on="ket")
def next_(machine: Machine, label: str, coefficient: float, gap: Natural) -> Kets:
    """Find symbols such as `|a . b>` in the chains of `follow-sequence`, and give what follows.

    Up to `gap` other symbols may lie between two of them. It prints the rest of each chain found.

    sa: encode |do> => |1>
    sa: encode |re> => |2>
    sa: pattern |node 1> => |1: 4>
    sa: then |node 1> => |2: 7>
    sa: next[0] |do>
    |re>
    |re>
    """
    first, *rest = (ket(symbol.strip()) for symbol in label.split("."))
    nodes = nodes_of(machine, first)
    for symbol in rest:
        reached = nodes_after(machine, nodes, gap + 1)
        nodes = [node for node in nodes_of(machine, symbol) if node in reached]
    for node in nodes:
        print_ket(machine, " . ".join(walk(machine, then(machine, node))))
    return tally(_following(machine, nodes))


@function("predict-whats-next")
def predict_whats_next(
    machine: Machine, first: Value, second: Value = EMPTY, third: Value = EMPTY
) -> Kets | None:
    """Find these symbols one after another in the chains of `follow-sequence`.

    If they occur once, it prints the rest of that chain. Otherwise it prints the symbol that
    follows each occurrence, and gives their sum.

    sa: encode |do> => |1>
    sa: encode |re> => |2>
    sa: pattern |node 1> => |1: 4>
    sa: then |node 1> => |2: 7>
    sa: predict-whats-next(|do>)
    |re>
    |end of sequence>
    """
    nodes = _last_nodes(machine, first, [second, third], steps=1)
    if len(nodes) == 1:
        return print_walk(machine, then(machine, nodes[0]))
    names = _following(machine, nodes)
    for name in names:
        print_ket(machine, name)
    return tally(names)


@function("predict-whats-next-skip")
def predict_whats_next_skip(
    machine: Machine, first: Value, second: Value, third: Value = EMPTY, fourth: Value = EMPTY
) -> Kets:
    """Give what follows these symbols in stored chains, with up to two others between each pair.

    sa: encode |do> => |1>
    sa: encode |re> => |2>
    sa: encode |mi> => |3>
    sa: pattern |node 1> => |1: 4>
    sa: then |node 1> => |2: 7>
    sa: pattern |node 2> => |2: 7>
    sa: then |node 2> => |3: 0>
    sa: predict-whats-next-skip(|do>, |re>)
    |mi>
    """
    return tally(_following(machine, _last_nodes(machine, first, [second, third, fourth], steps=3)))


def _last_nodes(machine: Machine, first: Value, rest: list[Value], steps: int) -> list[str]:
    """Where the last symbol stands, when each is at most `steps` on from the one before."""
    while rest and not rest[-1]:
        rest = rest[:-1]
    nodes = nodes_of(machine, first)
    for symbol in rest:
        wanted = set(nodes_of(machine, symbol))
        nodes = [node for node in nodes_after(machine, nodes, steps) if node in wanted]
    return nodes


def _following(machine: Machine, nodes: Iterable[str]) -> list[str]:
    return [name_of(machine, then(machine, node)) for node in nodes]
