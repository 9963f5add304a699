"""What keeps a save from losing work: a record of each file, and atomic replacement."""

import errno
import os
import stat
import sys
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import BinaryIO
from weakref import WeakKeyDictionary

from semantic_db.errors import FaultyFileError
from semantic_db.store.context import Context
from semantic_db.store.knowledge import Knowledge

_TAKEN_BACK = "loading it was taken back, so its rules would be lost"


@dataclass
class FileRecord:
    # Why part of the file is not in memory.
    shortfall: str | None = None
    # The operators that it gave rules to, by context.
    contents: dict[str, set[str]] = field(default_factory=dict)
    was_loaded: bool = False
    is_prose: bool = False
    was_saved: bool = False
    # The contexts that this run last saved in it, each with its number of saves at the time.
    saved: WeakKeyDictionary[Context, int] = field(default_factory=WeakKeyDictionary)

    def now_holds(self, contexts: list[Context]) -> None:
        """Note a save of these whole contexts. Any that it displaced are unsaved work again."""
        for context, saves in self.saved.items():
            if context.saves == saves and context.changed_since(0):
                context.mark_unsaved()
        for context in contexts:
            context.mark_saved()
        self.saved = WeakKeyDictionary({context: context.saves for context in contexts})

    def objection(self, contexts: list[Context], ops: Collection[str] | None) -> str | None:
        """Why these rules must not replace the file."""
        if self.shortfall:
            remedy = (
                "load it again" if self.shortfall == _TAKEN_BACK else "mend it and load it again"
            )
            return f"{self.shortfall}; {remedy}, or save under another name"
        if self.is_prose:
            return "it is a text whose words this run counted; save under another name"
        if missing := sorted(self.contents.keys() - {context.name for context in contexts}):
            return (
                f"it held rules of the context '{missing[0]}', which this save leaves out; "
                "use save multi, or save under another name"
            )
        held = {op for names in self.contents.values() for op in names}
        if ops is not None and (missing := sorted(held - set(ops))):
            return (
                f"it held rules of the operator '{missing[0]}', which this save leaves out; "
                "save everything, or save under another name"
            )
        return None

    def objection_to_other_data(self) -> str | None:
        """Why something that cannot hold every rule must not replace the file."""
        if self.was_loaded:
            return "this run loaded it, and this format cannot hold every rule"
        return self.objection([], None)

    @contextmanager
    def loading(self, knowledge: Knowledge) -> Iterator[None]:
        """Note what the block learns, and whether it gets to the end of the file."""
        before = {
            context: (context.version, not context.unsaved_changes)
            for context in knowledge.contexts.values()
        }
        was_in_memory = self.was_loaded or self.was_saved
        earlier = self.shortfall if was_in_memory else None

        def take_back() -> None:
            is_lost = self.contents and not was_in_memory
            self.shortfall = self.shortfall or earlier or (_TAKEN_BACK if is_lost else None)

        knowledge.on_undo(id(self), take_back)
        self.was_loaded = True
        self.shortfall = "this run failed to read it"
        try:
            yield
            self.shortfall = None
        except FaultyFileError:
            self.shortfall = "it has faulty statements, which would be lost"
            raise
        finally:
            for context in knowledge.contexts.values():
                version, was_saved = before.get(context, (0, True))
                if ops := context.changed_since(version):
                    self.contents.setdefault(context.name, set()).update(ops)
                # What came from a file is not unsaved work.
                if was_saved:
                    context.disregard_changes()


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
