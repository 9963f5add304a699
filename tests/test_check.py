import re

import pytest

from semantic_db import SemanticDB
from semantic_db.cli.check import main
from semantic_db.store import thresholds

FAULTY = """age |Ada> => |36>
age |Bo => |3>
save out.sw
f |*> #=>
    selct[1, 2] |_self>
    ) |a>
    age |Cy> => |3>
    select[x, 2] age(|_self>)
    (|a>
print pair(|a>, |b>)
exit sw
)))
"""


@pytest.fixture(params=[1, 10**9], ids=["bulk", "plain"])
def check(request, folder, monkeypatch, capsys):
    monkeypatch.setattr(thresholds, "BULK_BYTES", request.param)

    def run(*arguments):
        status = main(list(arguments))
        printed, messages = capsys.readouterr()
        assert not printed
        return status, messages

    return run


def test_every_fault_has_its_place_and_nothing_runs(check, folder):
    (folder / "a.sw").write_text(FAULTY)
    status, messages = check("a.sw")
    places = re.findall(r"^(\w+): a\.sw:(\d+):", messages, re.MULTILINE)
    assert places == [*(("error", n) for n in "235689"), ("warning", "10")]
    assert status == 1
    assert "--script" in messages
    assert "a.sw:8:5: parameter 1" in messages
    assert not (folder / "out.sw").exists()


@pytest.mark.parametrize("library", ["b.sw", "b.swb"])
def test_a_function_may_come_from_another_file(library, check, folder):
    (folder / "a.sw").write_text("pair(|a>, how-many(|b>))\n")
    db = SemanticDB()
    db.run(f"pair (*,*) #=> |_self1>\nsave {library}")
    status, messages = check("a.sw")
    assert (status, messages[:18]) == (0, "warning: a.sw:1:1:")
    assert check("a.sw", library) == (0, "")


def test_a_script_may_hold_commands(check, folder):
    (folder / "good.sw").write_text("load x.sw\ndump self\nx = a b\ndump |a>\nsave out.sw\n")
    (folder / "bad.sw").write_text("dump (|a>\nload\ntrace nope[1] |a>\n")
    assert check("--script", "good.sw") == (0, "")
    assert check("--script", "bad.sw")[1].count("error: bad.sw:") == 3


def test_each_unreadable_file_is_a_fault(check, folder):
    for name in ("a.sw", "a.swb", "a.db"):
        (folder / name).write_bytes(b"\xff nonsense" * 20)
    status, messages = check("a.sw", "a.swb", "a.db", "missing.sw")
    assert (status, messages.count("error: ")) == (1, 4)
