"""Loading a file again: what it taught is taken back, and what changed since is put on top."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from enum import Enum, auto
from operator import itemgetter
from typing import NamedTuple

from semantic_db.evaluator.machine import Machine
from semantic_db.files.loads import Key, Load, Loads
from semantic_db.store.context import is_bookkeeping
from semantic_db.store.excerpts import NO_RULES, Subjects
from semantic_db.store.knowledge import FIRST_CONTEXT
from semantic_db.store.rules import Rule, StoredRule, Subject, is_same
from semantic_db.text.messages import counted
from semantic_db.text.terminal import on_one_line
from semantic_db.values.kets import EMPTY, Kets, Value, finite, sequence
from semantic_db.values.labels import escape
from semantic_db.values.numbers import net

_RULES_NAMED = 3


class Manner(Enum):
    """How a file was asked for again, which decides what it may overwrite."""

    # Nothing that has changed since.
    RELOAD = auto()
    # The values that later files gave its rules.
    LOAD = auto()
    # Also what programs have done to them, since they use `load-file` to start afresh.
    LOAD_FILE = auto()
    # Anything. It was only saved, and is loaded to go back to that.
    REVERT = auto()


class _Change(NamedTuple):
    """What has become of a rule since the file was read."""

    base: Rule
    value: Rule
    is_typed: bool
    is_addition: bool
    # The later file that gave it this value, if one did.
    overlay: Load | None

    def outlasts(self, manner: Manner) -> bool:
        if manner is Manner.REVERT:
            return False
        if self.is_typed or manner is Manner.RELOAD:
            return True
        return self.is_addition if self.overlay else manner is Manner.LOAD


class Reloading:
    """Making one takes the old load back. Call `finish` once the file has been read again."""

    def __init__(
        self, machine: Machine, loads: Loads, old: Load, manner: Manner, lifted: Sequence[Load] = ()
    ) -> None:
        """`lifted` are later loads that were taken back first, with the changes to their rules."""
        self._lifted = lifted
        self._machine, self._loads, self._old, self._manner = machine, loads, old, manner
        self._contexts = machine.knowledge.contexts
        self._typed = loads.typed_since(old)
        # A file that it loaded may have been loaded or saved by itself since.
        newer = [x for own, (_, made) in old.nested.items() for x in loads.of(own) if x not in made]
        group = [*sorted(newer, key=lambda each: -each.since), old]
        self._later = [x for x in loads if x.turn > old.turn and not (x.was_saved or x in group)]
        self._changes: dict[Key, _Change] = {}
        for at, load in enumerate(group):
            for key, base, value in self._changed_since(load):
                if not any(each.taught.get(key[:2], NO_RULES).get(key[2]) for each in group[:at]):
                    self._changes.setdefault(key, self._change(key, base, value))
        for load in group:
            self._take_back(load)
        for identity, (earlier, _) in old.nested.items():
            loads.set(identity, earlier)
        for (context, op, subject), change in self._changes.items():
            if not change.outlasts(manner):
                self._contexts[context].assign(op, subject, change.value)

    def finish(self, new: Load) -> None:
        kept = {key: x for key, x in self._changes.items() if x.outlasts(self._manner)}
        # Facts only add, so they overwrite nothing.
        kept |= () if new.lessons else self._overwritten(new)
        is_explained = self._manner is Manner.LOAD and self._machine.output.interactive
        conflicts = []
        for key, change in kept.items():
            context = self._contexts[key[0]]
            theirs = context.rule(*key[1:])
            if (value := self._merged(key, change, theirs)) is None:
                value = change.value
                if not change.overlay and (is_explained or not is_same(theirs, change.base)):
                    conflicts.append(key)
            context.assign(*key[1:], value)
        if conflicts:
            self._machine.output.note(on_one_line(_conflict_note(new.source.name, conflicts)))

    def abandoned_contexts(self, new: Load) -> set[str]:
        """Those that the file no longer names, and that hold nothing else."""
        names = {*self._old.named} - {*new.named, new.start, FIRST_CONTEXT}
        return {x for x in names if x in self._contexts and not self._contexts[x].changed_since(0)}

    def _changed_since(self, load: Load) -> Iterator[tuple[Key, Rule, Rule]]:
        typed = defaultdict(list)
        for name, op, subject in self._typed:
            typed[name, op].append(subject)
        for pair, taught in load.taught.items():
            if (context := self._contexts.get(pair[0])) is None:
                continue
            now = context.excerpt(pair[1], Subjects.of(taught, load.replaced.get(pair, NO_RULES)))
            # These count even if they have the same value.
            again = [
                x for each in self._later for x in each.replaced.get(pair, NO_RULES).subjects()
            ]
            above = [each.taught.get(pair, NO_RULES) for each in self._lifted]
            again = [x for x in typed[pair] + again if not any(each.get(x) for each in above)]
            for subject in now.differences(taught) + list(filter(taught.get, again)):
                base, value = taught.get(subject), now.get(subject)
                is_answer = isinstance(base, StoredRule) and base.has_answered(subject, value)
                if not (is_answer or is_bookkeeping(pair[1], str(subject))):
                    yield (*pair, subject), base, value

    def _change(self, key: Key, base: Rule, value: Rule) -> _Change:
        if key in self._typed:
            return _Change(base, value, True, self._typed[key], None)
        overlays = (x for x in self._later if x.taught.get(key[:2], NO_RULES).get(key[2]))
        overlay = next(overlays, None)
        are_tables = all(each.source.kind.adds_up for each in (self._old, overlay) if each)
        return _Change(base, value, False, are_tables or _extends(base, value), overlay)

    def _take_back(self, load: Load) -> None:
        for (name, op), taught in sorted(load.taught.items(), key=itemgetter(0)):
            if context := self._contexts.get(name):
                for rule in taught.singles.values():
                    if isinstance(rule, StoredRule):
                        context.forget_memoized(op, rule)
                context.exchange(op, taught, load.replaced.get((name, op), NO_RULES))

    def _overwritten(self, new: Load) -> Iterator[tuple[Key, _Change]]:
        """The rules made since the old load, for which the file now has its own."""
        for (name, op), replaced in new.replaced.items():
            context, earlier = self._contexts[name], self._old.replaced.get((name, op), NO_RULES)
            for subject in replaced.differences(earlier):
                key, value = (name, op, subject), replaced.get(subject)
                if not value or key in self._changes or is_bookkeeping(op, str(subject)):
                    continue
                time = isinstance(subject, str) and context.time_of(op, subject)
                is_newer = key in self._typed or (time or 0) > self._old.since
                change = self._change(key, EMPTY, value)
                is_kept = _extends(value, context.rule(op, subject))
                if is_newer and not is_kept and change.outlasts(self._manner):
                    replaced.singles[subject] = EMPTY
                    yield key, change

    def _merged(self, key: Key, change: _Change, theirs: Rule) -> Rule | None:
        """The rule with both sides' changes, or None if one side has to give way."""
        base, ours, is_typed, is_addition, overlay = change
        if is_addition and is_same(base, theirs):
            return ours
        is_counted = is_typed or overlay is not None or self._old.source.kind.adds_up
        if is_addition and (value := _with_both(base, ours, theirs, is_counted)) is not None:
            if overlay:
                # That file's own record no longer shows that it only added.
                self._loads.note_typed(key, "+=>")
            return value
        if overlay and (underneath := overlay.replaced.get(key[:2])):
            self._machine.knowledge.set_item(underneath.singles, key[2], theirs)
        if is_same(ours, theirs):
            self._loads.note_untyped(key)
            return theirs
        return None


def _extends(old: Rule, new: Rule) -> bool:
    """Whether `+=>` or `.=>` could have made the one from the other."""
    if isinstance(old, StoredRule) or isinstance(new, StoredRule) or not 0 < len(old) <= len(new):
        return False
    last, grown = old[-1], new[len(old) - 1]
    keeps_last = list(last) == list(grown)[: len(last)] and all(last[x] <= grown[x] for x in last)
    return keeps_last and is_same(old[:-1], new[: len(old) - 1]) and not is_same(old, new)


def _with_both(base: Rule, ours: Rule, theirs: Rule, is_counted: bool) -> Value | None:
    """Unless `is_counted`, a change that both sides made is taken to be one change."""
    if not (isinstance(base, tuple) and isinstance(ours, tuple) and isinstance(theirs, tuple)):
        return None
    if max(len(base), len(ours), len(theirs)) <= 1:
        before, mine, other = (value[0] if value else {} for value in (base, ours, theirs))
        return sequence([_kets_with_both(before, mine, other, is_counted)])
    if not is_same(base, ours[: len(base)]):
        return None
    return (*theirs, *ours[len(base) :]) if is_counted or not is_same(ours, theirs) else theirs


def _kets_with_both(base: Kets, ours: Kets, theirs: Kets, is_counted: bool) -> Kets:
    total = {label: c for label, c in theirs.items() if label in ours or label not in base}
    for label, coefficient in ours.items():
        is_made_already = not is_counted and total.get(label) == coefficient
        if coefficient != base.get(label) and not is_made_already:
            total[label] = net(total.get(label, 0.0), net(coefficient, -base.get(label, 0.0)))
    return finite(total)


def _conflict_note(name: str, keys: list[Key]) -> str:
    heads = ", ".join(_head(op, subject) for _, op, subject in keys[:_RULES_NAMED])
    heads += ", ..." * (len(keys) > _RULES_NAMED)
    return (
        f"kept your change to {counted(len(keys), 'rule')} that {name} has otherwise: {heads}; "
        "to take the file as it is, reset and load it"
    )


def _head(op: str, subject: Subject) -> str:
    stars = f"({','.join('*' * subject)})" if isinstance(subject, int) else f"|{escape(subject)}>"
    return f"{op} {stars}".lstrip()
