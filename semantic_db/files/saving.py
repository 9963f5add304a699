"""Saving: whether a file may be replaced, and whether it is edited, updated or written whole."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import BinaryIO, cast

from semantic_db import progress
from semantic_db.errors import FileError
from semantic_db.evaluator.machine import Machine
from semantic_db.files.formats import Updating, Writing
from semantic_db.files.line_limit import LoadableLines
from semantic_db.files.loads import Key, Load, Loads, Source, contents_of, given_by
from semantic_db.files.options import ReadOptions
from semantic_db.files.safe_saves import (
    FileRecord,
    fingerprint_of,
    has_changed,
    holds_data,
    replace_file,
)
from semantic_db.files.streams import (
    STANDARD,
    compressing,
    decompressed,
    explained,
    standard_output,
)
from semantic_db.files.sw_outline import Outline
from semantic_db.store.context import Context, require_rules
from semantic_db.store.excerpts import NO_RULES, Excerpt, Excerpts
from semantic_db.store.knowledge import Knowledge
from semantic_db.store.rules import Rule, is_same
from semantic_db.text.messages import listed
from semantic_db.text.terminal import on_one_line

# Given an open file and its extension.
Write = Callable[[BinaryIO, str], None]

_PLAIN = ReadOptions()


class Saver:
    def __init__(
        self,
        machine: Machine,
        loads: Loads,
        records: defaultdict[str, FileRecord],
        loaded_alone: Callable[[Load, Iterable[bytes | memoryview]], Knowledge],
    ) -> None:
        self.machine, self.loads, self._records = machine, loads, records
        self._loaded_alone = loaded_alone
        # After an error that nobody was there to see, memory may lack what a file holds.
        self.is_wary = False
        # Told of a save over a file in memory: its load, and a way to get the one to come.
        self.before_save: Callable[[Load, Callable[[], Load]], None] | None = None

    def save(
        self,
        source: Source,
        path: Path,
        contexts: list[Context],
        ops: Collection[str] | None,
        is_bare: bool,
    ) -> None:
        """`is_bare` is for a save that named no file."""
        if ops is not None and not ops:
            raise FileError("name the operators to save, as in save[wikivec] out.sw")
        known = {op for context in contexts for op in context.names()}
        require_rules(ops or (), known, ", so nothing was saved", FileError)
        chosen, write = None if ops is None else frozenset(ops), source.kind.writer()

        def write_rules(file: BinaryIO, extension: str) -> None:
            write(Writing(contexts, chosen, file, extension, self.machine.output))

        with explained(f"cannot save {source.name}"):
            if source.kind.is_database and path == STANDARD:
                raise FileError("an SQLite database cannot go to a pipe; name a file")
            if source.kind.is_database:
                is_saved = self._update(source, path, contexts, chosen)
            elif path == STANDARD or not source.kind.holds_everything:
                is_saved = self.export(source, path, write_rules)
            else:
                is_saved = self._keep(source, path, write_rules, contexts, chosen, is_bare)
        if is_saved and source.kind.adds_up and holds_data(path):
            self._note_table(source, contexts, chosen)
        if is_saved:
            self._note_left_out(contexts)

    def export(self, source: Source, path: Path, work: Write) -> bool:
        """Write what is not all of the knowledge. Says whether it was written."""
        if path == STANDARD:
            with standard_output(source.kind.is_text and not source.kind.compression) as file:
                _write(source, work, file)
            return True
        record, load = self._records[source.identity], self._load_of(source)
        if not self._may_replace(source, path, record.objection_to_other_data(load), None):
            return False
        self._replace(source, path, work, None)
        self._note_save(source, path, [])
        return True

    def _update(
        self, source: Source, path: Path, contexts: list[Context], ops: frozenset[str] | None
    ) -> bool:
        record, load = self._records[source.identity], self._load_of(source)
        if not self._may_replace(source, path, record.objection_to_other_data(load), None):
            return False
        updating = Updating(
            contexts, ops, source.name, path, self.machine.output, record.fingerprint
        )
        with progress.task(f"saving {source.name}"):
            record.fingerprint = source.kind.updater()(updating)
        self._note_save(source, path, [])
        return True

    def _keep(
        self,
        source: Source,
        path: Path,
        work: Write,
        contexts: list[Context],
        ops: Collection[str] | None,
        is_bare: bool,
    ) -> bool:
        """Save rules in a format that holds them all. A text that was loaded is edited."""
        record, old = self._records[source.identity], self._load_of(source)
        is_edit = bool(old and old.outline and old.source.kind == source.kind and holds_data(path))
        objection = record.objection(old, contexts, ops)
        others = self._other_files(old, contexts, ops) if old and old.was_read else []
        if not self._may_replace(source, path, objection, old, is_bare or (is_edit and not others)):
            return False
        apart = others if is_bare and is_edit else []
        if old and self.before_save:
            self.before_save(old, partial(self._as_saved, source, old, old.outline, contexts, ops))
        outline = None
        written: dict[Key, Rule] = {}
        if old and is_edit:
            source = source._replace(options=old.source.options)
            outline, written = self._edit(source, path, old, contexts, ops, apart)
        else:
            self._replace(source._replace(options=_PLAIN), path, work, old)
        if holds_data(path):
            new = self._as_saved(source, old, outline, contexts, ops)
            self.loads.note_save(old, _apart_from(apart, old, new, written) if old else new)
        self._note_save(source, path, contexts if ops is None else [])
        if names := ", ".join(dict.fromkeys(each.source.name for each in others)):
            stay = f"the rules of {names} stay there; to copy them too, name the file to save"
            merged = f"{source.name} now holds the rules of {names} too, so load it alone"
            self.machine.output.note(on_one_line(stay if apart else merged))
        return True

    def _other_files(
        self, load: Load, contexts: list[Context], ops: Collection[str] | None
    ) -> list[Load]:
        """The other files of rules that were read, if they have any of those being saved."""
        return [
            each
            for each in self.loads.outermost()
            if each.source.kind.holds_everything and each.source.identity != load.source.identity
            if load not in each.inner
            and any(not ops or op in ops for x in contexts for op in each.contents.get(x.name, ()))
        ]

    def _edit(
        self,
        source: Source,
        path: Path,
        load: Load,
        contexts: list[Context],
        ops: Collection[str] | None,
        apart: list[Load],
    ) -> tuple[Outline, dict[Key, Rule]]:
        """Gives the new outline, and the rules that had changed."""
        from semantic_db.files.sw_editor import Editor

        with path.open("rb") as file:
            if fingerprint_of(file) != load.fingerprint:
                raise self._refusal_of_changed(source, load)
            with decompressed(source.name, file, source.kind.compression) as content:
                data = content.read()
        editor = Editor(data, load, apart, contexts, ops, self.loads.typed_since(load))
        # No line is needed for a rule that the file's own lines will compute as it is now.
        if needless := editor.recomputed():
            fresh = self._loaded_alone(load, editor.edited(needless)[0] or [data]).contexts
            needless = {
                key
                for key in needless
                if key[0] in fresh and is_same(fresh[key[0]].rule(*key[1:]), editor.rules[key])
            }
        pieces, outline = editor.edited(needless)
        if pieces is not None:
            self._replace(source, path, lambda file, _: file.writelines(pieces), load)
        return outline, {x: rule for x, rule in editor.rules.items() if x not in editor.unchanged}

    def _as_saved(
        self,
        source: Source,
        old: Load | None,
        outline: Outline | None,
        contexts: list[Context],
        ops: Collection[str] | None,
    ) -> Load:
        knowledge = self.machine.knowledge
        taught = {(x.name, op): rules for x in contexts for op, rules in x.excerpts(ops).items()}
        named = tuple(context.name for context in contexts if ops is None)
        fingerprint, now = self._records[source.identity].fingerprint, knowledge.tick()
        start, contents = knowledge.current.name, contents_of(taught)
        new = Load(source, fingerprint, start, named, taught, contents, now, now, was_saved=True)
        # A bare `save` would fill a file of some operators with all the others.
        new = replace(new, chosen_at=now if ops is None else old.chosen_at if old else 0)
        if not (old and outline):
            return replace(new, was_read=bool(old and old.was_read))
        switches = (x.switches_to for x in outline.passages if x.switches_to is not None)
        return replace(
            new,
            start=old.start,
            named=tuple(dict.fromkeys([*old.named, *switches])),
            # An operator that has lost its rules may still have lines.
            taught=dict.fromkeys(old.taught, NO_RULES) | taught,
            outline=outline,
            nested={identity: ((), made) for identity, (_, made) in old.nested.items()},
        )

    def _note_table(
        self, source: Source, contexts: list[Context], ops: Collection[str] | None
    ) -> None:
        """Loading a table that was just saved must not add its facts to themselves."""
        for context in [each for each in contexts if each.changed_since(0)][:1]:
            tables = context.tables(x for x in context.operators() if x and (not ops or x in ops))
            taught = {(context.name, op): Excerpt({}, rows or None) for op, rows in tables.items()}
            fingerprint, now = (
                self._records[source.identity].fingerprint,
                self.machine.knowledge.tick(),
            )
            new = Load(source, fingerprint, context.name, (), taught, {}, now, now)
            self.loads.note_save(
                self._load_of(source), replace(new, was_read=False, was_saved=True)
            )

    def _load_of(self, source: Source) -> Load | None:
        """The latest, or else the latest that went into this context."""
        loads, current = self.loads.of(source.identity), self.machine.context.name
        return max(loads, key=lambda x: (current in x.contents, x.turn), default=None)

    def _may_replace(
        self,
        source: Source,
        path: Path,
        objection: str | None,
        load: Load | None,
        is_sure: bool = False,
    ) -> bool:
        if not holds_data(path):
            return True
        record, output = self._records[source.identity], self.machine.output
        is_known = load if source.kind.holds_everything else record.was_saved
        if not objection and self.is_wary and not is_known:
            objection = (
                "this run has not read it, and has had an error, so memory may lack what it holds; "
                "mend the error, or save under a new name"
            )
        if objection:
            raise FileError(f"will not replace {source.name}: {objection}")
        replaced = source.name
        if source.kind.is_database:
            # Its writer looks for changes, and only in its own tables.
            replaced = f"any {source.kind.holds} in {replaced}"
        else:
            self._check(source, path, load)
        if is_sure or record.was_saved or output.confirm(f"Replace {replaced}?"):
            return True
        output.note("nothing was saved")
        return False

    def check_unchanged(self, source: Source, path: Path) -> None:
        if not source.kind.is_database:
            self._check(source, path, self._load_of(source))

    def _check(self, source: Source, path: Path, load: Load | None) -> None:
        if has_changed(path, (load or self._records[source.identity]).fingerprint):
            raise self._refusal_of_changed(source, load)

    def _refusal_of_changed(self, source: Source, load: Load | None) -> FileError:
        remedy, record = "delete it first", self._records[source.identity]
        if load and record.fingerprint != load.fingerprint and record.was_saved:
            remedy = "this run has saved other rules in it; reload to take those in, and then save"
        elif source.kind.holds_everything:
            command = "reload" if load in self.loads.reloadable() else "load it"
            remedy = f"{command} to take in those changes beside yours, and then save"
        return FileError(
            f"will not replace {source.name}: it has changed since this run last read or wrote it; "
            f"{remedy}, or save under another name"
        )

    def _replace(self, source: Source, path: Path, work: Write, load: Load | None) -> None:
        write = partial(_write, source, work)
        fingerprint = replace_file(path, write, lambda: self._check(source, path, load))
        record = self._records[source.identity]
        record.fingerprint, record.encoding = fingerprint, source.options.encoding

    def _note_save(self, source: Source, path: Path, whole: list[Context]) -> None:
        """`whole` lists the contexts that the file holds all of."""
        record = self._records[source.identity]
        record.was_saved, record.is_unreadable = True, False
        if holds_data(path):
            record.now_holds(whole)
            self.machine.knowledge.note_save()

    def _note_left_out(self, saved: list[Context]) -> None:
        others = [x for x in self.machine.knowledge.contexts.values() if x not in saved]
        unsaved = [x.name for x in others if x.unsaved.changes]
        kept = [x.name for x in others if not x.unsaved.changes and x.changed_since(0)]
        causes = [f"there are unsaved rules in {listed(unsaved)}"] * bool(unsaved)
        causes += [f"this leaves out the rules in {listed(kept)}"] * bool(kept)
        if causes:
            self.machine.output.note(f"{', and '.join(causes)}; save multi writes every context")


def _write(source: Source, work: Write, file: BinaryIO) -> None:
    name, kind = source.name, source.kind
    with compressing(name, file, kind.compression) as content, progress.task(f"saving {name}"):
        lines = cast(BinaryIO, LoadableLines(name, content))
        work(lines if kind.holds_statements else content, kind.extension)


def _apart_from(others: list[Load], old: Load, new: Load, changed: dict[Key, Rule]) -> Load:
    """The record of a save that left these files' rules out."""
    if not others:
        return new
    shared = {pair for each in others for pair in each.taught}
    taught = {pair: rules for pair, rules in new.taught.items() if pair not in shared}
    replaced: Excerpts = {}
    for own, earlier in ((taught, old.taught), (replaced, old.replaced)):
        for pair in shared:
            rules = earlier.get(pair, NO_RULES)
            own[pair] = Excerpt(dict(rules.singles), rules.table)
    for key, rule in changed.items():
        if key[:2] in shared:
            taught[key[:2]].singles[key[2]] = rule
            beneath = [each for each in others if each.turn < old.turn]
            replaced[key[:2]].singles[key[2]] = given_by(beneath, key)
    return replace(new, taught=taught, replaced=replaced, contents=contents_of(taught))
