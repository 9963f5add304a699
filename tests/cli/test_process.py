"""Output that nobody reads, and signals during a save."""

import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

if sys.platform == "win32":
    pytest.skip("needs POSIX pipes and signals", allow_module_level=True)

from processes import PATIENCE, SDB, sdb

pytestmark = pytest.mark.usefixtures("folder")

JOB = ["range(|1>, |200000>)", "typo |a>", "n |a> => |b>", "save /dev/stdout", "save out.sw"]
ENDLESS = "$\n  while( |yes> ):\n    print range(|1>, |1000>)\n  end:\n"

# A save that is sent a signal once its temporary file is written.
SIGNALLED = """
import os, signal, sys
from semantic_db.cli import main
number, handler = int(sys.argv.pop(1)), getattr(signal, sys.argv.pop(1))
signal.signal(number, handler)
os.fsync = lambda descriptor: signal.raise_signal(number)
status = main()
sys.exit(status or signal.getsignal(number) != handler)
"""


def unread(*arguments, stdin="", unbuffered=""):
    """The exit status, when the reader of both streams has left."""
    reader, writer = os.pipe()
    os.close(reader)
    with open(writer, "wb") as pipe:
        return subprocess.run(
            [*SDB, *arguments],
            input=stdin.encode(),
            stdout=pipe,
            stderr=pipe,
            timeout=PATIENCE,
            env=os.environ | {"PYTHONUNBUFFERED": unbuffered},
        ).returncode


@pytest.mark.parametrize(("ending", "status"), [("|done>", 0), ("assert(|no>)", 1)])
@pytest.mark.parametrize("way", ["script", "pipe", "-e"])
def test_a_closed_output_does_not_stop_a_script(way, ending, status):
    lines = [*JOB, ending]
    Path("job.sw").write_text(text := "\n".join(lines))
    arguments = {"script": ["run", "job.sw"], "pipe": [], "-e": [f"-e={x}" for x in lines]}[way]
    assert unread(*arguments, stdin=text, unbuffered="1" * status) == status
    assert "n |a> => |b>" in Path("out.sw").read_text()


@pytest.mark.parametrize("arguments", [["run", "loop.sw"], ["loop.sw"], ["-e", ENDLESS]])
def test_an_endless_last_statement_stops_when_nobody_reads(arguments):
    Path("loop.sw").write_text(ENDLESS)
    assert unread(*arguments) == 0


def test_subcommands_write_their_files_and_keep_their_status():
    Path("k.sw").write_text("|context> => |c>\nto |a> => |b>\n|context> => |d>\nto |a> => |b>\n")
    assert unread("similar", "k.sw", "--all") == 0
    assert unread("similar", "k.sw", "--all", "-o", "out.csv") == 0 and Path("out.csv").exists()
    Path("bad.sw").write_text("|broken")
    assert unread("check", "bad.sw") == 1


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGHUP])
@pytest.mark.parametrize("handler", ["SIG_DFL", "SIG_IGN"])
def test_a_signal_in_a_save_leaves_no_litter(number, handler):
    Path("k.sw").write_text("n |a> => |old>\n")
    command = [sys.executable, "-c", SIGNALLED, str(int(number)), handler]
    done = sdb("k.sw", "-e", "n |a> => |new>", "-e", "save", command=command)
    status, value = (-number, "old") if handler == "SIG_DFL" else (0, "new")
    assert (done.returncode, os.listdir()) == (status, ["k.sw"])
    assert Path("k.sw").read_text() == f"n |a> => |{value}>\n"
