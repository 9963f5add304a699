"""The files that hold a console's unsaved work: JSON Lines, locked for as long as it runs."""

import json
import os
import sys
import time
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from itertools import accumulate
from pathlib import Path
from typing import Any, BinaryIO

from platformdirs import user_state_path

from semantic_db.errors import FileError
from semantic_db.limits import RECOVERY_LOG_DAYS, RECOVERY_LOGS

Record = dict[str, Any]

_HEADER = b'{"recovery log": 1}\n'
# A log that is offered, one whose recovery failed, and one that is being written anew.
_OFFERED, _SET_ASIDE, _UNFINISHED = ".jsonl", ".failed", ".tmp"


def state_folder() -> Path:
    try:
        return user_state_path("semantic-db", appauthor=False)
    except RuntimeError as failure:
        raise OSError(str(failure)) from None


def private(path: str, flags: int) -> int:
    """An `opener` for a file that only its owner may read."""
    return os.open(path, flags, 0o600)


def encoded(record: Record) -> bytes:
    return json.dumps(record, separators=(",", ":")).encode() + b"\n"


class Log:
    """A file that this process has locked. It need not exist yet."""

    def __init__(self, path: Path | None = None, file: BinaryIO | None = None) -> None:
        self.path, self._file = path, file
        # Where the header and each line end, if this process wrote them.
        self._ends: list[int] = []

    @classmethod
    def claim(cls, name: str | None) -> "Log | None":
        """The named log, or else the newest, of a console that has ended."""
        if name is None:
            return next(_abandoned(_OFFERED), None)
        return next((x for x in _abandoned(_OFFERED, _SET_ASIDE) if x.name == name), None)

    @property
    def name(self) -> str:
        return self.path.stem if self.path else ""

    def records(self) -> list[Record]:
        assert self._file
        if self._file.readline() != _HEADER:
            raise FileError("it is damaged, or from another version of sdb")
        # A last line with no end was cut off by a kill, before its statement was answered.
        return [json.loads(line) for line in self._file if line.endswith(b"\n")]

    def subject(self) -> str | None:
        """The file that a bare `save` meant at the end."""
        assert self._file
        with suppress(OSError, ValueError, LookupError, TypeError):
            whole = (line for line in self._file if line.endswith(b"\n"))
            return str(json.loads(deque(whole, 1)[0])["setting"]["file"] or "") or None
        return None

    def write(self, lines: list[bytes], unchanged: int) -> None:
        """Make the file hold these lines, of which the first so many are as at the last call.

        A kill at any moment leaves the old lines or the new, and perhaps part of a last one.
        """
        added, removed = len(lines) - unchanged, len(self._ends) - 1 - unchanged
        if not (unchanged and self._ends) or added > 1 or (added and removed) or self._is_deleted():
            self._replace(lines)
            return
        assert self._file
        del self._ends[unchanged + 1 :]
        if removed:
            self._file.truncate(self._ends[-1])
        elif added:
            self._file.seek(self._ends[-1])
            self._file.write(lines[-1])
            self._file.flush()
            self._ends.append(self._file.tell())

    def set_aside(self) -> None:
        assert self.path
        with suppress(OSError):
            self.path = self.path.replace(self.path.with_suffix(_SET_ASIDE))
        self.close()

    def remove(self) -> None:
        if self.path and self._file:
            with suppress(OSError):
                self.path.unlink()
        self.close()
        self.path = None

    def close(self) -> None:
        file, self._file, self._ends = self._file, None, []
        if file:
            with suppress(OSError):
                file.close()

    def _is_deleted(self) -> bool:
        return not (self._file and os.fstat(self._file.fileno()).st_nlink)

    def _replace(self, lines: list[bytes]) -> None:
        folder = _folder()
        for each in (folder.parent, folder):
            each.mkdir(mode=0o700, parents=True, exist_ok=True)
        folder.chmod(0o700)
        new = folder / f"{time.strftime('%Y%m%d-%H%M%S')}-{os.urandom(4).hex()}{_UNFINISHED}"
        file = open(new, "xb", opener=private)  # noqa: SIM115
        try:
            _lock(file)
            file.writelines([_HEADER, *lines])
            file.flush()
            path = new.replace((self.path or new).with_suffix(_OFFERED))
        except BaseException:
            Log(new, file).remove()
            raise
        if self.path == path:
            self.close()
        else:
            self.remove()
        self.path, self._file = path, file
        self._ends = list(accumulate(map(len, lines), initial=len(_HEADER)))


def prune() -> list[tuple[float, str | None]]:
    """Delete the logs that are past keeping.

    Gives the time of each that is on offer, newest first, and the file that it was about.
    """
    offered: list[tuple[float, str | None]] = []
    oldest = time.time() - RECOVERY_LOG_DAYS * 86_400
    for count, log in enumerate(_abandoned(_OFFERED, _SET_ASIDE, _UNFINISHED)):
        assert log.path
        if (modified := _modified(log.path)) < oldest or count >= RECOVERY_LOGS:
            log.remove()
        elif log.path.suffix == _OFFERED:
            offered.append((modified, None if offered else log.subject()))
    return offered


def set_aside() -> list[str]:
    """The names of the logs whose recovery failed, newest first."""
    return [log.name for log in _abandoned(_SET_ASIDE)]


def _folder() -> Path:
    return state_folder() / "unsaved"


def _abandoned(*suffixes: str) -> Iterator[Log]:
    """The logs that no process holds, newest first. Each is locked until the next is asked for."""
    paths = []
    with suppress(OSError):
        paths = [path for path in _folder().iterdir() if path.suffix in suffixes]
    for path in sorted(paths, key=_modified, reverse=True):
        try:
            log = Log(path, file := path.open("rb"))
        except OSError:
            continue
        with suppress(OSError):
            _lock(file)
            # Its console may have put a new file in its place, and then let go of this one.
            if os.path.samestat(os.fstat(file.fileno()), path.stat()):
                yield log
        log.close()


def _modified(path: Path) -> float:
    with suppress(OSError):
        return path.stat().st_mtime
    return 0.0


def _lock(file: BinaryIO) -> None:
    """The system lets go of it when the process ends, however that happens."""
    if sys.platform == "win32":
        raise OSError("this system cannot lock a recovery log")
    import fcntl

    fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
