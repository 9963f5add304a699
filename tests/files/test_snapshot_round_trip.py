from random import Random

import pytest

import samples
from twins import DICTS, Twin

from .test_round_trip import teach


def twin(seed):
    return Twin(DICTS) if seed % 7 == 0 else Twin.packed(seed)


def answers(reader, seed):
    """Search, guess, and go on learning: hidden differences in order would show."""
    rng = Random(seed)
    questions = [f"similar[{op}] |{rng.choice(samples.LABELS)}>" for op in samples.OPS]
    found = [reader.run(text) for text in [*questions, "guess-ket |a: c>", "rel-kets[*]"]]
    return found, teach(reader, seed).state()


@pytest.mark.parametrize("is_on_top", [False, True], ids=["fresh", "on top"])
@pytest.mark.parametrize("batch", range(3))
def test_a_snapshot_loads_as_its_text_does(batch, is_on_top, tmp_path):
    text, snapshot = tmp_path / "saved.sw", tmp_path / "saved.swb"
    packed = 0
    for seed in range(5 * batch, 5 * batch + 5):
        original = teach(twin(seed), seed)
        before = original.dumps()
        names = original.machine.context.operators()
        ops = Random(seed).sample(names, min(len(names), 1 + seed % 3))
        for options in ({"multi": True}, {"ops": ops, "multi": seed % 2 == 0}, {}):
            original.saved(snapshot, **options)
            original.saved(text, **options)
            from_text, from_snapshot = twin(seed + 1), twin(seed + 1)
            for reader, path in ((from_text, text), (from_snapshot, snapshot)):
                if is_on_top:
                    teach(reader, seed + 500)
                assert reader.load(path) is None, (seed, options)
            assert from_snapshot.state() == from_text.state(), (seed, options)
            packed += from_snapshot.has_arrays()
            assert answers(from_snapshot, seed) == answers(from_text, seed), (seed, options)
        assert original.dumps() == before, seed
    assert packed > 7
