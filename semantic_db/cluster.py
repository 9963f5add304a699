"""Spreading the parts of a long search over the workers of a Dask scheduler."""

import asyncio
import logging
import re
import warnings
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import ExitStack, contextmanager
from itertools import islice
from tempfile import TemporaryDirectory
from typing import Any, TypeVar

import dask.config
import distributed

from semantic_db import limits, progress
from semantic_db.errors import SemanticDBError
from semantic_db.kernels.arrays import blocks
from semantic_db.text.messages import clipped
from semantic_db.version import __version__

Result = TypeVar("Result")

LOCAL = "local"
# A task of so many parts takes about half a second, which repays what the scheduler spends on it.
_PARTS_IN_A_TASK = 32
# For each thread, so many tasks may be waiting or have an answer that is still to be written.
_TASKS_AHEAD = 32
_ATTEMPTS = 3
_MEMORY = "each needs memory for the whole index"
_LAST_PORT = 65535
_TLS_SETTINGS = "distributed.comm.tls.ca-file, .client.cert and .client.key"
# Dask's messages and our pickles mean the same only between equal versions of these.
_MATCHED = {"semantic_db": "Semantic DB", "distributed": "Dask", "python": "Python"}
# How Dask starts a message about a connection.
_OWN_ADDRESS = re.compile(r"in <.*?>: \w+: (\[Errno -?\d+\] )?")
# A cluster of our own serves no pages, and never drops a worker's copy of the index.
_LOCAL_SETTINGS = {
    "distributed.scheduler.http.routes": [],
    "distributed.worker.http.routes": [],
    "distributed.scheduler.active-memory-manager.start": False,
}


@contextmanager
def connected(address: str) -> Iterator["Cluster"]:
    """To a scheduler that has workers of our version, or to a new one on this machine."""
    for name in ("distributed", "distributed.client", "tornado", "tornado.application", "asyncio"):
        logging.getLogger(name).setLevel(logging.CRITICAL)
    with ExitStack() as held:
        held.enter_context(warnings.catch_warnings(action="ignore"))
        try:
            with progress.task(f"reaching the cluster {address}"):
                scheduler = _started(held) if address == LOCAL else asyncio.run(_answering(address))
                client = distributed.Client(scheduler, timeout=limits.CLUSTER_PATIENCE)
                cluster = Cluster(address, held.enter_context(client))
                cluster.check()
        except (OSError, ValueError, TypeError, RuntimeError) as failure:
            cause = failure.__cause__ or failure
            advice = "give its address, as in tcp://HOST:8786, or local"
            raise SemanticDBError(
                f"cannot reach a Dask scheduler at {address}: {_described(cause)}; {advice}"
            ) from None
        yield cluster


async def _answering(address: str) -> str:
    """A client would wait for ever on a port that takes the call and says nothing."""
    settings = distributed.Security().get_connection_args("client")
    if not (port := re.search(r":([0-9]{1,5})/?$", address)) or int(port[1]) > _LAST_PORT:
        raise ValueError("it has no proper port")
    if address.startswith("tls://") and not settings["ssl_context"]:
        raise SemanticDBError(f"{address} needs certificates; set {_TLS_SETTINGS} for Dask")
    try:
        async with asyncio.timeout(limits.CLUSTER_PATIENCE):
            connection = await distributed.comm.connect(address, **settings)
    except TimeoutError:
        raise OSError(f"none answered in {limits.CLUSTER_PATIENCE} seconds") from None
    await connection.close()
    return address


def _started(held: ExitStack) -> Any:
    """A worker runs whatever it is sent, so only the holder of a new key may talk to it."""
    held.enter_context(dask.config.set(_LOCAL_SETTINGS))
    return held.enter_context(
        distributed.LocalCluster(
            host="127.0.0.1",
            security=True,
            dashboard_address="127.0.0.1:0",
            worker_dashboard_address="127.0.0.1:0",
            scheduler_kwargs={"dashboard": False},
            dashboard=False,
            memory_limit=0,
            local_directory=held.enter_context(TemporaryDirectory(prefix="sdb-")),
            silence_logs=logging.CRITICAL,
        )
    )


class Cluster:
    def __init__(self, address: str, client: Any) -> None:
        self._name, self._client = f"the cluster {address}", client

    def check(self) -> int:
        """Gives the number of its threads."""
        try:
            self._client.wait_for_workers(1, limits.CLUSTER_PATIENCE)
        except TimeoutError:
            advice = "start some with: dask worker ADDRESS"
            raise SemanticDBError(f"{self._name} has no workers; {advice}") from None
        found = self._client.get_versions(packages=["semantic_db"])
        others = {f"the worker {address}": own for address, own in found["workers"].items()}
        for who, theirs in {"the scheduler": found["scheduler"], **others}.items():
            for package, title in _MATCHED.items():
                ours, other = (_version(each, package) for each in (found["client"], theirs))
                if ours != other:
                    has = f"{title} {other}" if other else f"no {title}"
                    raise SemanticDBError(_mismatch(f"{who} of {self._name}", has, ours))
        return sum(self._client.nthreads().values()) or 1

    def spread(self, work: Callable[[slice], Result], parts: Sequence[slice]) -> Iterator[Result]:
        """As `map`. `work` is sent to each worker once, with all that it holds.

        Dask makes up for a worker that dies. If the last copy of `work` goes, it is sent again.
        """
        done = failures = 0
        while done < len(parts):
            try:
                for result in self._attempt(work, parts[done:], is_direct=not failures):
                    yield result
                    done, failures = done + 1, 0
            except (CancelledError, OSError) as loss:
                if self._client.status != "running":
                    raise SemanticDBError(f"lost the scheduler of {self._name}") from None
                if (failures := failures + 1) == _ATTEMPTS:
                    raise self._failed(loss) from None
            except distributed.KilledWorker:
                raise SemanticDBError(
                    f"the workers of {self._name} keep dying; {_MEMORY}"
                ) from None
            except SemanticDBError:
                raise
            except Exception as failure:
                self._check_memory()
                raise self._failed(failure) from None

    def _attempt(
        self, work: Callable[[slice], Result], parts: Sequence[slice], is_direct: bool
    ) -> Iterator[Result]:
        """Sending by way of the scheduler is slower, but a firewall may leave no other way."""
        client, threads = self._client, self.check()
        size = min(_PARTS_IN_A_TASK, len(parts) // (_TASKS_AHEAD * threads) + 1)
        with progress.task(f"sending the index to {self._name}"):
            (shared,) = client.scatter([work], broadcast=True, hash=False, direct=is_direct)
        tasks = (
            client.submit(_answer, shared, parts[own], __version__, pure=False, priority=-own.start)
            for own in blocks(len(parts), size)
        )
        running = deque(islice(tasks, _TASKS_AHEAD * threads))
        while running:
            results = self._result(running.popleft())
            running.extend(islice(tasks, 1))
            yield from results

    def _result(self, task: Any) -> Any:
        while True:
            try:
                return task.result(limits.CLUSTER_PATIENCE)
            except TimeoutError:
                if task.done():
                    return task.result()
                self._check_memory()

    def _check_memory(self) -> None:
        """Dask pauses a worker that is nearly full, and would wait for it for ever."""
        if self._client.run_on_scheduler(_are_all_paused):
            raise SemanticDBError(f"the workers of {self._name} are out of memory; {_MEMORY}")

    def _failed(self, failure: BaseException) -> SemanticDBError:
        return SemanticDBError(f"the work on {self._name} failed: {_described(failure)}")


def _answer(work: Callable[[slice], Result], parts: Sequence[slice], version: str) -> list[Result]:
    """On a worker, which may have joined since the versions were checked."""
    if version != __version__:
        raise SemanticDBError(_mismatch("a new worker", f"Semantic DB {__version__}", version))
    return list(map(work, parts))


def _are_all_paused(dask_scheduler: Any) -> bool:
    return {worker.status.name for worker in dask_scheduler.workers.values()} == {"paused"}


def _version(described: dict[str, Any], package: str) -> str:
    version = str(described.get("packages", {}).get(package) or "")
    return ".".join(version.split(".")[:2]) if package == "python" else version


def _mismatch(who: str, has: str, ours: str) -> str:
    return f"{who} has {has}, and this has {ours}; install the same version there"


def _described(failure: BaseException) -> str:
    return (
        clipped(" ".join(_OWN_ADDRESS.sub("", str(failure)).split()), 200) or type(failure).__name__
    )
