"""Loading a file: once, again, or by `load-file` from inside another."""

import os
from collections import defaultdict
from collections.abc import Callable
from contextlib import nullcontext, suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import BinaryIO

from semantic_db import progress
from semantic_db.errors import FaultyFileError, FileError
from semantic_db.evaluator.machine import Machine
from semantic_db.files.formats import FORMATS, Reading, extension_of
from semantic_db.files.loads import Load, Loads, Source, contents_of
from semantic_db.files.reloading import Manner, Reloading
from semantic_db.files.safe_saves import FileRecord, fingerprint_of, has_changed, is_outdated
from semantic_db.files.streams import (
    STANDARD,
    decompressed,
    explained,
    files_in,
    spooled,
    standard_input,
)
from semantic_db.files.sw_outline import Outline, Passage

# Stands for the folder of what came from a pipe or from the web. It holds no file.
NO_FOLDER = Path(os.devnull)


# Reads a file, and gives its record and any faults in its statements.
_Run = Callable[[], tuple[Load, FaultyFileError | None]]


class _StartOver(Exception):
    """The later files that must be read again turn out to be others."""


class Loader:
    def __init__(self, machine: Machine, is_command: Callable[[str], bool]) -> None:
        self.machine, self.is_command = machine, is_command
        self.loads = Loads(machine.knowledge)
        self.records: defaultdict[str, FileRecord] = defaultdict(FileRecord)
        # The files being read, each with the earlier loads of those that it has loaded so far.
        self._open: dict[str, dict[str, tuple[Load, ...]]] = {}

    def load(
        self,
        source: Source,
        path: Path,
        manner: Manner,
        echo: bool = False,
        old: Load | None = None,
    ) -> None:
        with explained(f"cannot read {source.name}"):
            if path == STANDARD:
                with standard_input(is_streamed=source.kind.is_dump) as file:
                    self.read_once(source, Path(str(file.name)), file, NO_FOLDER, echo)
                return
            # A file that is not there has nothing to protect from a later save.
            path.stat()
            if not (path.is_file() or path.is_dir()):
                is_text = source.kind.is_text
                with (
                    path.open("rb") as pipe,
                    nullcontext(pipe) if is_text else spooled(source.name, pipe) as file,
                ):
                    self.read_once(source, Path(file.name), file, NO_FOLDER, echo)
                return
            old = old or self._earlier(source)
            is_only_saved = old and not old.was_read and source.kind.holds_everything
            if old and is_only_saved and not has_changed(path, old.fingerprint):
                manner = Manner.REVERT
            self._learn(source, partial(self._run, source, path, echo), manner, old)

    def load_download(self, source: Source, path: Path, file: BinaryIO) -> None:
        def run() -> tuple[Load, FaultyFileError | None]:
            file.seek(0)
            return self._watch(source, path, file, None, False)

        self._learn(source, run, Manner.LOAD, self._earlier(source))

    def read_once(
        self, source: Source, path: Path, file: BinaryIO, folder: Path, echo: bool = False
    ) -> None:
        """Learn from something that leaves no record, such as a pipe."""
        with self.machine.knowledge.transaction("", FaultyFileError):
            self._read(source, path, file, folder, echo)

    def protect(self, path: Path, reason: str) -> None:
        """Never let a save replace this file, or a folder's texts. They cannot be rebuilt."""
        every = files_in(path) if path.is_dir() else []
        for each in [path, *(x for x in every if extension_of(x) not in FORMATS)]:
            self.records[os.path.realpath(each)].spared_because = reason

    def changed_files(self) -> list[Load]:
        """The loads to make again, in order. A changed file stands for those that loaded it."""
        changed = []
        for load in self.loads.reloadable():
            with explained(f"cannot read {load.source.name}"):
                if not load.source.path.exists():
                    self.machine.output.note(f"{load.source.name} is gone; its rules are kept")
                elif any(map(is_outdated, (load, *load.inner))):
                    changed.append(load)
        return changed

    def _learn(self, source: Source, run: _Run, manner: Manner, old: Load | None) -> None:
        """Learn a file in place of what it taught before."""
        if source.identity in self._open:
            raise FileError(f"{source.name} loads itself")
        for nested in self._open.values():
            nested.setdefault(source.identity, self.loads.of(source.identity))
        later: dict[Load, bool] = {}
        if old and old.was_read and not self._open and manner is not Manner.LOAD_FILE:
            if source.kind.holds == "facts":
                manner = Manner.RELOAD
            # The same facts again change nothing, whatever lies on them.
            is_same = source.kind.adds_up and source.options == old.source.options
            if not is_same or has_changed(source.path, old.fingerprint):
                later = {x: False for x in self.loads.outermost() if x.turn > old.turn}
        # The sound statements of a faulty file are kept. Any other failure learns nothing.
        while True:
            with (
                suppress(_StartOver),
                self.machine.knowledge.transaction(f"load {source.name}", FaultyFileError),
            ):
                return self._learn_among(later, run, manner, old)

    def _learn_among(
        self, later: dict[Load, bool], run: _Run, manner: Manner, old: Load | None
    ) -> None:
        """A rule does not show which file gave what, so later files that share any are read again.

        `later` says of each whether it is known to share rules with the file as it is now.
        """
        knowledge = self.machine.knowledge
        current, unsaved = knowledge.current, knowledge.unsaved()
        stack = [old] if old else []
        for load, is_needed in later.items():
            if is_needed or any(map(load.lies_on, stack)):
                stack.append(load)
        undone: dict[Load, Reloading] = {}
        for load in reversed(stack):
            own = manner if load is old else Manner.RELOAD
            undone[load] = Reloading(self.machine, self.loads, load, own, undone.values())
        made: dict[Load, Load] = {}
        # A file that is asked for by name goes on top, and one that is reloaded keeps its place.
        for load in stack[1:] if manner is Manner.LOAD else ():
            made[load] = self._run_again(load, later)
        is_moved = old and (manner is Manner.RELOAD or current.name in old.named)
        knowledge.enter(old.start if old and is_moved else current.name)
        new, faults = run()
        if manner is not Manner.LOAD_FILE and new.fingerprint is not None:
            new = replace(new, chosen_at=new.turn)
        ends_in = knowledge.current.name
        if old:
            new = replace(new, since=old.since, chosen_at=new.chosen_at or old.chosen_at)
            if manner is Manner.RELOAD:
                new = replace(new, turn=old.turn, chosen_at=old.chosen_at)
                ends_in = ends_in if current.name in undone[old].abandoned(new) else current.name
                self._check_beneath(new, later)
            undone[old].finish(new)
        self.loads.add(new)
        for load in stack[1:]:
            made[load] = made.get(load) or self._run_again(load, later)
            undone[load].finish(made[load])
        knowledge.enter(ends_in)
        if old and (abandoned := undone[old].abandoned(new)):
            knowledge.keep_only(x for x in knowledge.contexts.values() if x.name not in abandoned)
        # What came from a file is not unsaved work.
        for name in {name for each in (*stack, new, *made.values()) for name, _ in each.taught}:
            if (context := knowledge.contexts.get(name)) and context not in unsaved:
                context.unsaved.disregard()
        if faults:
            raise faults

    def _run_again(self, old: Load, later: dict[Load, bool]) -> Load:
        """One that cannot be read any more is left as it is."""
        self.machine.knowledge.enter(old.start)
        try:
            with explained(f"cannot read {old.source.name}"):
                new, faults = self._run(old.source, old.source.path, False)
        except FileError:
            del later[old]
            raise _StartOver from None
        new = replace(new, since=old.since, turn=old.turn, chosen_at=old.chosen_at)
        self._check_beneath(new, later)
        if faults and new.fingerprint != old.fingerprint:
            self.machine.output.error(faults)
        self.loads.add(new)
        return new

    def _check_beneath(self, new: Load, later: dict[Load, bool]) -> None:
        """It may have gained a rule that a later file has, which should have been taken back."""
        left = (x for x in later if x.turn > new.turn and x in self.loads.of(x.source.identity))
        if missed := [each for each in left if new.lies_on(each)]:
            later |= dict.fromkeys(missed, True)
            raise _StartOver

    def _run(self, source: Source, path: Path, echo: bool) -> tuple[Load, FaultyFileError | None]:
        record = self.records[source.identity]
        record.was_loaded, record.is_unreadable = True, path.exists()
        if path.is_dir():
            self.protect(path, "this run read it as a document")
        with source.opened(path) as file:
            try:
                load, faults = self._watch(source, path, file, fingerprint_of(file), echo)
            except KeyboardInterrupt:
                record.is_unreadable = False
                raise
        record.is_unreadable = False
        record.fingerprint, record.encoding = load.fingerprint, source.options.encoding
        return load, faults

    def _earlier(self, source: Source) -> Load | None:
        """The load that this one replaces. Rules with no context line may go into many contexts."""
        current = self.machine.context.name
        for load in reversed(self.loads.of(source.identity)):
            is_alike = load.has_same_part(source)
            if is_alike and (load.named or load.start == current):
                return load
        return None

    def _watch(
        self, source: Source, path: Path, file: BinaryIO, fingerprint: int | None, echo: bool
    ) -> tuple[Load, FaultyFileError | None]:
        knowledge, faults = self.machine.knowledge, None
        start, folder = knowledge.current.name, source.path.parent
        passages: list[Passage] = []
        with knowledge.watching() as changes:
            try:
                earlier = self._open[source.identity] = {}
                passages = self._read(
                    source, path, file, NO_FOLDER if fingerprint is None else folder, echo
                )
            except FaultyFileError as failure:
                faults = failure
            finally:
                self._open.pop(source.identity, None)
            replaced, taught = changes.before_and_after()
        now = knowledge.tick()
        passages.sort(key=lambda each: each.start)
        return Load(
            source,
            fingerprint,
            start,
            tuple(changes.named),
            taught,
            contents_of(taught),
            since=now,
            turn=now,
            replaced=replaced,
            outline=Outline(start, passages) if source.kind.holds_statements else None,
            nested={own: (loads, self.loads.of(own)) for own, loads in earlier.items()},
            is_faulty=faults is not None,
        ), faults

    def _read(
        self, source: Source, path: Path, file: BinaryIO, folder: Path, echo: bool
    ) -> list[Passage]:
        machine, (name, identity, kind, options, parts) = self.machine, source
        read, outer = kind.reader(), machine.folder
        with (
            progress.task(f"loading {name}"),
            decompressed(name, file, "" if kind.is_dump else kind.compression) as content,
        ):
            reading = Reading(
                machine,
                name,
                identity,
                path,
                content,
                kind.extension,
                self.is_command,
                options,
                echo,
                [],
                kind.compression,
                parts,
            )
            try:
                machine.folder = folder
                read(reading)
            finally:
                machine.folder = outer
        return reading.passages
