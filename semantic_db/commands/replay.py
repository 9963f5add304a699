"""A statement as a record that can be run again with the same result, and running such records."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Literal
from zlib import crc32

from semantic_db.commands.registry import Instruction, Invocation, recognise
from semantic_db.commands.session import Session, uses_default_ket
from semantic_db.errors import Line, SemanticDBError
from semantic_db.evaluator.clock import RecordingClock, ReplayingClock
from semantic_db.files.checkpoints import (
    described_value,
    fingerprints,
    parsed,
    read_value,
    record_of_loads,
    restore,
)
from semantic_db.files.loads import ADJUSTING_ARROWS, Key, Load
from semantic_db.files.recovery_logs import Record
from semantic_db.files.safe_saves import has_changed
from semantic_db.output import SilentOutput
from semantic_db.store.rules import Rule, StoredRule, is_same
from semantic_db.syntax import tree
from semantic_db.syntax.printer import after_arrow, unparse
from semantic_db.text.messages import clipped
from semantic_db.text.terminal import on_one_line

# By their first forms. They write no file, use no network, and have nothing to ask the second time.
_REPLAYED_COMMANDS = {
    *("load FILE", "load-text FILE", "example NAME", "context NAME", "x = TEXT", "trace EXPR"),
    *("create inverse", "create multi inverse", "dump EXPR", "display"),
}

_DIGESTED = 100

# An instruction, a call of `load`, or anything else.
Work = Instruction | Literal["load"] | None


class Circumstances:
    """What a statement depends on, besides rules and files. Make this just before it runs."""

    def __init__(self, session: Session, work: Work) -> None:
        machine, self._work = session.machine, work
        key = _replaced_by(session, work)
        self._replaced = key and _digest(machine.context.rule(*key[1:]))
        self._session, self._context = session, machine.context.name
        self._default_ket, self._random = session.default_ket, machine.random.getstate()
        self._clock = machine.clock = RecordingClock()

    def record(self, loads: set[Load], has_failed: bool) -> Record | None:
        """Of work that has just made these loads. None if it must not be done again."""
        session, machine, work = self._session, self._session.machine, self._work
        if work is None:
            return None
        record = record_of_loads(session.files, loads) if work == "load" else self._of(work)
        if record is None:
            return None
        optional = {
            "files": fingerprints(loads),
            "random": machine.random.getstate() != self._random and self._random[1],
            "clock": self._clock.readings,
            "is strict": machine.warnings.is_strict,
            "has failed": has_failed,
            "replaces": self._replaced,
        }
        return record | {key: value for key, value in optional.items() if value}

    def _of(self, instruction: Instruction) -> Record | None:
        session = self._session
        record: Record = {"context": self._context, "source": instruction.line.source}
        if isinstance(instruction, Invocation):
            form = instruction.command.forms[0]
            if form not in _REPLAYED_COMMANDS:
                return None
            record["command"], needs_default = instruction.line.text, form == "trace EXPR"
            if form.startswith("load"):
                path = session.files.path_of(instruction.arguments[0].text)
                if not (os.path.isfile(path) or os.path.isdir(path)):
                    return None
                if form == "load-text FILE":
                    record["texts"] = {os.path.realpath(path): _stamp(path)}
        else:
            record["statement"] = _text(instruction)
            needs_default = isinstance(instruction, tree.Query) and uses_default_ket(instruction)
        if needs_default:
            record["default ket"] = described_value(self._default_ket)
        return record | {"folder": real_folder(session), "encoding": session.files.encoding}


class Replay:
    """Runs records on top of what is known, in a transaction that the caller has opened."""

    def __init__(self, session: Session) -> None:
        self._session, self._output = session, session.output
        self._changed: set[str] = set()
        self.failures = 0
        # The rules that had another change since, which the log's own has replaced.
        self.clashes: list[Key] = []

    def run(self, record: Record) -> Record:
        """Gives the record as it should be logged again, so that a change is reported once."""
        files, machine = self._session.files, self._session.machine
        with self._silence():
            machine.clock = ReplayingClock(record.get("clock", []))
            machine.warnings.is_strict = "is strict" in record
            if "random" in record:
                machine.random.setstate((machine.random.VERSION, tuple(record["random"]), None))
            if "contexts" in record:
                self.clashes += restore(files, record, self._fail)
            else:
                self._run_statement(record)
        prints = {x: [y.fingerprint for y in files.loads.of(x)] for x in record.get("files", ())}
        now = {"files": {path: found[-1] for path, found in prints.items() if found}}
        now["texts"] = {path: _stamp(Path(path)) for path in record.get("texts", ())}
        for kind, versions in now.items():
            for path, version in versions.items():
                if record[kind][path] not in (version, None) and path not in self._changed:
                    self._changed.add(path)
                    self._output.warning(
                        on_one_line(f"{path} has changed since then, and was read as it is now")
                    )
        return record | {kind: record[kind] | now[kind] for kind in now if kind in record}

    def _run_statement(self, record: Record) -> None:
        session, machine = self._session, self._session.machine
        text = record.get("command") or record["statement"]
        session.files.folder, session.files.encoding = Path(record["folder"]), record["encoding"]
        session.default_ket = read_value(record.get("default ket", ()))
        machine.knowledge.enter(record["context"])
        instruction = _command(text) if "command" in record else parsed(text)
        key = _replaced_by(session, instruction)
        old = key and machine.context.rule(*key[1:])
        try:
            with machine.knowledge.transaction("", SemanticDBError):
                session.run(instruction)
            if key and old and _digest(old) != record.get("replaces", 0):
                self.clashes += [key] * (not is_same(old, machine.context.rule(*key[1:])))
        except SemanticDBError as error:
            if "has failed" not in record:
                self._fail(f"{clipped(on_one_line(text))}: {error.message}")

    def _fail(self, error: SemanticDBError | str) -> None:
        self.failures += 1
        self._output.error(error)

    @contextmanager
    def _silence(self) -> Iterator[None]:
        """And put back whatever a record sets."""
        session, machine = self._session, self._session.machine
        settings = {
            session: ("default_ket", "last", "last_statement", "client"),
            session.files: ("folder", "encoding"),
            machine: ("output", "clock"),
            machine.warnings: ("output", "is_strict"),
        }
        own = [(x, name, getattr(x, name)) for x, names in settings.items() for name in names]
        try:
            machine.output = machine.warnings.output = SilentOutput()
            yield
        finally:
            for owner, name, value in own:
                setattr(owner, name, value)


def real_folder(session: Session) -> str:
    # The working folder may have been deleted.
    with suppress(OSError):
        return os.path.abspath(session.files.folder)
    return os.devnull


def was_replaced(path: str, fingerprint: int | None) -> bool:
    with suppress(OSError):
        return has_changed(Path(path), fingerprint)
    return False


def _replaced_by(session: Session, work: Work) -> Key | None:
    """The rule that it is about to set, whatever that is now."""
    if not isinstance(work, tree.Learn | tree.Store) or work.arrow in (*ADJUSTING_ARROWS, "_=>"):
        return None
    subject = tree.written_subject(work.subject)
    return None if subject is None else (session.machine.context.name, work.op, subject)


def _digest(rule: Rule) -> int:
    """Of the start of a long rule, so as to take no time."""
    if isinstance(rule, StoredRule):
        return crc32(rule.body.text.encode())
    start = [(len(kets), *islice(kets.items(), _DIGESTED)) for kets in rule[:_DIGESTED]]
    return crc32(repr(start).encode()) if rule else 0


def _text(statement: tree.Statement) -> str:
    """A stored rule keeps its body as it was written."""
    if not isinstance(statement, tree.Store):
        return unparse(statement)
    head = unparse(replace(statement, body=tree.Body((), ())))
    return head.rstrip() + after_arrow("", statement.body.text)


def _command(text: str) -> Invocation:
    invocation = recognise(Line("<recover>", 1, text))
    if invocation is None or invocation.command.forms[0] not in _REPLAYED_COMMANDS:
        raise ValueError
    return invocation


def _stamp(path: Path) -> int:
    """Stands for the sizes and dates of a text, or of a folder of them."""
    stamp = 0
    with suppress(OSError):
        for each in sorted(path.rglob("*")) if path.is_dir() else [path]:
            if each.is_file():
                status = each.stat()
                stamp = crc32(f"{status.st_size} {status.st_mtime_ns}".encode(), stamp)
    return stamp
