"""Writing lines as a statement runs."""

from semantic_db.evaluator.machine import Machine
from semantic_db.evaluator.parameters import Text
from semantic_db.evaluator.registry import function, operator
from semantic_db.values.kets import EMPTY, Kets, Value, first_label
from semantic_db.values.labels import natural_key
from semantic_db.values.numbers import short_coefficient
from semantic_db.values.printing import show


@operator("print", on="ket", reserved=True, aliases=["gmessage"], asks_empty=True)
def print_(machine: Machine, label: str, coefficient: float) -> Kets:
    """Print each label on a line of its own.

    sa: print |hello>
    hello
    |hello>
    """
    machine.output.print(label)
    return {label: 1.0}


@operator("shout", on="ket", reserved=True, asks_empty=True)
def shout(machine: Machine, label: str, coefficient: float) -> Kets:
    """Print each label in upper case.

    sa: shout |land ahoy>
    LAND AHOY
    |LAND AHOY>
    """
    return print_(machine, label.upper(), coefficient)


@operator("sprint", on="seq")
def sprint(machine: Machine, value: Value, before: Text = "", after: Text = "") -> Value:
    """Print the whole input on one line, between two texts if given, and pass it on.

    sa: sprint["order: "] (2|tea> . |jam>)
    order: 2|tea> . |jam>
    2|tea> . |jam>
    """
    machine.output.print(before + machine.output.cell(show(value)) + after)
    return value


@function("sprint")
def sprint_between(machine: Machine, before: Value, after: Value = EMPTY, *, given: Value) -> Value:
    """Do as `sprint[before, after]` does, with the texts taken from first labels.

    sa: sprint(|we need >, |!>) 2|tea>
    we need 2|tea>!
    2|tea>
    """
    return sprint(machine, given, first_label(before), first_label(after))


@operator("long-display", on="seq", reserved=True)
def long_display(machine: Machine, value: Value) -> Value:
    """Print each position on a line of its own, counting from 0, and pass the input on.

    sa: long-display (|tea> + 2|jam> . |rice>)
    seq |0> => |tea> + 2|jam>
    seq |1> => |rice>
    |tea> + 2|jam> . |rice>
    """
    machine.output.print_lines(
        f"seq |{place}> => {show((kets,))}" for place, kets in enumerate(value or ({},))
    )
    return value


@operator("sp-as-list", on="sp")
def sp_as_list(machine: Machine, kets: Kets) -> Kets:
    """Print the coefficients as a list, in the order of `ket-sort`, and pass the input on.

    sa: sp-as-list (0.5|y> + 3|x>)
    [3, 0.5]
    0.5|y> + 3|x>
    """
    terms = sorted(kets.items(), key=lambda term: natural_key(term[0]))
    machine.output.print(f"[{', '.join(short_coefficient(c) for _, c in terms)}]")
    return kets
