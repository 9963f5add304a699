"""A moment of each fuzzer on seeded bytes, and the faults that longer runs have found."""

import json
from random import Random

import numpy as np
import pytest

from semantic_db.errors import ParseError
from semantic_db.files.snapshot_container import opened
from semantic_db.syntax.lexer import SwLexer
from semantic_db.syntax.lines import Entry, numbered
from semantic_db.syntax.parser import parse
from semantic_db.syntax.version4 import translate
from twins import ARRAYS, DICTS, Twin

from . import bulk_load, scanner, snapshots, statements


@pytest.mark.parametrize(
    ("harness", "runs"),
    [(statements, 300), (scanner, 100), (bulk_load, 20), (snapshots, 100)],
    ids=["statements", "scanner", "bulk", "snapshots"],
)
def test_a_short_run_finds_no_fault(harness, runs):
    for seed in range(runs):
        harness.check(Random(seed).randbytes(40))


def entry(text):
    return Entry(*numbered("<test>", text))


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        ("is-equal(f || g, |a>)", "value-if((f || g) == |a>, |yes>, |no>)"),
        ("g(p[1]) . |a> #=> |b>", "g |> . (p[1]) . |a> #=> |b>"),
        ("round[2] |1.5> => f |a>", "(tidy-number) round[2] |1.5> :=> f |a>"),
        ("split -- f  -- not |a>", 'split[""] -- f  -- not |a>'),
    ],
)
def test_an_awkward_version_4_line_is_rewritten(written, meant):
    assert translate(parse(entry(written))).line.text == meant


def test_an_operator_named_like_a_closer_prints_as_an_operator():
    statements.check_text("$\n  + end:\n  + else:")


# With a pattern that backtracks, each of the next cases takes hours.
@pytest.mark.parametrize("start", ["", "f |a> =>", "f |a> => |b> +", "for("])
def test_a_long_run_of_spaces_is_read_once(start):
    text = start + " " * 500_000 + "@ |c> => |d>):"
    with pytest.raises(ParseError):
        parse(entry(text))
    assert "".join(piece for _, piece in SwLexer().get_tokens(text)) == text + "\n"


def test_a_long_name_in_a_script_with_vowel_signs_is_read_once():
    name = "कमला" * 20
    twin = Twin(DICTS)
    twin.run(f"{name} |a> #=> |b>")
    assert twin.run(f"{name} (|a> + |a>)") == twin.run(f"{name} 2|a>") != "|>"
    assert "".join(piece for _, piece in SwLexer().get_tokens(f"for( {name} ):")).count(name) == 1


@pytest.mark.parametrize("name", ["a.sw", "a.swb"])
def test_a_rule_of_one_empty_position_survives_in_a_large_operator(name, tmp_path):
    original, copy = Twin(ARRAYS), Twin(ARRAYS)
    original.attempt(original.db.run, "f |a> :.=> |>\nf |b> => |c>\nmap[f,g] rel-kets[f]")
    original.saved(tmp_path / name)
    assert copy.load(tmp_path / name) is None
    assert [copy.machine.context.get(op, "a") for op in "fg"] == [({},), None]
    assert copy.run("show-many f |a>") == "|number: 0>"
    copy.run("f |a> .=> |x>")
    assert copy.run("show-many f |a>") == "|number: 2>"


def test_every_array_of_a_snapshot_is_checked_for_its_length():
    _, manifest, arrays = snapshots.original(0)
    for at, array in enumerate(arrays):
        if len(array):
            changed = [*arrays[:at], array[:0], *arrays[at + 1 :]]
            error = snapshots.use(snapshots.written(json.loads(manifest), changed), Random(0))
            assert "do not fit together" in error, at


@pytest.mark.parametrize("number", [-2, np.iinfo(np.int32).max])
def test_a_number_that_points_outside_a_snapshot_is_refused(number):
    _, manifest, arrays = snapshots.original(0)
    contexts = json.loads(manifest)
    table = next(table for context in contexts for table in context["tables"])
    for at in (table[key] for key in ("places", "offsets", "labels")):
        changed = [array.copy() for array in arrays]
        changed[at][-1] = number
        assert "do not fit" in snapshots.use(snapshots.written(contexts, changed), Random(0)), at


def test_rows_that_repeat_a_label_can_be_compared(tmp_path):
    twin = Twin(ARRAYS)
    twin.attempt(twin.db.run, "f |a> => |x> + |y> + |z>\nf |b> => |y> + |x>\nmap[f,g] rel-kets[f]")
    twin.saved(path := tmp_path / "a.swb")
    with path.open("rb") as file, opened("a.swb", file) as (contexts, arrays):
        arrays = [array.copy() for array in arrays]
    for table in contexts[0]["tables"]:
        arrays[table["labels"]][:] = arrays[table["labels"]][0]
    path.write_bytes(snapshots.written(contexts, arrays))
    forged = Twin(ARRAYS)
    assert forged.load(path) is None
    matches = forged.attempt(forged.db.similar, "a", weight="none", why=True)
    assert [match.why for match in matches] == [("f: x", "g: x")] * 2
