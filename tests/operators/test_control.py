"""Conditions as seen from outside the language: exit statuses, messages, traces and `bool()`."""

import pytest

from processes import sdb
from semantic_db import KetSequence, SemanticDB, SemanticDBError
from semantic_db.shipped import shipped_folder

CHECKS = (shipped_folder("sw-examples") / "checks.sw").read_text(encoding="utf-8")


@pytest.mark.parametrize("command", [[], ["run"]])
def test_a_file_of_assertions_sets_the_exit_status(command, folder):
    (folder / "sound.sw").write_text(CHECKS)
    (folder / "broken.sw").write_text(CHECKS.replace("|Dracula> => |21>", "|Dracula> => |22>"))
    sound, broken = sdb(*command, "sound.sw"), sdb(*command, "broken.sw")
    assert (sound.returncode, sound.stderr) == (0, "")
    assert broken.returncode == 1
    line = CHECKS.split("\n").index("assert(overdue |Theo>, |>)") + 1
    assert f"broken.sw:{line}:1: assertion failed: got |Dracula>, expected |>" in broken.stderr


@pytest.mark.parametrize(
    ("query", "ending"),
    [
        ("assert(0|yes>)", "the condition is 0|yes>"),
        ("assert(|a> . |b>, 2|a>)", "got |a> . |b>, expected 2|a>"),
        ("assert(0.3334|a>, 0.333|a>)", "; |a> has 0.3334, not 0.333"),
        ("assert(|1> .. |900> + |x>, |1> .. |900> + |y>)", "; |x> is extra"),
    ],
)
def test_a_failed_assertion_shows_what_differs(query, ending):
    with pytest.raises(SemanticDBError) as failure:
        SemanticDB().run(query)
    assert failure.value.message.endswith(ending)


@pytest.mark.parametrize(
    ("query", "shown", "skipped"),
    [
        ("if(|yes>, to-upper |a>, ssplit |b>)", "  to-upper |a>  ->  |A>", "ssplit |b>  ->"),
        ("is-prime |8> && is-prime |7>", "  is-prime |8>  ->  |no>", "  is-prime |7>  ->"),
        ("where(is-prime |_self>) 2|7>", "  is-prime |7>  ->  |yes>", "is-prime 2|7>"),
    ],
)
def test_a_trace_has_only_the_steps_that_ran(query, shown, skipped, capsys):
    SemanticDB().run(f"trace {query}")
    trace = capsys.readouterr().out
    assert shown in trace
    assert skipped not in trace


@pytest.mark.parametrize("query", ["|>", "is-prime |8>", "2|False>", "0|yes>", "-1|true>"])
def test_nothing_and_a_single_no_are_false(query):
    value = SemanticDB().run(query)
    assert not value
    assert not KetSequence([value])


def test_a_sequence_with_no_kets_is_false():
    assert not KetSequence([{}, {}])


@pytest.mark.parametrize("query", ["0.1|yes>", "0|tea>", "|0>", "|no> + |false>", "|no> . |no>"])
def test_any_other_value_is_true(query):
    assert SemanticDB().run(query)
