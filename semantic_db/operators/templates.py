"""Sentence templates, such as `## lives in #home#.`: filling them in, and learning from them."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from semantic_db.evaluator.machine import Machine
from semantic_db.evaluator.parameters import Op
from semantic_db.evaluator.registry import operator
from semantic_db.operators.phrases import list_to_words, words_to_list
from semantic_db.values.kets import Kets, each_ket, first_ket, first_label, sequence
from semantic_db.values.labels import split_value
from semantic_db.values.truth import is_yes

# It captures an operator's name, or nothing for the subject.
_BLANK = r"#([^#\s]*)#"


class _Fact(NamedTuple):
    op: str
    subject: str
    value: str


@operator("interpolate", on="ket")
def interpolate(machine: Machine, label: str, coefficient: float, op: Op) -> Kets:
    """Print each of the templates that `op` holds, filled in for a ket.

    `##` becomes the ket's name, and `#home#` what its own `home` rule says.

    sa: line |1> => |## keeps #pets#.>
    sa: pets |person: ada> => |cat> + |animal: newt>
    sa: interpolate[line] |person: ada>
    Ada keeps cat and newt.
    |interpolate>
    """
    subject = split_value(label)[1]

    def fill(blank: re.Match[str]) -> str:
        if not blank[1]:
            return subject[:1].upper() + subject[1:]
        if machine.context.get(blank[1], label) is None:
            return blank[0]
        answer = machine.answer(blank[1], label, 1.0)
        return first_label((list_to_words({split_value(x)[1]: c for x, c in each_ket(answer)}),))

    for template in _templates(machine, op):
        machine.output.print(re.sub(_BLANK, fill, template))
    return {"interpolate": 1.0}


@operator("process", on="ket")
def process(machine: Machine, sentence: str, coefficient: float, op: Op) -> Kets:
    """Learn from a sentence that fits one of the templates that `op` holds.

    A template needs one `##` for the subject and one `#name#` for the operator to learn. A rule
    `is-valid-name` can turn a value down. Of several fits, the tightest is used.

    sa: line |1> => |## keeps #pets#.>
    sa: process[line] |Ada keeps cats, dogs and newts.>
    |process>
    sa: pets |Ada>
    |cats> + |dogs> + |newts>
    """
    held: _Fact | None = None
    for template in _templates(machine, op):
        fact = _match(template, sentence)
        if fact is None or not _is_valid(machine, fact):
            continue
        if not held or (
            len(fact.subject) <= len(held.subject) and len(fact.value) <= len(held.value)
        ):
            held = fact
    if held:
        machine.learn(held.op, held.subject, sequence([words_to_list(held.value, 1.0)]))
    return {"process": 1.0}


def _templates(machine: Machine, op: str) -> Iterator[str]:
    return (first_label(machine.answer(op, holder, 1.0)) for holder in machine.context.holders(op))


def _match(template: str, sentence: str) -> _Fact | None:
    pieces = re.split(_BLANK, template)
    if len(pieces) != 5 or pieces[1::2].count("") != 1:
        return None
    before, first_op, between, second_op, after = pieces
    if not sentence.startswith(before) or not sentence.endswith(after, len(before)):
        return None
    inside = sentence[len(before) : len(sentence) - len(after)]
    # Neither blank may be empty, and the first takes as much as it can.
    if (cut := inside.rfind(between, 1, len(inside) - 1)) < 0:
        return None
    first, second = inside[:cut], inside[cut + len(between) :]
    return _Fact(first_op, second, first) if first_op else _Fact(second_op, first, second)


def _is_valid(machine: Machine, fact: _Fact) -> bool:
    verdict = machine.apply_to(f"is-valid-{fact.op}", fact.value)
    return not any(verdict) or is_yes(*first_ket(verdict))
