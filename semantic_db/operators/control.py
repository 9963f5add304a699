"""Conditions, assertions and loops, and calling the operators that kets name, as `|op: age>`."""

from collections.abc import Callable, Collection, Iterator, Sequence
from itertools import product
from math import prod
from typing import TypeVar

from semantic_db.errors import EvaluationError
from semantic_db.evaluator.machine import Machine
from semantic_db.evaluator.parameters import Text
from semantic_db.evaluator.registry import Form, Lazy, function, lift, operator
from semantic_db.limits import check_size
from semantic_db.values.kets import (
    EMPTY,
    TRUE_LABELS,
    Kets,
    Value,
    add_up,
    each_ket,
    first_ket,
    first_operator,
    flatten,
    holds,
    is_false,
    is_true,
    is_yes,
    ket,
    named_operators,
    scale,
    sequence,
    splice,
    yes_or_no,
)
from semantic_db.values.printing import saved_coefficient, start_of
from semantic_db.values.sizes import checked_labels, checked_positions
from semantic_db.values.symbols import add_at_seam, are_equal

Item = TypeVar("Item")


@function("if", reserved=True, lazy=True)
def if_(condition: Lazy, then: Lazy, otherwise: Lazy, neither: Lazy | None = None) -> Value:
    """Choose by whether the condition is `yes` or `true`. Only the chosen branch is evaluated.

    In any condition, a yes or true with a coefficient of 0 or less counts as `no`. A fourth
    argument is the answer when the condition is not `no` or `false` either.

    sa: if(|yes>, |tea>, |coffee>)
    |tea>
    """
    verdict = first_ket(condition())
    if is_true(*verdict):
        return then()
    return otherwise() if neither is None or is_false(*verdict) else neither()


def _is_true_in_lower_case(condition: Value) -> bool:
    label, coefficient = first_ket(condition)
    return label in TRUE_LABELS and is_true(label, coefficient)


@function("value-if", lazy=True)
def value_if(condition: Lazy, then: Lazy, otherwise: Lazy) -> Value:
    """Like `if`, but the condition must be exactly `yes` or `true`, in lower case.

    sa: value-if(|3> < |5>, |tea>, |coffee>)
    |tea>
    """
    return then() if _is_true_in_lower_case(condition()) else otherwise()


@function("op-if")
def op_if(
    machine: Machine, condition: Value, then: Value, otherwise: Value, *, given: Value
) -> Value:
    """Choose operators as `value-if` does, and call only those on the input.

    sa: op-if(|no>, |op: to-upper>, |op: ssplit>) |tea>
    |t> . |e> . |a>
    """
    ops = then if _is_true_in_lower_case(condition) else otherwise
    return call_each(machine, flatten(ops), given)


@function("wif", reserved=True)
def wif(condition: Value, then: Value, otherwise: Value) -> Kets:
    """Blend both answers. The chosen one gets the condition's coefficient c, and the other 1 - c.

    sa: wif(0.75|yes>, |tea>, |coffee>)
    0.75|tea> + 0.25|coffee>
    """
    label, weight = first_ket(condition)
    first, second = (weight, 1 - weight) if label.lower() in TRUE_LABELS else (1 - weight, weight)
    return flatten(scale((flatten(then),), first) + scale((flatten(otherwise),), second))


@function("and", reserved=True)
def and_(a: Value, b: Value) -> Kets:
    """Say whether both conditions are `yes` or `true`.

    sa: and(|yes>, |True>)
    |yes>
    """
    return yes_or_no(is_true(*first_ket(a)) and is_true(*first_ket(b)))


@function("or", reserved=True)
def or_(a: Value, b: Value) -> Kets:
    """Say whether either condition is `yes` or `true`, with the largest coefficient of those.

    sa: or(|no>, 0.7|yes>)
    0.7|yes>
    """
    weights = [weight for label, weight in map(first_ket, (a, b)) if is_true(label, weight)]
    return {"yes": max(weights)} if weights else yes_or_no(False)


@function("xor")
def xor(a: Value, b: Value) -> Kets:
    """Say whether one condition is `yes` and the other is not.

    sa: xor(|yes>, |no>)
    |yes>
    """
    return yes_or_no(holds(a) != holds(b))


def _answer_each(value: Value, test: Callable[[bool], bool]) -> Value:
    """For each ket, the result of a test of whether it is a yes."""
    return lift(lambda *term: yes_or_no(test(is_yes(*term))), "ket")(value)


@function("and")
def and_each(condition: Value, *, given: Value) -> Value:
    """Say for each ket of the input whether both it and the condition are `yes`.

    sa: and(|yes>) (|yes> . |no>)
    |yes> . |no>
    """
    return _answer_each(given, lambda each: each and holds(condition))


@function("or")
def or_each(condition: Value, *, given: Value) -> Value:
    """Say for each ket of the input whether it or the condition is `yes`.

    sa: or(|yes>) (|yes> . |no>)
    |yes> . |yes>
    """
    return _answer_each(given, lambda each: each or holds(condition))


@function("xor")
def xor_each(condition: Value, *, given: Value) -> Value:
    """Say for each ket of the input whether it or the condition is `yes`, but not both.

    sa: xor(|yes>) (|yes> . |no>)
    |no> . |yes>
    """
    return _answer_each(given, lambda each: each != holds(condition))


@operator("not", on="ket")
def not_(label: str, coefficient: float) -> Kets:
    """Give `no` for each ket that is true, and `yes` for each that is false, as for `if`.

    Any other label is an error.

    sa: not (|2> > |3>)
    |yes>
    """
    if not (is_true(label, coefficient) or is_false(label, coefficient)):
        raise EvaluationError(f"not takes yes, no, true or false, but was given |{label}>")
    return yes_or_no(is_false(label, coefficient))


@function("assert", yields_to_operator=True)
def assert_true(machine: Machine, condition: Value) -> None:
    """Stop with an error unless the condition is true, as for `if`.

    Only its first ket decides, so there is a warning if a later one is not true.

    sa: assert(|2> < |3>)
    |>
    """
    if not is_true(*first_ket(condition)):
        raise EvaluationError(f"assertion failed: the condition is {start_of(condition)}")
    if not all(is_true(*term) for term in flatten(condition).items()):
        machine.warnings.warn(f"only the first ket of {start_of(condition)} is asserted")


@function("assert")
def assert_equal(got: Value, expected: Value) -> None:
    """Stop with an error that shows both values, unless they are equal as for `==`.

    sa: assert(split |tea jam>, |jam> + |tea>)
    |>
    """
    if not are_equal(got, expected):
        shown, wanted = start_of(got), start_of(expected)
        have_same_labels = list(map(set, got)) == list(map(set, expected))
        # A coefficient of 1.0002 shows as 1.0, and one of 1 not at all.
        is_unclear = shown == wanted or (have_same_labels and ".0|" in shown + wanted)
        detail = _first_difference(got, expected) if is_unclear else ""
        raise EvaluationError(f"assertion failed: got {shown}, expected {wanted}{detail}")


def _first_difference(got: Value, expected: Value) -> str:
    """For values that print alike, since they are rounded or cut short."""
    for ours, theirs in zip(got, expected, strict=False):
        for label in (*ours, *theirs):
            if label not in ours or label not in theirs:
                return f"; |{label}> is {'extra' if label in ours else 'missing'}"
            if not are_equal(({label: ours[label]},), ({label: theirs[label]},)):
                have, want = saved_coefficient(ours[label]), saved_coefficient(theirs[label])
                return f"; |{label}> has {have}, not {want}"
    return ""


def call_each(machine: Machine, ops: Kets, value: Value) -> Value:
    """Call each operator on a value, and join the answers with `+`."""
    return add_at_seam(call_chain(machine, name, value) for name, _ in named_operators(ops))


def call_chain(machine: Machine, chain: str, *values: Value) -> Value:
    """Apply an operator by name. A name with spaces, such as `pets boss`, is a chain.

    Several values are the arguments of the chain's last name.
    """
    *outer, last = names_in_chain(machine, chain, is_called=len(values) != 1)
    value = machine.apply(last, values[0]) if len(values) == 1 else machine.call(last, values)
    return machine.apply_chain(outer, value)


def names_in_chain(machine: Machine, chain: str, is_called: bool = False) -> list[str]:
    """The operators of a chain that is about to be used. If `is_called`, the last is a function."""
    context = machine.context
    is_one_name = context.uses_name(chain) or (" " in chain and context.has_had_rules(chain))
    names = [chain] if is_one_name else chain.split() or [""]
    for name in names[:-1] if is_called else names:
        machine.warnings.note_use(name)
    return names


@function("apply", reserved=True, aliases=["apply-sp"])
def apply(machine: Machine, ops: Value, value: Value) -> list[Kets]:
    """Call the operators that `ops` names on a value. Rules come before built-ins of their name.

    `|op: f g>` and `|ops: f g>` name the chain `f g`.

    sa: age |Ada> => |36>
    sa: apply(|op: age> . |op: to-upper>, |Ada>)
    |36> . |ADA>
    """
    return checked_positions(
        add_up(
            (label, coefficient * weight)
            for name, weight in named_operators(position)
            for label, coefficient in each_ket(call_chain(machine, name, value))
        )
        for position in ops
    )


@function("sapply")
def sapply(machine: Machine, ops: Value, value: Value) -> Value:
    """Like `apply`, but a sequence stays a sequence, and the operators' coefficients are ignored.

    sa: sapply(|op: ssplit> . 3|op: to-upper>, |ox>)
    |o> . |x> . |OX>
    """
    return splice(call_each(machine, position, value) for position in ops)


def _zipped(machine: Machine, ops: Value, value: Value) -> Iterator[Value]:
    for position, kets in zip(ops, value, strict=False):
        if (name := first_operator((position,))) is not None:
            yield call_chain(machine, name, sequence([kets]))


@function("op-zip", reserved=True)
def op_zip(machine: Machine, ops: Value, value: Value) -> list[Kets]:
    """Call the first operator on the first position, the second on the second, and so on.

    An empty answer adds no position.

    sa: op-zip(|op: to-upper> . |op: how-many>, |tea> . |jam> + |bun>)
    |TEA> . |number: 2>
    """
    return checked_positions(kets for answer in _zipped(machine, ops, value) for kets in answer)


@function("op-zip")
def op_zip_input(machine: Machine, ops: Value, *, given: Value) -> Value:
    """Call each operator on the matching position of the input. An empty answer keeps its position.

    sa: op-zip(|op: age> . |op: to-upper>) (|tea> . |jam>)
    |> . |JAM>
    """
    return splice(_zipped(machine, ops, given))


@operator("compile", on="seq")
def compile_(machine: Machine, value: Value) -> Value:
    """Read a sequence as a call: the function, its input, and then one position for each argument.

    The answer is empty if there is no such function.

    sa: compile (|op: srange> . |> . |1> . |3>)
    |1> . |2> . |3>
    """
    name = first_operator(value)
    if name is None or len(value) < 3:
        return EMPTY
    if not _is_callable(machine, name, len(value) - 2):
        machine.warnings.note_use(name)
        return EMPTY
    given, *arguments = separate_positions(value[1:])
    return machine.call(name, arguments, given)


def _is_callable(machine: Machine, name: str, arity: int) -> bool:
    context = machine.context
    if machine.registry.find(name, Form.CALL, arity) or context.function(name, arity) is not None:
        return True
    return arity == 1 and (context.count(name) > 0 or machine.builtin_step(name) is not None)


def combinations(lists: Sequence[Collection[Item]]) -> Iterator[tuple[Item, ...]]:
    """Every choice of one value from each list, the first list outermost."""
    check_size(prod(map(len, lists)), "all these combinations")
    return product(*lists)


def separate_kets(value: Value) -> list[Value]:
    return [ket(label, coefficient) for label, coefficient in flatten(value).items()]


def separate_positions(value: Value) -> list[Value]:
    return [sequence([kets]) for kets in value]


def _answers(machine: Machine, ops: Value, calls: Iterator[Sequence[Value]]) -> Iterator[Kets]:
    """For each list of arguments, the sum of what the operators give."""
    names = [name for name, _ in named_operators(flatten(ops))]
    for arguments in calls:
        yield add_up(t for name in names for t in each_ket(call_chain(machine, name, *arguments)))


def _written(*arguments: Value | None) -> list[Value]:
    return [argument for argument in arguments if argument is not None]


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
    *lists, ops = _written(a, b, c, d)
    calls = combinations([separate_kets(each) for each in lists])
    return flatten(add_at_seam((kets,) for kets in _answers(machine, ops, calls)))


@function("sfor", reserved=True)
def sfor(
    machine: Machine, a: Value, b: Value, c: Value | None = None, d: Value | None = None
) -> list[Kets]:
    """Call operators on each combination of one position from each list, giving a position each.

    The last argument names the operators, and the one to three before it are the lists.

    sa: sfor(|tea> + |jam> . |bun>, |op: how-many>)
    |number: 2> . |number: 1>
    """
    *lists, ops = _written(a, b, c, d)
    return checked_positions(
        _answers(machine, ops, combinations([separate_positions(each) for each in lists]))
    )


def _calls(machine: Machine, op: Value, lists: list[list[Value]]) -> Iterator[Value]:
    if (name := first_operator(op)) is not None:
        for arguments in combinations(lists):
            yield call_chain(machine, name, *arguments)


@function("op-for")
def op_for(
    machine: Machine, op: Value, a: Value, b: Value | None = None, c: Value | None = None
) -> Value:
    """Call a function on each combination of one ket from each list, joining the answers with `+`.

    sa: pair (*,*) #=> |_self1> __ |_self2>
    sa: op-for(|op: pair>, |red> + |tan>, |hat> + |cap>)
    |red hat> + |red cap> + |tan hat> + |tan cap>
    """
    lists = [separate_kets(each) for each in _written(a, b, c)]
    return add_at_seam(_calls(machine, op, lists))


@function("op-sfor")
def op_sfor(
    machine: Machine, op: Value, a: Value, b: Value | None = None, c: Value | None = None
) -> Value:
    """Call a function on each combination of one position from each list, giving one sequence.

    sa: op-sfor(|op: srange>, |1> . |2>, |3>)
    |1> . |2> . |3> . |2> . |3>
    """
    lists = [separate_positions(each) for each in _written(a, b, c)]
    return splice(_calls(machine, op, lists))


@function("flatten", reserved=True)
def flatten_(machine: Machine, ops: Value, *, given: Value) -> list[Kets]:
    """Call operators on each sequence made of one ket from every position of the input.

    sa: flatten(|op: smerge>) (|b> + |c> . |at>)
    |bat> . |cat>
    """
    choices = combinations([kets.items() for kets in given or ({},)])
    calls = ([tuple({label: c} for label, c in choice)] for choice in choices)
    return checked_positions(_answers(machine, ops, calls))


@operator("flatten-seq", on="seq", aliases=["tensor-product"])
def flatten_seq(value: Value, glue: Text) -> Kets:
    """Join one ket from each position in every way, multiplying the coefficients.

    Empty positions are skipped.

    sa: flatten-seq[" "] (|red> + 2|tan> . |hat> + |cap>)
    |red hat> + |red cap> + 2|tan hat> + 2|tan cap>
    """
    positions = [kets for kets in value if kets]
    labels = checked_labels(map(glue.join, combinations(positions)))
    coefficients = map(prod, product(*(kets.values() for kets in positions)))
    return add_up(zip(labels, coefficients, strict=True))
