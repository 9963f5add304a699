"""The ten best matches of every page with ten or more in-links, beside sparse_dot_topn."""

import json
import subprocess
import sys
from functools import partial
from pathlib import Path
from statistics import median

import numpy as np

from benchmarks.measure import SDB, BenchmarkError, Command, median_costs, time_call, time_process
from benchmarks.peers.with_sparse_dot_topn import best_matches, read_rules
from benchmarks.report import Row
from benchmarks.workload import HERE, Settings, link_file, our_job
from semantic_db.kernels.all_pairs import Space, all_nearest
from semantic_db.kernels.arrays import WORKERS
from semantic_db.kernels.measures import MEASURES
from semantic_db.kernels.rows import Rows

TOP = 10
MIN_IN_LINKS = 10
PEER = "sparse_dot_topn"


def write_wikivecs(settings: Settings) -> Path:
    job = our_job("all", link_file(settings.folder, settings.pages), settings.scratch)
    job()
    path = settings.scratch / "well-linked.sw"
    with job.output.open("rb") as rules, path.open("wb") as kept:
        # One bar belongs to the page's own ket.
        kept.writelines(line for line in rules if line.count(b"|") > MIN_IN_LINKS)
    return path


def printed_scores(command: Command) -> dict[str, list[float]]:
    lines = subprocess.run(command, capture_output=True, check=True).stdout.splitlines()
    return {each["name"]: [m["score"] for m in each["matches"]] for each in map(json.loads, lines)}


def check_agreement(ours: Command, theirs: Command) -> int:
    """Return the number of pages. Only scores are compared, as ties may fall either way."""
    found, expected = printed_scores(ours), printed_scores(theirs)
    for name, scores in expected.items():
        if len(found.get(name, ())) != len(scores) or not np.allclose(found[name], scores):
            raise BenchmarkError(f"--all gave the wrong scores for |{name}>")
    return len(expected)


def time_search_alone(path: Path, repeats: int) -> Row:
    _, matrix = read_rules(path)
    rows = Rows(matrix.indptr.astype(np.int64), matrix.indices, matrix.data)
    cosine = MEASURES["cosine"]

    def space() -> Space:
        return Space(cosine.normalised(rows), cosine, np.zeros(len(rows)))

    turns = [
        (
            time_call(lambda: list(all_nearest(space(), TOP)))[0],
            time_call(best_matches, matrix, TOP, WORKERS)[0],
        )
        for _ in range(repeats)
    ]
    ours, theirs = map(median, zip(*turns, strict=True))
    return Row("the same, without reading and writing", ours, PEER, theirs)


def measure(settings: Settings) -> list[Row]:
    path = write_wikivecs(settings)
    ours = [SDB, "similar", path, "--all", "--top", str(TOP), "--json"]
    by_cosine = [*ours, "--measure", "cosine", "--weight", "none"]
    theirs = [sys.executable, HERE / "peers" / f"with_{PEER}.py", path, str(TOP), str(WORKERS)]
    commands = {"simm": ours, "cosine": by_cosine, PEER: theirs}
    jobs = {name: partial(time_process, command) for name, command in commands.items()}
    seconds = {name: cost.seconds for name, cost in median_costs(jobs, settings.repeats).items()}
    pages = check_agreement(by_cosine, theirs)
    what = f"`--all --top {TOP} --json`, {pages:,} pages, {WORKERS} threads, by simm"
    return [
        Row(what, seconds["simm"], f"{PEER}, by cosine", seconds[PEER]),
        Row("the same, by cosine", seconds["cosine"], PEER, seconds[PEER], 0.5),
        time_search_alone(path, settings.repeats),
    ]
