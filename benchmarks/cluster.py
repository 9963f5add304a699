"""`--all` on two Dask workers of one thread each, beside one thread alone. It needs Linux."""

import os
from functools import partial
from pathlib import Path

from benchmarks.measure import SDB, BenchmarkError, Cost, median_costs, time_process
from benchmarks.report import Row
from benchmarks.workload import Settings, link_file

SPEED_UP = 1.6


def measure(settings: Settings) -> list[Row]:
    from distributed import LocalCluster

    pages, scratch = settings.pages * 100 // 3, settings.scratch
    time_process([SDB, "convert", link_file(settings.folder, pages), scratch / "links.swb"])
    cores = sorted(os.sched_getaffinity(0))[:2]

    def run(output: Path, allowed: list[int], *more: str) -> Cost:
        # A new process takes its number of threads from the cores that it may use.
        os.sched_setaffinity(0, allowed)
        output.unlink(missing_ok=True)
        job = "--all", "--top", "10", "--direction", "out", "-o", output
        return time_process([SDB, "similar", scratch / "links.swb", *job, *more])

    alone, spread = scratch / "alone.parquet", scratch / "spread.parquet"
    os.sched_setaffinity(0, cores)
    with LocalCluster(n_workers=2, threads_per_worker=1, dashboard_address=None) as cluster:
        jobs = {
            "alone": partial(run, alone, cores[:1]),
            "spread": partial(run, spread, cores, "--cluster", cluster.scheduler_address),
        }
        costs = median_costs(jobs, settings.repeats)
    if alone.read_bytes() != spread.read_bytes():
        raise BenchmarkError("the cluster's output differs from that of one process")
    what = f"`--all --top 10 --direction out`, {pages:,} pages, two workers"
    seconds = costs["spread"].seconds, "one thread", costs["alone"].seconds
    return [Row(what, *seconds, 1 / SPEED_UP)]
