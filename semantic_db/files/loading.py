"""Loading a file: once, again, or by `load-file` from inside another."""

import os
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import replace
from pathlib import Path
from typing import BinaryIO

from semantic_db import progress
from semantic_db.errors import FaultyFileError, FileError
from semantic_db.evaluator.machine import Machine
from semantic_db.files.formats import Lesson, Reading
from semantic_db.files.loads import Load, Loads, Source, contents_of
from semantic_db.files.reloading import Manner, Reloading
from semantic_db.files.safe_saves import FileRecord, fingerprint_of, has_changed
from semantic_db.files.streams import decompressed, explained
from semantic_db.files.sw_outline import Outline, Passage

# Stands for the folder of what came from a pipe or from the web. It holds no file.
NO_FOLDER = Path(os.devnull)


class Loader:
    def __init__(self, machine: Machine, is_command: Callable[[str], bool]) -> None:
        self.machine = machine
        self.loads = Loads(machine.knowledge)
        self.records: defaultdict[str, FileRecord] = defaultdict(FileRecord)
        self._is_command = is_command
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
            # A file that is not there has nothing to protect from a later save.
            path.stat()
            if not path.is_file():
                with (
                    path.open("rb") as file,
                    self.machine.knowledge.transaction("", FaultyFileError),
                ):
                    self._read(source, path, file, NO_FOLDER, echo)
                return
            record = self.records[source.identity]
            record.was_loaded = record.is_unreadable = True
            with path.open("rb") as file:
                fingerprint = fingerprint_of(file)
                try:
                    self.learn(source, path, file, fingerprint, manner, echo, old)
                except (FaultyFileError, KeyboardInterrupt):
                    record.is_unreadable = False
                    raise
            record.is_unreadable = False

    def changed_files(self) -> list[Load]:
        """The loads to make again, in order. A changed file stands for the one that loaded it."""
        changed: dict[Load, None] = {}
        loads = sorted(self.loads, key=lambda each: each.turn)
        roots = {x: load for load in loads for _, made in load.nested.values() for x in made}
        for load in loads:
            with explained(f"cannot read {load.source.name}"):
                if load.can_reload and has_changed(load.source.path, load.fingerprint):
                    changed[roots.get(load, load)] = None
        return list(changed)

    def learn(
        self,
        source: Source,
        path: Path,
        file: BinaryIO,
        fingerprint: int | None,
        manner: Manner,
        echo: bool = False,
        old: Load | None = None,
    ) -> None:
        """Learn from an open file, in place of what it taught before."""
        knowledge, identity = self.machine.knowledge, source.identity
        if identity in self._open:
            raise FileError(f"{source.name} loads itself")
        old = old or self._earlier(source)
        if old and not old.was_read and old.fingerprint == fingerprint:
            manner = Manner.REVERT
        for nested in self._open.values():
            nested.setdefault(identity, self.loads.of(identity))
        current, unsaved = knowledge.current, knowledge.unsaved()
        # The sound statements of a faulty file are kept. Any other failure learns nothing.
        with (
            knowledge.transaction(f"load {source.name}", FaultyFileError),
            self._beneath_later_facts(old) as lifted,
        ):
            # It keeps its place among those files.
            manner = Manner.RELOAD if lifted else manner
            reloading = old and Reloading(self.machine, self.loads, old, manner, lifted)
            if old and (manner is Manner.RELOAD or current.name in old.named):
                knowledge.enter(old.start)
            new, faults = self._watch(source, path, file, fingerprint, echo)
            new = replace(new, is_chosen=manner is not Manner.LOAD_FILE and fingerprint is not None)
            if old and reloading:
                new = replace(new, since=old.since, is_chosen=new.is_chosen or old.is_chosen)
                if manner is Manner.RELOAD:
                    new = replace(new, turn=old.turn, is_chosen=old.is_chosen)
                reloading.finish(new)
                abandoned = reloading.abandoned_contexts(new)
                if manner is Manner.RELOAD and current.name not in abandoned:
                    knowledge.enter(current.name)
                if abandoned:
                    contexts = knowledge.contexts
                    knowledge.keep_only(x for x in contexts.values() if x.name not in abandoned)
            self.loads.set(identity, (*(x for x in self.loads.of(identity) if x is not old), new))
            self.records[identity].fingerprint = fingerprint
            # What came from a file is not unsaved work.
            for name in {name for each in (old, new) if each for name, _ in each.taught}:
                if (context := knowledge.contexts.get(name)) and context not in unsaved:
                    context.disregard_changes()
            if faults:
                raise faults

    @contextmanager
    def _beneath_later_facts(self, old: Load | None) -> Iterator[list[Load]]:
        """Take back the files of facts that were added after this one, and then add them again.

        A sum does not show which file gave what, so they cannot be merged as other changes are.
        """
        machine, loads, knowledge = self.machine, self.loads, self.machine.knowledge
        nested = {x for load in loads for _, made in load.nested.values() for x in made}
        later = [
            each
            for each in loads
            if old and old.lessons and each.lessons and not (self._open or each in nested)
            if each.start == old.start and each.turn > old.turn
        ]
        lifted: dict[Load, Reloading] = {}
        unsaved = knowledge.unsaved() if later else []
        for load in sorted(later, key=lambda each: -each.turn):
            lifted[load] = Reloading(machine, loads, load, Manner.RELOAD, list(lifted))
            loads.remove(load)
        yield list(lifted)
        for load, reloading in reversed(lifted.items()):
            context = knowledge.contexts[load.start]
            with knowledge.watching() as changes:
                for lesson in load.lessons:
                    lesson(context)
                replaced, taught = changes.before_and_after()
            reloading.finish(new := replace(load, replaced=replaced, taught=taught))
            loads.set(load.source.identity, (*loads.of(load.source.identity), new))
            if context not in unsaved:
                context.disregard_changes()

    def _earlier(self, source: Source) -> Load | None:
        """The load that this one replaces. Rules with no context line may go into many contexts."""
        current = self.machine.context.name
        for load in reversed(self.loads.of(source.identity)):
            is_alike = (
                source.kind.holds != "facts" or load.source.options.part == source.options.part
            )
            if is_alike and (load.named or load.start == current):
                return load
        return None

    def _watch(
        self, source: Source, path: Path, file: BinaryIO, fingerprint: int | None, echo: bool
    ) -> tuple[Load, FaultyFileError | None]:
        knowledge, faults = self.machine.knowledge, None
        start, folder = knowledge.current.name, source.path.parent
        passages: list[Passage] = []
        lessons: list[Lesson] = []
        with knowledge.watching() as changes:
            try:
                earlier = self._open[source.identity] = {}
                passages, lessons = self._read(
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
            lessons=tuple(lessons),
            outline=Outline(start, passages) if source.kind.holds_statements else None,
            nested={own: (loads, self.loads.of(own)) for own, loads in earlier.items()},
            is_faulty=faults is not None,
        ), faults

    def _read(
        self, source: Source, path: Path, file: BinaryIO, folder: Path, echo: bool
    ) -> tuple[list[Passage], list[Lesson]]:
        machine, (name, _, kind, options) = self.machine, source
        read, outer = kind.reader(), machine.folder
        with (
            progress.task(f"loading {name}"),
            decompressed(name, file) if kind.is_compressed else nullcontext(file) as content,
        ):
            reading = Reading(
                machine,
                name,
                path,
                content,
                kind.extension,
                self._is_command,
                options,
                echo,
                [],
                [],
            )
            try:
                machine.folder = folder
                read(reading)
            finally:
                machine.folder = outer
        return reading.passages, reading.lessons
