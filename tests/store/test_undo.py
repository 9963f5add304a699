"""`undo` leads back through exactly the states that there were."""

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
    assert not db._machine.context.unsaved_changes
    db.run("f |a> => |b>\nsave out.sw\nundo")
    assert db._machine.context.unsaved_changes


def test_old_steps_go_when_they_hold_too_much(monkeypatch):
    monkeypatch.setattr(transactions, "MAX_UNDO_KETS", 50)
    db = SemanticDB()
    db.run("f range(|1>, |40>) => |x>\nreset\nf range(|1>, |40>) => |y>\nreset")
    assert len(db._machine.knowledge._journal._steps) == 2
    db.run("undo")
    assert db.run("f |7>") == {"y": 1}
