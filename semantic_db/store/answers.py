"""What an operator says of each of many kets, and the questions that built-ins ask about that.

These are the plain definitions, which hold one answer at a time. `PackedAnswers` does the same on
arrays.
"""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import reduce

from semantic_db import progress
from semantic_db.store.context import Context
from semantic_db.values.kets import (
    Kets,
    Value,
    add_up,
    each_ket,
    first_ket,
    flatten,
    positive,
)
from semantic_db.values.rounding import levelled

KetTest = Callable[[str, float], bool]
# Gives each of some distinct labels its rank, from 0. Labels that tie have the same one.
Ranker = Callable[[list[str]], Sequence[int]]


class Answers:
    """The *subjects* are the kets that were asked about."""

    def __init__(self, name: str, subjects: Kets, answer: Callable[[str, float], Value]) -> None:
        self.name = name
        self.subjects = subjects
        self._answer = answer
        self._mentions: dict[str, list[str]] | None = None

    def _each(self) -> Iterator[tuple[str, Value]]:
        with progress.task(f"applying {self.name}", len(self.subjects)) as task:
            for label, coefficient in self.subjects.items():
                yield label, self._answer(label, coefficient)
                task.advance()

    def _where(self, test: Callable[[Value], bool]) -> Kets:
        return {label: self.subjects[label] for label, answer in self._each() if test(answer)}

    def where_first(self, test: KetTest) -> Kets:
        """The subjects whose answer has a first ket, and one that passes a pure test.

        Subjects are above 0. For one below 1, the test gets the answer's coefficient over its own.
        """
        subjects = self.subjects
        firsts = ((x, *first_ket(answer)) for x, answer in self._each() if any(answer))
        return {x: subjects[x] for x, label, c in firsts if test(label, c / min(subjects[x], 1.0))}

    def where_any(self, wanted: Kets | None) -> Kets:
        """The subjects whose answer has one of these labels or, for None, any ket."""
        if wanted is None:
            return self._where(any)
        return self._where(lambda answer: any(x in wanted for kets in answer for x in kets))

    def sorted_by_first(self, rank: Ranker, ask: Callable[[Kets], "Answers"]) -> Kets:
        """The subjects by the rank of their answer's first label. Those with none come first.

        Ties go by the first coefficient of the answer for the subject at 1, which `ask` can get.
        """
        firsts = {label: _first_term(answer) for label, answer in self._each()}
        distinct = list({key for key, _ in firsts.values()} - {""})
        ranks = {"": -1, **dict(zip(distinct, rank(distinct), strict=True))}
        sharing = Counter(ranks[key] for key, _ in firsts.values())
        tied = (x for x, (key, _) in firsts.items() if sharing[ranks[key]] > 1)
        scaled = {x: 1.0 for x in tied if self.subjects[x] != 1}
        at_one = dict(zip(scaled, ask(scaled).first_amounts(), strict=True)) if scaled else {}
        amounts = {c: levelled(c) for c in {c for _, c in firsts.values()}}
        keys = {x: (ranks[key], at_one.get(x, amounts[c])) for x, (key, c) in firsts.items()}
        return dict(sorted(self.subjects.items(), key=lambda term: keys[term[0]]))

    def first_amounts(self) -> Sequence[float]:
        """The levelled coefficient of each answer's first ket, or 0 if it has none."""
        return [levelled(_first_term(answer)[1]) for _, answer in self._each()]

    def common(self) -> Value:
        """Position by position, what every answer has, at its smallest coefficient above 0."""
        if not self.subjects:
            return ()
        return tuple(map(positive, reduce(_smallest, (answer for _, answer in self._each()))))

    def union(self) -> Value:
        """Position by position, each label's largest coefficient, which is 0 where it is absent."""
        positions: list[tuple[dict[str, float], Counter[str]]] = []
        for _, answer in self._each():
            positions += [({}, Counter()) for _ in answer[len(positions) :]]
            for (largest, mentions), kets in zip(positions, answer, strict=False):
                mentions.update(kets.keys())
                largest.update({x: max(largest.get(x, c), c) for x, c in kets.items()})
        everywhere = len(self.subjects)
        return tuple(
            {x: (c if mentions[x] == everywhere else max(c, 0.0)) + 0.0 for x, c in largest.items()}
            for largest, mentions in positions
        )

    def mentioning(self, targets: Kets, keep_index: bool = False) -> Kets:
        """The sum, for each target in turn, of the subjects whose answer has its label."""
        mentions = self._mentions
        if mentions is None:
            mentions = {}
            for label, answer in self._each():
                for target in flatten(answer):
                    if keep_index or target in targets:
                        mentions.setdefault(target, []).append(label)
            self._mentions = mentions if keep_index else None
        return add_up((label, 1.0) for target in targets for label in mentions.get(target, ()))

    def learn_unique(self, context: Context, dest: str) -> None:
        """Learn for each subject the terms of its flattened answer that no other answer has."""
        owners: dict[str, tuple[str, float] | None] = {}
        for label, answer in self._each():
            for target, coefficient in flatten(answer).items():
                owners[target] = None if target in owners else (label, coefficient)
        unique: dict[str, dict[str, float]] = {}
        for target, owner in owners.items():
            if owner:
                unique.setdefault(owner[0], {})[target] = owner[1]
        for label, kets in unique.items():
            context.learn(dest, label, (kets,))


def _first_term(answer: Value) -> tuple[str, float]:
    return next(each_ket(answer), ("", 0.0))


def _smallest(a: Value, b: Value) -> Value:
    shared = [
        {label: min(c, y[label]) for label, c in x.items() if label in y}
        for x, y in zip(a, b, strict=False)
    ]
    return (*shared, *({} for _ in range(abs(len(a) - len(b)))))
