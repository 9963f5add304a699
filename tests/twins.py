"""Databases held to dicts or to arrays, and what can be seen of them."""

import sys
from contextlib import ExitStack, contextmanager
from unittest.mock import patch

from semantic_db import SemanticDB
from semantic_db.errors import SemanticDBError
from semantic_db.evaluator.plans import NoPlan
from semantic_db.files import line_limit
from semantic_db.kernels import arrays, labels, postings, rows, spelling, sw_text
from semantic_db.output import Output
from semantic_db.store.rule_text import EXACT, context_lines
from semantic_db.syntax.lines import file_entries, numbered
from semantic_db.values.printing import show_exact


def settings(table_kets, array_row, scanned, run, rebuilt):
    return {
        "store.context.FEWEST_TABLE_KETS": table_kets,
        "store.table.SHORTEST_ARRAY_ROW": array_row,
        "files.sw_reader.SMALLEST_SCANNED": scanned,
        "files.sw_bulk.SHORTEST_RUN": run,
        "search.index._REBUILT_KETS": rebuilt,
        "store.context._ASKED_OPERATORS": table_kets,
    }


def no_plan(*arguments):
    raise NoPlan


# No table, no scanner and no plan: every statement is parsed, and every ket evaluated.
DICTS = {**settings(*[sys.maxsize] * 5), "evaluator.plans._Runner": no_plan}
ARRAYS = settings(1, 2, 1, 1, 0)
# Small jobs stay in dicts, so edits pile up over the arrays.
MIXED = settings(9, 3, 1, 9, 6)


@contextmanager
def under(sizes):
    with ExitStack() as patches:
        for name, value in sizes.items():
            patches.enter_context(patch(f"semantic_db.{name}", value))
        yield


class Recorder(Output):
    def __init__(self):
        self.printed = []
        self.messages = []

    def print(self, text=""):
        self.printed.append(text)

    def message(self, text):
        self.messages.append(text)


@contextmanager
def small_blocks():
    """Cut even tiny jobs into several pieces."""
    with ExitStack() as patches:
        patches.enter_context(patch.object(line_limit, "RUN_BYTES", 200))
        for module in (arrays, labels, postings, rows, spelling, sw_text):
            for size in {"BLOCK", "LONG_BLOCK"} & vars(module).keys():
                patches.enter_context(patch.object(module, size, 16))
        for cutter in (arrays.blocks, arrays.balanced_blocks):
            patches.enter_context(patch.object(cutter, "__defaults__", (16,)))
        yield


class Twin:
    """A database that works under its own settings. An error is given back as its text."""

    def __init__(self, sizes, in_small_blocks=False):
        self.sizes = sizes
        self.in_small_blocks = in_small_blocks
        self.output = Recorder()
        self.db = SemanticDB(output=self.output)
        self.machine = self.db._machine

    @classmethod
    def packed(cls, seed):
        return cls(MIXED if seed % 2 else ARRAYS, in_small_blocks=seed % 5 == 0)

    def attempt(self, work, *arguments, **keywords):
        with ExitStack() as patches:
            patches.enter_context(under(self.sizes))
            if self.in_small_blocks:
                patches.enter_context(small_blocks())
            try:
                return work(*arguments, **keywords)
            except SemanticDBError as error:
                return f"error: {error}"

    def write(self, work, *arguments, **keywords):
        """`attempt` in a transaction, for work that goes straight to the machine or a context."""

        def transact():
            with self.machine.knowledge.transaction():
                return work(*arguments, **keywords)

        return self.attempt(transact)

    def value(self, text):
        (entry,) = file_entries(numbered("<test>", text))
        outcome = self.attempt(lambda: self.db.execute(self.db.parse(entry)))
        return outcome.value if isinstance(outcome, tuple) else outcome

    def take(self, step):
        """Run a statement, or remove the rule for a pair of an operator and a label."""
        if isinstance(step, str):
            return self.run(step)
        return self.write(self.machine.context.remove, *step)

    def run(self, text):
        value = self.value(text)
        return show_exact(value) if isinstance(value, tuple) else value

    def load(self, path):
        return self.attempt(self.db.load, path)

    def saved(self, path, **options):
        path.unlink(missing_ok=True)
        assert self.attempt(self.db.save, path, **options) is None
        return path.read_bytes()

    @property
    def contexts(self):
        return list(self.machine.knowledge.contexts.values())

    def dumps(self):
        return [line for context in self.contexts for line in context_lines(context, EXACT)]

    def state(self):
        return {
            "dumps": self.dumps(),
            "current": self.db.context,
            "operators": [context.operators() for context in self.contexts],
            "counts": [context.rule_count() for context in self.contexts],
            "saved": [not context.unsaved.changes for context in self.contexts],
            "printed": self.output.printed,
            "messages": sorted(self.output.messages),
        }

    def undo_steps(self):
        return len(self.machine.knowledge._journal._steps)

    def has_arrays(self):
        return any(rules.table for each in self.contexts for rules in each._operators.values())
