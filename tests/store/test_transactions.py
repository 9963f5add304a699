"""Only a transaction changes knowledge, and it does so wholly or not at all."""

import ast
import sys
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path
from random import Random

import numpy as np
import pytest

import samples
import semantic_db
from processes import sdb
from semantic_db import SemanticDB, SemanticDBError
from semantic_db.kernels.kets import rows_of
from semantic_db.values.kets import ket
from twins import ARRAYS, DICTS, MIXED, Twin, under

PACKAGE = Path(semantic_db.__file__).parent
STORE = PACKAGE / "store"


def seen(twin):
    state = twin.state()
    order = [[each.ordinal(x) for x in ("a", "b", "new", "z")] for each in twin.contexts]
    marks = [each.unsaved.changes for each in twin.contexts]
    parts = [state[part] for part in ("dumps", "current", "operators", "counts")]
    return [*parts, order, marks, twin.undo_steps()]


def put_row(context):
    context.put_rows("f", context.labels.intern_texts(["new"]), rows_of(context.labels, [{"b": 1}]))


WRITES = {
    "put": lambda context: context.put("f", "a", ket("c")),
    "put for a new operator": lambda context: context.put("g", "new", ket("c")),
    "add": lambda context: context.add("f", "a", ket("c")),
    "remove": lambda context: context.remove("f", "a"),
    "remove_name": lambda context: context.remove_name(),
    "put_function": lambda context: context.put_function("h", 1, ket("c")),
    "shadow": lambda context: context.shadow("f", "a", ket("c")),
    "note_previous": lambda context: context.note_previous("other"),
    "put_rows": put_row,
    "remove_rows": lambda context: context.remove_rows("f", context.labels.intern_texts(["a"])),
    "batch": lambda context: context.batch(np.zeros(0, np.int32), ["g"], 1).__enter__(),
    "hand_over": lambda context: context.hand_over("a", "new"),
}


@pytest.mark.parametrize("write", [*WRITES, "switch", "reset"])
def test_a_write_outside_a_transaction_is_refused(write):
    twin = Twin(DICTS)
    twin.run("f |a> => |b>")
    before, knowledge = seen(twin), twin.machine.knowledge
    others = {"switch": lambda _: knowledge.switch("other"), "reset": lambda _: knowledge.reset()}
    with pytest.raises(RuntimeError, match="inside a transaction"):
        (WRITES | others)[write](knowledge.current)
    assert seen(twin) == before


READS = [
    *["f |a>", "f rel-kets[*]", "supported-ops rel-kets[f, g]", "similar[f] |a>", "dump"],
    *["self-similar[g] |b>", "find-topic[f] |a>", "inverse[f] |a>", "guess-ket |a: c>", "context"],
    *["such-that[f] rel-kets[g]", "sort-by[g] rel-kets[*]", "common[f] rel-kets[f]", "f |typo>"],
    *["starts-with |a>", "table[x, f, g] rel-kets[f]", "find-path-between(|a>, |c>)", "draw |a>"],
    *["bound(|z>, |z>)", "bound(|z>, |z>) . f |a>", "bound(|>, |b>)", "trace f g |a>"],
    *["borrow-from-context[other, f] |a>", "unlearn[f] |unknown>", "export[f] |a> to out.csv"],
]


@pytest.mark.parametrize("seed", range(12))
def test_reading_changes_nothing_that_can_be_seen(seed, folder):
    rng = Random(seed)
    lines = [samples.rule(rng, 0.05) for _ in range(20)]
    lines += ["bound {f |a>, fresh |new>} #=> g f |a> . fresh |new>", "|context> => |other>"]
    (folder / "rules.sw").write_text("\n".join([*lines, "|context> => |sw console>"]), "utf-8")
    reader, other = (Twin.packed(seed) if seed % 3 else Twin(DICTS) for _ in range(2))
    for twin in (reader, other):
        twin.load("rules.sw")
    for read in rng.sample(READS, len(READS)):
        for twin in (reader, other):
            twin.run(lines[READS.index(read) % 20])
            twin.run("f |a> +=> |c>")
        reader.run(read)
        assert seen(reader) == seen(other), read


LEARNING_RULES = "g |a> => |x>\nf |a> !=> g |_self>\nf |b> #=> k(|a>)\nk {t |u>} #=> g t |u>\n"


@pytest.mark.parametrize("options", [["a"], ["a", "--why"], ["--all"], ["a", "-o", "out.csv"]])
def test_sdb_similar_may_run_rules_that_learn(options, folder):
    (folder / "rules.sw").write_text(LEARNING_RULES)
    done = sdb("similar", "rules.sw", "--op", "f", *options)
    assert done.returncode == 0, done.stderr
    assert "b" in ((folder / "out.csv").read_text() if "-o" in options else done.stdout)


@pytest.mark.parametrize("sizes", [DICTS, ARRAYS], ids=["dicts", "arrays"])
@pytest.mark.parametrize("again", ["map[f] rel-kets[f]", "f |a> => f |a>", "teach |x>"])
def test_learning_the_same_again_is_a_step_however_the_rule_is_held(again, sizes):
    twin = Twin(sizes)
    for text in ["teach |*> #=> f |a> => |b>", "teach |x>", again, "g |c> => |d>", again, "undo"]:
        twin.run(text)
    assert twin.run("g |c>") == "|d>"


@pytest.mark.parametrize("sizes", [DICTS, ARRAYS], ids=["dicts", "arrays"])
def test_undo_takes_away_a_new_operator_that_was_then_replaced_whole(sizes):
    twin = Twin(sizes)
    twin.run("f |a> => |b>")
    twin.run("f |c> => |d>")
    twin.run("learn(|op: g>, |a>, |z>) + map[f, g] rel-kets[f]")
    assert twin.run("g |c>") == "|d>"
    twin.run("undo")
    assert not twin.machine.context.has_had_rules("g")


def test_similar_in_python_may_run_rules_that_learn():
    db = semantic_db.SemanticDB()
    db.run(LEARNING_RULES)
    assert [match.name for match in db.similar("a", "f")] == ["a", "b"]


def test_what_a_function_does_to_its_arguments_leaves_no_trace():
    twin = Twin(DICTS)
    twin.run("k {t |new>} #=>\n  t |new> +=> |z>\n  t |new>")
    before = seen(twin)
    assert twin.run("k(|a>)") == "|a> + |z>"
    assert seen(twin) == before


@contextmanager
def interrupted(at):
    """Raise KeyboardInterrupt before line number `at` of those that the store runs."""
    lines, struck = count(), []

    def on_line(frame, event, argument):
        if event == "line" and next(lines) == at:
            struck.append(f"{frame.f_code.co_name}:{frame.f_lineno}")
            raise KeyboardInterrupt
        return on_line

    def on_call(frame, event, argument):
        return on_line if frame.f_code.co_filename.startswith(str(STORE)) else None

    earlier = sys.gettrace()
    sys.settrace(on_call)
    try:
        with suppress(KeyboardInterrupt):
            yield struck
    finally:
        sys.settrace(earlier)


START = "f |a> => |b> + |c>\nf |b> => |a>\ng |b> => |a> . |c>\nh {f |a>} #=> f |a>"
FILES = {
    "start.sw": START,
    "more.sw": "k |new> => |a>\nf |a> +=> |z>\nk |z> #=> |a>",
    "failing.sw": "f |a> => |z>\nk |new> => |a>\nsleep[1] |a>",
}
PROBE = "n |z> => |a>\nm |z> => |b>\nn |b> => |c>\nsimilar-input[f] |a> . rel-kets[*]"


@pytest.mark.parametrize(
    ("statement", "sizes"),
    [
        *[(text, ARRAYS) for text in ["k |new> => |a>", "f |a> +=> |z>", "f |b> => |>", "h(|z>)"]],
        *[(text, DICTS) for text in ["k (*,*) #=> |a>", "|context> => |other>", "reset"]],
        *[(text, ARRAYS) for text in ["find-inverse[f]", "rename(|a>, |new>)", "undo"]],
        ("load more.sw", {**MIXED, "files.sw_bulk.SHORTEST_RUN": 1}),
        ("load failing.sw", DICTS),
    ],
    ids=lambda each: each if isinstance(each, str) else "",
)
def test_ctrl_c_anywhere_leaves_the_state_of_before_or_after(statement, sizes, folder, monkeypatch):
    def fail(seconds):
        raise OSError("the disk has gone")

    def outcome(twin):
        """What is there, and what comes of going on and then going back."""
        now = seen(twin)
        answer, later = twin.db.run(PROBE), seen(twin)
        twin.db.run("undo 3")
        return now, str(answer), later, seen(twin)

    def prepared():
        twin = Twin({})
        twin.db.load("start.sw")
        twin.db.run("f |c> => |b>")
        return twin

    monkeypatch.setattr("time.sleep", fail)
    for name, text in FILES.items():
        (folder / name).write_text(text)
    with under(sizes):
        done = prepared()
        done.run(statement)
        allowed = outcome(prepared()), outcome(done)
        for at in count():
            twin = prepared()
            with interrupted(at) as struck:
                # A strike inside an `except` leaves sys.exception() set. A generator has its own.
                next(twin.run(text) for text in [statement])
            if not struck:
                break
            assert outcome(twin) in allowed, struck
    assert at > 20


def attributes(path):
    nodes = ast.walk(ast.parse(path.read_text("utf-8")))
    return [node for node in nodes if isinstance(node, ast.Attribute)]


def test_nothing_outside_the_store_reaches_into_it():
    names = {node.attr for path in STORE.glob("*.py") for node in attributes(path)}
    private = {name for name in names if name.startswith("_") and not name.endswith("__")}
    faults = []
    for path in set(PACKAGE.rglob("*.py")) - set(STORE.glob("*.py")):
        nodes = attributes(path)
        # Its own classes, and named tuples, may have the same names.
        own = {node.attr for node in nodes if ast.unparse(node.value) == "self"} | {"_replace"}
        for node in nodes:
            is_store = ast.unparse(node.value).endswith(("context", "knowledge", ".current"))
            is_hidden = node.attr in private or not isinstance(node.ctx, ast.Load)
            if (is_store and is_hidden) or node.attr in private - own:
                faults.append(f"{path.name}:{node.lineno}: {ast.unparse(node)}")
    assert not faults


def test_transactions_that_overlap_are_an_error_and_leave_none_open():
    db = SemanticDB()
    first, second = db.transaction(), db.transaction()
    first.__enter__()
    second.__enter__()
    db.learn("age", "Ann", "3")
    first.__exit__(None, None, None)
    with pytest.raises(SemanticDBError, match="do not await or yield"):
        second.__exit__(None, None, None)
    db.run("undo")
    assert db.operators() == []


def test_undoing_an_edit_keeps_an_index_unless_it_holds_what_is_undone():
    db, built = SemanticDB(), []
    context = db._machine.context

    def look(op):
        context.indexed(op, lambda table: built.append(op) or object(), lambda index, _: index)

    db.run("likes |Ann> => |tea>")
    look("likes")
    db.run("likes |Bo> => |jam>")
    look("likes")
    db.run("undo")
    look("likes")
    assert built == ["likes"]
    db.run("owns |Ann> => |cat>\nowns |Cy> => |hen>")
    look("owns")
    db.run("undo")
    look("owns")
    assert built == ["likes", "owns", "owns"]


def test_a_few_rows_do_not_rebuild_an_operator_of_many_sequences_each_time():
    db = SemanticDB()
    db.run("age |*> => |3>\nsteps range(|1>, |2500>) => |a> . |b>")
    rebuilt = set()
    for number in range(5):
        db.run(f"map[age, steps] (|j{number}> + |k{number}>)")
        rebuilt.add(db._machine.context._operators["steps"])
    assert len(rebuilt) == 1
    assert db.recall("steps", "k4") == {"3": 1}
