"""The table of file formats, and what a reader or a writer is given."""

import os
import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from importlib import import_module
from itertools import groupby
from pathlib import Path
from typing import Any, BinaryIO, Literal, NamedTuple

from semantic_db.errors import FileError, SemanticDBError
from semantic_db.evaluator.machine import Machine
from semantic_db.files.options import ReadOptions, as_extension
from semantic_db.files.streams import STANDARD, compression_of, explained, parts_in, unpacked
from semantic_db.files.sw_outline import Passage
from semantic_db.output import Output
from semantic_db.store.context import Context
from semantic_db.syntax.tree import Statement
from semantic_db.values.labels import natural_key


class Reading(NamedTuple):
    machine: Machine
    # As the user wrote it, for messages.
    name: str
    # Its real path, or its web address.
    identity: str
    path: Path
    # A real file, which holds the text itself if the path is that of a compressed one. Only a
    # dump comes as it is, and may be a pipe.
    file: BinaryIO
    extension: str
    is_command: Callable[[str], bool]
    options: ReadOptions
    print_queries: bool
    # A reader of statements fills it in.
    passages: list[Passage]
    # A dump's reader unpacks for itself, and reads these files if there are several.
    compression: str = ""
    parts: tuple[str, ...] = ()


class Writing(NamedTuple):
    contexts: list[Context]
    # None for every operator.
    ops: frozenset[str] | None
    file: BinaryIO
    extension: str
    output: Output

    def operators_in(self, context: Context) -> set[str]:
        """The chosen operators and functions that have rules there."""
        ops = context.changed_since(0)
        return ops if self.ops is None else ops & self.ops


class Updating(NamedTuple):
    """A save into a database, which may hold other people's tables and so is never replaced."""

    contexts: list[Context]
    ops: frozenset[str] | None
    name: str
    path: Path
    output: Output
    # That of our part of it, as this run last wrote it.
    fingerprint: int | None


class Format(NamedTuple):
    # In lower case, and without that of any compression.
    extension: str
    holds: Literal["rules", "word counts", "facts", "a picture"]
    # The modules with its `read(reading)` and `write(writing)`, imported when a file needs them.
    read_by: str | None
    written_by: str | None
    is_text: bool = True
    # Whether it is in the language of versions 3 and 4.
    is_later_version: bool = False
    compression: str = ""
    # Whether its `write` takes an `Updating`, and gives a fingerprint.
    is_database: bool = False

    @staticmethod
    def of(path: Path, options: ReadOptions | None = None) -> "Format":
        """An extension that is not listed means `.sw`, or a table if the options are for one."""
        if options and options.format is not None and extension_of(path) not in FORMATS:
            path = _named(options.format, path)
        plain = options and ReadOptions(options.encoding, options.format, unquote=options.unquote)
        default = ".sw" if options == plain else ".tsv"
        kind = FORMATS.get(extension_of(path), FORMATS[default])
        if options and path != STANDARD and os.path.isdir(path):
            with explained(f"cannot read {path}"):
                if dump_parts_in(path):
                    return FORMATS[DUMP]
            is_data_set = kind.extension == ".parquet" or any(parts_in(path))
            return FORMATS[".parquet" if is_data_set else FOLDER]
        if compression_of(path) and not kind.is_text:
            raise FileError(f"{path.name}: only text formats may end in {path.suffix}")
        return kind._replace(compression=compression_of(path))

    @property
    def holds_everything(self) -> bool:
        """Whether it can hold any rule, so that saving in it loses nothing."""
        return self.holds == "rules"

    @property
    def adds_up(self) -> bool:
        """Whether loading it only adds to rules. RDF's triples and a wiki's links are sets."""
        return self.holds == "facts" and self.read_by != "rdf" and not self.is_dump

    @property
    def is_dump(self) -> bool:
        return self.extension == DUMP

    @property
    def holds_statements(self) -> bool:
        return self.holds == "rules" and self.is_text

    @property
    def is_knowledge(self) -> bool:
        """Whether it is made for knowledge, unlike tables, RDF and pictures."""
        return self.holds in ("rules", "word counts")

    def reader(self) -> Callable[[Reading], None]:
        return self._function(self.read_by, "read")

    def writer(self) -> Callable[[Writing], None]:
        if self.is_later_version:
            raise FileError(
                f"a {self.extension} file would be read back with other meanings; save it as .sw"
            )
        return self._function(self.written_by, "write")

    def updater(self) -> Callable[[Updating], int]:
        return self._function(self.written_by, "write")

    def in_our_language(self, statement: Statement) -> Statement:
        if not self.is_later_version:
            return statement
        from semantic_db.syntax.version4 import translate

        return translate(statement)

    def _function(self, module: str | None, verb: str) -> Callable[[Any], Any]:
        if module is None:
            raise FileError(f"cannot {verb} {self.extension} files")
        found: Callable[[Any], Any] = getattr(import_module(f"{__package__}.{module}"), verb)
        return found


# Stands for the extension of a folder of documents.
FOLDER = "/"
DUMP = ".xml"
# Wikimedia puts the range of a part's pages after the extension, and a browser numbers a copy.
_PAGE_RANGE = re.compile(r"(?<=^\.xml)-p[0-9]+p[0-9]+( \([0-9]+\))?$")
_SNIFFED_BYTES = 1 << 10
FORMATS = {
    each.extension: each
    for each in (
        Format(".sw", "rules", "sw_reader", "sw_writer"),
        Format(".swc", "rules", "sw_reader", "sw_writer"),
        Format(".sw3", "rules", "sw_reader", None, is_later_version=True),
        Format(".sw4", "rules", "sw_reader", None, is_later_version=True),
        Format(".swb", "rules", "snapshot", "snapshot", is_text=False),
        Format(".db", "word counts", "sqlite", "sqlite", is_text=False, is_database=True),
        Format(".sqlite", "word counts", "sqlite", "sqlite", is_text=False, is_database=True),
        Format(".csv", "facts", "delimited", "tables"),
        Format(".tsv", "facts", "delimited", "tables"),
        Format(".jsonl", "facts", "json_lines", "tables"),
        Format(".ndjson", "facts", "json_lines", "tables"),
        Format(".json", "facts", "json_lines", None),
        Format(".xlsx", "facts", "workbooks", "tables", is_text=False),
        *(Format(x, "facts", "workbooks", None, is_text=False) for x in (".xlsm", ".xls", ".ods")),
        Format(".parquet", "facts", "parquet", "parquet", is_text=False),
        Format(FOLDER, "facts", "documents", None, is_text=False),
        Format(DUMP, "facts", "wiki.dumps", None),
        Format(".nt", "facts", "rdf", "rdf"),
        Format(".ttl", "facts", "rdf", "rdf"),
        Format(".dot", "a picture", None, "exports"),
        Format(".svg", "a picture", None, "exports"),
        Format(".png", "a picture", None, "exports", is_text=False),
    )
}
SAVED_KNOWLEDGE = tuple(x.extension for x in FORMATS.values() if x.is_knowledge and x.written_by)


# Ket text under such a name would be taken for a damaged file.
_FOREIGN_EXTENSIONS = """
    .7z .arrow .avro .bmp .doc .docx .feather .gexf .gif .gml .graphml .h5 .hdf5 .htm .html .ipynb
    .jpeg .jpg .jsonld .md .mtx .n3 .npy .npz .nq .odt .orc .owl .pdf .pickle .pkl .pptx .py .rdf
    .rtf .sql .sqlite3 .tar .tgz .tif .tiff .toml .trig .webp .xlsb .yaml .yml .zip .zst
""".split()  # noqa: SIM905


def format_to_write(path: Path, to: str | None = None) -> Format:
    """`to` stands in for an unknown extension. A known one that cannot be written is refused."""
    if to is not None and extension_of(path) not in FORMATS:
        path = _named(as_extension(to), path)
    kind, extension = Format.of(path), extension_of(path)
    if extension in _FOREIGN_EXTENSIONS or not (kind.written_by or kind.is_later_version):
        written = ", ".join(each.extension for each in FORMATS.values() if each.written_by)
        raise FileError(f"cannot write {extension} files; name one that ends in one of {written}")
    kind.writer()
    return kind


def _named(extension: str, path: Path) -> Path:
    """A name in that format, which is compressed if either is."""
    named = Path(f"named{extension}")
    if extension_of(named) not in FORMATS:
        known = ", ".join(each for each in FORMATS if each != FOLDER)
        raise FileError(f"there is no format {extension}; use {known}")
    return named if compression_of(named) else Path(f"{named}{compression_of(path)}")


def is_knowledge_file(path: Path) -> bool:
    """Whether its name says so."""
    kind = FORMATS.get(extension_of(path))
    return kind is not None and kind.is_knowledge and (kind.is_text or not compression_of(path))


def extension_of(path: Path) -> str:
    return _PAGE_RANGE.sub("", (Path(path.stem) if compression_of(path) else path).suffix.lower())


def dump_parts_in(folder: Path) -> list[Path]:
    """The files of a dump in order, if they have Wikimedia's names or make up most of the folder.

    Knowledge files and tables do not count, as they may have been made from the dump.
    """
    files = [x for x in folder.iterdir() if x.is_file() and not x.name.startswith(".")]
    parts = sorted(filter(_is_dump_part, files), key=lambda path: natural_key(path.name))
    # Wikimedia publishes the articles beside other exports of the same pages.
    if articles := [path for path in parts if "-pages-articles" in path.name]:
        return articles
    others = (x for x in files if extension_of(x) == DUMP or extension_of(x) not in FORMATS)
    sizes = [sum(path.stat().st_size for path in each) for each in (parts, others)]
    return parts if 2 * sizes[0] > sizes[1] else []


def is_dump_name(path: Path) -> bool:
    """Wikimedia announces each file in a feed of nearly the same name."""
    return extension_of(path) == DUMP and not path.name.endswith("-rss.xml")


def _is_dump_part(path: Path) -> bool:
    """By Wikimedia's name, so that a damaged one is not passed over; or else by its start."""
    if not is_dump_name(path):
        return False
    if "-pages-" in path.name:
        return True
    with suppress(FileError, OSError), path.open("rb") as file:
        kind = compression_of(path)
        start = next(unpacked(path.name, file, kind), b"") if kind else file.read(_SNIFFED_BYTES)
        return b"<mediawiki" in start[:_SNIFFED_BYTES]
    return False


def together(names: Iterable[str]) -> list[str | list[str]]:
    """Neighbours that are the parts of a dump become one list, as `db.load` takes them."""
    groups = groupby(names, lambda name: extension_of(Path(name)) == DUMP)
    return [x for is_dump, own in groups for x in ([list(own)] if is_dump else own)]


def require(module: str, extra: str, purpose: str) -> Any:
    """An optional library, or an error that says to install it. `extra` is in pyproject.toml."""
    try:
        return import_module(module)
    except ImportError as failure:
        package = module.partition(".")[0].replace("_", "-")
        raise SemanticDBError(
            f"{purpose} needs {package} ({failure}); install it with: pip install {package}, "
            f"or in a clone of this project with: pip install '.[{extra}]'"
        ) from None
