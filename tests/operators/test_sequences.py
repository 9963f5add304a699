"""`scompress` against its plain definition, which counts every run again after each change."""

from collections import Counter
from random import Random

import pytest

from transcript import Transcript


def commonest_run(entries, length):
    counts, best, most = Counter(), None, 1
    for words in entries.values():
        for start in range(len(words) - length + 1):
            counts[run := words[start : start + length]] += 1
            if counts[run] > most:
                best, most = run, counts[run]
    return best


def replaced(words, run, name):
    result = []
    while words:
        is_run = words[: len(run)] == run
        result.append(name if is_run else words[0])
        words = words[len(run) if is_run else 1 :]
    return tuple(result)


def compressed(entries, shortest, longest):
    given = len(entries)
    for length in range(longest, shortest - 1, -1):
        while run := commonest_run(entries, length):
            name = f"R{len(entries) - given}"
            entries = {label: replaced(words, run, name) for label, words in entries.items()}
            entries[name] = run
    return entries


@pytest.mark.parametrize("seed", range(4))
def test_scompress_matches_its_definition(seed):
    random = Random(seed)
    for _ in range(60):
        words = ["a", "b", "R1", "c"][: random.randint(1, 4)]
        entries = {
            f"line {n}": tuple(random.choices(words, k=random.randint(1, 30)))
            for n in range(random.randint(1, 4))
        }
        shortest, longest = random.choice([2, 2, 3]), random.choice([2, 3, 5, 30])
        transcript = Transcript()
        machine = transcript.db._machine
        for label, line in entries.items():
            transcript.db.run(f"text |{label}> => |{'> . |'.join(line)}>")
        transcript.db.run(f'scompress[text, short, "R", {shortest}, {longest}]')
        learned = {
            entry.label: tuple(word for kets in entry.rule for word in kets)
            for entry in machine.context.entries(["short"])
            if entry.label != "*"
        }
        assert learned == compressed(entries, shortest, longest)
