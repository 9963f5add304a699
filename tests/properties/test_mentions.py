"""Labels completed through arrays, against a plain scan of the rules."""

from random import Random

import pytest
from semantic_db.store.mentions import labels_starting
from semantic_db.store.packed.packing import pack

from properties.test_names import ALPHABETS, packed_from, random_label
from semantic_db.store.context import Context
from semantic_db.values.spelling import prefix_test


@pytest.mark.parametrize("seed", range(12))
def test_every_mentioned_label_is_found_and_no_other(seed):
    rng, context = Random(seed), Context("names")
    labels = [random_label(rng, ALPHABETS[seed % len(ALPHABETS)]) for _ in range(150)]
    for _ in range(25):
        op = rng.choice("fg")
        for label in rng.sample(labels[:20], 3):
            context.learn(op, label, (dict.fromkeys(rng.sample(labels, rng.choice([1, 15])), 1.0),))
        if rng.random() < 0.4:
            pack(context, op)
        if rule := context.rule(op, rng.choice(labels[:20])):
            context.learn("copy", "of", rule)
        context.forget(op, rng.choice(labels[:20]))
        prefix = rng.choice(labels).removeprefix("WP: ")[: rng.randrange(4)].lower()
        with packed_from(rng.choice([1, 10**9])):
            found = labels_starting(context, prefix, 1000, op)
        mentioned = {x for entry in context.entries() for x in (entry.label, *entry.rule[0])}
        assert sorted(found) == sorted(filter(prefix_test(prefix), mentioned))
        holds = [context.rule(op, label) is not None for label in found if label != prefix]
        assert holds == sorted(holds, reverse=True)
