import sys
from pathlib import Path

import pytest

if sys.platform == "win32":
    pytest.skip("needs a pseudo-terminal", allow_module_level=True)

from processes import RULES
from terminal import CTRL_C, CTRL_D, LEFT, UP, Terminal


@pytest.fixture(autouse=True)
def own_history(folder, monkeypatch):
    monkeypatch.setenv("XDG_STATE_HOME", str(folder / "state"))


def test_prompts_bodies_editing_and_timings():
    with Terminal("-q") as terminal:
        assert terminal.enter("twice |*> #=>", prompt=":") == []
        terminal.enter("2|_self>", prompt=":")
        terminal.enter("")
        assert terminal.lines[-3:] == [": 2|_self>", ":", "sa:"]
        assert terminal.enter(f"twice |ac>{LEFT}{LEFT}b") == ["2|abc>"]
        assert terminal.enter("|a")[0].startswith("error: <console>:1:1: ")
        terminal.enter("quiet off")
        value, timing = terminal.enter("sleep[0.15] |a>")
        assert value == "|a>" and timing.endswith(" s)")
        terminal.press(CTRL_D)
        assert terminal.exit_status() == 0
        assert terminal.lines[-1] == "note: left without saving 1 change to 'sw console'"


def test_history_lasts_between_runs_and_menus_choose():
    with Terminal("-q") as terminal:
        terminal.enter("|first> + |first>")
    with Terminal("-q") as terminal:
        assert terminal.enter("history") == ["  |first> + |first>", "  history"]
        assert terminal.enter(UP + UP) == ["2|first>"]
        assert terminal.enter("i", prompt="Number:")[0].split(None, 1) == ["1", "|first> + |first>"]
        assert terminal.enter("1") == ["2|first>"]
        terminal.enter("context attic")
        terminal.enter("icontext", prompt="Number:")
        terminal.enter("1")
        assert terminal.enter("context")[1] == "* sw console (1)"


def test_ctrl_c_clears_a_line_or_takes_back_the_statement():
    Path("rules.sw").write_text(RULES)
    Path("slow.sw").write_text("early |bird> => |worm>\ntoil |x>\n")
    with Terminal("-qi", "rules.sw") as terminal:
        assert terminal.type(f"half |typed> => |line>{CTRL_C}") == []
        assert terminal.enter("supported-ops |typed>") == ["|>"]
        for count, statement in enumerate(["toil |x>", "sink |5000>", "load slow.sw"], 1):
            terminal.press(f"{statement}\r")
            terminal.wait_until(lambda count=count: terminal.lines.count("ready") == count)
            assert "stopped" in terminal.type(CTRL_C)[-1]
        assert terminal.enter("how-many supported-ops |bird> . down |10000>") == [
            "|number: 0> . |bottom>"
        ]
        assert "will not replace slow.sw" in terminal.enter("save slow.sw")[0]


def test_reset_and_save_ask_first():
    file = Path("kept.sw")
    file.write_text("old")
    with Terminal("-q") as terminal:
        terminal.enter("age |yew> => |900>")
        terminal.enter("reset", prompt="(y/n)")
        terminal.enter("no")
        terminal.enter("save kept.sw", prompt="(y/n)")
        terminal.enter("")
        assert file.read_text() == "old"
        terminal.enter("save kept.sw", prompt="(y/n)")
        terminal.enter("y")
        assert "age |yew> => |900>" in file.read_text()
        for name in ("kept.sw", "new.sw"):
            assert terminal.enter(f"save {name}") == [f"note: saved 1 rule to {name}"]
        terminal.enter("reset", prompt="(y/n)")
        terminal.enter("yes")
        assert terminal.enter("supported-ops |yew>") == ["|>"]


def test_escape_codes_are_shown_and_not_obeyed():
    code = "\x1b]0;owned\x07\x1b[2J"
    Path("odd.sw").write_text(f"name |a> => |{code}>\n|{code}> |\n")
    with Terminal("-qi", "odd.sw") as terminal:
        for statement in ("name |a>", "dump", "table[x,name] |a>", "print name |a>"):
            assert "<1B;]0;owned<07;<1B;[2J" in "".join(terminal.enter(statement))
        assert terminal.screen.title == ""
        assert any(line.startswith("error: odd.sw:2:") for line in terminal.lines)


def test_an_unusable_home_gives_one_warning():
    with Terminal("-q", HOME="/dev/null", XDG_STATE_HOME="", XDG_CACHE_HOME="") as terminal:
        assert terminal.enter("2 (|a>)") == ["2|a>"]
        assert sum(line.startswith("warning:") for line in terminal.lines) == 1


def test_the_console_outlives_its_history_file_and_bytes_that_are_not_text(folder):
    with Terminal("-q") as terminal:
        assert "not UTF-8" in terminal.type(b"|caf\xe9>\r")[0]
        (history,) = folder.glob("state/*/history")
        history.unlink()
        history.mkdir()
        assert terminal.enter("|a>")[-1] == "|a>"
        assert terminal.enter("|b>") == ["|b>"]
        assert sum(line.startswith("warning:") for line in terminal.lines) == 1
