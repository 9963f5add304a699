"""What is kept up as rules come and go, beside working it out afresh."""

from contextlib import suppress
from random import Random

import pytest

from semantic_db.store.additions import GrowingRules
from twins import DICTS, Twin


def step(rng):
    op, label, name = rng.choice("fghijklmnopq"), rng.choice("abcd"), rng.choice("xyz")
    return rng.choice(
        [f"{op} |{label}> => |{name}> + |a>"] * 8
        + [f"{op} |{label}> :=> |>", f"context {name}", f"find-inverse[{op}]", "undo", "undo"]
        + [f"bound({op}|{label}>) #=> g |a>", "bound(|b>)", "bound(|>)", "reset", f"context {name}"]
    )


def check(twin):
    knowledge, context = twin.machine.knowledge, twin.machine.context
    entries = list(context.entries())
    assert context.rule_count() == len(entries) + len(context.functions) - 1
    for label in "abcdxyz":
        assert context.operators_of(label) == [x.op for x in entries if x.label == label]
    unsaved = [each for each in twin.contexts if each.unsaved.changes]
    assert knowledge.has_unsaved() == twin.db.has_unsaved() == bool(unsaved)
    assert twin.db.has_unsaved(context.name) == (context in unsaved)
    assert knowledge.unsaved() == unsaved


@pytest.mark.parametrize("seed", range(12))
def test_counts_operators_and_unsaved_work_equal_a_scan(seed):
    rng, twin = Random(seed), Twin.packed(seed)

    def take(line):
        twin.run(line)
        if rng.random() < 0.3:
            rng.choice(twin.contexts).unsaved.mark_saved()
        if rng.random() < 0.7:
            check(twin)

    for _ in range(100):
        take(step(rng))
        if rng.random() < 0.1:
            with suppress(KeyError), twin.db.transaction():
                for _ in range(4):
                    take(step(rng))
                if rng.random() < 0.5:
                    raise KeyError


@pytest.mark.parametrize("seed", range(12))
def test_texts_counted_in_turn_equal_adding_rule_by_rule(seed, tmp_path):
    rng, plain, packed = Random(seed), Twin(DICTS), Twin.packed(seed)
    others = ["undo", "words-right |a>", "words-left |b> +=> 0.1|a>", "words-left |c> :=> |>"]
    others += ["words-right |*> #=> |a>", "words-right |*> :=> |>"]
    waited = 0
    for turn in range(30):
        text = tmp_path / f"{turn}.txt"
        words = rng.choices("abcdefghijklmnopqrstuvwxyz"[: 5 + turn], k=rng.choice([1, 4, 9, 30]))
        text.write_text(" ".join(words))
        line = rng.choice(others) if rng.random() < 0.25 else f"load-text[2] {text}"
        assert packed.run(line) == plain.run(line)
        assert packed.db.rule_count() == plain.db.rule_count()
        rules = packed.machine.context._operators.get("words-left")
        waited += isinstance(rules, GrowingRules) and rules.additions is not None
        if rng.random() < 0.15:
            assert packed.state() == plain.state()
    assert packed.state() == plain.state()
    assert waited
