"""Loading a file again: what it taught is taken back, and what changed since is put on top."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from enum import Enum, auto
from operator import itemgetter
from typing import NamedTuple

from semantic_db.evaluator.machine import Machine
from semantic_db.files.loads import Key, Load, Loads, given_by, rule_in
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


class Change(NamedTuple):
    """What has become of a rule that a file gave."""

    base: Rule
    value: Rule
    is_addition: bool
    # Whether the same addition on both sides is two. If not, it was made once and seen twice.
    is_counted: bool

    def applied_to(self, theirs: Rule) -> Rule | None:
        """The rule with both sides' changes, or None if one side has to give way."""
        if is_same(self.base, theirs):
            return self.value
        if self.is_addition:
            both = with_both(self.base, self.value, theirs, self.is_counted)
            if both is not None:
                return both
        return theirs if is_same(self.value, theirs) else None


class Reloading:
    """Making one takes the old load back. Call `finish` once the file has been read again."""

    def __init__(
        self,
        machine: Machine,
        loads: Loads,
        old: Load,
        manner: Manner,
        above: "Iterable[Reloading]",
    ) -> None:
        """`above` are those of the later files, which have taken the changes to their own rules."""
        self._machine, self._loads, self._old, self._manner = machine, loads, old, manner
        self._contexts = machine.knowledge.contexts
        self._typed = loads.typed_since(old)
        for key in (key for each in above for key in each._changes):
            self._typed.pop(key, None)
        # A file that it loaded may have been loaded or saved by itself since.
        newer = [x for own, (_, made) in old.nested.items() for x in loads.of(own) if x not in made]
        group = [*sorted(newer, key=lambda each: -each.since), old]
        self._others = [x for x in loads if x.was_read and x not in group]
        self._changes: dict[Key, Change] = {}
        for at, load in enumerate(group):
            for key, base, value in self._changed_since(load):
                if not any(rule_in(each.taught, key) for each in group[:at]):
                    self._changes.setdefault(key, self._change(key, base, value))
        for load in group:
            self._take_back(load)
        loads.remove(old)
        for identity, (earlier, _) in old.nested.items():
            loads.set(identity, earlier)
        self._changes = {key: x for key, x in self._changes.items() if self._outlasts(key, x)}

    def finish(self, new: Load) -> None:
        kept = self._changes
        # Facts only add, so they overwrite nothing.
        kept = kept if new.source.kind.holds == "facts" else kept | dict(self._overwritten(new))
        is_explained = self._manner is Manner.LOAD and self._machine.output.interactive
        conflicts = []
        for key, change in kept.items():
            context = self._contexts[key[0]]
            value = change.applied_to(theirs := context.rule(*key[1:]))
            if is_same(change.value, theirs) and not change.is_addition:
                self._loads.note_untyped(key)
            elif value is None or (is_explained and not change.is_addition):
                conflicts += [] if self._is_from_a_file(key, change.value) else [key]
            context.assign(*key[1:], change.value if value is None else value)
        if conflicts:
            self._machine.output.note(
                f"kept your change to {counted(len(conflicts), 'rule')} that "
                f"{on_one_line(new.source.name)} has otherwise: {heads(conflicts)}; "
                "to take the file as it is, reset and load it"
            )

    def abandoned(self, new: Load) -> set[str]:
        """The contexts that the file no longer names, and that hold nothing else."""
        names = {*self._old.named} - {*new.named, new.start, FIRST_CONTEXT}
        return {x for x in names if x in self._contexts and not self._contexts[x].changed_since(0)}

    def _changed_since(self, load: Load) -> Iterator[tuple[Key, Rule, Rule]]:
        typed = defaultdict(list)
        for name, op, subject in self._typed:
            typed[name, op].append(subject)
        for pair, taught in load.taught.items():
            if (context := self._contexts.get(pair[0])) is None:
                continue
            taught, replaced = map(context.renumbered, (taught, load.replaced.get(pair, NO_RULES)))
            now = context.excerpt(pair[1], Subjects.of(taught, replaced))
            # A typed rule counts even if it has the same value.
            for subject in now.differences(taught) + list(filter(taught.get, typed[pair])):
                base, value = taught.get(subject), now.get(subject)
                is_answer = isinstance(base, StoredRule) and base.has_answered(subject, value)
                if not (is_answer or is_bookkeeping(pair[1], str(subject))):
                    yield (*pair, subject), base, value

    def _change(self, key: Key, base: Rule, value: Rule) -> Change:
        if key in self._typed:
            return Change(base, value, self._typed[key], True)
        is_table = self._old.source.kind.adds_up
        is_counted = is_table or self._is_from_a_file(key, value)
        return Change(base, value, is_table or extends(base, value), is_counted)

    def _is_from_a_file(self, key: Key, value: Rule) -> bool:
        given = (rule_in(each.taught, key) for each in self._others)
        return key not in self._typed and any(is_same(value, rule) for rule in given if rule)

    def _outlasts(self, key: Key, change: Change) -> bool:
        if self._manner is Manner.LOAD_FILE and key not in self._typed:
            return change.is_addition and self._is_from_a_file(key, change.value)
        return self._manner is not Manner.REVERT

    def _take_back(self, load: Load) -> None:
        for (name, op), taught in sorted(load.taught.items(), key=itemgetter(0)):
            if context := self._contexts.get(name):
                for rule in taught.singles.values():
                    if isinstance(rule, StoredRule):
                        context.forget_memoized(op, rule)
                context.exchange(op, taught, load.replaced.get((name, op), NO_RULES))

    def _overwritten(self, new: Load) -> Iterator[tuple[Key, Change]]:
        """The rules made since the old load, for which the file now has its own."""
        for (name, op), replaced in new.replaced.items():
            context, earlier = self._contexts[name], self._old.replaced.get((name, op), NO_RULES)
            for subject in replaced.differences(earlier):
                key, value = (name, op, subject), replaced.get(subject)
                if not value or key in self._changes or is_bookkeeping(op, str(subject)):
                    continue
                time = isinstance(subject, str) and context.time_of(op, subject)
                is_made = (time or 0) > self._old.since and not given_by(list(self._loads), key)
                change, now = self._change(key, EMPTY, value), context.rule(op, subject)
                if not (key in self._typed or is_made) or not self._outlasts(key, change):
                    continue
                if extends(value, now):
                    if self._typed.get(key, True):
                        continue
                    # The file's additions went onto a value that was typed in place of its own.
                    context.assign(op, subject, now := added_to(value, now))
                    new.taught[name, op].singles[subject] = now
                replaced.singles[subject] = EMPTY
                yield key, change


def extends(old: Rule, new: Rule) -> bool:
    """Whether `+=>` or `.=>` could have made the one from the other."""
    if isinstance(old, StoredRule) or isinstance(new, StoredRule) or not 0 < len(old) <= len(new):
        return False
    last, grown = old[-1], new[len(old) - 1]
    keeps_last = list(last) == list(grown)[: len(last)] and all(last[x] <= grown[x] for x in last)
    return keeps_last and is_same(old[:-1], new[: len(old) - 1]) and not is_same(old, new)


def added_to(old: Rule, new: Rule) -> Value:
    """What `+=>` or `.=>` gave a rule that `extends` another."""
    assert isinstance(old, tuple) and isinstance(new, tuple)
    last, grown = old[-1], new[len(old) - 1]
    gained = {x: net(c, -last.get(x, 0.0)) for x, c in grown.items() if c != last.get(x)}
    return (gained,) * bool(gained) + new[len(old) :]


def with_both(base: Rule, ours: Rule, theirs: Rule, is_counted: bool) -> Value | None:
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


def heads(keys: list[Key]) -> str:
    """The first few rules, for a message."""
    named = ", ".join(_head(op, subject) for _, op, subject in keys[:_RULES_NAMED])
    return on_one_line(named + ", ..." * (len(keys) > _RULES_NAMED))


def _head(op: str, subject: Subject) -> str:
    stars = f"({','.join('*' * subject)})" if isinstance(subject, int) else f"|{escape(subject)}>"
    return f"{op} {stars}".lstrip()
