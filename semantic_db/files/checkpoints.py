"""All that is known, as a record: the files to load, and the rules that differ from theirs."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

from semantic_db.errors import FaultyFileError, SemanticDBError
from semantic_db.files.formats import FORMATS
from semantic_db.files.loads import Key, Load, Source, not_given_by, rule_in
from semantic_db.files.options import ReadOptions
from semantic_db.files.recovery_logs import Record
from semantic_db.files.reloading import Change, Manner, Reloading, extends, with_both
from semantic_db.files.safe_saves import is_outdated
from semantic_db.files.streams import explained
from semantic_db.files.workspace import Workspace
from semantic_db.store.context import (
    CONTEXT_LABEL,
    CONTEXT_PREFIX,
    PREVIOUS,
    Context,
    is_bookkeeping,
)
from semantic_db.store.excerpts import NO_RULES, Excerpt
from semantic_db.store.rule_text import SAVED, function_line, rule_line
from semantic_db.store.rules import Rule, StoredRule, Subject, is_same
from semantic_db.syntax import tree
from semantic_db.syntax.lines import Entry, numbered
from semantic_db.syntax.parser import parse
from semantic_db.values.kets import EMPTY, Value, first_label

# The names of a context and an operator.
_Pair = tuple[str, str]


def checkpoint(files: Workspace, loads: Iterable[Load]) -> Record:
    """Its size is that of the work which none of these files holds."""
    knowledge = files.machine.knowledge
    loads = _needed(loads)
    layers: dict[_Pair, list[Load]] = defaultdict(list)
    computed: dict[_Pair, list[Subject]] = defaultdict(list)
    for load in loads:
        for pair in _written_whole(load):
            layers[pair], computed[pair] = [], []
        for pair in load.taught:
            layers[pair].append(load)
        for passage in load.outline.passages if load.outline and not load.was_saved else ():
            for pair, written in (passage.written or {}).items():
                computed[pair] += written.singles
    typed = {key: x for load in loads for key, x in files.loads.typed_since(load).items()}
    ops, retyped = defaultdict(list), defaultdict(list)
    for name, op, subject in typed:
        retyped[name, op].append(subject)
    for name, op in layers:
        ops[name].append(op)
    contexts = []
    for name, context in knowledge.contexts.items():
        bases, tables = {}, {}
        for op, rules in (dict.fromkeys(ops[name], NO_RULES) | context.excerpts()).items():
            own, spared = layers[pair := (name, op)], computed[pair]
            # A line that forgot nothing left no trace, but would now forget a lower file's rule.
            doubted = retyped[pair] * (len(own) > 1)
            if _has_rows_to_compare(own, pair, rules):
                from semantic_db.files.checkpoint_tables import pack

                tables[op], own, rules = pack(own, context, op, rules, spared + retyped[pair])
            differing = not_given_by(own, pair, rules)
            for subject in (*differing, *_rewritten(own, pair), *spared, *doubted):
                if not is_bookkeeping(op, str(subject)):
                    bases[name, op, subject] = _expected(own, (name, op, subject))
        packed = {op: each for op, each in tables.items() if each}
        contexts.append(_described_context(context, bases, typed) | {"tables": packed})
    return {
        "loads": list(map(_described_load, loads)),
        "files": fingerprints(loads),
        "contexts": contexts,
        "current": knowledge.current.name,
    }


def record_of_loads(files: Workspace, loads: Iterable[Load]) -> Record | None:
    """What `restore` needs to make only these loads. None if there is no file to load."""
    if not (described := list(map(_described_load, _needed(loads)))):
        return None
    return {"loads": described, "files": {}, "contexts": [], "current": files.machine.context.name}


def restore(
    files: Workspace, record: Record, on_error: Callable[[SemanticDBError], None]
) -> list[Key]:
    """Learn it on top of what is known. A file that cannot be loaded stops nothing else.

    Gives the rules that had another change since, which the record's own has replaced.
    """
    knowledge, clashes = files.machine.knowledge, []
    is_blank = not knowledge.has_unsaved()
    for described in record["contexts"]:
        knowledge.enter(described["name"])
    wanted = set(knowledge.contexts)
    made: list[Load] = []
    for described in record["loads"]:
        try:
            with knowledge.transaction("", FaultyFileError):
                if new := _load(files, described, made):
                    made.append(new)
        except SemanticDBError as error:
            if not (described["is faulty"] and isinstance(error, FaultyFileError)):
                on_error(error)
    now = fingerprints(files.loads)
    is_as_it_was = is_blank and all(record["files"].get(x, -1) in (now[x], None) for x in now)
    for described in record["contexts"]:
        context = knowledge.contexts[described["name"]]
        context.note_previous(described["previous"])
        for op, subject, arrow, base, rule in _single_rules(context, described):
            key, theirs = (context.name, op, subject), context.rule(op, subject)
            if not is_as_it_was:
                if is_same(base, rule) and not arrow:
                    continue
                is_addition = arrow == "+=>" or (not arrow and extends(base, rule))
                merged = Change(base, rule, is_addition, bool(arrow)).applied_to(theirs)
                clashes += [key] * (merged is None)
                rule = rule if merged is None else merged
            if not is_same(rule, theirs):
                context.assign(op, subject, rule)
                if arrow:
                    files.loads.note_typed(key, arrow)
        # Several files may hold its rules between them, and none of them all.
        if described["is unsaved"]:
            context.unsaved.mark_unsaved()
    knowledge.enter(record["current"])
    # `undo` may have taken away a context that a file has.
    if record["contexts"] and knowledge.contexts.keys() - wanted:
        knowledge.keep_only(x for x in knowledge.contexts.values() if x.name in wanted)
    return clashes


def unload(files: Workspace, identity: str) -> None:
    """Take a file's rules out of memory."""
    for load in reversed(files.loads.of(identity)):
        Reloading(files.machine, files.loads, load, Manner.RELOAD, ())
        for name, _ in load.taught:
            files.machine.knowledge.contexts[name].unsaved.disregard()


def fingerprints(loads: Iterable[Load]) -> dict[str, int]:
    """By real path, with the files that they loaded in turn."""
    every = (x for load in loads for x in (load, *load.inner))
    return {x.source.identity: x.fingerprint for x in every if x.fingerprint is not None}


def described_value(value: Value) -> list[dict[str, float]]:
    return [dict(kets.items()) for kets in value]


def read_value(described: Any) -> Value:
    return tuple({label: float(weight) for label, weight in kets.items()} for kets in described)


def parsed(text: str) -> tree.Statement:
    head, *body = numbered("<recover>", text)
    return parse(Entry(head, tuple(body)))


def _needed(loads: Iterable[Load]) -> list[Load]:
    """The lowest first. Left out are downloads, nested loads, exports and older copies."""
    loads = sorted(loads, key=lambda each: -each.turn)
    nested = {each for load in loads for each in load.inner}
    needed: list[Load] = []
    saved: set[_Pair] = set()
    for load in loads:
        is_wanted = load.was_read or (load.named and not saved.issuperset(load.taught))
        if is_wanted and load.fingerprint is not None and load not in nested:
            needed.append(load)
            saved.update(_written_whole(load))
    return needed[::-1]


def _has_rows_to_compare(loads: list[Load], pair: _Pair, rules: Excerpt) -> bool:
    tables = [x[pair].table for load in loads for x in (load.replaced, load.taught) if pair in x]
    return tables != [rules.table] and any([rules.table, *tables])


def _rewritten(loads: list[Load], pair: _Pair) -> Iterator[Subject]:
    """What a load wrote over, or forgot. Like a computed rule, it may come out otherwise."""
    for at, load in enumerate(loads):
        yield from load.replaced.get(pair, NO_RULES).subjects()
        yield from (subject for subject, rule in load.taught[pair].singles.items() if not rule)
        for earlier in loads[:at]:
            yield from filter(earlier.taught[pair].get, load.taught[pair].subjects())


def _written_whole(load: Load) -> list[_Pair]:
    """A save writes all the rules of a name, unless it leaves another file's out."""
    return [pair for pair in load.taught if load.was_saved and pair not in load.replaced]


def _expected(loads: list[Load], key: Key) -> Rule:
    """What loading only these files should give, without anything typed between them."""
    rule: Rule = EMPTY
    for load in loads:
        taught, under = rule_in(load.taught, key), rule_in(load.replaced, key)
        if extends(under, taught):
            rule = with_both(under, taught, rule, is_counted=True) or taught
        elif taught or under:
            rule = taught
    return rule


def _described_context(context: Context, bases: dict[Key, Rule], typed: dict[Key, bool]) -> Record:
    """`bases` has the rules to spell out, each with what the files give for it."""

    def place(key: Key) -> tuple[int, int]:
        _, op, label = key
        if isinstance(label, str):
            return context.ordinal(label), context.time_of(op, label) or 0
        return -1, 0

    arrows, previous = {None: "", True: "+=>", False: "=>"}, context.get(PREVIOUS, CONTEXT_LABEL)
    return {
        "name": context.name,
        "is unsaved": context.unsaved.changes > 0,
        "previous": first_label(previous).removeprefix(CONTEXT_PREFIX)
        if isinstance(previous, tuple)
        else None,
        "rules": [
            (
                *key[1:],
                arrows[typed.get(key)],
                _described_rule(key, bases[key]),
                _described_rule(key, context.rule(*key[1:])),
            )
            for key in sorted(bases, key=place)
        ],
    }


def _single_rules(context: Context, record: Record) -> Iterator[tuple[str, Any, str, Rule, Rule]]:
    """Learn a context's packed tables, and give the rules that are left to learn one by one."""
    for op, described in record.get("tables", {}).items():
        from semantic_db.files.checkpoint_tables import unpack

        for subject, base, rule in unpack(context, op, described):
            yield op, subject, "", base, rule
    for op, subject, arrow, base, rule in record["rules"]:
        yield op, subject, arrow, _rule(base), _rule(rule)


def _described_rule(key: Key, rule: Rule) -> object:
    _, op, subject = key
    if not isinstance(rule, StoredRule):
        return described_value(rule)
    if isinstance(subject, str):
        text = rule_line(op, subject, rule, SAVED)
    else:
        text = function_line(op, subject, rule, SAVED)
    return {"text": text, "folder": rule.folder and str(rule.folder)}


def _rule(described: Any) -> Rule:
    if isinstance(described, list):
        return read_value(described)
    if not isinstance(statement := parsed(described["text"]), tree.Store):
        raise TypeError
    folder = described["folder"]
    return StoredRule.of(statement, statement.body, folder and Path(folder))


def _described_load(load: Load) -> Record:
    name, path, kind, options, parts = load.source
    return {
        "name": name,
        "path": path,
        "format": (kind.extension, kind.compression),
        "options": options._asdict(),
        "parts": parts,
        "context": load.start,
        "is chosen": load.chosen_at > 0,
        "is faulty": load.is_faulty,
        "replaces": _written_whole(load),
    }


def _load(files: Workspace, described: Record, earlier: Iterable[Load]) -> Load | None:
    """Gives the load that it made, unless the file is in memory as it is."""
    knowledge, (extension, compression) = files.machine.knowledge, described["format"]
    keywords = described["options"] | {"split": list(map(tuple, described["options"]["split"]))}
    kind = FORMATS[extension]._replace(compression=compression)
    options, parts = ReadOptions.of(**keywords), tuple(described.get("parts", ()))
    source = Source(described["name"], described["path"], kind, options, parts)
    known = files.loads.of(source.identity)
    with explained(f"cannot read {source.name}"):
        for load in known:
            is_alike = load.has_same_part(source)
            is_here = is_alike and (load.named or load.start == described["context"])
            if is_here and not is_outdated(load):
                return None
    unsaved = knowledge.unsaved()
    for name, op in described["replaces"]:
        for load in earlier:
            if (name, op) in load.taught and (context := knowledge.contexts.get(name)):
                context.exchange(op, load.taught[name, op], NO_RULES)
                if context not in unsaved:
                    context.unsaved.disregard()
    knowledge.enter(described["context"])
    files.load_source(source, described["is chosen"])
    return next((load for load in files.loads.of(source.identity) if load not in known), None)
