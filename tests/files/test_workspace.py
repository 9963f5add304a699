import os
import subprocess

import pytest

from processes import PATIENCE, SDB, sdb
from semantic_db import FileError, SemanticDB


def test_a_file_can_load_another(folder):
    (folder / "inner.sw").write_text("age |Ada> => |36>\n")
    (folder / "outer.sw").write_text("load-file |inner.sw>\nage |Bo> => age |Ada>\n")
    db = SemanticDB()
    db.load("outer.sw")
    assert db.recall("age", "Bo") == {"36": 1}


def test_files_that_load_each_other_stop(folder):
    (folder / "a.sw").write_text("load-file |b.sw>\n")
    (folder / "b.sw").write_text("load-file |a.sw>\n")
    with pytest.raises(FileError, match=r"a\.sw loads itself"):
        SemanticDB().load("a.sw")


@pytest.mark.parametrize("name", ["pipe", "link", os.devnull, "."])
def test_only_an_ordinary_file_is_read(name, folder):
    os.mkfifo("pipe")
    os.symlink("pipe", "link")
    (folder / "script.sw").write_text(f"load-file |{name}>\n")
    done = subprocess.run(
        [*SDB, "run", "script.sw"], capture_output=True, text=True, timeout=PATIENCE
    )
    assert done.returncode == 1
    assert f"script.sw:1:1: cannot read {name}: it is a folder, device or pipe" in done.stderr


@pytest.fixture
def library(folder):
    """A stranger's folder, beside a private file."""
    (folder / "private.sw").write_text("pin |me> => |1234>\n")
    (folder / "lib" / "deep").mkdir(parents=True)
    (folder / "lib" / "part.sw").write_text("part |x> => |found>\n")
    (folder / "lib" / "deep" / "up.sw").write_text("load-file |../part.sw>\n")
    (folder / "lib" / "link.sw").symlink_to(folder / "private.sw")
    (folder / "lib" / "out").symlink_to(folder)
    return folder / "lib"


# Each has the name of a file for NAME, and `go |x>` is typed after the load.
WAYS = [
    "load-file |NAME>\ngo |x> => |done>",
    "go |*> #=> load-file |NAME>",
    "go |*> #=> apply(|op: load-file>, |NAME>)",
    "go |*> #=>\n  later |*> #=> load-file |NAME>\n  later |x>",
    "go |*> #=> mine |NAME>",
    "go |*> #=> both(|a>, |NAME>)\nboth (*,*) #=> load-file |_self2>",
]


@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize("query", ["go |x>", "trace go |x>"])
def test_a_loaded_rule_finds_the_file_beside_it(library, way, query):
    (library / "main.sw").write_text(way.replace("NAME", "part.sw"))
    db = SemanticDB()
    db.run(f"mine |*> #=> load-file |_self>\nload lib/main.sw\n{query}")
    assert db.recall("part", "x") == {"found": 1}


@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize(
    "name", ["../private.sw", "~/private.sw", "link.sw", "out/private.sw", "deep/up.sw", "../no.sw"]
)
def test_a_loaded_rule_cannot_leave_its_folder(library, way, name, monkeypatch):
    monkeypatch.setenv("HOME", str(library.parent))
    (library / "main.sw").write_text(way.replace("NAME", name))
    db = SemanticDB()
    with pytest.raises(FileError, match="only what is in that file's folder"):
        db.run("mine |*> #=> load-file |_self>\nload lib/main.sw\ngo |x>")
    assert "pin" not in db.operators()
    db.run("mine |lib/../private.sw>")
    assert "pin" in db.operators()


def test_the_rules_of_a_snapshot_or_a_pipe_are_confined_too(library):
    rule = f"go |*> #=> load-file |{library.parent / 'private.sw'}>\n"
    SemanticDB().run(f"{rule}save lib/main.swb")
    with pytest.raises(FileError, match="only what is in that file's folder"):
        SemanticDB().run("load lib/main.swb\nrename(|*>, |x>)\ngo |x>")
    done = sdb("/dev/stdin", "-e", "go |x>", stdin=rule)
    assert done.returncode == 1 and "came from a pipe" in done.stderr


def test_a_script_is_not_confined(library):
    (library / "job.sw").write_text("go |*> #=> load-file |private.sw>\ngo |x>\npin |me>\n")
    assert sdb("run", "lib/job.sw").stdout.endswith("|1234>\n")


TWO_CONTEXTS = """
|context> => |context: fruit>
has |fig> => |seeds>
has |kiwi> => |seeds>
|context> => |context: birds>
has |kiwi> => |beak>
has |owl> => |beak>
"""


@pytest.mark.parametrize(
    "command", [["similar", "k.sw", "kiwi"], ["draw", "k.sw", "-o", "out.dot"]]
)
def test_a_subcommand_names_the_contexts_that_it_leaves_out(folder, command):
    def run(*options):
        done = sdb(*command, *options)
        drawn = folder / "out.dot"
        return done.stdout + (drawn.read_text() if drawn.exists() else ""), done.stderr

    (folder / "k.sw").write_text(TWO_CONTEXTS)
    shown, notes = run()
    assert "fig" not in shown and "leaves out 'fruit'; choose one with --context" in notes
    shown, notes = run("--context", "fruit")
    assert "fig" in shown and "beak" not in shown and "leaves out" not in notes
    assert "k.sw has no context 'friut'; did you mean fruit?" in run("--context", "friut")[1]


def test_convert_takes_one_context(folder):
    (folder / "k.sw").write_text(TWO_CONTEXTS)
    assert sdb("convert", "k.sw", "out.sw", "--context", "fruit").stderr == ""
    assert "fig" in (text := (folder / "out.sw").read_text()) and "owl" not in text
