"""Facts survive each table format, and the array paths agree with their plain definitions."""

from random import Random

import pytest

from semantic_db import SemanticDB
from semantic_db.files import delimited
from semantic_db.files.facts import Facts

PIECES = [*"ab,;|\t\n\r \"'=+-@#>\\é\0\u2028\ufeff", "007", "NA", "1,5", "%41", "subject", "😀"]


def label(random):
    return "".join(random.choices(PIECES, k=random.randint(1, 3)))


def rules_of(db):
    entries = db._machine.context.entries()
    return [(e.op, e.label, list(e.rule[0].items())) for e in entries if e.op]


@pytest.mark.parametrize(
    "extension", ["csv", "tsv", "jsonl", "parquet", "csv.gz", "tsv.gz", "jsonl.gz"]
)
def test_facts_survive_a_round_trip(extension, folder, monkeypatch):
    for seed in range(40):
        random, before, after = Random(seed), SemanticDB(), SemanticDB()
        monkeypatch.setattr(delimited, "BLOCK_BYTES", random.choice([1, 30, 1000]))
        numbers = [1, 1, 0, -2, 1.234, 1e-300, 1e22, random.random()]
        for _ in range(random.choice([0, 1, 1, 2, 12])):
            kets = {label(random): random.choice(numbers) for _ in range(random.randint(1, 3))}
            before.learn(random.choice(["a", "b", label(random)]), label(random), kets)
        before.save(f"{seed}.{extension}")
        after.load(f"{seed}.{extension}")
        assert rules_of(after) == rules_of(before), seed


def test_facts_add_up_as_adding_rules_do():
    for seed in range(60):
        random, facts, ours, plain = Random(seed), Facts(), SemanticDB(), SemanticDB()
        for _ in range(random.randint(1, 4)):
            rows = [
                (*map(random.choice, ("abc", "pq", "abcd")), random.choice([1.0, 0.5]))
                for _ in range(random.randint(1, 9))
            ]
            if random.random() < 0.5:
                facts.add_columns(*zip(*rows, strict=True))
            else:
                facts.add(rows)
            for subject, op, target, number in rows:
                plain.run(f"{op} |{subject}> +=> {number}|{target}>")
        with ours._machine.knowledge.transaction():
            facts.learn(ours._machine)
        assert rules_of(ours) == rules_of(plain), seed


def test_a_file_and_a_frame_hold_the_same_facts_and_no_bookkeeping(folder):
    db = SemanticDB()
    db.run("|context> => |context: days>\nprevious |Tue> => |Mon>\nnext |Mon> => 2|Tue>")
    db.save("t.csv")
    facts = [("Tue", "previous", "Mon", 1), ("Mon", "next", "Tue", 2)]
    assert db.to_polars().rows() == facts
    assert (folder / "t.csv").read_text().split()[1:] == ["Tue,previous,Mon,1", "Mon,next,Tue,2"]
