"""What rules were before they were changed in place."""

from typing import NamedTuple

from semantic_db.store.rules import Draft, Rule, Rules
from semantic_db.values.kets import Kets


class _Was(NamedTuple):
    rule: Rule | None
    stamp: int


class _Grew(NamedTuple):
    """A draft's length, and the coefficients at its seam that were about to change, if any."""

    length: int
    seam: dict[str, float | None]


class EditLog:
    """It keeps only a rule's first state, so a loop of a million rounds adds one entry."""

    def __init__(self) -> None:
        self._was: dict[tuple[Rules, str], _Was] = {}
        # Older than any entry for the same rule in `_was`.
        self._grew: dict[tuple[Rules, str], _Grew] = {}

    def __len__(self) -> int:
        return len(self._was)

    def note(self, rules: Rules, label: str) -> None:
        if (rules, label) not in self._was:
            self._was[rules, label] = _Was(rules.get(label), rules.stamp_of(label) or 0)

    def note_growth(self, rules: Rules, label: str, added: Kets) -> None:
        """Noting the whole rule would cost a copy of it for every `+=>` typed."""
        key, draft = (rules, label), rules.draft(label)
        if draft is None or key in self._grew or key in self._was:
            self.note(rules, label)
        else:
            self._grew[key] = _Grew(len(draft), {each: draft[-1].get(each) for each in added})

    def absorb(self, later: "EditLog") -> None:
        """Take over the entries of later work that, all in all, changed nothing."""
        for key, was in later._was.items():
            self._was.setdefault(key, was)

    def revert(self) -> None:
        for (rules, label), (rule, stamp) in self._was.items():
            rules.remove(label)
            if rule is not None:
                rules.put(label, rule, stamp)
        for (rules, label), (length, seam) in self._grew.items():
            grown = rules.get(label)
            assert isinstance(grown, tuple)
            last = {x: seam.get(x, c) for x, c in grown[length - 1].items()}
            shrunk: Draft = [*grown[: length - 1], {x: c for x, c in last.items() if c is not None}]
            rules.put(label, tuple(shrunk), 0)
