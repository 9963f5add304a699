"""Replacing a file so that, whatever happens, either the old one or the new one is whole."""

import errno
import os
import stat
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """A file to write, which takes the place of `path` only if the block ends without error."""
    old = None
    with suppress(FileNotFoundError):
        old = path.stat()
    if old and not holds_data(path):
        with _appending(path) as stream:
            yield stream
        return
    if old and not os.access(path, os.W_OK):
        raise PermissionError(errno.EACCES, "the file is read-only")
    target = Path(os.path.realpath(path))
    temporary = target.with_name(f".{target.name[:40]}.{os.urandom(6).hex()}.tmp")
    mode = stat.S_IMODE(old.st_mode) if old else 0o666
    try:
        with open(temporary, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
            if old:
                _copy_ownership(temporary, old)
            yield file
            file.flush()
            os.fsync(file.fileno())
        os.replace(temporary, target)
    finally:
        with suppress(OSError):
            temporary.unlink()
    _sync_folder(target.parent)


def holds_data(path: Path) -> bool:
    """Whether there is a file here to lose: not a device, a pipe or where our own output goes."""
    return path.is_file() and _own_stream(path) is None


def _own_stream(path: Path) -> int | None:
    for descriptor in (1, 2):
        with suppress(OSError):
            if os.path.samestat(path.stat(), os.fstat(descriptor)):
                return descriptor
    return None


@contextmanager
def _appending(path: Path) -> Iterator[BinaryIO]:
    sys.stdout.flush()
    # Opened afresh, our own output would get a second position, and later lines would overwrite.
    own = _own_stream(path)
    try:
        with open(os.dup(own) if own else path, "ab") as stream:
            yield stream
    except BrokenPipeError:
        if own:
            raise
        raise OSError("the pipe's reader left before the end") from None


def _copy_ownership(path: Path, old: os.stat_result) -> None:
    if hasattr(os, "chown"):
        with suppress(PermissionError):
            os.chown(path, old.st_uid, old.st_gid)
    path.chmod(stat.S_IMODE(old.st_mode))


def _sync_folder(folder: Path) -> None:
    # Not every system can open or sync a folder, and the file itself is already safe.
    with suppress(OSError):
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
