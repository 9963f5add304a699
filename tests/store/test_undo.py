"""`undo` leads back through exactly the states that there were."""

import gc
import tracemalloc
from random import Random

import pytest

import samples
from semantic_db import SemanticDB
from semantic_db.store import transactions
from twins import DICTS, Twin

from .test_table import step


def seen(twin):
    state = twin.state()
    return [state[part] for part in ("dumps", "current", "operators", "counts", "saved")]


@pytest.mark.parametrize("batch", range(4))
def test_undo_equals_never_having_done_it(batch, folder):
    undone = 0
    for seed in range(10 * batch, 10 * batch + 10):
        rng = Random(seed)
        rules = "\n".join(samples.rule(rng, 0.05) for _ in range(20))
        (folder / "more.sw").write_text(rules, encoding="utf-8")
        maker = Twin.packed(0)
        maker.load("more.sw")
        maker.saved(folder / "more.swb")
        others = [
            "reset",
            "load more.sw",
            "load more.swb",
            "|context> => |b>",
            "f (|a> + |a>) +=> |z>",
        ]
        others += ["|context> => previous |context>", "f |a> +=> |b> + |y>", "f |a> .=> |b>"] * 3
        twin = Twin.packed(seed) if seed % 3 else Twin(DICTS)
        kept = []
        for _ in range(50):
            if kept and rng.random() < 0.25:
                twin.run("undo")
                kept.pop()
                undone += 1
                fresh = Twin(DICTS)
                for each in kept:
                    fresh.take(each)
                assert seen(twin) == seen(fresh), (seed, kept)
                search = "self-similar[f] |a> . guess-ket[*] |a> . rel-kets[*]"
                assert twin.run(search) == fresh.run(search), (seed, kept)
                kept += [search] * (twin.undo_steps() > len(kept))
            else:
                each = rng.choice(others) if rng.random() < 0.35 else step(rng, 0.05)
                twin.take(each)
                kept += [each] * (twin.undo_steps() > len(kept))
    assert undone > 40


def test_going_back_past_a_save_is_unsaved_work(folder):
    db = SemanticDB()
    db.run("f |a> => |b>\nundo")
    assert not db._machine.context.unsaved.changes
    db.run("f |a> => |b>\nsave out.sw\nundo")
    assert db._machine.context.unsaved.changes


def test_old_steps_go_when_they_hold_too_much(monkeypatch):
    monkeypatch.setattr(transactions, "MAX_UNDO_BYTES", 30_000)
    db = SemanticDB()
    db.run("f range(|1>, |40>) => |x>\nreset\nf range(|1>, |40>) => |y>\nreset")
    assert len(db._machine.knowledge._journal._steps) == 2
    db.run("undo")
    assert db.run("f |7>") == {"y": 1}


CAP = 2 << 20
BIG = "f |a> => range(|1>, |5000>)"
LONG = "d |*> #=> |_self> _ |_self>\nlong |a> => d^18 |a>"


@pytest.mark.parametrize(
    ("start", "round_"),
    [
        ("", ["f |a> => range(|{n}>, |5000>)"]),
        ("", ["f |a> => sp2seq range(|{n}>, |2000>)"]),
        ("", ["f (*) => range(|{n}>, |5000>)"]),
        ("", ["f |a> => |b>\nf |a> +=> range(|{n}>, |5000>)"]),
        (BIG, ["f |a> +=> |x{n}>", "how-many f |a>"]),
        (BIG, ["f |a> +=> |x{n}>\nhow-many f |a>\nf |a> +=> |y{n}>"]),
        (BIG, ["f |a> -=> |{n}>"]),
        (LONG, ["f |a> => long |a> _ |{n}>"]),
        (LONG, ["g |*> #=> f |a> #=> |__self>", "g (long |a> _ |{n}>)"]),
        ("load big.swb", ["f |a> -=> |{n}>", "to-upper f |a>"]),
        ("load links.swb", ["find-inverse[f]"]),
        ("load links.swb\nf |n0> => |a>", ["rename(|n{before}>, |n{n}>)"]),
        ("", ["load links.swb"]),
        ("", ["load big.sw"]),
        ("", ["load big.sw", "reset"]),
        ("", ["load links.swb\nreset"]),
    ],
)
def test_the_cap_holds_for_the_memory_that_is_really_kept(start, round_, monkeypatch, folder):
    monkeypatch.setattr(transactions, "MAX_UNDO_BYTES", CAP)
    SemanticDB().run(f"{BIG}\nsave big.sw\nsave big.swb")
    if "links" in start + round_[0]:
        SemanticDB().run("f (|p> _ range(|1>, |9000>)) => |x> + |y> + |z>\nsave links.swb")
    db = SemanticDB()
    db.run(start)
    steps = db._machine.knowledge._journal._steps
    try:
        for n in range(1, 26):
            # The first round imports modules.
            if n == 2:
                tracemalloc.start()
            for text in round_:
                db.run(text.format(n=n, before=n - 1))
        count = len(steps)
        gc.collect()
        held = tracemalloc.get_traced_memory()[0]
        steps.clear()
        gc.collect()
        held -= tracemalloc.get_traced_memory()[0]
    finally:
        tracemalloc.stop()
    assert count == 1 or CAP / 8 < held < CAP * 1.5


def test_steps_that_share_a_rule_count_it_once(monkeypatch):
    monkeypatch.setattr(transactions, "MAX_UNDO_BYTES", CAP)
    db = SemanticDB()
    db.run(BIG)
    for n in range(90):
        db.run(f"f |a> +=> |x{n}>")
    db.run("undo 90")
    assert len(db.run("f |a>")) == 5000


def test_the_last_step_stays_however_large(monkeypatch):
    monkeypatch.setattr(transactions, "MAX_UNDO_BYTES", 1)
    db = SemanticDB()
    db.run(BIG)
    db.run("reset")
    db.run("undo")
    assert len(db.run("f |a>")) == 5000
