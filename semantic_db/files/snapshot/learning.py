"""Learning an image, with the effect that loading its text would have."""

from semantic_db.files.snapshot.image import Image
from semantic_db.kernels.arrays import gather
from semantic_db.kernels.rows import Rows
from semantic_db.store.context import Context
from semantic_db.store.known import KnownOrder
from semantic_db.store.names import adopt_indexes
from semantic_db.store.packed.packing import Batch, learn_batch
from semantic_db.store.rules import Rules


def learn(context: Context, image: Image) -> None:
    operators, start = image.operators(), context.clock
    in_order = [*context.operators, *operators]
    adopts = bool(image.tables) and _knows_only_itself(context)
    if adopts:
        _adopt_tables(context, image)
    elif image.tables:
        _merge_tables(context, image, start)
    latest = max((int(table.stamps.max()) for table in image.tables.values()), default=0)
    for place, stamp, op, label, rule in image.rules:
        # Stamps only order one label's rules, so they must agree with that label's rows.
        context.clock = stamp - 1 + (0 if adopts and place else start)
        context.learn(op, label, rule)
        latest = max(latest, stamp)
    context.clock = start + latest
    for op in operators:
        context.operators[op].changed = context.clock
    context.operators = {op: context.operators[op] for op in in_order}
    for name, stars, rule in image.functions:
        context.learn_function(name, stars, rule)
    if adopts and image.name_indexes:
        adopt_indexes(context, image.name_indexes)


def _knows_only_itself(context: Context) -> bool:
    """Whether `context` is the only label that has ever had a rule, and no table exists."""
    return len(context.known) == 1 and not any(rules.table for rules in context.operators.values())


def _adopt_tables(context: Context, image: Image) -> None:
    context.known = KnownOrder(image.directory)
    for op, table in image.tables.items():
        old = context.operators.get(op, Rules())
        rules = context.operators[op] = Rules(table)
        for label, rule in old.edits():
            rules.put(label, rule, old.stamps[label])


def _merge_tables(context: Context, image: Image, start: int) -> None:
    directory = context.known.packed()
    numbers = directory.labels.intern(image.directory.labels.spans())
    places = directory.admit(numbers[: len(image.directory)])
    for op, table in image.tables.items():
        rows = Rows(table.rows.offsets, gather(numbers, table.rows.ids), table.rows.coefficients)
        learn_batch(context, op, Batch(gather(places, table.holders), table.stamps + start, rows))
