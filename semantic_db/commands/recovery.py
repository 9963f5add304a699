"""Keeping a log of unsaved work, and bringing back that of a console which has ended.

The log starts with a checkpoint, and has a record for each step that `undo` could take back after
it. It starts afresh whenever those would no longer lead to what is in memory.
"""

import json
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from semantic_db.commands.replay import Circumstances, Replay, Work, real_folder, was_replaced
from semantic_db.commands.session import Session
from semantic_db.errors import FileError, SemanticDBError
from semantic_db.files.checkpoints import checkpoint, described_value, read_value, unload
from semantic_db.files.loads import Load
from semantic_db.files.recovery_logs import Log, Record, encoded, prune, set_aside
from semantic_db.files.reloading import heads
from semantic_db.text.messages import counted, listed
from semantic_db.text.terminal import on_one_line
from semantic_db.values.kets import EMPTY

# A larger default ket is logged only with the changes that use it.
_MOST_DEFAULT_KETS = 1_000
# What reading a record that is not ours can raise.
_DAMAGE = (AttributeError, LookupError, TypeError, ValueError, RecursionError)

# Gives the record of a new step, if it can have one, from the loads that it made.
_Describe = Callable[[set[Load]], Record | None]


def offer() -> str | None:
    """Prune the logs, and say what is left to recover."""
    if not (logs := prune()):
        return None
    (modified, file), *earlier = logs
    when = time.strftime("%Y-%m-%d %H:%M", time.localtime(modified))
    what = f"unsaved work{f' on {file}' * bool(file)} from {when}"
    more = f", and from {counted(len(earlier), 'earlier run')}" * bool(earlier)
    return on_one_line(f"there is {what}{more}; type recover to bring it back")


class Recovery:
    """The log is a file only while some context is unsaved, so nothing needs doing at the end."""

    def __init__(self, session: Session, on_failure: Callable[[OSError], None]) -> None:
        self._session, self._knowledge = session, session.machine.knowledge
        self._on_failure, self._is_failing = on_failure, False
        self._log = Log()
        self._lines: list[bytes] = []
        # So many lines are as they were last written.
        self._unchanged = 0
        # The line at which each step since the checkpoint starts.
        self._step_starts: list[int] = []
        # What the lines lead to, and the paths of the files that they load.
        self._steps = self._knowledge.steps
        self._loads: set[Load] = set()
        self._last_setting: Record | None = None
        self._files: set[str] = set()
        # Whether the last line is for a save that is under way.
        self._is_saving = False
        # The logs that were recovered, each with the number of steps before that, for `undo`.
        self._recovered: list[tuple[int, list[Record]]] = []
        session.files.saver.before_save = self._prepare_for_save
        self._start_afresh()

    @contextmanager
    def logging(self, work: Work) -> Iterator[None]:
        """Log what a block does."""
        circumstances, has_failed = Circumstances(self._session, work), False
        try:
            yield
        except SemanticDBError:
            has_failed = True
            raise
        finally:
            self._settle(lambda loads: circumstances.record(loads, has_failed))

    def recover(self, name: str | None) -> None:
        """As one step for `undo`. The recovered log becomes this console's own."""
        output = self._session.output
        if (log := Log.claim(name)) is None:
            if name is not None:
                raise FileError(f"there is no unsaved work called {name}")
            if failed := set_aside():
                output.note(f"only work that failed is left; to try again: recover {failed[0]}")
            else:
                output.note("there is no unsaved work to recover")
            return
        replay, again = Replay(self._session), f"type recover {log.name} to try again"
        steps, chosen = self._knowledge.steps, self._session.files.loads.chosen()
        try:
            records, setting = self._new_work(logged := log.records())
            redone = self._knowledge.transact(
                "recover", lambda: self._redo(replay, records, setting)
            )
        except (FileError, OSError, *_DAMAGE) as failure:
            log.set_aside()
            cause = failure if isinstance(failure, FileError | OSError) else "it is damaged"
            raise FileError(f"cannot recover {log.path}: {cause}; it is kept, so {again}") from None
        except BaseException:
            log.close()
            raise
        own = self._log
        if replay.failures:
            log.set_aside()
        else:
            # One rename then puts the work in our log and takes it out of the other.
            self._log = log
            self._recovered.append((steps, logged))
        self._add_step(redone)
        self._write()
        if own is not self._log and not self._is_failing:
            own.remove()
        if replay.failures:
            remedy = f"once the cause is mended, undo and {again}"
            raise FileError(f"the rest was recovered, and the log is kept; {remedy}")
        unsaved = [each.name for each in self._knowledge.unsaved()]
        where = f"unsaved work in {listed(unsaved)}" if unsaved else "only work that files hold"
        now = self._session.files.loads.chosen()
        if now and (not chosen or now.source.identity != chosen.source.identity):
            where += f"; save alone now means {now.source.identity}"
        output.note(on_one_line(f"recovered {where}"))
        if clashes := list(dict.fromkeys(replay.clashes)):
            what = f"{counted(len(clashes), 'rule')} that had changed since: {heads(clashes)}"
            output.warning(f"this replaced {what}; undo takes it all back")

    # Reading another console's log.

    def _new_work(self, records: list[Record]) -> tuple[list[Record], Record]:
        """The records to run, and the last setting."""
        last = records[-1]
        if "if replaced" in last:
            records = [last] if was_replaced(*last["if replaced"]) else records[:-1]
        setting: Record = next(
            (each["setting"] for each in reversed(records) if "setting" in each), {}
        )
        work = [_without(x, "setting", "if replaced") for x in records]
        own = [_without(json.loads(line), "setting") for line in self._lines]
        work, own, done = list(filter(None, work)), list(filter(None, own)), 0
        # The same command line, given again, has done its part of the work already.
        for theirs, ours in zip(work, own, strict=False):
            is_same = _without(theirs, "random", "clock") == _without(ours, "random", "clock")
            if not is_same or theirs.get("source") == "<console>":
                break
            done += 1
        return work[done:], setting

    def _redo(self, replay: Replay, records: list[Record], setting: Record) -> list[Record]:
        session = self._session
        self._unload_copies(records, setting.get("saved", ()))
        own = {load.source.identity for load in session.files.loads if load.chosen_at}
        redone = list(map(replay.run, records))
        if setting:
            self._knowledge.enter(setting["context"])
            session.default_ket = read_value(setting["default ket"]) or session.default_ket
            self._choose(setting["file"], own)
            for path in setting.get("unloaded", ()):
                session.files.note_unloaded(path)
            session.may_load_files &= setting["may load files"]
            if setting["folder"] not in (None, real_folder(session)):
                session.files.folder = Path(setting["folder"])
                session.output.note(on_one_line(f"file names now start from {setting['folder']}"))
        return redone

    def _choose(self, path: str | None, own: set[str]) -> None:
        """`save` alone means the other console's file, or else one of our own, or else none."""
        loads = self._session.files.loads
        if path and (meant := loads.of(path)):
            loads.choose(max(meant, key=lambda each: each.chosen_at))
        else:
            for load in [x for x in loads if x.chosen_at and x.source.identity not in own]:
                loads.choose(load, False)

    def _unload_copies(self, records: list[Record], saved: list[str]) -> None:
        """A file that the other console wrote holds work that its log is about to do again."""
        files = self._session.files
        start = [load["path"] for record in records[:1] for load in record.get("loads", ())[:1]]
        for path in saved if records else ():
            if path not in start and files.loads.of(path):
                if self._knowledge.has_unsaved():
                    raise FileError(f"{path} holds part of it; save your work here, and reset")
                unload(files, path)

    # Keeping our own.

    def _settle(self, describe: _Describe) -> None:
        try:
            self._follow(describe)
            self._write()
        except KeyboardInterrupt:
            self._start_afresh()
            self._write()
            raise

    def _follow(self, describe: _Describe) -> None:
        loads, steps = set(self._session.files.loads), self._knowledge.steps - self._steps
        made, gone = loads - self._loads, self._loads - loads
        if self._is_saving:
            self._cut(len(self._lines) - 1)
            self._is_saving = False
        while self._recovered and self._recovered[-1][0] >= self._knowledge.steps and steps < 0:
            self._offer_again(self._recovered.pop()[1])
        paths = {load.source.identity for load in made}
        if steps < 0 and -steps <= len(self._step_starts):
            self._cut(self._step_starts[steps])
            del self._step_starts[steps:]
            self._steps, self._loads = self._knowledge.steps, loads
        # A save ends the log if it replaced a file that the log needs, or wrote whole contexts.
        elif steps == 0 and not paths & self._files and not any(load.named for load in made):
            self._loads = loads
        # What a second load of a file does depends on the first, which a replay need not repeat.
        elif steps == 1 and not gone and (record := describe(made)):
            self._add_step([record])
        else:
            self._start_afresh()

    def _offer_again(self, records: list[Record]) -> None:
        """Undoing a recovery must not destroy the work."""
        log = Log()
        try:
            log.write(list(map(encoded, records)), 0)
        except OSError as failure:
            self._on_failure(failure)
        log.close()

    def _prepare_for_save(self, old: Load, saved: Callable[[], Load]) -> None:
        """A kill just after the rename would leave a log that does the saved work again."""
        if (identity := old.source.identity) in self._files:
            files = self._session.files
            others = [x for x in files.repeatable_loads() if x.source.identity != identity]
            record = checkpoint(files, [*others, saved()]) | {"setting": self._setting()}
            record["files"][identity] = None
            record["if replaced"] = identity, old.fingerprint
            self._is_saving = True
            self._lines.append(encoded(record))
            self._flush()

    def _start_afresh(self) -> None:
        files = self._session.files
        self._cut(0)
        self._files, self._is_saving = set(), False
        self._add_step([checkpoint(files, files.repeatable_loads())])
        self._step_starts.clear()

    def _add_step(self, records: list[Record]) -> None:
        if self._knowledge.steps != self._steps:
            self._step_starts.append(len(self._lines))
        self._last_setting = self._setting()
        *earlier, last = records or [{}]
        self._lines += map(encoded, [*earlier, last | {"setting": self._last_setting}])
        self._files.update(path for record in records for path in record.get("files", ()))
        self._steps, self._loads = self._knowledge.steps, set(self._session.files.loads)

    def _cut(self, length: int) -> None:
        del self._lines[length:]
        self._unchanged, self._last_setting = min(self._unchanged, length), None

    def _setting(self) -> Record:
        session = self._session
        is_small = sum(map(len, session.default_ket)) <= _MOST_DEFAULT_KETS
        chosen = session.files.loads.chosen()
        return {
            "file": chosen and chosen.source.identity,
            "saved": session.files.saved(),
            "unloaded": session.files.unloaded(),
            "context": self._knowledge.current.name,
            "folder": None if session.files.folder == Path() else real_folder(session),
            "default ket": described_value(session.default_ket if is_small else EMPTY),
            "may load files": session.may_load_files,
        }

    def _write(self) -> None:
        self._flush()
        if (setting := self._setting()) != self._last_setting:
            self._lines.append(encoded({"setting": setting}))
            self._last_setting = setting
            self._flush()

    def _flush(self) -> None:
        if not self._knowledge.unsaved():
            self._log.remove()
        elif not self._is_failing:
            try:
                self._log.write(self._lines, self._unchanged)
            except OSError as failure:
                self._is_failing = True
                self._on_failure(failure)
        self._unchanged = len(self._lines)


def _without(record: Record, *keys: str) -> Record:
    return {key: value for key, value in record.items() if key not in keys}
