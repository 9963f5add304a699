"""Lists and counts as English phrases."""

from semantic_db.evaluator.machine import Machine
from semantic_db.evaluator.registry import operator
from semantic_db.values.kets import Kets, add_up, first_label


@operator("list-to-words", on="sp", reserved=True)
def list_to_words(kets: Kets) -> Kets:
    """Join the labels with commas and a last `and`.

    sa: list-to-words (|red> + |green> + |blue>)
    |red, green and blue>
    """
    *others, last = kets or ("",)
    return {f"{', '.join(others)} and {last}" if others else last: 1.0}


@operator("words-to-list", on="ket", reserved=True)
def words_to_list(label: str, coefficient: float) -> Kets:
    """Undo `list-to-words`. A label without exactly one ` and ` stays whole.

    sa: words-to-list |red, green and blue>
    |red> + |green> + |blue>
    """
    halves = label.split(" and ")
    items = [*halves[0].split(", "), halves[1]] if len(halves) == 2 else [label]
    return add_up((item, coefficient) for item in items)


@operator("int-coeffs-to-word", on="ket", reserved=True)
def int_coeffs_to_word(machine: Machine, label: str, coefficient: float) -> Kets:
    """Write each coefficient, less its fraction, before the label or its learned `plural`.

    sa: plural |mouse> => |mice>
    sa: int-coeffs-to-word (3|mouse> + |cat> + 0|sheep>)
    |3 mice> + |1 cat> + |no sheep>
    """
    count = int(coefficient)
    if count != 1:
        label = first_label(machine.apply_to("plural", label, coefficient)) or label
    return {f"{count or 'no'} {label}": 1.0}
