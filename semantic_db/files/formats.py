"""The interface of a file format, and which extension means which.

A format is a module in this package with `read(reading)`, `write(writing)` or both. It is
imported only when a file needs it.
"""

from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from importlib import import_module
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

from semantic_db.errors import FileError
from semantic_db.evaluator.machine import Machine
from semantic_db.output import Output
from semantic_db.store.context import Context
from semantic_db.syntax.tree import Statement

_MODULES = {
    **dict.fromkeys((".sw", ".swc", ".sw3", ".sw4"), "sw"),
    ".swb": "snapshot",
    **dict.fromkeys((".csv", ".tsv"), "tables.delimited"),
    ".jsonl": "tables.json_lines",
    ".parquet": "tables.parquet",
    **dict.fromkeys((".nt", ".ttl"), "rdf"),
    **dict.fromkeys((".db", ".sqlite"), "sqlite"),
    ".dot": "dot",
    **dict.fromkeys((".svg", ".png"), "picture"),
}
_BINARY = (".swb", ".parquet", ".db", ".sqlite", ".png")
_LOSSLESS = ("sw", "snapshot")
_LATER_VERSIONS = (".sw3", ".sw4")

# The formats that are made for knowledge, unlike tables, RDF and pictures.
_KNOWLEDGE = tuple(each for each, module in _MODULES.items() if module in (*_LOSSLESS, "sqlite"))
SAVED_KNOWLEDGE = tuple(each for each in _KNOWLEDGE if each not in _LATER_VERSIONS)


class ReadOptions(NamedTuple):
    encoding: str = "utf-8"
    # The operator of a table that has no header, only a source, a target and perhaps a weight.
    edges: str | None = None
    # Whether a table's names are percent-encoded.
    unquote: bool = False


class Reading(NamedTuple):
    machine: Machine
    # As the user wrote it, for messages.
    name: str
    path: Path
    # A real file, which holds the text itself if the path ends in `.gz`.
    file: BinaryIO
    extension: str
    is_command: Callable[[str], bool]
    options: ReadOptions = ReadOptions()
    print_queries: bool = False


class Writing(NamedTuple):
    contexts: list[Context]
    # None for every operator.
    ops: frozenset[str] | None
    file: BinaryIO
    extension: str
    output: Output


class Format(NamedTuple):
    # In lower case, and without `.gz`.
    extension: str
    is_compressed: bool = False

    @classmethod
    def of(cls, path: Path, options: ReadOptions | None = None) -> "Format":
        """An extension that is not listed means `.sw`, or with `edges` a table."""
        extension, is_compressed = _ending(path)
        if is_compressed and extension in _BINARY:
            raise FileError(f"{path.name}: only text formats may end in .gz")
        if extension not in _MODULES:
            extension = ".tsv" if options and options.edges is not None else ".sw"
        return cls(extension, is_compressed)

    @property
    def holds_everything(self) -> bool:
        """Whether it can hold any rule, so that saving in it loses nothing."""
        return _MODULES[self.extension] in _LOSSLESS

    @property
    def holds_statements(self) -> bool:
        return _MODULES[self.extension] == "sw"

    @property
    def is_later_version(self) -> bool:
        """Whether it is in the language of versions 3 and 4."""
        return self.extension in _LATER_VERSIONS

    def reader(self) -> Callable[[Reading], None]:
        return self._function("read")

    def writer(self) -> Callable[[Writing], None]:
        if self.is_later_version:
            raise FileError(
                f"a {self.extension} file would be read back with other meanings; save it as .sw"
            )
        return self._function("write")

    def in_our_language(self, statement: Statement) -> Statement:
        if not self.is_later_version:
            return statement
        from semantic_db.syntax.version4 import translate

        return translate(statement)

    def expanded(self, name: str, file: BinaryIO) -> AbstractContextManager[BinaryIO]:
        if not self.is_compressed:
            return nullcontext(file)
        from semantic_db.files.compression import expanded

        return expanded(name, file)

    def compressing(self, file: BinaryIO) -> AbstractContextManager[BinaryIO]:
        if not self.is_compressed:
            return nullcontext(file)
        from semantic_db.files.compression import compressing

        return compressing(file)

    def _function(self, verb: str) -> Callable[[Any], None]:
        module = import_module(f"{__package__}.{_MODULES[self.extension]}")
        found: Callable[[Any], None] | None = getattr(module, verb, None)
        if found is None:
            raise FileError(f"cannot {verb} {self.extension} files")
        return found


def is_knowledge_file(path: Path) -> bool:
    """Whether its name says so."""
    extension, is_compressed = _ending(path)
    return extension in _KNOWLEDGE and not (is_compressed and extension in _BINARY)


def _ending(path: Path) -> tuple[str, bool]:
    is_compressed = path.suffix.lower() == ".gz"
    return (Path(path.stem) if is_compressed else path).suffix.lower(), is_compressed
