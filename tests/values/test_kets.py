from random import Random

from semantic_db.values.kets import heaviest_first


def test_sorting_in_runs_equals_one_stable_sort(monkeypatch):
    monkeypatch.setattr("semantic_db.values.kets._RUN", 7)
    rng = Random(3)
    for size in (0, 1, 7, 8, 60):
        kets = {str(n): float(rng.randrange(4)) for n in range(size)}
        expected = sorted(kets.items(), key=lambda term: -term[1])
        assert list(heaviest_first(kets).items()) == expected
