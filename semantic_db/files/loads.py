"""What each file taught, which a second load takes back and a save compares with memory."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

from semantic_db.files.formats import Format, Lesson
from semantic_db.files.options import ReadOptions
from semantic_db.files.sw_outline import Outline
from semantic_db.store.context import is_bookkeeping
from semantic_db.store.excerpts import Excerpts
from semantic_db.store.knowledge import Knowledge
from semantic_db.store.rules import Subject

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

    @property
    def path(self) -> Path:
        return Path(self.identity)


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
    # A file's own facts, to learn again when an earlier file's change.
    lessons: tuple[Lesson, ...] = ()
    # Only a text file that was read has one.
    outline: Outline | None = None
    # The files that it loaded in turn, each with its loads before and after that.
    nested: "dict[str, tuple[tuple[Load, ...], tuple[Load, ...]]]" = field(default_factory=dict)
    is_faulty: bool = False
    # Whether a bare `save` may mean it: a statement that loads a file does not choose it.
    is_chosen: bool = True
    was_read: bool = True
    was_saved: bool = False

    @property
    def can_reload(self) -> bool:
        """Not so a file that was only saved, and long ago."""
        return self.was_read or bool(self.taught)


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
        candidates = (x for x in self if x.is_chosen and x.source.kind.holds_everything)
        return max(candidates, key=lambda each: each.turn, default=None)

    def set(self, identity: str, loads: tuple[Load, ...]) -> None:
        self._knowledge.set_item(self._by_file, identity, loads)

    def put_on_top(self, load: Load) -> None:
        identity, new = load.source.identity, replace(load, turn=self._knowledge.tick())
        self.set(identity, tuple(new if each is load else each for each in self.of(identity)))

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
