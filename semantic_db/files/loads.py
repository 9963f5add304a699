"""What each file taught, which a second load takes back and a save compares with memory."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import BinaryIO, NamedTuple

from semantic_db.files.formats import Format
from semantic_db.files.options import ReadOptions
from semantic_db.files.streams import listing_of
from semantic_db.files.sw_outline import Outline
from semantic_db.store.context import is_bookkeeping
from semantic_db.store.excerpts import NO_RULES, Excerpt, Excerpts
from semantic_db.store.knowledge import Knowledge
from semantic_db.store.rules import Rule, Subject, is_same
from semantic_db.values.kets import EMPTY

# A rule: the names of its context and its operator, and its subject.
Key = tuple[str, str, Subject]

ADJUSTING_ARROWS = ("+=>", "-=>", ".=>", ":.=>")
# Of the files that were saved but never loaded, only so many keep their rules from being freed.
REMEMBERED_SAVES = 8


class Source(NamedTuple):
    """A file, as it was asked for."""

    name: str
    # Its real path, or its web address.
    identity: str
    kind: Format
    options: ReadOptions = ReadOptions()
    # The whole paths of a dump's parts, if it has several. The first gives the identity.
    parts: tuple[str, ...] = ()

    @property
    def path(self) -> Path:
        return Path(self.identity)

    def opened(self, path: Path) -> BinaryIO:
        """The file at that path, or what stands for several."""
        is_several = self.parts or path.is_dir()
        return listing_of(path, map(Path, self.parts)) if is_several else path.open("rb")


@dataclass(frozen=True, eq=False)
class Load:
    """A file whose rules are in memory, as it was when this run last read or wrote it."""

    source: Source
    # None for a download.
    fingerprint: int | None
    # The context of any rules above its first context line, and the contexts that it names.
    start: str
    named: tuple[str, ...]
    taught: Excerpts
    # The operators that it has rules for, by context.
    contents: dict[str, set[str]]
    # A rule that was typed after `since` is not in it. A load with a later `turn` lies on top.
    since: int
    turn: int
    # What the rules that it taught were before.
    replaced: Excerpts = field(default_factory=dict)
    # Only a text file that was read has one.
    outline: Outline | None = None
    # The files that it loaded in turn, each with its loads before and after that.
    nested: "dict[str, tuple[tuple[Load, ...], tuple[Load, ...]]]" = field(default_factory=dict)
    is_faulty: bool = False
    # When a user last named it, for a bare `save`. A statement that loads a file does not count.
    chosen_at: int = 0
    was_read: bool = True
    was_saved: bool = False

    @property
    def inner(self) -> "list[Load]":
        """The loads that it made in turn."""
        return [each for _, made in self.nested.values() for each in made]

    def has_same_part(self, source: Source) -> bool:
        """One table may be loaded again for another sheet, or for edges of another operator."""
        own, op = self.source.options, source.options.operator
        if source.kind.holds != "facts":
            return True
        if own.sheet != source.options.sheet:
            return False
        taught = (own.operator, *(name.casefold() for _, name in self.taught))
        return own.edges is None if op is None else op in taught

    def lies_on(self, other: "Load") -> bool:
        """Whether it wrote to a rule that the other had taught, or both load one file."""
        if self.nested.keys() & other.nested.keys():
            return True
        shared = self.replaced.keys() & other.taught.keys()
        return any(any(map(other.taught[x].get, self.replaced[x].subjects())) for x in shared)


def rule_in(excerpts: Excerpts, key: Key) -> Rule:
    return excerpts.get(key[:2], NO_RULES).get(key[2])


def given_by(loads: Sequence[Load], key: Key) -> Rule:
    """The rule as the last of these loads to write it left it."""
    for load in reversed(loads):
        if (rule := rule_in(load.taught, key)) or rule_in(load.replaced, key):
            return rule
    return EMPTY


def not_given_by(loads: Sequence[Load], pair: tuple[str, str], rules: Excerpt) -> list[Subject]:
    """The subjects of one context and operator whose rule is not what `given_by` gives."""
    loads = [each for each in loads if pair in each.taught]
    layers = {load.taught[pair]: rules.differences(load.taught[pair]) for load in loads}
    if len(layers) < 2:
        return next(iter(layers.values())) if layers else list(rules.subjects())
    first, *others = layers.values()
    suspects = list(filter(set(first).intersection(*others).__contains__, first))
    suspects += [x for taught, found in layers.items() for x in filter(taught.get, found)]
    suspects += [x for load in loads for x in load.replaced.get(pair, NO_RULES).subjects()]
    return [
        subject
        for subject in dict.fromkeys(suspects)
        if not is_same(rules.get(subject), given_by(loads, (*pair, subject)))
    ]


def contents_of(taught: Excerpts) -> dict[str, set[str]]:
    found: dict[str, set[str]] = {}
    for (context, op), rules in taught.items():
        if rules.table or any(not is_bookkeeping(op, str(x)) for x in rules.subjects()):
            found.setdefault(context, set()).add(op)
    return found


class Typed(NamedTuple):
    """When a rule was last typed with any arrow, and when with one that replaces."""

    time: int
    replaced_at: int


class Loads:
    """`undo` takes a load out of this record too. A save is never taken back."""

    def __init__(self, knowledge: Knowledge) -> None:
        self._knowledge = knowledge
        # A file has several if it was loaded into several contexts, or in several ways.
        self._by_file: dict[str, tuple[Load, ...]] = {}
        self._typed: dict[Key, Typed] = {}
        # Oldest first.
        self._only_saved: dict[str, None] = {}

    def __iter__(self) -> Iterator[Load]:
        return (load for own in self._by_file.values() for load in own)

    def of(self, identity: str) -> tuple[Load, ...]:
        return self._by_file.get(identity, ())

    def chosen(self) -> Load | None:
        """The file of rules that was last loaded or saved."""
        candidates = (x for x in self if x.chosen_at and x.source.kind.holds_everything)
        return max(candidates, key=lambda each: each.chosen_at, default=None)

    def outermost(self) -> list[Load]:
        """The files that were read, but not by another file. Later ones lie on top."""
        inner = {each for load in self for each in load.inner}
        read = (x for x in self if x.was_read and x.fingerprint is not None and x not in inner)
        return sorted(read, key=lambda each: each.turn)

    def reloadable(self) -> list[Load]:
        """A copy of loaded files is not, since a change to it must not take their rules away."""
        loads, chosen = self.outermost(), self.chosen()
        is_alone = not any(each.source.kind.is_knowledge for each in loads)
        return [*loads, chosen] if chosen and not chosen.was_read and is_alone else loads

    def set(self, identity: str, loads: tuple[Load, ...]) -> None:
        self._knowledge.set_item(self._by_file, identity, loads)

    def choose(self, load: Load, is_chosen: bool = True) -> None:
        identity = load.source.identity
        new = replace(load, chosen_at=self._knowledge.tick() * is_chosen)
        self.set(identity, tuple(new if each is load else each for each in self.of(identity)))

    def add(self, load: Load) -> None:
        self.set(load.source.identity, (*self.of(load.source.identity), load))

    def remove(self, load: Load) -> None:
        identity = load.source.identity
        self.set(identity, tuple(each for each in self.of(identity) if each is not load))

    def clear(self) -> None:
        for identity in list(self._by_file):
            self.set(identity, ())

    def note_save(self, old: Load | None, new: Load) -> None:
        identity = new.source.identity
        self._by_file[identity] = (*(x for x in self.of(identity) if x is not old), new)
        self._only_saved.pop(identity, None)
        if not new.was_read:
            self._only_saved[identity] = None
        if len(self._only_saved) > REMEMBERED_SAVES:
            del self._only_saved[oldest := next(iter(self._only_saved))]
            self._by_file[oldest] = tuple(
                x if x.was_read else replace(x, taught={}) for x in self.of(oldest)
            )

    def note_typed(self, key: Key, arrow: str) -> None:
        """Memory alone cannot tell an addition from a new value, or a rule typed again."""
        if self._by_file:
            now = self._knowledge.tick()
            earlier = self._typed.get(key, Typed(0, 0)).replaced_at
            typed = Typed(now, earlier if arrow in ADJUSTING_ARROWS else now)
            self._knowledge.set_item(self._typed, key, typed)

    def note_untyped(self, key: Key) -> None:
        self._knowledge.set_item(self._typed, key, Typed(0, 0))

    def typed_since(self, load: Load) -> dict[Key, bool]:
        """Each with whether it was only added to or taken from."""
        return {
            key: replaced_at <= load.since
            for key, (time, replaced_at) in self._typed.items()
            if time > load.since
        }
