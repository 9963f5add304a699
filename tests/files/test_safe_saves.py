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
        ("a.sw", b"a |b> => |c>\n|broken\n", "save link.sw", "faulty statements"),
        ("a.sw", b"-- only a remark\n", "reset\nsave a.sw", "load it again"),
        ("a.sw", b"a |b> => |caf\xe9>\n", "save a.sw", "failed to read"),
        ("a.dot", b"digraph {}\n", "save a.dot", "could lose"),
        ("a.sw", b"a |b> => |c>\n|context> => |context: z>\n", "save a.sw", "save multi"),
        ("a.sw", b"a |b> => |c>\nd |e> => |f>\n", "save[a] a.sw", "operator 'd'"),
        ("a.sw", b"a |b> => |c>\n", "save-as-dot a.sw", "could lose"),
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
    ("earlier", "note"),
    [
        ("", "there are unsaved rules in 'sw console'"),
        ("save multi other.sw", "this leaves out the rules in 'sw console'"),
    ],
)
def test_a_note_names_the_contexts_that_are_left_out(earlier, note):
    console = Transcript()
    console.enter(f"{OLD}context pond\na |b> => |c>\n{earlier}")
    console.enter("save kept.sw")
    assert console.output.messages == [f"note: {note}; save multi writes every context"]


@pytest.mark.parametrize("name", ["k.sw", "k.swb", "k.sw.gz"])
@pytest.mark.parametrize(
    ("first", "second", "reason"),
    [("save", "save[age]", "operator 'a'"), ("save multi", "save", "context 'sw console'")],
)
def test_a_file_that_was_saved_is_guarded_like_one_that_was_loaded(name, first, second, reason):
    console = Transcript()
    console.enter(f"{OLD}context pond\n{OLD}a |b> => |c>\n{first} {name}")
    held = Path(name).read_bytes()
    assert reason in console.enter(f"{second} {name}")[1]
    assert Path(name).read_bytes() == held


def test_after_reset_only_a_file_that_was_loaded_must_be_loaded_again():
    FILE.write_text(OLD)
    db = SemanticDB()
    db.run("load kept.sw\nsave kept.sw\nsave copy.sw\nreset\nsave copy.sw")
    with pytest.raises(FileError, match="load it again"):
        db.save(FILE)
    db.run("undo\nsave kept.sw\nreset\nload kept.sw\nsave kept.sw")
    assert FILE.read_text() == OLD and "age" not in Path("copy.sw").read_text()


@pytest.mark.parametrize("command", ["save kept.sw", "save-as-dot kept.sw", "save kept.csv"])
def test_after_an_error_on_a_pipe_only_files_that_were_read_are_replaced(command):
    for name in ("kept.sw", "kept.csv", "read.sw"):
        Path(name).write_text(OLD)
    done = sdb(stdin=f"load read.sw\nload kpet.sw\na |b> => |c>\n{command}\nsave\nsave new.sw\n")
    assert done.stderr.count("error:") == 2 and "this run has not read it" in done.stderr
    assert FILE.read_text() == Path("kept.csv").read_text() == OLD
    assert "a |b>" in Path("read.sw").read_text() and "a |b>" in Path("new.sw").read_text()


@pytest.mark.parametrize("name", ["k.sw", "k.swb", "k.sw.gz"])
@pytest.mark.parametrize("is_loaded", [True, False])
def test_a_file_that_changed_is_replaced_only_after_a_reload(name, is_loaded):
    ours, theirs = SemanticDB(), SemanticDB()
    ours.run(f"{OLD}save {name}" + f"\nreset\nload {name}" * is_loaded)
    theirs.run(f"load {name}\nage |oak> => |400>\nsave")
    held = Path(name).read_bytes()
    ours.learn("age", "elm", "90")
    with pytest.raises(FileError, match=r"has changed since .*; reload"):
        ours.save(name)
    assert Path(name).read_bytes() == held and os.listdir() == [name]
    assert ours.reload() == [name]
    ours.save()
    theirs.reload()
    assert sorted(theirs.kets("age")) == ["elm", "oak", "yew"]


def test_an_edit_is_seen_though_the_size_and_the_date_are_the_same():
    FILE.write_text(OLD)
    db, before = SemanticDB(), FILE.stat()
    db.load(FILE)
    FILE.write_text(OLD.replace("900", "901"))
    os.utime(FILE, ns=(before.st_atime_ns, before.st_mtime_ns))
    with pytest.raises(FileError, match="has changed"):
        db.save(FILE)


def test_a_file_that_was_only_touched_or_is_gone_is_saved():
    FILE.write_text(OLD)
    db = SemanticDB()
    db.load(FILE)
    FILE.write_text(OLD)
    db.run("age |oak> => |400>\nsave")
    FILE.unlink()
    db.save()
    assert OLD in FILE.read_text() and "oak" in FILE.read_text()


def test_an_export_that_was_edited_is_not_replaced():
    db = SemanticDB()
    db.export("tea", "out.csv")
    db.export("jam", "out.csv")
    Path("out.csv").write_text("my notes")
    with pytest.raises(FileError, match="has changed"):
        db.export("tea", "out.csv")


WRITER = """
import sys
from semantic_db import FileError, SemanticDB

name, writer = sys.argv[1:]
db = SemanticDB()
db.load(name)
print(flush=True)
input()
for turn in range(25):
    db.run(f"seen |{writer} {turn}> => |yes>\\nall |x> +=> |{writer} {turn}> + |count>")
    while True:
        try:
            db.save()
            break
        except FileError as error:
            assert "has changed" in str(error), error
            db.reload()
"""


@pytest.mark.parametrize("name", ["k.sw", "k.swb"])
def test_writers_on_one_file_lose_no_save(name):
    SemanticDB().run(f"{OLD}save {name}")
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    writers = [subprocess.Popen([sys.executable, "-c", WRITER, name, x], **pipes) for x in "abc"]
    for writer in writers:
        writer.stdout.readline()
    for writer in writers:
        writer.stdin.write(b"\n")
        writer.stdin.flush()
    for writer in writers:
        writer.communicate(timeout=PATIENCE)
    assert [writer.returncode for writer in writers] == [0, 0, 0]
    db, saves = SemanticDB(), [f"{x} {turn}" for x in "abc" for turn in range(25)]
    db.load(name)
    assert sorted(db.kets("seen")) == sorted(saves)
    assert db.recall("all", "x") == {**dict.fromkeys(saves, 1), "count": len(saves)}
    assert os.listdir() == [name]


def test_a_save_waits_for_the_folders_lock_and_then_gives_up(monkeypatch):
    import fcntl

    FILE.write_text(OLD)
    monkeypatch.setattr("semantic_db.files.safe_saves.LOCK_PATIENCE", 0.05)
    fcntl.flock(folder := os.open(".", os.O_RDONLY), fcntl.LOCK_EX)
    with pytest.raises(FileError, match="another program keeps its folder locked"):
        SemanticDB().save(FILE)
    os.close(folder)
    assert FILE.read_text() == OLD and os.listdir() == ["kept.sw"]


@pytest.mark.parametrize("name", ["out.json", "OUT.HTML", "out.pdf", "out.xml.gz"])
def test_a_format_that_cannot_be_written_is_refused(name):
    FILE.write_text(OLD)
    assert "cannot write" in Transcript().enter(f"{OLD}save {name}")[1]
    assert "cannot write" in sdb("convert", "kept.sw", name).stderr
    assert os.listdir() == ["kept.sw"]


@pytest.mark.parametrize("name", ["kept.sw", "./kept.sw", "link.swb", "same.sw"])
def test_a_file_is_not_converted_onto_itself(name):
    FILE.write_text(f"-- a remark\n{OLD}")
    Path("link.swb").symlink_to(FILE)
    Path("same.sw").hardlink_to(FILE)
    with pytest.raises(FileError, match="onto itself"):
        SemanticDB().convert(FILE, name)
    assert FILE.read_text() == f"-- a remark\n{OLD}"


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
