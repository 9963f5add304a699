"""Template machines: starring words out of sentences, and learning what fills the gaps."""

from collections import deque
from collections.abc import Iterator
from functools import cache
from itertools import count
from typing import NamedTuple

from semantic_db.evaluator.machine import Machine
from semantic_db.evaluator.parameters import STAR, Op
from semantic_db.evaluator.registry import operator
from semantic_db.limits import check_size
from semantic_db.operators.template_words import compress_stars, places_in, text_at, words_of
from semantic_db.values.kets import EMPTY, Kets, Value, add_up, first_label, flatten, ket, sequence
from semantic_db.values.labels import SEPARATOR, split_value
from semantic_db.values.numbers import read_number, write_number

_LONGEST = ("max", "sentence-length")


class _Template(NamedTuple):
    """A sentence is one with no stars."""

    types: Value
    values: Value
    stars: frozenset[int] = frozenset()

    def starred(self, place: int) -> "_Template":
        types, values = ((*each[:place], {STAR: 1.0}, *each[place + 1 :]) for each in self[:2])
        return _Template(types, values, self.stars | {place})


@operator("TM-learn-sentences", on="seq")
def learn_sentences(machine: Machine, value: Value, op: Op) -> Kets:
    """Learn each new label that `op` cuts into two or more words as the next `|sentence: k>`.

    It gets `sentence-raw`, `sentence-template`, `sentence-length`, `sentence-type` and
    `sentence-value`. A word `|type: value>` has a type. The result is the number learned.

    sa: cut |*> #=> ssplit[" "] |_self>
    sa: TM-learn-sentences[cut] (|dogs bark> + |woof>)
    |1>
    sa: sentence-value |sentence: 1>
    |dogs> . |bark>
    """
    holders = machine.context.holders("sentence-raw")
    known = {first_label(_own(machine, "sentence-raw", each)) for each in holders}
    names, learned = _free_names(machine, "sentence-raw", "sentence"), 0
    for label in flatten(value):
        if label in known or len(words := machine.apply_to(op, label)) < 2:
            continue
        types = (add_up((x.partition(SEPARATOR)[0], c) for x, c in w.items()) for w in words)
        values = (add_up((split_value(x)[1], c) for x, c in w.items()) for w in words)
        name = next(names)
        machine.learn("sentence-raw", name, ket(label))
        machine.learn("sentence-template", name, words)
        machine.learn("sentence-length", name, _number(len(words)))
        machine.learn("sentence-type", name, tuple(types))
        machine.learn("sentence-value", name, tuple(values))
        machine.learn(*_LONGEST, _number(max(_whole(machine, *_LONGEST), len(words))))
        learned += 1
    return {str(learned): 1.0}


@operator("TM-generate", on="seq")
def generate(machine: Machine, value: Value) -> Kets:
    """Learn a `|node: k>` for each new way to star some of the words of these sentences.

    `template-node` leads from a template's text to its node. The result is the number of new
    nodes, which doubles with each word of a sentence.

    sa: cut |*> #=> ssplit[" "] |_self>
    sa: TM-learn-sentences[cut] |dogs bark>
    |1>
    sa: TM-generate |sentence: 1>
    |2>
    sa: template-value template-node |dogs *>
    |dogs> . |*>
    """
    waiting = deque(_sentences(machine, value))
    longest = _whole(machine, *_LONGEST)
    sizes = [len(sentence.values) for sentence in waiting]
    check_size(max(longest, 0) ** 2 + sum(n * 2**n for n in sizes), "these sentences' templates")
    for length in range(2, longest + 2):
        machine.learn("template-node", " ".join(STAR * length), ket(f"empty: {length}"))
    existing = len(machine.context.holders("template-type"))
    names, made = _free_names(machine, "template-type", "node", existing + 1), 0
    while waiting:
        parent = waiting.popleft()
        words = words_of(parent.values)
        unstarred = [place for place in range(len(words)) if place not in parent.stars]
        for place in unstarred if len(unstarred) > 1 else ():
            key = " ".join([*words[:place], STAR, *words[place + 1 :]])
            if machine.context.get("template-node", key) is None:
                waiting.append(parent.starred(place))
                _learn_node(machine, next(names), key, waiting[-1])
                made += 1
    return {str(made): 1.0}


def _learn_node(machine: Machine, node: str, key: str, template: _Template) -> None:
    ((text, word_count),) = compress_stars(key, 1.0).items()
    length = len(template.values)
    machine.learn("template-node", key, ket(node))
    machine.learn("compressed-text", node, ket(text))
    machine.learn("template-type", node, template.types)
    machine.learn("template-value", node, template.values)
    machine.learn("length", node, _number(length))
    for op, is_star in (("range-star", True), ("range-non-star", False)):
        places = {str(at + 1): 1.0 for at in range(length) if (at in template.stars) == is_star}
        machine.learn(op, node, sequence([places]))
    machine.learn("activation-count", node, _number(0))
    machine.learn("structure-word-count", text, _number(int(word_count)))
    machine.learn("list-of-size-?-nodes", str(length), ket(node), "+=>")


@operator("TM-learn-patches", on="seq")
def learn_patches(machine: Machine, value: Value) -> Kets:
    """Add to each node's `patch` the words that matching sentences have in place of its stars.

    They go to `compressed-patch` of its `compressed-text` too, and its `activation-count` rises.
    The result is the number of nodes matched.

    sa: cut |*> #=> ssplit[" "] |_self>
    sa: TM-learn-sentences[cut] (|dogs bark> + |seals bark>)
    |2>
    sa: TM-generate rel-kets[sentence-raw]
    |3>
    sa: TM-learn-patches rel-kets[sentence-raw]
    |3>
    sa: compressed-patch |.. bark>
    |dogs> + |seals>
    """
    sentences = [(words_of(x.types), words_of(x.values)) for x in _sentences(machine, value)]

    @cache
    def patches(length: int, stars: tuple[int, ...]) -> dict[tuple[str, ...], list[str]]:
        """What the sentences of this length have at the stars, by the types that they keep."""
        found: dict[tuple[str, ...], list[str]] = {}
        for types, words in sentences:
            if len(words) == length:
                found.setdefault(_without(types, stars), []).append(text_at(words, stars))
        return found

    matched = 0
    for node in machine.context.holders("template-type"):
        types = words_of(_own(machine, "template-type", node))
        stars = tuple(places_in(_own(machine, "range-star", node), len(types)))
        if texts := patches(len(types), stars).get(_without(types, stars)):
            patch = sequence([add_up((text, 1.0) for text in texts)])
            machine.learn("patch", node, patch, "+=>")
            if text := first_label(_own(machine, "compressed-text", node)):
                machine.learn("compressed-patch", text, patch, "+=>")
            activations = _whole(machine, "activation-count", node) + len(texts)
            machine.learn("activation-count", node, _number(activations))
            matched += 1
    return {str(matched): 1.0}


def _without(words: list[str], places: tuple[int, ...]) -> tuple[str, ...]:
    return tuple(word for place, word in enumerate(words) if place not in places)


def _sentences(machine: Machine, value: Value) -> Iterator[_Template]:
    for label in flatten(value):
        types, values = (_own(machine, op, label) for op in ("sentence-type", "sentence-value"))
        if types and len(types) == len(values):
            yield _Template(types, values)


def _free_names(machine: Machine, op: str, category: str, start: int = 1) -> Iterator[str]:
    names = (f"{category}: {number}" for number in count(start))
    return (name for name in names if machine.context.get(op, name) is None)


def _own(machine: Machine, op: str, label: str) -> Value:
    rule = machine.context.get(op, label)
    return rule if isinstance(rule, tuple) else EMPTY


def _whole(machine: Machine, op: str, label: str) -> int:
    return int(read_number(first_label(_own(machine, op, label))) or 0)


def _number(number: int) -> Value:
    return ket(write_number(number))
