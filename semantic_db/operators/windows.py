"""Applying operators along a sequence: to windows of it, or to each position over and over."""

from collections.abc import Callable, Sequence
from functools import partial

from semantic_db.errors import EvaluationError
from semantic_db.evaluator.machine import Machine
from semantic_db.evaluator.parameters import Count, Natural, Op
from semantic_db.evaluator.registry import function, operator
from semantic_db.evaluator.scopes import Step
from semantic_db.limits import check_size
from semantic_db.operators.calling import call_chain, named_operators
from semantic_db.store.rules import StoredRule
from semantic_db.values.builder import Builder
from semantic_db.values.kets import Kets, Value, first_label, flatten, ket, sequence
from semantic_db.values.numbers import read_number


def _map_windows(
    machine: Machine, value: Value, shortest: int, longest: int, steps: Sequence[Step]
) -> list[Kets]:
    sizes = range(max(shortest, 1), min(longest, len(value)) + 1)
    check_size(len(steps) * sum(len(value) - size + 1 for size in sizes), "the windows of smap")
    totals = [Builder() for _ in value]
    for size in sizes:
        for step in steps:
            for end in range(size, len(value) + 1):
                machine.learn("the", "smap pos", ket(str(end)))
                totals[end - 1].add((flatten(step(sequence(value[end - size : end]))),))
    return [flatten(total.finish()) for total in totals]


@operator("smap", on="seq")
def smap(
    machine: Machine, value: Value, shortest: Count, longest: Count, op: Op, *more: Op
) -> list[Kets]:
    """Apply operators to each window of these lengths, and add the answer where the window ends.

    During each call, `the |smap pos>` is the number of that position.

    sa: smap[1, 2, smerge] (|a> . |b> . |c>)
    |a> . |b> + |ab> . |c> + |bc>
    """
    steps = [partial(machine.apply, each) for each in (op, *more)]
    return _map_windows(machine, value, shortest, longest, steps)


@function("smap", reserved=True)
def smap_call(
    machine: Machine, shortest: Value, longest: Value, ops: Value, *, given: Value
) -> list[Kets]:
    """Do what `smap[...]` does to the input, with the lengths and operators given as kets.

    sa: smap(|2>, |3>, |op: smerge>) (|a> . |b> . |c>)
    |> . |ab> . |bc> + |abc>
    """
    steps = [partial(call_chain, machine, name) for name, _ in named_operators(flatten(ops))]
    return _map_windows(machine, given, _length(shortest), _length(longest), steps)


def _length(argument: Value) -> int:
    label = first_label(argument)
    if not isinstance(length := read_number(label), int):
        raise EvaluationError(f"the lengths given to smap must be whole numbers, not '{label}'")
    return length


@operator("smap-window", on="seq")
def smap_window(machine: Machine, value: Value, op: Op, length: Count) -> Kets:
    """Apply an operator, for what it learns or prints, to the window starting at each position.

    The last windows are shorter.

    sa: note (*) #=> learn(|op: rest>, sselect[1,1] |_self>, |_self>)
    sa: smap-window[note, 2] (|a> . |b> . |c>)
    |smap-window>
    sa: rest |b>
    |b> . |c>
    """
    for start in range(len(value)):
        machine.apply(op, sequence(value[start : start + length]))
    return {"smap-window": 1.0}


@operator("sexp", on="seq")
def sexp(machine: Machine, value: Value, op: Op, rounds: Natural = 10) -> Value:
    """Replace each position by its answer, if it has one, until the sequence stops growing.

    It stops after 10 rounds unless given another number.

    sa: parts |cat> => |c> . |at>
    sa: parts |at> => |a> . |t>
    sa: sexp[parts] (|cat> . |s>)
    |c> . |a> . |t> . |s>
    """
    visited = 0
    for _ in range(rounds):
        # Slow growth would never reach the limit on size.
        visited += len(value)
        check_size(visited, "the rounds of this expansion")
        expand = _expander(machine, op)
        grown: list[Kets] = []
        for kets in value:
            grown += expand(kets)
            check_size(len(grown), "this expansion")
        if len(grown) == len(value):
            return tuple(grown)
        value = tuple(grown)
    return value


def _expander(machine: Machine, op: str) -> Callable[[Kets], Value]:
    """A long expansion repeats a few positions, so plain rules are asked once about each."""
    known: dict[int, Value] = {}

    def expand(kets: Kets) -> Value:
        if id(kets) in known:
            return known[id(kets)]
        context = machine.context
        is_plain = (
            context.count(op)
            and context.function(op, 1) is None
            and not any(isinstance(context.find(op, label), StoredRule) for label in kets or [""])
        )
        answer = machine.apply(op, sequence([kets]))
        answer = answer if any(answer) else (kets,)
        if is_plain:
            known[id(kets)] = answer
        else:
            # The code that ran may have learned something.
            known.clear()
        return answer

    return expand
