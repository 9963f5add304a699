import os
import signal
import subprocess
from pathlib import Path
from subprocess import PIPE

import pytest

from processes import PATIENCE, RULES, SDB, outcome, sdb
from semantic_db import __version__

pytestmark = pytest.mark.usefixtures("folder")
TOO_LARGE = "error: input or output failed: File too large\n"
posix = pytest.mark.skipif(os.name != "posix", reason="needs signals and a shell")


def test_files_then_statements_then_dump_then_console():
    Path("a.sw").write_text("age |yew> => |900>\nage |yew>\n")
    assert outcome(sdb("a.sw", stdin="|unread>")) == (0, "|900>\n", "")
    done = sdb("a.sw", "-e", "|one>", "-e", "|two>", "-d", "-i", stdin="2 age |yew>")
    lines = done.stdout.splitlines()
    assert lines[:3] == ["|900>", "|one>", "|two>"]
    assert lines[-3:] == ["age |yew> => |900>", "-" * 40, "2|900>"]


@pytest.mark.parametrize(
    ("arguments", "stdin", "printed"),
    [
        ([], "", ""),
        ([], "\ufeff|é>\r\nq\n|unread>\n", "|é>\n"),
        ([], "f |*> #=>\n2|_self>\n\nreset\nrel-kets[*]", "|context>\n"),
        ([], "|\x1b[2J>", "|\x1b[2J>\n"),
        (["-V"], "", f"sdb {__version__}\n"),
        (["-e", "-2|a>+3|a>"], "", "|a>\n"),
    ],
)
def test_clean_runs_print_only_values(arguments, stdin, printed):
    assert outcome(sdb(*arguments, stdin=stdin)) == (0, printed, "")


def test_an_error_has_a_place_a_line_and_a_caret():
    Path("a.sw").write_text("|one>\nage |yew> => 2|old\n|two>\n")
    message = "error: a.sw:2:15: this ket is never closed; add '>'"
    excerpt = "  age |yew> => 2|old\n                ^"
    assert outcome(sdb("a.sw")) == (1, "|one>\n|two>\n", f"{message}\n{excerpt}\n")


@pytest.mark.parametrize("line", ["|a", "|caf\udce9>", "cd a\0b", "load a\0b", "save .", "load ."])
def test_a_pipe_goes_on_after_an_error(line):
    done = sdb(stdin=f"{line}\n|next>\n")
    assert (done.returncode, done.stdout) == (1, "|next>\n")
    assert done.stderr.startswith("error: <stdin>:1:")


@pytest.mark.parametrize(
    ("arguments", "status"),
    [
        (["--nonsense"], 2),
        (["run"], 2),
        (["-e"], 2),
        (["run", "~no-such-user/a.sw"], 1),
        (["absent.sw", "-e", "|unreached>"], 1),
        (["-e", "|a", "-e", "|unreached>"], 1),
    ],
)
def test_failures(arguments, status):
    done = sdb(*arguments)
    assert (done.returncode, done.stdout, done.stderr.count("error: ")) == (status, "", 1)


def test_only_run_obeys_commands(folder):
    Path("a.sw").write_text("age |yew> => |900>\ntable[tree,age] |yew>\nsave out.sw\n")
    done = sdb("a.sw")
    assert done.returncode == 1 and "sdb run a.sw" in done.stderr
    assert os.listdir(folder) == ["a.sw"]
    assert outcome(sdb("run", "a.sw")) == (0, done.stdout, "")
    assert "age |yew> => |900>" in Path("out.sw").read_text()


@pytest.mark.parametrize("script", ["load absent.sw\nsave out.sw", "save out.sw\n|unclosed"])
def test_a_faulty_script_never_saves(script):
    Path("script.sw").write_text(script)
    assert sdb("run", "script.sw").returncode == 1
    assert not Path("out.sw").exists()


def test_no_home_folder():
    bare = {k: v for k, v in os.environ.items() if not k.startswith("XDG_")} | {"HOME": os.devnull}
    assert outcome(sdb("-e", "2 (|a>)", env=bare)) == (0, "2|a>\n", "")


@posix
@pytest.mark.parametrize(
    ("shell", "status", "message"),
    [
        ('"$@" | true', 0, ""),
        ('"$@" >&-', 0, ""),
        ('"$@" -i <&- >/dev/null', 0, ""),
        ('"$@" -e "|a" 2>&- >/dev/null', 1, ""),
        ('ulimit -f 1; PYTHONUNBUFFERED=1 "$@" >out', 1, TOO_LARGE),
        ('ulimit -f 1; PYTHONUNBUFFERED= "$@" >out', 1, TOO_LARGE),
    ],
)
def test_closed_or_full_streams(shell, status, message):
    done = sdb("-e", "range(|1>, |20000>)", command=["sh", "-c", shell, "sh", *SDB])
    assert outcome(done) == (status, "", message)


@posix
@pytest.mark.parametrize("statement", ["toil |x>", "sink |9000>", "load slow.sw"])
def test_ctrl_c_ends_a_run_with_130(statement):
    Path("rules.sw").write_text(RULES)
    Path("slow.sw").write_text("toil |x>")
    with subprocess.Popen(
        [*SDB, "rules.sw", "-e", statement],
        stdout=PIPE,
        stderr=PIPE,
        env=os.environ | {"PYTHONUNBUFFERED": "1"},
        # A test run in the background would otherwise pass on its deafness to Ctrl-C.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        try:
            assert process.stdout.readline() == b"ready\n"
            process.send_signal(signal.SIGINT)
            assert process.communicate(timeout=PATIENCE) == (b"", b"")
            assert process.returncode == 130
        finally:
            process.kill()
