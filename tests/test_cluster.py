"""`--all` on a real Dask scheduler and workers, on loopback."""

import json
import os
import shutil
import signal
import socket
import subprocess
import sys
import time
from functools import partial
from pathlib import Path

import pytest

from processes import PATIENCE, SDB, sdb
from semantic_db import SemanticDBError, limits
from semantic_db.cluster import connected
from semantic_db.kernels.arrays import blocks

EXAMPLES = Path(__file__).parents[1] / "sw-examples"
RATINGS = ("ratings.csv", "--columns", "readerId,bookId,rating")
LOOPBACK = ("--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0")
# The workers import this module, for `doubled`.
ENVIRONMENT = os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, sys.path))}


class Dask:
    """Its processes work in an empty folder, so they cannot read the user's files."""

    def __init__(self, folder):
        self.folder, self.processes = folder, []
        self.scheduler = self.start("scheduler", "--port", "0", "--scheduler-file", "found.json")
        self.address = awaited(lambda: json.loads((folder / "found.json").read_text())["address"])

    def start(self, *arguments):
        command = [sys.executable, "-m", "dask", *arguments, *LOOPBACK]
        self.processes.append(
            subprocess.Popen(command, cwd=self.folder, env=ENVIRONMENT, stderr=subprocess.DEVNULL)
        )
        return self.processes[-1]

    def add_workers(self, count, *more):
        import distributed

        with distributed.Client(self.address) as client:
            known = set(client.nthreads())
            options = self.address, "--nthreads", "1", "--no-nanny", *more
            workers = [self.start("worker", *options) for _ in range(count)]
            awaited(lambda: list(set(client.nthreads()) - known)[count - 1])
        return workers

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for process in self.processes:
            process.kill()
            process.wait()


def awaited(look):
    deadline = time.monotonic() + PATIENCE
    while True:
        try:
            return look()
        except (OSError, ValueError, IndexError):
            assert time.monotonic() < deadline
            time.sleep(0.1)


@pytest.fixture
def dask(tmp_path_factory):
    with Dask(tmp_path_factory.mktemp("dask")) as started:
        yield started


@pytest.fixture(scope="module")
def address(tmp_path_factory):
    with Dask(tmp_path_factory.mktemp("dask")) as started:
        started.add_workers(2)
        yield started.address


@pytest.fixture(autouse=True)
def examples(folder):
    shutil.copytree(EXAMPLES, folder, dirs_exist_ok=True)


def doubled(numbers, part):
    time.sleep(0.01)
    return [2 * number for number in numbers[part]]


def doubling(cluster):
    """Its results as they come, and what they should be."""
    numbers = list(range(600))
    results = cluster.spread(partial(doubled, numbers), blocks(len(numbers), 2))
    return results, [[2 * number, 2 * number + 2] for number in numbers[::2]]


@pytest.mark.parametrize(
    ("output", "job"),
    [
        ("out.parquet", ("similar", *RATINGS)),
        ("out.csv", ("similar", *RATINGS, "--with", "books.csv", "--title", "title", "--why")),
        ("out.jsonl", ("similar", *RATINGS, "--themes", "4")),
        ("out.tsv", ("recommend", *RATINGS, "--why")),
    ],
)
def test_the_output_is_that_of_one_process(address, output, job):
    assert sdb(*job, "--all", "-o", output).returncode == 0
    done = sdb(*job, "--all", "-o", f"cluster-{output}", "--cluster", address)
    assert done.returncode == 0 and "not on the cluster" not in done.stderr
    assert Path(f"cluster-{output}").read_bytes() == Path(output).read_bytes()


def test_local_starts_a_cluster_and_leaves_nothing(folder):
    job, before = ("similar", *RATINGS, "--all"), set(folder.iterdir())
    alone, spread = sdb(*job), sdb(*job, "--cluster", "local")
    assert alone.stdout and (spread.stdout, spread.stderr) == (alone.stdout, alone.stderr)
    assert set(folder.iterdir()) == before


def test_ctrl_c_stops_a_local_cluster_quietly():
    Path("a.sw").write_text("".join(f"f |{n}> => |{n // 9}>\n" for n in range(9999)))
    command, pipe = [*SDB, "similar", "a.sw", "--all", "--cluster", "local"], subprocess.PIPE
    with subprocess.Popen(command, stdout=pipe, stderr=pipe, start_new_session=True) as job:
        # It cannot finish while its output is not read.
        job.stdout.readline()
        os.killpg(job.pid, signal.SIGINT)
        errors = job.communicate(timeout=PATIENCE)[1]
    # A shell reports either as 130.
    assert job.returncode in (130, -signal.SIGINT) and b"Traceback" not in errors


def test_stored_rules_are_compared_here(address):
    Path("a.sw").write_text("wikivec |a> => |x> + |y>\nwikivec |b> #=> |y>\n")
    job = "similar", "a.sw", "--all"
    done = sdb(*job, "--cluster", address)
    assert done.stdout == sdb(*job).stdout
    assert "not on the cluster" in done.stderr


def test_the_work_outlives_a_worker_and_then_every_worker(dask):
    first, second = dask.add_workers(2)
    with connected(dask.address) as cluster:
        results, expected = doubling(cluster)
        found = [next(results)]
        first.kill()
        found += [next(results) for _ in range(40)]
        # The newcomer has no copy of the work.
        dask.add_workers(1)
        second.kill()
        assert [*found, *results] == expected


def test_a_worker_that_is_full_is_an_error(dask, monkeypatch):
    monkeypatch.setattr(limits, "CLUSTER_PATIENCE", 3)
    dask.add_workers(1, "--memory-limit", "400MB")
    ballast = b"x" * 350_000_000
    with pytest.raises(SemanticDBError, match="out of memory"), connected(dask.address) as cluster:
        list(cluster.spread(partial(doubled, ballast), blocks(600, 2)))


def test_a_lost_scheduler_is_an_error(dask, monkeypatch):
    dask.add_workers(1)
    monkeypatch.setattr(limits, "CLUSTER_PATIENCE", 2)
    with (
        pytest.raises(SemanticDBError, match="lost the scheduler"),
        connected(dask.address) as cluster,
    ):
        for _ in doubling(cluster)[0]:
            dask.scheduler.kill()


def test_workers_must_be_there_and_of_our_version(dask, monkeypatch):
    monkeypatch.setattr(limits, "CLUSTER_PATIENCE", 2)
    with pytest.raises(SemanticDBError, match="has no workers"), connected(dask.address):
        pass
    dask.add_workers(1)
    with connected(dask.address) as cluster:
        assert cluster.check() == 1
    # A new worker finds these before what is installed. Dask has asked each in its time.
    (dask.folder / "semantic_db.py").write_text("__version__ = '0.0.1'")
    (installed := dask.folder / "semantic_db-0.0.1.dist-info").mkdir()
    (installed / "METADATA").write_text("Name: semantic-db\nVersion: 0.0.1\n")
    dask.add_workers(1)
    done = sdb("similar", *RATINGS, "--all", "-o", "out.csv", "--cluster", dask.address)
    assert done.returncode == 1 and not Path("out.csv").exists()
    assert done.stderr.startswith("error: the worker") and "Semantic DB 0.0.1" in done.stderr


def test_an_unreachable_scheduler_is_an_error(monkeypatch):
    monkeypatch.setattr(limits, "CLUSTER_PATIENCE", 1)
    with socket.create_server(("127.0.0.1", 0)) as silent, socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        ports = [each.getsockname()[1] for each in (silent, closed)]
        for address in [
            "what://ever:1",
            "nowhere",
            "127.0.0.1:99999",
            *(f"tcp://127.0.0.1:{port}" for port in ports),
        ]:
            with pytest.raises(SemanticDBError, match="cannot reach a Dask"), connected(address):
                pass


def test_a_cluster_goes_with_all():
    done = sdb("similar", *RATINGS, "1", "--cluster", "local")
    assert done.returncode == 2 and "goes with --all" in done.stderr
