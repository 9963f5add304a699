"""Ranking an operator's holders by the `simm` of their rules with a query."""

from collections.abc import Callable

from semantic_db.store import thresholds
from semantic_db.store.context import Context
from semantic_db.store.rules import Rules, StoredRule
from semantic_db.values.kets import Kets, Value, slice_kets
from semantic_db.values.similarity import MATCH_ALL, sequence_scorer

Evaluate = Callable[[str, StoredRule], Value]


class EditIndex:
    """Which edits could match a label. It may name too many, so it never has to forget."""

    def __init__(self, rules: Rules) -> None:
        self.pending = set(rules.stamps)
        self.holders: dict[str, set[str]] = {}
        self.match_anything: set[str] = set()
        # How many kets could be moved into the table.
        self.packable = 0

    def catch_up(self, rules: Rules, limit: float) -> bool:
        """Take in the latest edits, unless that would put more than `limit` packable kets here."""
        fresh = [(holder, rules.get(holder)) for holder in self.pending if holder]
        packable = sum(len(r[0]) for _, r in fresh if isinstance(r, tuple) and len(r) == 1)
        if packable and self.packable + packable >= limit:
            return False
        for holder, rule in fresh:
            if isinstance(rule, StoredRule) or any(MATCH_ALL in kets for kets in rule or ()):
                self.match_anything.add(holder)
                continue
            for kets in rule or ():
                for label in kets:
                    self.holders.setdefault(label, set()).add(holder)
        self.packable += packable
        self.pending = set()
        return True

    def candidates(self, rules: Rules, query: Value) -> set[str]:
        if not rules.stamps:
            return set()
        if any(MATCH_ALL in kets for kets in query):
            return set(rules.stamps) - {""}
        found = set(self.match_anything)
        for kets in query:
            for label in self.holders.keys() & kets.keys():
                found |= self.holders[label]
        return {holder for holder in found if holder in rules.stamps}


def rank_holders(
    context: Context, op: str, query: Value, evaluate: Evaluate, top: int | None = None
) -> Kets:
    """The `top` best holders of `op`, or all that score above 0, with their scores."""
    if op not in context.operators:
        return {}
    rules, index = _indexed(context, op)
    from_table: Kets = {}
    if rules.table is not None and query:
        from_table = rules.table.rank(query, top, rules.hidden if rules.hidden_count else None)
    candidates = index.candidates(rules, query)
    if not candidates:
        return from_table

    place_of = context.known.place_of
    score = sequence_scorer(query)
    scores = {}
    for holder, rule in [(each, rules.get(each)) for each in sorted(candidates, key=place_of)]:
        scores[holder] = score(
            evaluate(holder, rule) if isinstance(rule, StoredRule) else rule or ()
        )
    # Looking up a place in the table is slow, so it is done only where an edit ties with a row.
    tied = set(scores.values())
    ranked = [term for term in (*from_table.items(), *scores.items()) if term[1] > 0]
    ranked.sort(key=lambda term: (-term[1], place_of(term[0]) if term[1] in tied else 0))
    return dict(ranked[:top])


def without(kets: Kets, label: str, top: int | None) -> Kets:
    """A ranking with one label left out, cut to `top`."""
    if label in kets:
        kets = {other: score for other, score in kets.items() if other != label}
    return kets if top is None else slice_kets(kets, 0, top)


def _indexed(context: Context, op: str) -> tuple[Rules, EditIndex]:
    """The operator's rules with their edits indexed, packed first if the edits have grown large."""
    rules = context.operators[op]
    index = rules.edit_index = rules.edit_index or EditIndex(rules)
    if index.pending:
        packed = len(rules.table.rows.ids) if rules.table else 0
        if not index.catch_up(rules, max(thresholds.PACKED_KETS, packed * thresholds.REPACK_SHARE)):
            from semantic_db.store.packed.packing import pack

            pack(context, op)
            return _indexed(context, op)
    return rules, index
