"""The query box's workers: processes over a snapshot, which can be stopped whatever they do."""

import faulthandler
import multiprocessing
import os
import pickle
import signal
import sys
from collections.abc import Iterable
from contextlib import ExitStack, suppress
from multiprocessing.connection import Connection
from pathlib import Path
from queue import Empty, LifoQueue
from tempfile import TemporaryDirectory
from threading import BoundedSemaphore, Lock

from semantic_db import limits
from semantic_db.database import SemanticDB
from semantic_db.errors import EvaluationError, SemanticDBError
from semantic_db.web.answers import Collector, Part

MOST_WAITING = 16
_WORKERS = 2


class Queries:
    def __init__(self, db: SemanticDB, facts: Iterable[SemanticDB]) -> None:
        self._db, self._facts = db, facts
        self._lock, self._room = Lock(), BoundedSemaphore(MOST_WAITING)
        self._folder: TemporaryDirectory[str] | None = None
        self._files: list[str] = []
        self._workers = [_Worker() for _ in range(_WORKERS)]
        # The last to be put back has started already.
        self._idle: LifoQueue[_Worker] = LifoQueue()
        for worker in self._workers:
            self._idle.put(worker)

    def ask(self, text: str, context: str, rows: slice) -> list[Part]:
        """What the text printed, with these `rows` of each list."""
        if len(text) > limits.MAX_QUERY_CHARACTERS:
            return [EvaluationError(f"a query may have {limits.MAX_QUERY_CHARACTERS:,} characters")]
        with suppress(Empty), ExitStack() as held:
            if self._room.acquire(blocking=False):
                held.callback(self._room.release)
                worker = self._idle.get(timeout=limits.MAX_QUERY_SECONDS)
                held.callback(self._idle.put, worker)
                return worker.ask(self._snapshots(), self._db.context, (text, context, rows))
        return [EvaluationError("too many queries are waiting; try again in a moment")]

    def interrupt(self) -> None:
        """End the queries that are running or waiting, so that the server need not wait."""
        for worker in self._workers:
            worker.dismiss()

    def close(self) -> None:
        for worker in self._workers:
            worker.stop()
        if self._folder:
            self._folder.cleanup()

    def _snapshots(self) -> list[str]:
        """They are written for the first query, in a folder that only this user can read."""
        with self._lock:
            if not self._files:
                self._folder = self._folder or TemporaryDirectory(prefix="sdb-")
                files = [str(Path(self._folder.name, "knowledge.swb"))]
                self._db.save(files[0], multi=True)
                known = set(self._db.operators())
                for number, facts in enumerate(self._facts):
                    if ops := [op for op in facts.operators() if op not in known]:
                        files.append(str(Path(self._folder.name, f"facts-{number}.swb")))
                        facts.save(files[-1], ops=ops)
                        known.update(ops)
                self._files = files
            return self._files


class _Worker:
    """It starts when it is first asked, and again after it was stopped."""

    def __init__(self) -> None:
        self._running: tuple[multiprocessing.process.BaseProcess, Connection] | None = None
        self._is_dismissed = False

    def ask(self, files: list[str], home: str, question: tuple[str, str, slice]) -> list[Part]:
        if self._running and not self._running[0].is_alive():
            self.stop()
        try:
            if self._is_dismissed:
                raise EOFError
            connection = self._running[1] if self._running else self._start(files, home)
            connection.send(question)
            if connection.poll(limits.MAX_QUERY_SECONDS):
                parts: list[Part] = connection.recv()
                return parts
            cause = f"stopped after {limits.MAX_QUERY_SECONDS} seconds; a rule may be endless"
        except (EOFError, OSError):
            cause = "stopped: this query needs more memory than it may have"
        self.stop()
        return [EvaluationError("the server was stopped" if self._is_dismissed else cause)]

    def dismiss(self) -> None:
        """Any thread may call it."""
        self._is_dismissed = True
        if running := self._running:
            running[0].kill()

    def stop(self) -> None:
        running, self._running = self._running, None
        if running:
            running[0].kill()
            running[0].join()
            running[1].close()

    def _start(self, files: list[str], home: str) -> Connection:
        spawning = multiprocessing.get_context("spawn")
        ours, theirs = spawning.Pipe()
        arguments = theirs, files, home, 2 * limits.MAX_QUERY_SECONDS
        process = spawning.Process(target=_work, args=arguments, daemon=True)
        process.start()
        theirs.close()
        self._running = process, ours
        # Loading is not counted against the query.
        ours.recv()
        return ours


def _work(connection: Connection, files: list[str], home: str, patience: float) -> None:
    """The first file has the contexts, and the others have more facts for the `home` one."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    db = SemanticDB(output=Collector(slice(0, 0)))
    for file in files:
        db.load(file)
        db.context = home
    _limit_memory()
    with suppress(EOFError, OSError), open(os.devnull, "w") as nowhere:
        connection.send(None)
        while True:
            text, context, rows = connection.recv()
            # In case the server has gone, and so cannot stop it.
            faulthandler.dump_traceback_later(patience, file=nowhere, exit=True)
            answer = _answered(db, text, context, rows)
            faulthandler.cancel_dump_traceback_later()
            connection.send_bytes(answer)


def _answered(db: SemanticDB, text: str, context: str, rows: slice) -> bytes:
    """Only the server reads it, as the parts that were made here."""
    with db.redirected(output := Collector(rows)):
        try:
            db.run_read_only(text, context)
        except SemanticDBError as error:
            output.parts.append(EvaluationError(error.message, error.line, error.column))
    if len(answer := pickle.dumps(output.parts)) <= limits.MAX_ANSWER_BYTES:
        return answer
    return pickle.dumps([Collector.too_large()])


def _limit_memory() -> None:
    if sys.platform == "linux":
        import resource

        # What is mapped for data so far, in pages.
        used = int(Path("/proc/self/statm").read_text().split()[5]) * resource.getpagesize()
        hard = resource.getrlimit(resource.RLIMIT_DATA)[1]
        wanted = used + limits.MAX_QUERY_BYTES
        resource.setrlimit(resource.RLIMIT_DATA, (wanted if hard < 0 else min(wanted, hard), hard))
