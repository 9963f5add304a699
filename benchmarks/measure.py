"""Timing of calls and of whole processes."""

import os
import shlex
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from random import Random
from statistics import median
from typing import TypeVar

Result = TypeVar("Result")
Command = Sequence[str | Path]

SDB = Path(sys.executable).with_name("sdb")
RSS_UNIT = 1 if sys.platform == "darwin" else 1024  # bytes in one unit of ru_maxrss


class BenchmarkError(Exception):
    """A program failed or gave a wrong answer, so its time means nothing."""


@dataclass(frozen=True)
class Cost:
    """The wall time and the peak resident memory of a process."""

    seconds: float
    peak_bytes: float


def time_call(function: Callable[..., Result], *arguments: object) -> tuple[float, Result]:
    """Return the seconds a call took, and its result."""
    start = time.perf_counter()
    result = function(*arguments)
    return time.perf_counter() - start, result


def time_process(command: Command, stdin: str = "") -> Cost:
    """Run a command to its end.

    A child's peak memory starts from its parent's, so call this from a small process.
    """
    environment = dict(os.environ)
    # An installed program starts from cached bytecode.
    environment.pop("PYTHONDONTWRITEBYTECODE", None)
    # Files, because a full pipe would block the child while we wait for it.
    with tempfile.TemporaryFile() as source, tempfile.TemporaryFile() as output:
        source.write(stdin.encode())
        source.seek(0)
        start = time.perf_counter()
        with subprocess.Popen(
            command, stdin=source, stdout=output, stderr=output, env=environment
        ) as child:
            _, status, usage = os.wait4(child.pid, 0)
            seconds = time.perf_counter() - start
            child.returncode = os.waitstatus_to_exitcode(status)
        if child.returncode != 0:
            output.seek(0)
            raise BenchmarkError(
                f"{shlex.join(map(str, command))} exited with status {child.returncode}\n"
                + output.read().decode(errors="replace")[-2000:]
            )
    return Cost(seconds, usage.ru_maxrss * RSS_UNIT)


def median_costs(jobs: Mapping[str, Callable[[], Cost]], repeats: int) -> dict[str, Cost]:
    """Run the jobs in turns, so that a busy spell slows them all alike.

    One unmeasured round comes first, to fill the page cache and the bytecode caches. Each round
    has its own order, because a job runs quicker on memory that the one before has just freed.
    """
    orders = [Random(turn).sample(list(jobs), len(jobs)) for turn in range(1 + repeats)]
    rounds = [{name: jobs[name]() for name in order} for order in orders][1:]
    return {
        name: Cost(
            median(costs[name].seconds for costs in rounds),
            median(costs[name].peak_bytes for costs in rounds),
        )
        for name in jobs
    }
