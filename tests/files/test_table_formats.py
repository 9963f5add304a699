"""Facts survive each table format, and the array paths agree with their plain definitions."""

import csv
import io
from random import Random

import numpy as np
import pytest

from semantic_db import SemanticDB
from semantic_db.files import delimited
from semantic_db.files.facts import Facts
from semantic_db.kernels.columns import changes, is_utf8_text, split_plain
from semantic_db.kernels.labels import SLACK, Spans

PIECES = [*"ab,;|\t\n\r \"'=+-@#>\\é\0\u2028\ufeff", "007", "NA", "1,5", "%41", "subject", "😀"]


def label(random):
    return "".join(random.choices(PIECES, k=random.randint(1, 3)))


def rules_of(db):
    entries = db.session.machine.context.entries()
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
                for row in rows:
                    facts.add(*row)
            for subject, op, target, number in rows:
                plain.run(f"{op} |{subject}> +=> {number}|{target}>")
        with ours.session.machine.knowledge.transaction():
            facts.learn(ours.session.machine)
        assert rules_of(ours) == rules_of(plain), seed


def test_a_plain_split_is_what_the_csv_module_gives():
    random, splits = Random(1), 0
    for _ in range(3000):
        delimiter, width = random.choice(",\t; "), random.randint(2, 3)
        cells = ["a", "bé", "", "c d"] * 8 + PIECES
        text = "".join(
            delimiter.join(random.choices(cells, k=width)) + random.choice(["\n", "\r\n"])
            for _ in range(random.randint(1, 3))
        )
        buffer = np.frombuffer(b"x\n" + text.encode() + bytes(SLACK), np.uint8)
        if columns := split_plain(buffer, slice(2, len(buffer) - SLACK), delimiter):
            splits += 1
            lines = io.StringIO(text, newline="")
            rows = list(csv.reader(lines, delimiter=delimiter, skipinitialspace=True))
            assert list(map(list, zip(*map(Spans.texts, columns), strict=True))) == rows, text
    assert splits > 500


def test_changes_are_where_neighbours_differ():
    random = Random(2)
    for count in [*range(1, 60), 70_000]:
        texts = random.choices(["", "a", "b", "ab", "a long label 1", "a long label 2"], k=count)
        expected = [n for n in range(count) if not n or texts[n] != texts[n - 1]]
        assert changes(Spans.of(texts)).tolist() == expected


def test_utf8_is_what_decodes():
    random = Random(3)
    for _ in range(2000):
        data = bytes(random.choices(b"a\xc3\xa9\xe2\x82", k=random.randint(0, 5)))
        is_valid = data.decode(errors="ignore").encode() == data
        assert is_utf8_text(np.frombuffer(data, np.uint8)) == is_valid, data
