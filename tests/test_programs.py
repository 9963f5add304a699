"""Loops, and the files of versions 3 and 4."""

import signal
import subprocess
import tracemalloc

import pytest

from processes import PATIENCE, SDB, sdb
from semantic_db import SemanticDB, SemanticDBError
from semantic_db.limits import MAX_NESTING

COUNT_UP = """
count-to {the |limit>} #=>
    at |n> => |0>
    while( at |n> < the |limit> ):
        at |n> => at |n> ++ |1>
        spare |n> :=> |>
        spare |n> :=> at |n>
    end:
    at |n>
"""
VERSION_4 = """\
pet |Ola> => |cat>
clear |*> #=>
    -- an empty value erases
    if( is-equal(|__self>, |Ola>) ):
        pet |__self> => |>
    end:
halve |*> #=> divide-by[2]^2 |_self>
letters |*> #=> smerge["-"] (|> . split |_self>)
both |*> #=> (halve . 1) |_self>
"""


def test_a_loop_runs_in_constant_memory():
    db = SemanticDB()
    db.run(COUNT_UP + "count-to |10>")
    tracemalloc.start()
    try:
        assert db.run("count-to |20000>") == {"20000": 1}
        assert tracemalloc.get_traced_memory()[1] < 100_000
    finally:
        tracemalloc.stop()


def test_ctrl_c_stops_an_endless_loop():
    endless = "$\nprint |ready>\nwhile( |yes> ):\nend:"
    with subprocess.Popen(
        [*SDB[:1], "-u", *SDB[1:], "-e", endless], stdout=subprocess.PIPE
    ) as child:
        assert child.stdout.readline() == b"ready\n"
        child.send_signal(signal.SIGINT)
        assert child.wait(PATIENCE) == 130


def test_blocks_nest_as_far_as_the_limit():
    def nested(depth):
        return "$\n" + "  if( |yes> ):\n" * depth + "  |deep>\n" + "  end:\n" * depth

    assert SemanticDB().run(nested(MAX_NESTING)) == {"deep": 1}
    with pytest.raises(SemanticDBError, match="nest more than"):
        SemanticDB().run(nested(MAX_NESTING + 1))


@pytest.mark.parametrize("name", ["saved.sw", "saved.swb"])
def test_a_bound_function_with_blocks_survives_saving(folder, name):
    db, again = SemanticDB(), SemanticDB()
    db.run(COUNT_UP)
    db.save(name)
    again.load(name)
    assert again.run("count-to(|3>)") == {"3": 1}


@pytest.mark.parametrize("name", ["old.sw3", "OLD.SW4"])
def test_a_later_versions_file_is_rewritten_as_it_is_read(folder, name):
    (folder / name).write_text(VERSION_4)
    assert sdb(name, "-e", "dump |*>").stdout == (
        "clear |*> #=>\n"
        "    -- an empty value erases\n"
        "    if( value-if(|__self> == |Ola>, |yes>, |no>) ):\n"
        "        pet |__self> :=> |>\n"
        "    end:\n"
        "halve |*> #=> (tidy-number divide-by[2])^2 |_self>\n"
        'letters |*> #=> smerge["-"] sdrop (|> . |> . split[""] |_self>)\n'
        "both |*> #=> (halve . 1) |_self>\n"
    )


def test_its_meanings_hold_when_run_as_a_script_and_after_saving(folder):
    (folder / "old.sw4").write_text(VERSION_4 + "halve |20>\nsave new.sw\n")
    assert sdb("run", "old.sw4").stdout == "|5>\n"
    db = SemanticDB()
    db.load("new.sw")
    assert db.run("letters |ab>") == {"a-b": 1}
    assert db.run("clear |Ola>\npet |Ola>") == {}
    with pytest.raises(SemanticDBError, match="other meanings"):
        db.save("new.sw4")
