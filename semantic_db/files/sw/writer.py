"""Writing contexts as `.sw` text that loads back exactly."""

from collections.abc import Collection, Iterable, Iterator

from semantic_db.files.formats import Writing
from semantic_db.store.context import Context
from semantic_db.store.rule_text import DASHES, SAVED, context_lines, function_groups, rule_line


def write(writing: Writing) -> None:
    for place, context in enumerate(writing.contexts):
        if place:
            writing.file.write(b"\n")
        for piece in _pieces(context, writing.ops):
            writing.file.write(piece)


def _pieces(context: Context, ops: Collection[str] | None) -> Iterator[bytes | memoryview]:
    chosen = [op for op in context.operators if ops is None or op in ops]
    functions = list(function_groups(context, SAVED, ops))
    if any(map(context.is_large, chosen)):
        from semantic_db.files.sw.bulk_writer import ket_rules

        whole = ops is None
        yield from _encoded([DASHES] * whole)
        yield from ket_rules(context, chosen, blank_between_labels=whole)
        yield from _encoded(
            [*(f"\n{group}" for group in functions), DASHES] if whole else functions
        )
    elif ops is None:
        yield from _encoded(context_lines(context, SAVED))
    else:
        yield from _encoded(rule_line(e.op, e.label, e.rule, SAVED) for e in context.entries(ops))
        yield from _encoded(functions)


def _encoded(lines: Iterable[str]) -> Iterator[bytes]:
    return (f"{line}\n".encode() for line in lines)
