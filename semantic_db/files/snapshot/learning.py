"""Learning an image, with the effect that loading its text would have."""

import numpy as np

from semantic_db.files.snapshot.image import Image
from semantic_db.kernels.arrays import gather
from semantic_db.kernels.rows import Rows
from semantic_db.search.names import adopt_indexes
from semantic_db.store.context import Context


def learn(context: Context, image: Image) -> None:
    adopts = context.known_count() == 1
    numbers = np.zeros(0, np.int32) if adopts else context.labels.intern(image.labels.spans())
    times = [int(table.times.max()) for table in image.tables.values()]
    latest = max([0, *times, *(entry.time for entry in image.rules)])
    with context.batch(numbers[: image.known], image.operators(), latest + 1) as start:
        if adopts:
            context.adopt(image.labels, image.known, image.tables)
        for op, table in () if adopts else image.tables.items():
            rows = Rows(
                table.rows.offsets, gather(numbers, table.rows.ids), table.rows.coefficients
            )
            context.put_rows(op, gather(numbers, table.subjects), rows, times=start + table.times)
        for ordinal, time, op, label, rule in image.rules:
            # Times only order one label's rules, so they must agree with that label's rows.
            with context.backdated(time if adopts and ordinal else start + time):
                context.put(op, label, rule)
    for name, stars, rule in image.functions:
        context.put_function(name, stars, rule)
    if adopts and image.name_indexes:
        adopt_indexes(image.labels, image.name_indexes)
