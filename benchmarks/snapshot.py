"""From process start to the first answer: a snapshot, beside text and a DuckDB database."""

import subprocess
import sys
from functools import partial

from benchmarks.measure import SDB, BenchmarkError, Command, median_costs, time_process
from benchmarks.report import Row
from benchmarks.workload import HERE, Settings, link_file, our_job

TITLE = "WP: Richard_Feynman"
TOP = "30"
RUNS_PER_REPEAT = 2  # runs this short are noisy, and cheap


def measure(settings: Settings) -> list[Row]:
    scratch = settings.scratch
    wikivecs = our_job("wikivecs", link_file(settings.folder, settings.pages), scratch)
    wikivecs()
    text, snapshot, database = (
        wikivecs.output,
        scratch / "wikivecs.swb",
        scratch / "wikivecs.duckdb",
    )
    peer: Command = [sys.executable, HERE / "peers" / "duckdb_database.py"]
    time_process([SDB, "convert", text, snapshot])
    database.unlink(missing_ok=True)
    time_process([*peer, "build", database, text])
    commands: dict[str, Command] = {
        "snapshot": [SDB, "similar", snapshot, TITLE, "--top", TOP],
        "text": [SDB, "similar", text, TITLE, "--top", TOP],
        "duckdb": [*peer, "ask", database, TITLE, TOP],
    }
    _check({name: _printed(command) for name, command in commands.items()})
    jobs = {name: partial(time_process, command) for name, command in commands.items()}
    costs = median_costs(jobs, RUNS_PER_REPEAT * settings.repeats)
    what, ours = "first answer from a snapshot", costs["snapshot"].seconds
    return [
        Row(what, ours, "the same from text", costs["text"].seconds),
        Row(what, ours, "DuckDB, from its own database", costs["duckdb"].seconds, 1),
    ]


def _printed(command: Command) -> str:
    return subprocess.run(command, input="", capture_output=True, text=True, check=True).stdout


def _check(printed: dict[str, str]) -> None:
    if printed["snapshot"] != printed["text"]:
        raise BenchmarkError("the snapshot and the text give different answers")
    rows = [line.split("\t") for line in printed["duckdb"].splitlines()]
    # Which of the pages that tie for last place are listed is open.
    sure = [title for score, title in rows if float(score) > float(rows[-1][0]) + 1e-9]
    if not sure or any(title.removeprefix("WP: ") not in printed["snapshot"] for title in sure):
        raise BenchmarkError("our answer differs from DuckDB's")
