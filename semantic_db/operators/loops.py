"""Loops: calling operators on every combination of kets or positions."""

from collections.abc import Iterator, Sequence, Sized
from itertools import product
from math import prod

from semantic_db.evaluator.machine import Machine
from semantic_db.evaluator.parameters import Text
from semantic_db.evaluator.registry import function, operator
from semantic_db.limits import check_size
from semantic_db.operators.calling import call_on, first_operator, named_operators
from semantic_db.values.builder import add_at_seam
from semantic_db.values.kets import Kets, Value, add_up, each_ket, flatten, ket, sequence, splice


def combinations(lists: Sequence[Sequence[Value]]) -> Iterator[tuple[Value, ...]]:
    """Every choice of one value from each list, the first list outermost."""
    _check_product(lists)
    return product(*lists)


def separate_kets(kets: Kets) -> list[Value]:
    return [ket(label, coefficient) for label, coefficient in kets.items()]


def separate_positions(value: Value) -> list[Value]:
    return [sequence([kets]) for kets in value]


def _check_product(lists: Sequence[Sized]) -> None:
    check_size(prod(map(len, lists)), "all these combinations")


def _answers(machine: Machine, ops: Value, calls: Iterator[Sequence[Value]]) -> Iterator[Kets]:
    """For each list of arguments, the sum of what the operators give."""
    names = [name for name, _ in named_operators(flatten(ops))]
    for arguments in calls:
        yield add_up(term for name in names for term in each_ket(call_on(machine, name, arguments)))


def _lists_and_ops(*arguments: Value | None) -> tuple[list[Value], Value]:
    *lists, ops = [argument for argument in arguments if argument is not None]
    return lists, ops


@function("for", reserved=True)
def for_(
    machine: Machine, a: Value, b: Value, c: Value | None = None, d: Value | None = None
) -> Kets:
    """Call operators on each combination of one ket from each list, and add the answers.

    The last argument names the operators, and the one to three before it are the lists.

    sa: pair (*,*) #=> |_self1> __ |_self2>
    sa: for(|red> + |tan>, |hat> + |cap>, |op: pair>)
    |red hat> + |red cap> + |tan hat> + |tan cap>
    """
    lists, ops = _lists_and_ops(a, b, c, d)
    calls = combinations([separate_kets(flatten(each)) for each in lists])
    return add_up(term for answer in _answers(machine, ops, calls) for term in answer.items())


@function("sfor", reserved=True)
def sfor(
    machine: Machine, a: Value, b: Value, c: Value | None = None, d: Value | None = None
) -> list[Kets]:
    """Call operators on each combination of one position from each list, giving a position each.

    The last argument names the operators, and the one to three before it are the lists.

    sa: sfor(|tea> + |jam> . |bun>, |op: how-many>)
    |number: 2> . |number: 1>
    """
    lists, ops = _lists_and_ops(a, b, c, d)
    return list(_answers(machine, ops, combinations([separate_positions(each) for each in lists])))


def _calls(machine: Machine, op: Value, lists: list[list[Value]]) -> Iterator[Value]:
    if (name := first_operator(op)) is not None:
        for arguments in combinations(lists):
            yield call_on(machine, name, arguments)


@function("op-for")
def op_for(
    machine: Machine, op: Value, a: Value, b: Value | None = None, c: Value | None = None
) -> Value:
    """Call a function on each combination of one ket from each list, joining the answers with `+`.

    sa: pair (*,*) #=> |_self1> __ |_self2>
    sa: op-for(|op: pair>, |red> + |tan>, |hat> + |cap>)
    |red hat> + |red cap> + |tan hat> + |tan cap>
    """
    lists = [separate_kets(flatten(each)) for each in (a, b, c) if each is not None]
    return add_at_seam(_calls(machine, op, lists))


@function("op-sfor")
def op_sfor(
    machine: Machine, op: Value, a: Value, b: Value | None = None, c: Value | None = None
) -> Value:
    """Call a function on each combination of one position from each list, giving one sequence.

    sa: op-sfor(|op: srange>, |1> . |2>, |3>)
    |1> . |2> . |3> . |2> . |3>
    """
    lists = [separate_positions(each) for each in (a, b, c) if each is not None]
    return splice(_calls(machine, op, lists))


@function("flatten", reserved=True)
def flatten_(machine: Machine, ops: Value, *, given: Value) -> list[Kets]:
    """Call operators on each sequence made of one ket from every position of the input.

    sa: flatten(|op: smerge>) (|b> + |c> . |at>)
    |bat> . |cat>
    """
    choices = combinations([separate_kets(kets) for kets in given or ({},)])
    calls = ([tuple(kets for (kets,) in choice)] for choice in choices)
    return list(_answers(machine, ops, calls))


@operator("flatten-seq", on="seq", aliases=["tensor-product"])
def flatten_seq(value: Value, glue: Text) -> Kets:
    """Join one ket from each position in every way, multiplying the coefficients.

    Empty positions are skipped.

    sa: flatten-seq[" "] (|red> + 2|tan> . |hat> + |cap>)
    |red hat> + |red cap> + 2|tan hat> + 2|tan cap>
    """
    positions = [kets for kets in value if kets]
    _check_product(positions)
    labels = map(glue.join, product(*positions))
    coefficients = map(prod, product(*(kets.values() for kets in positions)))
    return add_up(zip(labels, coefficients, strict=True))
