"""The interface of a file format, and which extension means which.

A format is a module in this package with `read(reading)`, `write(writing)` or both. It is
imported only when a file needs it.
"""

from collections.abc import Callable
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import Any, BinaryIO

from semantic_db.errors import FileError
from semantic_db.evaluator.machine import Machine
from semantic_db.output import Output
from semantic_db.store.context import Context

# Any other extension means a `.sw` file.
_MODULES = {".swb": "snapshot", ".db": "sqlite", ".sqlite": "sqlite", ".dot": "dot"}
_UNSUPPORTED = ".csv .tsv .parquet .jsonl .nt .ttl .svg .png .gz .sw3 .sw4"
_LOSSLESS = ("sw", "snapshot")


@dataclass(frozen=True)
class Reading:
    machine: Machine
    # As the user wrote it, for messages.
    name: str
    path: Path
    file: BinaryIO
    is_command: Callable[[str], bool]
    print_queries: bool = False
    encoding: str = "utf-8"


@dataclass(frozen=True)
class Writing:
    contexts: list[Context]
    # None for every operator.
    ops: frozenset[str] | None
    file: BinaryIO
    output: Output


def reader_for(path: Path) -> Callable[[Reading], None]:
    return _function(path, "read")


def writer_for(path: Path) -> Callable[[Writing], None]:
    return _function(path, "write")


def holds_everything(path: Path) -> bool:
    """Whether the format can hold any rule, so that saving in it loses nothing."""
    return _MODULES.get(path.suffix.lower(), "sw") in _LOSSLESS


def _function(path: Path, verb: str) -> Callable[[Any], None]:
    module = _MODULES.get(path.suffix.lower(), "sw")
    found: Callable[[Any], None] | None = None
    if path.suffix.lower() not in _UNSUPPORTED.split():
        found = getattr(import_module(f"{__package__}.{module}"), verb, None)
    if found is None:
        raise FileError(f"cannot {verb} {path.name}: {path.suffix} files are not supported")
    return found
