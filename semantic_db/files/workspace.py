"""Loading and saving by name, with every safety rule."""

import os
from collections import defaultdict
from collections.abc import Callable, Collection
from contextlib import nullcontext
from pathlib import Path
from typing import BinaryIO

from semantic_db import progress
from semantic_db.errors import FaultyFileError, FileError
from semantic_db.evaluator.machine import Machine
from semantic_db.files.formats import FORMATS, Format, Reading, ReadOptions, Writing
from semantic_db.files.safe_saves import FileRecord, holds_data, replacing
from semantic_db.files.streams import compressing, decompressed, expanded, explained
from semantic_db.store.context import Context, require_rules

# Given an open file and its extension.
Write = Callable[[BinaryIO, str], None]

_PLAIN = ReadOptions()


class Workspace:
    def __init__(self, machine: Machine, is_command: Callable[[str], bool]) -> None:
        self.machine = machine
        # Where relative names point. It is itself relative to the working folder.
        self.folder = Path()
        self._is_command = is_command
        self._records: defaultdict[str, FileRecord] = defaultdict(FileRecord)
        self._being_loaded: set[str] = set()

    def path_of(self, name: str) -> Path:
        return self.folder / expanded(name)

    def load(self, name: str, options: ReadOptions = _PLAIN, print_queries: bool = False) -> None:
        path = self.path_of(name)
        identity = os.path.realpath(path)
        if identity in self._being_loaded:
            raise FileError(f"{name} loads itself")
        self._being_loaded.add(identity)
        try:
            with explained(f"cannot read {name}"):
                # A file that is not there has nothing to protect from a later save.
                path.stat()
                knowledge = self.machine.knowledge
                with (
                    knowledge.transaction(f"load {name}", FaultyFileError),
                    self._records[identity].loading(knowledge),
                    path.open("rb") as file,
                ):
                    self.read(name, path, file, Format.of(path, options), options, print_queries)
        finally:
            self._being_loaded.remove(identity)

    def load_ordinary(self, name: str) -> None:
        """For `load-file`: a stranger's rule could name a device or a pipe that never ends."""
        path = self.path_of(name)
        with explained(f"cannot read {name}"):
            if path.exists() and not path.is_file():
                raise FileError(f"cannot read {name}: it is a folder, device or pipe, not a file")
        self.load(name)

    def read(
        self,
        name: str,
        path: Path,
        file: BinaryIO,
        kind: Format,
        options: ReadOptions = _PLAIN,
        print_queries: bool = False,
    ) -> None:
        """Learn from a file that is already open."""
        read = kind.reader()
        with (
            # The sound statements of a faulty file are kept. Any other failure learns nothing.
            self.machine.knowledge.transaction(f"load {name}", FaultyFileError),
            progress.task(f"loading {name}"),
            decompressed(name, file) if kind.is_compressed else nullcontext(file) as content,
        ):
            source = name, path, content, kind.extension
            read(Reading(self.machine, *source, self._is_command, options, print_queries))

    def protect_prose(self, path: Path) -> None:
        """Never let a save replace this file: its words were counted, but it cannot be rebuilt."""
        self._records[os.path.realpath(path)].is_prose = True

    def save(
        self,
        name: str,
        every_context: bool = False,
        ops: Collection[str] | None = None,
        like: str | None = None,
    ) -> None:
        """`like` is an extension that chooses the format in place of the name's own."""
        path = self.path_of(name)
        kind = FORMATS[like] if like else Format.of(path)
        write, is_whole = kind.writer(), kind.holds_everything
        knowledge = self.machine.knowledge
        contexts = list(knowledge.contexts.values()) if every_context else [knowledge.current]
        if ops is not None and not ops:
            raise FileError("name the operators to save, as in save[wikivec] out.sw")
        known = {op for context in contexts for op in context.names()}
        require_rules(ops or (), known, ", so nothing was saved", FileError)
        chosen = None if ops is None else frozenset(ops)

        def write_rules(file: BinaryIO, extension: str) -> None:
            write(Writing(contexts, chosen, file, extension, self.machine.output))

        record = self._records[os.path.realpath(path)]
        objection = (
            record.objection(contexts, ops) if is_whole else record.objection_to_other_data()
        )
        whole = contexts if is_whole and ops is None else []
        if not self._replace(name, kind, write_rules, objection, whole):
            return
        if others := [f"'{each.name}'" for each in knowledge.unsaved() if each not in contexts]:
            self.machine.output.note(
                f"there are unsaved rules in {', '.join(others)}; save multi writes every context"
            )

    def write(self, name: str, work: Write) -> bool:
        """Write something other than knowledge, such as a result. Says whether it was written."""
        path = self.path_of(name)
        objection = self._records[os.path.realpath(path)].objection_to_other_data()
        return self._replace(name, Format.of(path), work, objection, [])

    def _replace(
        self, name: str, kind: Format, work: Write, objection: str | None, whole: list[Context]
    ) -> bool:
        """`whole` lists the contexts that the new file will hold all of."""
        path, output = self.path_of(name), self.machine.output
        record = self._records[os.path.realpath(path)]
        with explained(f"cannot save {name}"):
            if holds_data(path):
                if objection:
                    raise FileError(f"will not replace {name}: {objection}")
                if not (record.was_saved or output.confirm(f"Replace {name}?")):
                    output.note("nothing was saved")
                    return False
            with (
                replacing(path) as file,
                compressing(file) if kind.is_compressed else nullcontext(file) as content,
                progress.task(f"saving {name}"),
            ):
                work(content, kind.extension)
        record.was_saved, record.shortfall = True, None
        if holds_data(path):
            record.now_holds(whole)
            self.machine.knowledge.note_save()
        return True
