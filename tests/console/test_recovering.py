"""Real consoles that leave, lose their terminal or are killed."""

import signal
import stat
import sys
import time
from pathlib import Path
from random import Random

import pytest

if sys.platform == "win32":
    pytest.skip("needs a pseudo-terminal", allow_module_level=True)

from processes import outcome, sdb
from terminal import CTRL_D, Terminal


@pytest.fixture(autouse=True)
def state(folder, monkeypatch):
    monkeypatch.setenv("XDG_STATE_HOME", str(folder / "state"))
    return folder / "state" / "semantic-db"


def mentions(terminal):
    return sum("type recover" in line for line in terminal.lines)


def test_work_outlasts_every_way_of_ending(state):
    Path("k.sw").write_text("n |a> +=> |file>\n")
    endings = [
        lambda terminal: (terminal.press("q\r"), terminal.exit_status()),
        lambda terminal: (terminal.press(CTRL_D), terminal.exit_status()),
        lambda terminal: terminal.hang_up(),
        lambda terminal: (terminal.send_signal(signal.SIGKILL), terminal.exit_status()),
    ]
    for count, end in enumerate(endings):
        with Terminal("-qi", "k.sw") as terminal:
            assert mentions(terminal) == bool(count)
            terminal.enter("recover")
            terminal.enter("n |a> +=> |typed>")
            end(terminal)
    chosen = f"save alone now means {Path('k.sw').resolve()}"
    recovered = f"note: recovered unsaved work in 'sw console'; {chosen}\n"
    assert outcome(sdb(stdin="recover\nn |a>\n")) == (0, "|file> + 4|typed>\n", recovered)
    assert outcome(sdb("-e", "recover", "-e", "save")) == (0, "", recovered)
    assert sdb("k.sw", "-e", "n |a>").stdout == "|file> + 4|typed>\n"
    assert list(state.glob("unsaved/*")) == []


def test_a_live_consoles_work_is_not_offered():
    with Terminal("-q") as first:
        first.enter("n |a> => |b>")
        with Terminal("-q") as second:
            assert not mentions(second)
            assert second.enter("recover") == ["note: there is no unsaved work to recover"]


def test_a_console_killed_at_any_moment_recovers_all_that_it_answered():
    Path("k.sw").write_text("n |a> .=> |0>\n")
    rng, known = Random(8), 0
    for _ in range(8):
        with Terminal("-qi", "k.sw", TERM="dumb", size=(2000, 120)) as terminal:
            terminal.enter("recover")
            steps = (f"n |a> .=> |{known + n}>\r|done {known + n}>\r" for n in range(1, 61))
            saving = "save\r" * (rng.random() < 0.7)
            terminal.press("".join(step + saving * (rng.random() < 0.5) for step in steps))
            terminal.wait_for(f"sa: |done {known + rng.randint(1, 20)}>")
            time.sleep(rng.random() * 0.01)
            terminal.send_signal(signal.SIGKILL)
            terminal.exit_status()
            answered = [x for x in terminal.lines if "sa: |done " in x and x.endswith(">")]
        last = int(answered[-1].split()[-1].rstrip(">"))
        done = sdb("k.sw", "-e", "recover", "-e", "n |a>")
        known = done.stdout.count(" . ")
        assert done.stdout == " . ".join(f"|{n}>" for n in range(known + 1)) + "\n"
        assert known >= last and "warning" not in done.stderr and done.returncode == 0


def test_an_unusable_state_folder_costs_one_warning():
    with Terminal("-qi", "-e", "n |a> => |b>", XDG_STATE_HOME="/dev/null") as terminal:
        assert terminal.enter("n |a> +=> |c>") == []
        assert terminal.enter("n |a>") == ["|b> + |c>"]
        assert sum(line.startswith("warning:") for line in terminal.lines) == 1


def test_history_is_private_even_if_it_was_not(state):
    for _ in range(2):
        with Terminal("-q") as terminal:
            terminal.enter("|secret>")
        assert stat.S_IMODE((state / "history").stat().st_mode) == 0o600
        (state / "history").chmod(0o644)
