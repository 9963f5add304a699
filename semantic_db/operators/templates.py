"""Sentence templates: filling them in, learning from them, and finding them in sentences."""

import re
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import count, groupby
from typing import NamedTuple

from semantic_db.evaluator.machine import Machine
from semantic_db.evaluator.parameters import STAR, Count, Op, Text
from semantic_db.evaluator.registry import function, operator
from semantic_db.limits import check_size
from semantic_db.operators.text import list_to_words, words_to_list
from semantic_db.values.kets import (
    EMPTY,
    Kets,
    Value,
    add_up,
    each_ket,
    first_ket,
    first_label,
    first_labels,
    flatten,
    is_yes,
    ket,
    sequence,
    tally,
)
from semantic_db.values.labels import SEPARATOR, split_value
from semantic_db.values.numbers import read_number, write_number

# It captures an operator's name, or nothing for the subject.
_BLANK = r"#([^#\s]*)#"
_LONGEST = ("max", "sentence-length")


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


def _indices_in(numbers: Value, length: int) -> list[int]:
    """The indices, from 0 and in order, that these numbers from 1 name among so many words."""
    read = set(map(read_number, flatten(numbers)))
    return [index for index in range(length) if index + 1 in read]


def _text_at(words: Sequence[str], indices: Iterable[int]) -> str:
    """Neighbours are joined by a space, and a gap is marked."""
    runs = groupby(enumerate(indices), lambda pair: pair[1] - pair[0])
    return " _ ".join(" ".join(words[index] for _, index in run) for _, run in runs)


@operator("TM-ket-hash", on="label")
def ap_hash(label: str) -> str:
    """Replace each label by its 32-bit AP hash.

    sa: TM-ket-hash |a>
    |3937053343>
    """
    h = 0xAAAAAAAA
    for index, byte in enumerate(memoryview(label.encode(errors="surrogatepass")).cast("b")):
        h ^= ~((h << 11) + (byte ^ (h >> 5))) if index % 2 else (h << 7) ^ (byte * (h >> 3))
        h &= 0xFFFFFFFF
    return str(h)


@operator("TM-sequence-hash", on="seq")
def sequence_hash(value: Value) -> Kets:
    """Give the `TM-ket-hash` of the first labels of the positions, run together.

    sa: TM-sequence-hash (|sea> . |side>) == TM-ket-hash |seaside>
    |yes>
    """
    return {ap_hash("".join(first_labels(value))): 1.0}


@operator("TM-compress-stars", on="ket")
def compress_stars(label: str, coefficient: float) -> Kets:
    """Write each run of `*` words as `..`. The coefficient counts the other words.

    sa: TM-compress-stars |the * * sang>
    2|the .. sang>
    """
    words = [word for word in label.split(" ") if word]
    runs = (".." if word == STAR else " ".join(run) for word, run in groupby(words))
    return {" ".join(runs): float(len(words) - words.count(STAR))}


@function("TM-extract-text")
def extract_text(numbers: Value, *, given: Value) -> Kets:
    """Join the words of a sequence that have these numbers, from 1, with `_` at each gap.

    sa: TM-extract-text(|1> + |3> + |4>) (|the> . |old> . |dog> . |slept>)
    |the _ dog slept>
    """
    return {_text_at(first_labels(given), _indices_in(numbers, len(given))): 1.0}


@operator("TM-ngram-partition", on="seq")
def ngram_partition(
    machine: Machine, value: Value, op: Op, longest: Count, glue: Text = " ", cut: Text = " . "
) -> Kets | Value:
    """List the ways to cut a sequence of words into single words and known phrases.

    A phrase is up to `longest` words that, joined by `glue`, have a plain `op` rule of their own.

    sa: means |hot dog> => |snack>
    sa: TM-ngram-partition[means, 2] (|a> . |hot> . |dog>)
    |a . hot . dog> + |a . hot dog>
    """
    if len(value) < 2:
        return value
    words = first_labels(value)

    def pieces_from(start: int) -> Iterator[tuple[str, int]]:
        yield (piece := words[start]), start + 1
        for end, word in enumerate(words[start + 1 : start + longest], start + 2):
            piece += glue + word
            if isinstance(machine.context.get(op, piece), tuple):
                yield piece, end

    pieces = [list(pieces_from(start)) for start in range(len(words))]
    ways = {len(words): 1}
    for start in reversed(range(len(words))):
        ways[start] = sum(ways[end] for _, end in pieces[start])
        check_size(ways[start] * len(words), "these partitions")

    def partitions() -> Iterator[tuple[str, float]]:
        chosen: list[str] = []
        waiting = [(0, *each) for each in reversed(pieces[0])]
        while waiting:
            depth, piece, end = waiting.pop()
            chosen[depth:] = [piece]
            if end == len(words):
                yield cut.join(chosen), 1.0
            else:
                waiting += [(depth + 1, *each) for each in reversed(pieces[end])]

    return add_up(partitions())


class _Template(NamedTuple):
    """A sentence is one with no stars."""

    types: Value
    values: Value
    stars: frozenset[int] = frozenset()

    def starred(self, index: int) -> "_Template":
        types, values = ((*each[:index], {STAR: 1.0}, *each[index + 1 :]) for each in self[:2])
        return _Template(types, values, self.stars | {index})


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
        words = first_labels(parent.values)
        unstarred = [index for index in range(len(words)) if index not in parent.stars]
        for index in unstarred if len(unstarred) > 1 else ():
            key = " ".join([*words[:index], STAR, *words[index + 1 :]])
            if machine.context.get("template-node", key) is None:
                waiting.append(parent.starred(index))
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
        indices = {str(at + 1): 1.0 for at in range(length) if (at in template.stars) == is_star}
        machine.learn(op, node, sequence([indices]))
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
    sentences = [
        (first_labels(each.types), first_labels(each.values)) for each in _sentences(machine, value)
    ]

    @cache
    def patches(length: int, stars: tuple[int, ...]) -> dict[tuple[str, ...], list[str]]:
        """What the sentences of this length have at the stars, by the types that they keep."""
        found: dict[tuple[str, ...], list[str]] = {}
        for types, words in sentences:
            if len(words) == length:
                found.setdefault(_without(types, stars), []).append(_text_at(words, stars))
        return found

    matched = 0
    for node in machine.context.holders("template-type"):
        types = first_labels(_own(machine, "template-type", node))
        stars = tuple(_indices_in(_own(machine, "range-star", node), len(types)))
        if texts := patches(len(types), stars).get(_without(types, stars)):
            patch = sequence([tally(texts)])
            machine.learn("patch", node, patch, "+=>")
            if text := first_label(_own(machine, "compressed-text", node)):
                machine.learn("compressed-patch", text, patch, "+=>")
            activations = _whole(machine, "activation-count", node) + len(texts)
            machine.learn("activation-count", node, _number(activations))
            matched += 1
    return {str(matched): 1.0}


def _without(words: Sequence[str], indices: tuple[int, ...]) -> tuple[str, ...]:
    return tuple(word for index, word in enumerate(words) if index not in indices)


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
