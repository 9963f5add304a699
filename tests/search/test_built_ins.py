"""The built-ins that compare many rules, on dicts and on arrays, against their definitions."""

from itertools import combinations
from math import floor, log2, prod
from random import Random
from unittest.mock import patch

import pytest

from semantic_db.kernels import all_pairs, clusters, measures
from semantic_db.values.kets import add_up, flatten
from semantic_db.values.similarity import (
    ranking,
    scaled_similarity,
    sequence_similarity,
    tidy_score,
)
from twins import DICTS, Twin

HOLDERS = [f"x{number}" for number in range(30)]
WEIGHTS = [[""], ["", "", "2", "3"], ["", "0.1", "0.7", "5", "0", "-1", "-300"]]
THRESHOLDS = [0, 0.1, 0.25, 1 / 3, 0.5, 0.5, 0.6, 0.75, 0.75, 1, 1.5]
SEEDS = range(40)


class Example:
    """The same random rules for `f` in three databases, of which `plain` is only read."""

    def __init__(self, seed, sequences=0.1, lengths=(1, 1, 2, 2, 3, 4, 9)):
        self.rng = rng = Random(seed)
        self.weights, self.lengths, self.sequences = rng.choice(WEIGHTS), lengths, sequences
        self.spread, self.stars = rng.choice([2, 8, 40]), rng.choice([0, 0, 0.03])
        self.plain, self.twins = Twin(DICTS), [Twin(DICTS), Twin.packed(seed)]
        self.edit(35)

    def superposition(self):
        rng, length = self.rng, self.rng.choice(self.lengths)
        labels = [f"x{n}" for n in rng.sample(range(length + self.spread), length)]
        if rng.random() < self.stars:
            labels.insert(rng.randrange(2), "#STAR#")
        return " + ".join(f"{rng.choice(self.weights)}|{label}>" for label in labels)

    def sequence(self, *lengths):
        return " . ".join(
            "|>" if self.rng.random() < 0.03 else self.superposition()
            for _ in range(self.rng.choice(lengths))
        )

    def edit(self, count):
        rng = self.rng
        for _ in range(count):
            holder = rng.choice(["", "*"] if rng.random() < 0.02 else HOLDERS)
            arrow = rng.choices(["=>", "#=>", "!=>"], [20, 1, holder != "*"])[0]
            value = self.sequence(2, 3, 6) if rng.random() < self.sequences else self.sequence(1)
            for twin in (self.plain, *self.twins):
                twin.run(f"f |{holder}> {arrow} {value}")

    def turns(self, count=3):
        """The rules as they stand, before each of several rounds of edits."""
        for _ in range(count):
            machine, write = self.plain.machine, self.plain.write
            yield {x: write(machine.answer, "f", x, 1.0) for x in machine.context.holders("f")}
            self.edit(2)

    def check(self, text, *expected):
        expected = expected if len(expected) > 1 or any(expected) else ()
        for twin in self.twins:
            found = twin.value(text)
            assert list(map(list, found)) == list(map(list, expected)), text
            for kets, wanted in zip(found, expected, strict=True):
                assert dict(kets.items()) == pytest.approx(wanted, abs=1e-9), text


@pytest.fixture(autouse=True)
def small_jobs():
    with (
        patch.multiple(all_pairs, _JOB_TERMS=200),
        patch.object(clusters, "_MANY_TERMS", 4),
        patch.object(measures, "_SCANS", 3),
    ):
        yield


def normed_class(label, value):
    counts = {x: c for x, c in flatten(value).items() if c > 0}
    if label not in counts:
        return 0
    classes = {x: floor(0.5 - log2(c / max(counts.values()))) for x, c in counts.items()}
    return tidy_score(1 - classes[label] / (max(classes.values()) + 1))


@pytest.mark.parametrize("seed", SEEDS)
def test_find_topic(seed):
    example = Example(seed)
    for rules in example.turns():
        query, terms = example.superposition() + " + |unknown>", []
        for label in example.plain.value(query)[0]:
            found = ranking({x: normed_class(label, value) for x, value in rules.items()})
            terms += [(x, 100 * score / sum(found.values())) for x, score in found.items()]
        totals = {x: round(score, 9) for x, score in add_up(terms).items()}
        example.check(f"find-topic[f] ({query})", ranking(totals))


@pytest.mark.parametrize("seed", SEEDS)
def test_active_buffer(seed):
    example = Example(seed, sequences=seed % 3 / 10)
    for rules in example.turns():
        query, least = example.sequence(1, 5), example.rng.choice(THRESHOLDS)
        value, width = example.plain.value(query), example.rng.choice([1, 2, 9])
        expected = [{} for _ in value]
        for start, end in combinations(range(len(value) + 1), 2):
            scores = {x: sequence_similarity(value[start:end], rule) for x, rule in rules.items()}
            for x, score in ranking(scores).items():
                if end - start <= width and score >= least - 1e-12:
                    expected[start][x] = max(score, expected[start].get(x, 0))
        example.check(f"active-buffer[{width},{least},f] ({query})", *expected)


def plain_groups(rules, least):
    groups = []
    for x, rule in rules.items():
        scores = {y: scaled_similarity(flatten(rule), flatten(rules[y])) for y in rules}
        met = [group for group in groups if any(scores[y] >= least - 1e-12 for y in group)]
        if met:
            groups = [group for group in groups if group not in met[1:]]
            met[0] += [x, *(y for group in met[1:] for y in group)]
        else:
            groups.append([x])
    return groups


@pytest.mark.parametrize("seed", SEEDS)
def test_categorize(seed):
    example = Example(seed)
    for turn, rules in enumerate(example.turns()):
        least = example.rng.choice(THRESHOLDS)
        # With no mixing, different rows have the same hash.
        with patch.object(clusters, "_MIX", clusters._MIX * bool(turn)):
            example.check(f"categorize[f,{least},g{turn}]", {"categorize": 1})
        for number, group in enumerate([*plain_groups(rules, least), []]):
            example.check(f"category-{number} |g{turn}>", dict.fromkeys(group, 1))


def plus(kets, factor, other):
    return add_up([*kets.items(), *((x, factor * c) for x, c in other.items())])


@pytest.mark.parametrize("seed", SEEDS)
def test_average_categorize(seed):
    example = Example(seed)
    for turn, rules in enumerate(example.turns()):
        least, patterns = example.rng.choice(THRESHOLDS), []
        for kets in map(flatten, rules.values()):
            scores = [scaled_similarity(pattern, kets) for pattern in patterns]
            best = max(scores, key=tidy_score, default=0)
            if tidy_score(best) > 0 and best >= least - 1e-12:
                patterns[scores.index(best)] = plus(patterns[scores.index(best)], best, kets)
            else:
                patterns.append(kets)
        example.check(f"average-categorize[f,{least},p{turn},mean]", {"average categorize": 1})
        for number, pattern in enumerate([*patterns, {}], 1):
            example.check(f"mean |p{turn}: {number}>", pattern)


@pytest.mark.parametrize("seed", SEEDS[:15])
def test_simm_add(seed):
    example = Example(seed)
    for power, rules in enumerate(example.turns()):
        total, *others = map(flatten, rules.values())
        for kets in others:
            total = plus(total, scaled_similarity(total, kets) ** power, kets)
        example.check(f"simm-add[f,{power}] rel-kets[f]", total)


@pytest.mark.parametrize("seed", SEEDS)
def test_predict(seed):
    example = Example(seed, sequences=0.5)
    for rules in example.turns():
        query, length = example.sequence(1, 2, 3), example.rng.choice([1, 2, 99])
        value, matches = example.plain.value(query), []
        for x, rule in rules.items() if value else ():
            for places in combinations(range(len(rule)), len(value)):
                weight = prod(map(scaled_similarity, value, [rule[i] for i in places]))
                rest = [y for kets in rule[places[-1] + 1 :][:length] for y in kets or [""]]
                matches += [(f"{x}: {' . '.join(rest)}", weight)] * (weight > 0)
        matches.sort(key=lambda match: -round(match[1], 13))
        example.check(f"predict[f,{length}] ({query})", add_up(matches))


def firsts(value):
    return [next(iter(kets), "") for kets in value]


def plain_pieces(machine, rules, labels):
    """Each name with what it may stand for, in order of preference."""
    causes = {}
    for x, rule in rules.items():
        found, parts = [], firsts(rule)
        while len(found) < 10 and len(labels) >= len(parts) > len(found[-1] if found else ()):
            found.append(parts)
            parts = [z for y in parts for z in (y and firsts(machine.answer("f", y, 1))) or [y]]
        causes[x] = found
    causes.update({x: None for x in labels if not any([x] in (c or ()) for c in causes.values())})
    return [
        (x, parts) for x, found in causes.items() for parts in found or [None] * (found is None)
    ]


def cuts(pieces, labels):
    if not labels:
        yield []
    for name, parts in pieces if labels else ():
        wanted = labels[: len(parts or [name])]
        fits = parts and [x if x != "#STAR#" else y for x, y in zip(parts, labels, strict=False)]
        if (fits == wanted and len(parts) <= len(labels)) if parts else wanted == [name]:
            yield from ([name, *rest] for rest in cuts(pieces, labels[len(wanted) :]))


@pytest.mark.parametrize("seed", SEEDS)
def test_explain(seed):
    example = Example(seed, sequences=0.8, lengths=(1, 1, 2))
    example.spread = 2
    example.edit(25)
    for rules in example.turns():
        query = example.sequence(3, 5)
        labels = firsts(example.plain.value(query))
        pieces = plain_pieces(example.plain.machine, rules, labels)
        if best := min(cuts(pieces, labels), key=len, default=None):
            example.check(f"explain[f] ({query})", *({x: 1} if x else {} for x in best))
