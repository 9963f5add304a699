import os
import stat
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import pytest

from processes import PATIENCE, SDB, outcome, sdb
from semantic_db import FileError, SemanticDB
from transcript import Transcript

pytestmark = [
    pytest.mark.usefixtures("folder"),
    pytest.mark.skipif(os.name != "posix", reason="needs links, modes and signals"),
]

OLD = "age |yew> => |900>\n"
FILE = Path("kept.sw")
MANY = "all |n> => range(|1>, |20000>)"


def test_a_file_size_limit_leaves_the_old_file():
    FILE.write_text(OLD)
    done = sdb("-e", MANY, "-e", "save kept.sw", limits={"RLIMIT_FSIZE": 50_000})
    assert done.returncode == 1 and "cannot save kept.sw: file too large" in done.stderr
    assert FILE.read_text() == OLD and os.listdir() == ["kept.sw"]


@pytest.mark.parametrize(("name", "status"), [("SIGINT", 130), ("SIGKILL", -9)])
def test_a_signal_during_a_save_leaves_the_old_file(name, status):
    FILE.write_text(OLD)
    program = (
        "import os, signal, sys; from semantic_db.cli import main;"
        "signal.signal(signal.SIGINT, signal.default_int_handler);"
        f"os.fsync = lambda _: signal.raise_signal(signal.{name}); sys.exit(main())"
    )
    done = sdb("-e", MANY, "-e", "save kept.sw", command=[sys.executable, "-c", program])
    assert done.returncode == status
    assert FILE.read_text() == OLD
    assert name == "SIGKILL" or os.listdir() == ["kept.sw"]


def test_links_are_followed_and_permissions_kept():
    FILE.write_text(OLD)
    FILE.chmod(0o660)
    Path("link.sw").symlink_to(FILE)
    assert Transcript().enter("a |b> => |c>\nsave link.sw") == ([], "")
    assert Path("link.sw").is_symlink() and "a |b> => |c>" in FILE.read_text()
    assert stat.S_IMODE(FILE.stat().st_mode) == 0o660


def test_a_loop_of_links_is_an_error():
    FILE.symlink_to(FILE)
    assert "cannot save" in Transcript().enter("save kept.sw")[1]
    assert FILE.is_symlink()


@pytest.mark.parametrize("locked", [".", "kept.sw"])
def test_read_only_places_are_errors(locked):
    FILE.write_text(OLD)
    Path(locked).chmod(0o500)
    try:
        if os.access(locked, os.W_OK):
            pytest.skip("this user may write anywhere")
        assert "cannot save kept.sw" in Transcript().enter("save kept.sw")[1]
    finally:
        Path(locked).chmod(0o700)
    assert FILE.read_text() == OLD


@pytest.mark.parametrize("stream", ["stdout", "stderr"])
def test_saving_to_a_redirected_stream_keeps_what_it_held(stream):
    with FILE.open("w") as log:
        print(OLD, end="", file=log, flush=True)
        arguments = ["-e", "a |b> => |c>", "-e", f"save[a] /dev/{stream}"]
        subprocess.run([*SDB, *arguments], check=True, timeout=PATIENCE, **{stream: log})
        log.write("later")
    assert FILE.read_text() == f"{OLD}a |b> => |c>\nlater"


def test_a_pipe_is_written_to_and_a_reader_that_leaves_is_an_error():
    os.mkfifo("pipe")
    with subprocess.Popen(["head", "-c", "7", "pipe"], stdout=subprocess.PIPE) as reader:
        status, printed, message = outcome(sdb(stdin=f"{MANY}\nsave[all] pipe\n|next>"))
        assert reader.stdout.read() == b"all |n>"
    assert (status, printed) == (1, "|next>\n") and "cannot save pipe" in message
    assert Path("pipe").is_fifo()


@pytest.mark.parametrize(
    ("name", "held", "command", "reason"),
    [
        ("a.sw", b"a |b> => |c>\n|broken\n", "save multi ./a.sw", "faulty statements"),
        ("a.sw", b"a |b> => |c>\n|broken\n", "reset\nsave link.sw", "faulty statements"),
        ("a.sw", b"a |b> => |caf\xe9>\n", "save a.sw", "failed to read"),
        ("a.dot", b"digraph {}\n", "save a.dot", "cannot hold"),
        ("a.sw", b"a |b> => |c>\n|context> => |context: z>\n", "save a.sw", "save multi"),
        ("a.sw", b"a |b> => |c>\nd |e> => |f>\n", "save[a] a.sw", "operator 'd'"),
        ("a.sw", b"a |b> => |c>\n", "save-as-dot a.sw", "cannot hold"),
    ],
)
def test_refusals_to_replace(name, held, command, reason):
    Path(name).write_bytes(held)
    Path("link.sw").symlink_to(name)
    console = Transcript()
    console.enter(f"load {name}")
    _, error = console.enter(command)
    assert "will not replace" in error and reason in error
    assert Path(name).read_bytes() == held


def test_a_mended_file_may_be_replaced():
    console = Transcript()
    FILE.write_text("|broken")
    console.enter("load kept.sw")
    FILE.write_text(OLD)
    assert console.enter("load kept.sw\na |b> => |c>\nsave kept.sw") == ([], "")
    assert OLD in FILE.read_text() and "a |b>" in FILE.read_text()


@pytest.mark.parametrize(
    ("earlier", "is_named"),
    [("", True), ("save multi other.sw", False), ("save multi kept.sw", True)],
)
def test_a_note_names_contexts_that_no_file_holds(earlier, is_named):
    console = Transcript()
    console.enter(f"{OLD}context pond\na |b> => |c>\n{earlier}")
    console.enter("save kept.sw")
    assert ("unsaved rules in 'sw console'" in "".join(console.output.messages)) == is_named


def test_dot_keeps_labels_as_text():
    Transcript().enter('is |tea: green> => |say "hi">\nf |x> #=> |y>\ng |x> !=> |z>\nsave-as-dot g')
    text = Path("g").read_text()
    assert text.startswith("digraph") and 'n0 -> n1 [label="is"]' in text
    assert 'n0 [label="tea: green"]' in text and r'n1 [label="say \"hi\""]' in text
    assert '"f", arrowhead=box' in text and '"g", arrowhead=tee' in text


def _undone(db):
    db.load("a.sw")
    db.run("undo")


def _rolled_back(db):
    with suppress(KeyError), db.transaction():
        db.load("a.sw")
        raise KeyError


def _interrupted(db):
    @db.operator("stop", on="none")
    def stop():
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        db.run("stop load-file |a.sw>")


@pytest.mark.parametrize("take_back", [_undone, _rolled_back, _interrupted])
def test_a_file_whose_load_was_taken_back_is_not_replaced(folder, take_back):
    path, db = folder / "a.sw", SemanticDB()
    path.write_text("age |Ann> => |3>\n")
    take_back(db)
    with pytest.raises(FileError, match="loading it was taken back"):
        db.save("a.sw")
    db.load("a.sw")
    # The first load is still in memory when a second is taken back.
    take_back(db)
    db.save("a.sw")
    assert "age |Ann> => |3>" in path.read_text()


def test_taking_back_a_mended_load_brings_back_the_guard_on_faults(folder):
    path, db = folder / "a.sw", SemanticDB()
    path.write_text("age |Ann> => |3>\nage |Bo> => |4\n")
    with pytest.raises(FileError):
        db.load("a.sw")
    path.write_text("age |Ann> => |3>\nage |Bo> => |4>\n")
    _rolled_back(db)
    with pytest.raises(FileError, match="will not replace"):
        db.save("a.sw")
