"""The comment lines that carry a table's headings through a `.sw` file.

They are written only where a search needs them, to keep two sides apart.
"""

import json
import re
from collections.abc import Collection, Iterator
from contextlib import suppress

from semantic_db.search.sides import sides_of
from semantic_db.store.context import Context
from semantic_db.store.knowledge import Knowledge

_START = "-- headings: "
_LINES = re.compile(rf"^{_START}(.*)", re.MULTILINE)
# They are read only within so many bytes of the top.
READ_BYTES = 1 << 20


def heading_lines(context: Context, ops: Collection[str] | None) -> Iterator[str]:
    chosen = [op for op in context.headings if context.count(op) and (ops is None or op in ops)]
    for op in chosen if sides_of(context, chosen) else ():
        named = context.name if ops is None else None
        yield _START + json.dumps([named, op, *context.headings[op]])


def learn_headings(knowledge: Knowledge, start: str) -> None:
    """From the start of a file that has just been loaded. A line that is not ours is a comment."""
    for line in _LINES.findall(start.removeprefix("\ufeff")) if _START in start else ():
        with suppress(ValueError, TypeError, RecursionError):
            name, op, subject, other = json.loads(line)
            context = knowledge.contexts.get(name, knowledge.current)
            if isinstance(subject, str) and isinstance(other, str) and context.count(op):
                knowledge.set_item(context.headings, op, (subject, other))
