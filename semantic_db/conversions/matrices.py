"""An operator as a scipy.sparse matrix: a row for each subject and a column for each object."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from semantic_db.conversions.cells import checked_operator, labels_of
from semantic_db.conversions.fact_arrays import fact_arrays
from semantic_db.errors import EvaluationError
from semantic_db.evaluator.machine import Machine
from semantic_db.files.extras import require
from semantic_db.files.facts import Facts
from semantic_db.kernels.labels import Spans


def learn_matrix(
    machine: Machine,
    op: str,
    matrix: Any,
    rows: Iterable[object],
    columns: Iterable[object] | None,
) -> None:
    sparse = require("scipy.sparse", "graphs", "learning a matrix")
    op, subjects = checked_operator(op), labels_of(rows, "row label")
    objects = subjects if columns is None else labels_of(columns, "column label")
    if not sparse.issparse(matrix) and not isinstance(matrix, np.ndarray):
        raise EvaluationError(
            f"expected a scipy.sparse or numpy matrix, not {type(matrix).__name__}"
        )
    if matrix.dtype.kind not in "biuf":
        raise EvaluationError(f"a matrix must hold real numbers, not {matrix.dtype}")
    if matrix.shape != (len(subjects), len(objects)):
        raise EvaluationError(
            f"the matrix has shape {matrix.shape}, but there are {len(subjects):,} row labels "
            f"and {len(objects):,} column labels"
        )
    # The copy is ours to change.
    cells = sparse.csr_array(matrix.astype(np.float64))
    cells.eliminate_zeros()
    cells = cells.tocoo()
    if not (is_finite := np.isfinite(cells.data)).all():
        at = is_finite.argmin()
        place = f"row {subjects[cells.row[at]]!r}, column {objects[cells.col[at]]!r}"
        raise EvaluationError(f"{place}: {cells.data[at]} is not a finite number")
    facts = Facts()
    facts.add_columns(Spans.of(subjects)[cells.row], op, Spans.of(objects)[cells.col], cells.data)
    facts.learn(machine)


def to_matrix(machine: Machine, op: str, square: bool) -> tuple[Any, list[str], list[str]]:
    sparse = require("scipy.sparse", "graphs", "making a matrix")
    facts = fact_arrays(machine, checked_operator(op), "a matrix")
    if square:
        rows, subjects, objects = facts.coded_together()
        columns = rows.copy()
    else:
        (rows, subjects), (columns, objects) = map(facts.coded, (facts.subjects, facts.objects))
    shape = len(rows), len(columns)
    return sparse.csr_array((facts.coefficients, (subjects, objects)), shape), rows, columns
