"""Frequency lists: how common a label is in one, and which of many it belongs to."""

from math import fsum

from semantic_db.evaluator.machine import Machine
from semantic_db.evaluator.parameters import Op
from semantic_db.evaluator.registry import function, operator
from semantic_db.search.ranking import rank_topics
from semantic_db.search.rules import evaluator
from semantic_db.values.frequencies import FrequencyList
from semantic_db.values.kets import Kets, Value, add_up, first_label, flatten
from semantic_db.values.numbers import full_form
from semantic_db.values.ordering import heaviest_first


@operator("find-topic", on="sp")
def find_topic(machine: Machine, kets: Kets, op: Op) -> Kets:
    """Rank the holders of `op` by how frequent a label is in their rules, out of 100.

    The score is that of `normed-frequency-class`. The scores for several kets are added up, and
    the best comes first.

    sa: words |cooking> => 8|salt> + 2|boat>
    sa: words |sailing> => 8|boat> + 4|salt>
    sa: find-topic[words] |boat>
    75|sailing> + 25|cooking>
    """
    rankings = rank_topics(machine.context, op, kets, evaluator(machine, op))
    totalled = ((ranking, fsum(ranking.values())) for ranking in rankings)
    shares = add_up((x, c / total) for ranking, total in totalled for x, c in ranking.items())
    return heaviest_first({holder: round(100 * share, 12) for holder, share in shares.items()})


@function("frequency-class", reserved=True)
def frequency_class(item: Value, counts: Value) -> Kets:
    """How many halvings an item's count lies below the largest. An absent item is past the last.

    sa: frequency-class(|owl>, 16|the> + 4|owl> + |hoots>)
    |number: 2>
    """
    known = FrequencyList(flatten(counts))
    return {f"number: {known.class_of(first_label(item))}": 1.0} if known.counts else {}


def _normed(item: Value, counts: Value) -> float:
    return FrequencyList(flatten(counts)).normed(first_label(item))


@function("normed-frequency-class", reserved=True)
def normed_frequency_class(item: Value, counts: Value) -> Kets:
    """An item's frequency class on a scale from 1, the most frequent, to 0, absent.

    sa: normed-frequency-class(|owl>, 16|the> + 4|owl> + |hoots>)
    |number: 0.6>
    """
    return {f"number: {full_form(_normed(item, counts))}": 1.0}


@function("apply-normed-frequency-class", reserved=True)
def apply_normed_frequency_class(item: Value, counts: Value) -> Kets:
    """The item, with its normed frequency class as the coefficient.

    sa: apply-normed-frequency-class(|owl>, 16|the> + 4|owl> + |hoots>)
    0.6|owl>
    """
    return {first_label(item): _normed(item, counts)}


@function("ket-nfc")
def ket_nfc(item: Value, counts: Value) -> Kets:
    """An item's normed frequency class, as the coefficient of `|nfc>`.

    sa: ket-nfc(|owl>, 16|the> + 4|owl> + |hoots>)
    0.6|nfc>
    """
    return {"nfc": _normed(item, counts)}
