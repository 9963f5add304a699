"""The files that one database works with, by the names that a user gives them."""

import os
from collections.abc import Callable, Collection, Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO, Unpack

from semantic_db.errors import FileError, SemanticDBError
from semantic_db.evaluator.machine import Machine
from semantic_db.files.formats import FORMATS, Format, format_to_write, is_dump_name
from semantic_db.files.loading import NO_FOLDER, Loader
from semantic_db.files.loads import Load, Source
from semantic_db.files.options import ReadKeywords, ReadOptions
from semantic_db.files.reloading import Manner
from semantic_db.files.safe_saves import holds_data
from semantic_db.files.saving import Saver, Write
from semantic_db.files.streams import STANDARD, expanded, explained
from semantic_db.output import SilentOutput
from semantic_db.store.context import Context
from semantic_db.store.knowledge import Knowledge
from semantic_db.values.labels import natural_key


def name_of(names: Sequence[str]) -> str:
    """For messages about one file, or the parts of a dump."""
    return names[0] + f" and {len(names) - 1:,} more" * (len(names) > 1)


def _dump_part(path: Path) -> str:
    if not is_dump_name(path):
        raise FileError(f"{path} is no MediaWiki dump, and only a dump's parts are read as one")
    with explained(f"cannot read {path}"):
        path.stat()
    return os.path.abspath(path)


class Workspace:
    def __init__(self, machine: Machine, is_command: Callable[[str], bool]) -> None:
        self.machine = machine
        # Where relative names point. It is itself relative to the working folder.
        self.folder = Path()
        # That of any file for which none is named.
        self.encoding = "utf-8"
        # These stand in for an extension that is missing or unknown, as that of `-` is.
        self.format: str | None = None
        self.to: str | None = None
        self._loader = Loader(machine, is_command)
        self.loads, self._records = self._loader.loads, self._loader.records
        self.protect = self._loader.protect
        self.saver = Saver(machine, self.loads, self._records, self._loaded_alone)

    def path_of(self, name: str) -> Path:
        return STANDARD if name == "-" else self.folder / expanded(name)

    # Loading.

    def load(
        self, names: str | Sequence[str], echo: bool = False, **keywords: Unpack[ReadKeywords]
    ) -> None:
        """Several names are the parts of a dump. `echo` prints the values of a file's queries."""
        names = [names] if isinstance(names, str) else names
        path, *others = paths = [path for name in names for path in self._matching(name)]
        if path == STANDARD:
            keywords["format"] = keywords.get("format") or self.format
        source = self._source(name_of(names), path, keywords)
        if others:
            source = source._replace(parts=tuple(dict.fromkeys(map(_dump_part, paths))))
        self._loader.load(source, path, Manner.LOAD, echo)

    def _matching(self, name: str) -> list[Path]:
        """A `*` may stand for the differences between the parts of a dump."""
        path = self.path_of(name)
        if "*" not in path.name or os.path.lexists(path):
            return [path]
        found = (x for x in path.parent.glob(path.name.replace("**", "*")) if is_dump_name(x))
        return sorted(found, key=lambda each: natural_key(each.name)) or [path]

    def load_file(self, name: str, folder: Path | None) -> None:
        """The built-in, which a stranger's rule may call. `folder` is that of the rule's file."""
        path = self.path_of(name) if folder is None else folder / expanded(name)
        if folder == NO_FOLDER:
            raise FileError(f"cannot read {name}: a rule that came from a pipe cannot load files")
        if folder and not Path(os.path.realpath(path)).is_relative_to(folder):
            raise FileError(
                f"will not read {name}: a rule from a loaded file can load only what is in that "
                "file's folder; move it there, or remove that line and load it yourself"
            )
        with explained(f"cannot read {name}"):
            # A device or a pipe may never end.
            if path == STANDARD or (path.exists() and not path.is_file()):
                raise FileError(f"cannot read {name}: it is a folder, device or pipe, not a file")
        self._loader.load(self._source(name, path, {}), path, Manner.LOAD_FILE)

    def load_source(self, source: Source, is_chosen: bool) -> None:
        """Load a file in the way that an earlier run did."""
        self._loader.load(source, source.path, Manner.LOAD if is_chosen else Manner.LOAD_FILE)

    def load_download(self, source: Source, path: Path, file: BinaryIO) -> None:
        self._loader.load_download(source, path, file)

    def changed_files(self) -> list[Load]:
        return self._loader.changed_files()

    def reload(self, load: Load) -> None:
        # Reloading an earlier file may have reloaded this one.
        if load in self.loads.of(load.source.identity):
            self._loader.load(load.source, load.source.path, Manner.RELOAD, old=load)

    def _source(self, name: str, path: Path, keywords: ReadKeywords) -> Source:
        identity, options = os.path.realpath(path), ReadOptions.of(**keywords)
        if keywords.get("encoding") is None:
            # One that this run has read or written is known to be in that encoding.
            options = options._replace(encoding=self._records[identity].encoding or self.encoding)
        return Source(name, identity, Format.of(path, options), options)

    # Saving.

    def saved(self) -> list[str]:
        """The real paths of the files that this run has written."""
        return [identity for identity, record in self._records.items() if record.was_saved]

    def repeatable_loads(self) -> list[Load]:
        """All but those whose file this run has since written over, or read in another state."""

        def is_repeatable(load: Load) -> bool:
            return load.fingerprint == self._records[load.source.identity].fingerprint

        return [x for x in self.loads if all(map(is_repeatable, (x, *x.inner)))]

    def unloaded(self) -> list[str]:
        """The files that this run has read, and that loading the repeatable ones would not."""
        repeated = {load.source.identity for load in self.repeatable_loads()}
        return [x for x, record in self._records.items() if record.was_loaded and x not in repeated]

    def note_unloaded(self, identity: str) -> None:
        """No save may then replace the file until it is loaded."""
        self._records[identity].was_loaded = True

    def chosen(self) -> tuple[Source, list[Context]]:
        """The file that a bare `save` means, and the contexts for it: its own, and this one."""
        if (load := self.loads.chosen()) is None:
            raise FileError("no .sw or .swb file has been loaded or saved; name one: save FILE")
        knowledge = self.machine.knowledge
        names = {*load.contents, *load.named, knowledge.current.name}
        return load.source, [each for each in knowledge.contexts.values() if each.name in names]

    def save(
        self,
        name: str | None,
        every_context: bool = False,
        ops: Collection[str] | None = None,
        like: str | None = None,
    ) -> None:
        """`like` is an extension that chooses the format in place of the name's own."""
        knowledge = self.machine.knowledge
        if name is None:
            source, contexts = self.chosen()
            path = source.path
        else:
            path, contexts = self.path_of(name), [knowledge.current]
            kind = FORMATS[like] if like else format_to_write(path, self.to)
            source = Source(name, os.path.realpath(path), kind)
        contexts = list(knowledge.contexts.values()) if every_context else contexts
        self.saver.save(source, path, contexts, ops, is_bare=name is None)

    def _loaded_alone(self, load: Load, pieces: Iterable[bytes | memoryview]) -> Knowledge:
        """What a new run would know if the file held this text."""
        from tempfile import TemporaryFile

        scratch = Workspace(machine := Machine(SilentOutput()), self._loader.is_command)
        machine.load_file = scratch.load_file
        source = load.source._replace(kind=load.source.kind._replace(compression=""))
        with TemporaryFile() as file, machine.knowledge.transaction(), suppress(SemanticDBError):
            file.writelines(pieces)
            file.seek(0)
            machine.knowledge.enter(load.start)
            scratch._loader.read_once(source, source.path, file, source.path.parent)
        return machine.knowledge

    def check_conversion(self, source: str, target: str, has_themes: bool) -> None:
        import tempfile

        kind = format_to_write(path := self.path_of(target), self.to)
        if has_themes and kind.extension != ".swb":
            raise FileError(f"{target} cannot hold themes; only a snapshot, a .swb file, can")
        with explained(f"cannot save {target}"):
            self.saver.check_unchanged(Source(target, os.path.realpath(path), kind), path)
            if path != STANDARD and (holds_data(path) or not path.exists()):
                tempfile.TemporaryFile(dir=Path(os.path.realpath(path)).parent).close()
        with suppress(OSError):
            if holds_data(path) and path.samefile(self.path_of(source)):
                raise FileError(
                    f"will not convert {source} onto itself, which would lose its comments and "
                    "layout; name another file"
                )

    def write(self, name: str, kind: Format, work: Write) -> bool:
        """Write something other than knowledge, such as a result. Says whether it was written."""
        path = self.path_of(name)
        with explained(f"cannot save {name}"):
            return self.saver.export(Source(name, os.path.realpath(path), kind), path, work)
