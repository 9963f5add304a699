"""From a file's name to its text: paths, pipes, system errors, compression and encodings."""

import codecs
import io
import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from functools import partial
from importlib import import_module
from itertools import chain
from pathlib import Path
from typing import Any, BinaryIO, cast

from semantic_db.errors import FileError
from semantic_db.limits import MAX_COMPRESSION_RATIO, MAX_EXPANDED_BYTES, most_expanded
from semantic_db.text.messages import closest_file, did_you_mean
from semantic_db.text.terminal import harmless

ENCODING_ADVICE = "save it as UTF-8 text, or name its encoding with --encoding"
_PIECE_BYTES, _PACKED_BYTES = 1 << 22, 1 << 16
# The module for each extension, and the program that unpacks such a file.
_COMPRESSIONS = {".gz": ("gzip", "gunzip"), ".bz2": ("bz2", "bunzip2"), ".xz": ("lzma", "unxz")}
# Most of the gain of the highest level, in a fraction of its time.
_GZIP_LEVEL, _XZ_LEVEL = 4, 2

# What `expanded` gives for `-`: standard input or output.
STANDARD = Path("-")


def expanded(name: str) -> Path:
    """The path that a user means by a name, which may start with `~`."""
    if not name or "\0" in name:
        raise FileError(f"{name!r} is not a file name")
    path = Path(os.path.expanduser(name))
    # `./-` is a file.
    return path.absolute() if path == STANDARD and name != "-" else path


@contextmanager
def explained(action: str) -> Iterator[None]:
    """Turn a failure of the operating system into an error that says what was being done."""
    try:
        yield
    except BrokenPipeError:
        raise
    except OSError as failure:
        cause = failure.strerror or str(failure)
        is_missing = isinstance(failure, FileNotFoundError) and failure.filename
        advice = did_you_mean(closest_file(Path(failure.filename))) if is_missing else ""
        raise FileError(f"{action}: {cause[:1].lower()}{cause[1:]}{advice}") from None


def compression_of(path: Path) -> str:
    """The extension that says so, if any."""
    return suffix if (suffix := path.suffix.lower()) in _COMPRESSIONS else ""


@contextmanager
def opened(name: str, path: Path | None = None) -> Iterator[BinaryIO]:
    """What the named file holds, unpacked if its extension says so."""
    path = path or expanded(name)
    with (
        explained(f"cannot read {name}"),
        standard_input() if path == STANDARD else path.open("rb") as file,
        decompressed(name, file, compression_of(path)) as content,
    ):
        yield content


def standard_input(is_streamed: bool = False) -> AbstractContextManager[BinaryIO]:
    if is_streamed and sys.stdin:
        return nullcontext(sys.stdin.buffer)
    return spooled("standard input", sys.stdin.buffer if sys.stdin else io.BytesIO())


@contextmanager
def spooled(name: str, pipe: BinaryIO) -> Iterator[BinaryIO]:
    """A named temporary file with all of it, for readers that go back and forth."""
    import tempfile

    with tempfile.NamedTemporaryFile(prefix="sdb-") as file:
        while file.write(pipe.read(_PIECE_BYTES)):
            if file.tell() > MAX_EXPANDED_BYTES:
                raise FileError(f"{name} has more than {MAX_EXPANDED_BYTES >> 30} GB")
        file.seek(0)
        yield cast(BinaryIO, file)


@contextmanager
def standard_output(is_text: bool) -> Iterator[BinaryIO]:
    """A temporary file, which is passed on if the block ends well."""
    import shutil
    import tempfile

    if sys.stdout.isatty() and not is_text:
        raise FileError("will not write this format to a terminal; send it to a file or a pipe")
    with tempfile.TemporaryFile() as file:
        yield cast(BinaryIO, file)
        file.seek(0)
        sys.stdout.flush()
        if sys.stdout.isatty() or not hasattr(sys.stdout, "buffer"):
            sys.stdout.writelines(harmless(line.decode(errors="replace")) for line in file)
        else:
            shutil.copyfileobj(file, sys.stdout.buffer)


@contextmanager
def decompressed(name: str, file: BinaryIO, compression: str) -> Iterator[BinaryIO]:
    """A temporary file with the whole text, so that damage is found before anything is learned."""
    if not compression:
        yield file
        return
    import tempfile

    with tempfile.TemporaryFile() as text:
        text.writelines(unpacked(name, file, compression))
        text.seek(0)
        yield cast(BinaryIO, text)


def unpacked(
    name: str,
    file: BinaryIO,
    compression: str,
    is_streamed: bool = False,
    pieces: Iterator[bytes] | None = None,
) -> Iterator[bytes]:
    """A compressed file's text, within the limits. Another reader of it may give the `pieces`."""
    import lzma
    import zlib

    counted, size, total = _Counted(file), size_of(file), 0
    try:
        for piece in pieces or _unpacked(cast(BinaryIO, counted), compression):
            total += len(piece)
            if total > (most := most_expanded(size or counted.count, is_streamed)):
                raise too_compressed(name, most, f"unpack it with {_COMPRESSIONS[compression][1]}")
            yield piece
    except (OSError, zlib.error, lzma.LZMAError, EOFError) as damage:
        kind = "gzip" if compression == ".gz" else compression
        raise FileError(f"{name} is not a whole {kind} file: {damage}") from None


def _unpacked(file: BinaryIO, compression: str) -> Iterator[bytes]:
    module = import_module(_COMPRESSIONS[compression][0])
    if compression == ".gz":
        yield from iter(partial(module.open(file).read, _PIECE_BYTES), b"")
        return
    # The others' `open` takes a damaged stream after the first for the end of the file.
    new, data = module.BZ2Decompressor if compression == ".bz2" else module.LZMADecompressor, b""
    while data := data or file.read(_PACKED_BYTES):
        if data := data.lstrip(b"\0"):
            stream = new()
            while not stream.eof:
                if stream.needs_input and not (data := data or file.read(_PACKED_BYTES)):
                    raise EOFError("it is cut off")
                yield stream.decompress(data, _PIECE_BYTES)
                data = b""
            data = stream.unused_data


def too_compressed(name: str, most: int, remedy: str) -> FileError:
    return FileError(
        f"{name} expands to more than {most >> 20:,} MB, the limit for a file of its size; "
        f"if you trust it, {remedy}"
    )


@contextmanager
def compressing(name: str, file: BinaryIO, compression: str) -> Iterator[BinaryIO]:
    """What is written keeps to the limits of `decompressed`."""
    if not compression:
        yield file
        return
    module, counted = import_module(_COMPRESSIONS[compression][0]), _Counted(file)
    if compression == ".gz":
        # With no name or time in the header, the same text always gives the same bytes.
        packing = module.GzipFile("", "wb", _GZIP_LEVEL, counted, mtime=0)
    else:
        packing = module.open(
            counted, "wb", **{"preset": _XZ_LEVEL} if compression == ".xz" else {}
        )
    with packing as text:
        yield text
        size = text.tell()
    if size > MAX_EXPANDED_BYTES:
        raise FileError(
            f"cannot save {name}: it would expand to more than {MAX_EXPANDED_BYTES >> 30} GB, "
            f"and could not be loaded again; save it without {compression}"
        )
    if size > most_expanded(counted.count):
        # Readers skip zeros at the end, which xz wants in fours.
        file.write(bytes(4 * ((size // MAX_COMPRESSION_RATIO - counted.count) // 4 + 1)))


class _Counted(io.RawIOBase):
    """Counts the bytes that pass, which a pipe cannot tell."""

    def __init__(self, file: BinaryIO) -> None:
        self._file, self.count = file, 0

    def read(self, size: int = -1) -> bytes:
        self.count += len(data := self._file.read(size))
        return data

    def write(self, data: Any) -> int:
        self.count += (count := self._file.write(data))
        return count


def parts_in(folder: Path) -> list[Path]:
    """The files of a Parquet data set. Those that start with `_` or a dot are about the others."""
    paths = sorted(folder.rglob("*"), key=lambda path: (path.parent, len(path.name), path))
    kept = (x for x in paths if not any(p[0] in "._" for p in x.relative_to(folder).parts))
    return [path for path in kept if path.is_file() and _is_parquet(path)]


def _is_parquet(path: Path) -> bool:
    """Hive gives its parts no extension."""
    if path.suffix:
        return path.suffix.lower() == ".parquet"
    with path.open("rb") as file:
        return file.read(4) == b"PAR1"


def files_in(folder: Path) -> list[Path]:
    """Every file at any depth, but for hidden ones."""
    files = []
    for path in sorted(x for x in folder.iterdir() if not x.name.startswith(".")):
        if path.is_file():
            files.append(path)
        elif path.is_dir() and not path.is_symlink():
            files += files_in(path)
    return files


def listing_of(folder: Path, files: Iterable[Path] = ()) -> BinaryIO:
    """Stands for the contents of a folder, or of some files, to notice a change by."""
    parts = [(x, x.stat()) for x in files if x.exists()]
    if folder.is_dir():
        parts = [(x.relative_to(folder), x.stat()) for x in parts_in(folder) or files_in(folder)]
    return io.BytesIO(repr([(str(x), s.st_size, s.st_mtime_ns) for x, s in parts]).encode())


def python_running(*arguments: str) -> tuple[list[str], dict[str, str]]:
    """The command and the environment of a helping process, which imports what this one does."""
    path = os.pathsep.join(filter(None, sys.path))
    return [sys.executable, "-P", *arguments], os.environ | {"PYTHONPATH": path}


def size_of(file: BinaryIO) -> int:
    """0 for a pipe."""
    return os.fstat(file.fileno()).st_size


def _codec(encoding: str) -> str:
    """The codec to read with. For UTF-8 that is the one which skips a byte-order mark."""
    try:
        b"a".decode(encoding, "ignore")
    except (LookupError, ValueError):
        raise FileError(f"'{encoding}' is not a text encoding") from None
    name = codecs.lookup(encoding).name
    return "utf-8-sig" if name == "utf-8" else name


def is_utf8(encoding: str) -> bool:
    return _codec(encoding) == "utf-8-sig"


def decode(name: str, data: bytes | memoryview, encoding: str = "utf-8") -> str:
    try:
        return str(data, _codec(encoding))
    except UnicodeError as fault:
        raise _not_text(name, encoding, fault) from None


def decode_pieces(name: str, pieces: Iterable[bytes], encoding: str) -> Iterator[str]:
    """`decode` for a file too long to hold, with every line end made a line feed."""
    decoder = io.IncrementalNewlineDecoder(codecs.getincrementaldecoder(_codec(encoding))(), True)
    line = column = 1
    for data in chain(pieces, [b""]):
        try:
            text = decoder.decode(data, final=not data)
        except UnicodeError as fault:
            raise _not_text(name, encoding, fault, line, column) from None
        line, column = _after(text, line, column)
        yield text


def _not_text(
    name: str, encoding: str, fault: UnicodeError, line: int = 1, column: int = 1
) -> FileError:
    """The line and column are those at which the decoder began."""
    culprit = "this"
    if isinstance(fault, UnicodeDecodeError):
        culprit = f"byte 0x{fault.object[fault.start]:02X}"
        line, column = _after(fault.object[: fault.start].decode(errors="replace"), line, column)
    return FileError(
        f"{name}:{line}:{column}: {culprit} is not {encoding.upper()}; "
        f"the file may be UTF-16, Latin-1 or binary; {ENCODING_ADVICE}"
    )


def _after(text: str, line: int, column: int) -> tuple[int, int]:
    breaks = text.count("\n")
    return line + breaks, len(text) - text.rfind("\n") if breaks else column + len(text)
