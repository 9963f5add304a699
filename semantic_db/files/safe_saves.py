"""What keeps a save from losing work: a record of each file, and atomic replacement."""

import errno
import os
import stat
import sys
import time
from collections.abc import Callable, Collection, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext, suppress
from contextvars import ContextVar
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import BinaryIO
from weakref import WeakKeyDictionary

from semantic_db.files.loads import Load
from semantic_db.files.streams import STANDARD, listing_of
from semantic_db.limits import LOCK_PATIENCE
from semantic_db.store.context import Context

_PIECE_BYTES = 1 << 18
_LOCK_TICK = 0.005
_ELSEWHERE = "or save under another name"

# Entered for as long as a temporary file may exist. Only a program that owns its signals sets it.
temporary_guard: ContextVar[Callable[[Path], AbstractContextManager[object]]] = ContextVar(
    "temporary_guard", default=nullcontext
)


@dataclass
class FileRecord:
    """What this run has done with a file, whatever `undo` or `reset` took out of memory since."""

    # As it was last read or written.
    fingerprint: int | None = None
    encoding: str | None = None
    was_loaded: bool = False
    is_unreadable: bool = False
    spared_because: str = ""
    was_saved: bool = False
    # The contexts that this run last saved in it, each with its number of saves at the time.
    saved: WeakKeyDictionary[Context, int] = field(default_factory=WeakKeyDictionary)

    def now_holds(self, contexts: list[Context]) -> None:
        """Note a save of these whole contexts. Any that it displaced are unsaved work again."""
        for context, saves in self.saved.items():
            if context.unsaved.saves == saves and context.changed_since(0):
                context.unsaved.mark_unsaved()
        for context in contexts:
            context.unsaved.mark_saved()
        self.saved = WeakKeyDictionary({context: context.unsaved.saves for context in contexts})

    def objection(
        self, load: Load | None, contexts: list[Context], ops: Collection[str] | None
    ) -> str | None:
        """Why these rules must not replace the file, of which `load` is what memory holds."""
        if self.is_unreadable:
            return f"this run failed to read it; mend it and load it again, {_ELSEWHERE}"
        if self.spared_because:
            return f"{self.spared_because}; save under another name"
        if load is None:
            lost = "loading it was taken back by undo, reset or Ctrl-C, so its rules would be lost"
            return f"{lost}; load it again, {_ELSEWHERE}" if self.was_loaded else None
        if load.is_faulty:
            return f"it has faulty statements; mend it and load it again, {_ELSEWHERE}"
        if missing := sorted(load.contents.keys() - {context.name for context in contexts}):
            return (
                f"it held rules of the context '{missing[0]}', which this save leaves out; "
                f"use save alone or save multi, {_ELSEWHERE}"
            )
        held = {op for names in load.contents.values() for op in names}
        if ops is not None and (missing := sorted(held - set(ops))):
            return (
                f"it held rules of the operator '{missing[0]}', which this save leaves out; "
                f"save everything, {_ELSEWHERE}"
            )
        return None

    def objection_to_other_data(self, load: Load | None) -> str | None:
        """Why something that cannot hold every rule must not replace the file."""
        if self.was_loaded:
            return "this run loaded it, and writing it anew could lose some of it; use another name"
        return self.objection(load, [], None)


def fingerprint_of(file: BinaryIO) -> int:
    """A hash of the whole file, which is left at its start. Dates and sizes can miss an edit."""
    from xxhash import xxh3_128

    digest = xxh3_128()
    file.seek(0)
    for piece in iter(partial(file.read, _PIECE_BYTES), b""):
        digest.update(piece)
    file.seek(0)
    return digest.intdigest()


def has_changed(path: Path, fingerprint: int | None) -> bool:
    """A file that is gone has no change to lose."""
    if fingerprint is not None and path.is_dir():
        return fingerprint_of(listing_of(path)) != fingerprint
    if fingerprint is None or not path.is_file():
        return False
    with path.open("rb") as file:
        return fingerprint_of(file) != fingerprint


def is_outdated(load: Load) -> bool:
    """Whether its file has changed, or any of its parts."""
    source = load.source
    if source.parts:
        return fingerprint_of(source.opened(source.path)) != load.fingerprint
    return has_changed(source.path, load.fingerprint)


def replace_file(
    path: Path, write: Callable[[BinaryIO], None], check: Callable[[], None]
) -> int | None:
    """Write a file that takes the place of `path` only if all goes well. Gives its fingerprint.

    No other save comes between `check` and the replacement.
    """
    old = None
    with suppress(FileNotFoundError):
        old = path.stat()
    if old and not holds_data(path):
        with _appending(path) as stream:
            write(stream)
        return None
    if old and not os.access(path, os.W_OK):
        raise PermissionError(errno.EACCES, "the file is read-only")
    target = Path(os.path.realpath(path))
    mode = stat.S_IMODE(old.st_mode) if old else 0o666
    with _temporary_beside(target) as temporary:
        with open(temporary, "x+b", opener=lambda name, flags: os.open(name, flags, mode)) as file:
            if old:
                _copy_ownership(temporary, old)
            write(file)
            file.flush()
            os.fsync(file.fileno())
            fingerprint = fingerprint_of(file)
        with _locked(target.parent):
            check()
            os.replace(temporary, target)
    return fingerprint


@contextmanager
def _temporary_beside(target: Path) -> Iterator[Path]:
    """A name for a file that is gone after the block."""
    temporary = target.with_name(f".{target.name[:40]}.{os.urandom(6).hex()}.tmp")
    with temporary_guard.get()(temporary):
        try:
            yield temporary
        finally:
            with suppress(OSError):
                temporary.unlink()


def holds_data(path: Path) -> bool:
    """Whether there is a file here to lose: not a device, a pipe or where our own output goes."""
    return path != STANDARD and path.is_file() and _own_stream(path) is None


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
        # Our own output may be closed, as by `head`, and the run goes on.
        if not own:
            raise OSError("the pipe's reader left before the end") from None


def _copy_ownership(path: Path, old: os.stat_result) -> None:
    if hasattr(os, "chown"):
        with suppress(PermissionError):
            os.chown(path, old.st_uid, old.st_gid)
    path.chmod(stat.S_IMODE(old.st_mode))


@contextmanager
def _locked(folder: Path) -> Iterator[None]:
    """Hold the folder's lock for a block, and then sync it. A lock file would be litter.

    Not every system can open, lock or sync a folder. The check is then made without the lock.
    """
    with ExitStack() as stack:
        descriptor = None
        with suppress(OSError):
            descriptor = os.open(folder, os.O_RDONLY)
            stack.callback(os.close, descriptor)
        if descriptor is not None and not _take_lock(descriptor):
            raise TimeoutError(
                errno.ETIMEDOUT, "another program keeps its folder locked; try again"
            )
        yield
        with suppress(OSError):
            if descriptor is not None:
                os.fsync(descriptor)


def _take_lock(descriptor: int) -> bool:
    """Says whether to go on."""
    import fcntl

    deadline = time.monotonic() + LOCK_PATIENCE
    while time.monotonic() < deadline:
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            time.sleep(_LOCK_TICK)
            continue
        except OSError:
            pass
        return True
    return False
