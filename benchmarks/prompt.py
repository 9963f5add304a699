"""The first prompt beside importing prompt_toolkit, and the completions for a keystroke."""

import os
import sys
import time
from random import Random
from statistics import median

import pexpect
from prompt_toolkit.completion import CompleteEvent
from prompt_toolkit.document import Document

from benchmarks.measure import SDB, BenchmarkError, Cost, median_costs, time_call, time_process
from benchmarks.report import Row
from benchmarks.workload import Settings, link_file
from semantic_db import SemanticDB
from semantic_db.console.completion import ConsoleCompleter

RUNS_PER_REPEAT = 4  # runs this short are noisy, and cheap
KEYSTROKE_SECONDS = 0.05
LABELS_TYPED = 5
# These stand inside nearly every label but start none, so the whole search is made.
MATCH_NOTHING = ("_", " ", ":", "p:", "wp: _")


def measure(settings: Settings) -> list[Row]:
    jobs = {
        "ours": lambda: time_to_prompt(settings),
        "import": lambda: time_process([sys.executable, "-c", "import prompt_toolkit"]),
    }
    costs = median_costs(jobs, RUNS_PER_REPEAT * settings.repeats)
    ours, theirs = costs["ours"].seconds, costs["import"].seconds
    first = Row("the first prompt", ours, '`python -c "import prompt_toolkit"`', theirs, 2)
    rounds = [slowest_keystrokes(settings) for _ in range(settings.repeats)]
    return [
        first,
        *(
            Row(what, median(each[what] for each in rounds), "the limit", KEYSTROKE_SECONDS, 1)
            for what in rounds[0]
        ),
    ]


def time_to_prompt(settings: Settings) -> Cost:
    environment = {**os.environ, "TERM": "xterm", "XDG_STATE_HOME": str(settings.scratch)}
    environment.pop("PYTHONDONTWRITEBYTECODE", None)
    start = time.perf_counter()
    with pexpect.spawn(str(SDB), env=environment) as child:
        if child.expect_exact(["sa:", pexpect.EOF, pexpect.TIMEOUT]):
            raise BenchmarkError(f"no prompt came, only {child.before!r}")
        return Cost(time.perf_counter() - start, 0)


def slowest_keystrokes(settings: Settings) -> dict[str, float]:
    """Type some labels a letter at a time, starting with the first key after each statement."""
    links = link_file(settings.folder, settings.pages)
    with links.open(encoding="utf-8") as lines:
        targets = [ket.partition(">")[0] for ket in next(lines).split("|")[1:]]
    labels = Random(0).choices(targets, k=LABELS_TYPED)
    db = SemanticDB()
    completer = ConsoleCompleter(db)
    slowest = {}
    for name, statement in (("load", f"load {links}"), ("find-inverse", "find-inverse[links-to]")):
        db.run(statement)
        times = []
        for label in (*labels, *(label.partition(": ")[2].lower() for label in labels)):
            for length in range(len(label) + 1):
                typed = Document(f"links-to |{label[:length]}")
                seconds, found = time_call(completer.get_completions, typed, CompleteEvent())
                if not found:
                    raise BenchmarkError(f"nothing completes {typed.text}")
                times.append(seconds)
        for hard in MATCH_NOTHING:
            typed = Document(f"links-to |{hard}")
            times.append(time_call(completer.get_completions, typed, CompleteEvent())[0])
        slowest[f"the slowest keystroke after `{name}`"] = max(times)
    return slowest
