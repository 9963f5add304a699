"""Answers that a ket takes from its ancestors."""

from collections.abc import Iterator

from semantic_db.evaluator.machine import Machine
from semantic_db.evaluator.parameters import Op
from semantic_db.evaluator.registry import operator
from semantic_db.operators.following import powers, with_new_counts
from semantic_db.values.kets import EMPTY, Kets, Value, first_label, scale
from semantic_db.values.labels import SEPARATOR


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
