"""The signatures of all of a context's labels, in one of the forms that names are compared in."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from semantic_db.kernels.arrays import BLOCK, Ints, balanced_blocks, in_parallel, offsets_of
from semantic_db.kernels.labels import LabelTable
from semantic_db.kernels.letters import Letters
from semantic_db.kernels.signatures import Signatures
from semantic_db.progress import task
from semantic_db.values.spelling import lowered, name_of

Result = TypeVar("Result")

# Raise this when the arrays of `exported` change their meaning.
INDEX_LAYOUT = 1
FORMS: dict[str, Callable[[list[str]], Letters]] = {
    "lowered": lambda labels: Letters.of(list(map(lowered, labels))),
    "padded": lambda labels: Letters.padded(list(map(name_of, labels))),
}


class NameIndex:
    """Label numbers never change, so the index only has to catch up with labels that are new."""

    def __init__(self, labels: LabelTable, form: str) -> None:
        self.labels = labels
        self.form = form
        # The bulk, and then perhaps the labels that came later.
        self.parts: list[Signatures] = labels.indexes.setdefault(form, [])

    def read(self, ids: Ints, work: Callable[[Letters], Result]) -> Iterator[Result]:
        """What `work` makes of these labels in this form, a block at a time."""

        def read_block(block: slice) -> Result:
            return work(FORMS[self.form](self.labels.texts(ids[block])))

        runs = balanced_blocks(offsets_of(self.labels.spans(ids).lengths), 2 * BLOCK)
        with task("reading names", len(runs)) as progress:
            for result in in_parallel(read_block, runs):
                progress.advance()
                yield result

    def current(self) -> list[Signatures]:
        """The signatures of every label, in order, in one or two parts."""
        new = np.arange(sum(part.size for part in self.parts), len(self.labels))
        if len(new):
            self.parts[1:] = [Signatures.joined([*self.parts[1:], *self.read(new, Signatures.of)])]
        return self.parts


def name_index(labels: LabelTable, form: str) -> NameIndex:
    return NameIndex(labels, form)


def exported(labels: LabelTable) -> dict[str, NDArray[Any]]:
    """The indexes as flat arrays, built now if need be."""
    return {
        f"{form}_{field}": array
        for form in FORMS
        for field, array in Signatures.joined(name_index(labels, form).current())._asdict().items()
    }


def adopt(labels: LabelTable, arrays: Mapping[str, NDArray[Any]]) -> None:
    """Use what `exported` gave for the same labels. Nothing is read yet."""
    for form in FORMS:
        fields = [arrays[f"{form}_{field}"] for field in Signatures._fields]
        name_index(labels, form).parts[:] = [Signatures(*fields)]
