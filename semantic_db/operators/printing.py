"""Writing lines as a statement runs."""

from semantic_db.evaluator.machine import Machine
from semantic_db.evaluator.registry import operator
from semantic_db.values.kets import Kets


@operator("print", on="ket", reserved=True, asks_empty=True)
def print_(machine: Machine, label: str, coefficient: float) -> Kets:
    """Print each label on a line of its own.

    sa: print |hello>
    hello
    |hello>
    """
    machine.output.print(label)
    return {label: 1.0}
