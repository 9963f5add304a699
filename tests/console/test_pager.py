"""What a terminal shows: counts, long output, awkward labels, Ctrl-C and leaving."""

import random
import sys
from pathlib import Path

import pytest

if sys.platform == "win32":
    pytest.skip("needs a pseudo-terminal", allow_module_level=True)

from processes import RULES, sdb
from semantic_db.console.pager import INVITATION
from semantic_db.values.printing import show, show_in_pieces
from terminal import CTRL_C, CTRL_D, Terminal

MANY = "".join(f"size |n{n}> => |{n}>\n" for n in range(500))


@pytest.fixture(autouse=True)
def own_history(folder, monkeypatch):
    monkeypatch.setenv("XDG_STATE_HOME", str(folder / "state"))


def shows(terminal, keys, text):
    """Press keys, and wait for the text and then for the console to want a statement."""
    terminal.press(keys)
    terminal.wait_until(lambda: text in "\n".join(terminal.lines))
    terminal.wait_for_prompt("sa:")


def pauses(terminal, keys, after):
    terminal.press(keys)
    terminal.wait_until(lambda: terminal.lines[-1] == INVITATION and after in terminal.lines)


def test_files_are_tallied_and_leaving_counts_unsaved_changes():
    Path("zoo.sw").write_text("|context> => |context: zoo>\nlegs |emu> => |2>\nf (*,*) #=> |x>\n")
    Path("tale.txt").write_text("cats purr")
    with Terminal("-qi", "zoo.sw") as terminal:
        assert "note: loaded zoo.sw: 2 new rules; the context is now 'zoo'" in terminal.lines
        shows(terminal, "save[legs] legs.sw\r", "saved 1 rule to legs.sw")
        shows(terminal, "load legs.sw\r", "loaded legs.sw: 0 new rules, 2 in all")
        shows(terminal, "legs |ant> => |6>\r", "|ant>")
        shows(terminal, "save all.sw\r", "saved 3 rules to all.sw")
        shows(terminal, "load-text tale.txt\r", "loaded tale.txt: ")
        for line in ("a |b> => |c>", "a |b> => |d>", "a |b> => |e>", "undo"):
            terminal.enter(line)
        terminal.press(CTRL_D)
        assert terminal.exit_status() == 0
        assert "note: left without saving 3 changes to 'zoo'" in terminal.lines


def test_a_long_value_is_cut_short_and_can_be_seen_whole():
    with Terminal("-q") as terminal:
        shows(terminal, "range(|1>, |2000>)\r", "cut short: 2,000 kets in all")
        assert "|2000>" not in "".join(line for line in terminal.lines if "range" not in line)
        terminal.press("show all\r")
        terminal.wait_until(lambda: terminal.lines[-1] == INVITATION)
        shows(terminal, "a", "2000>")


def test_a_long_dump_is_paged():
    Path("many.sw").write_text(MANY)
    with Terminal("-qi", "many.sw") as terminal:
        pauses(terminal, "dump\r", after="size |n47> => |47>")
        assert "size |n48> => |48>" not in terminal.lines
        pauses(terminal, " ", after="size |n96> => |96>")
        shows(terminal, "q", "cut short: 500 rules in all")
        assert INVITATION not in terminal.lines


def test_a_pipe_gets_everything_and_no_notes():
    Path("many.sw").write_text(MANY)
    done = sdb(stdin="load many.sw\nsave copy.sw\nsize rel-kets[size]\na |b> => |c>")
    assert (done.stdout, done.stderr) == (" + ".join(f"|{n}>" for n in range(500)) + "\n", "")


def test_pieces_join_up_to_the_plain_text():
    chance = random.Random(1)
    for _ in range(50):
        sizes = chance.choices([0, 1, 255, 256, 257, 600], k=chance.randrange(4))
        value = tuple({str(n): chance.choice([1, -1, 0.5]) for n in range(s)} for s in sizes)
        assert "".join(show_in_pieces(value)) == show(value)


def test_tables_line_up_whatever_the_labels():
    labels = ["東京", "cafe\u0301", "two<0A;lines", "a\tb", "\x1b[2J"]
    Path("odd.sw").write_text("".join(f"name |{x}> => |{x}>\n" for x in labels), "utf-8")
    with Terminal("-qi", "odd.sw") as terminal:
        shows(terminal, "table[x,name] rel-kets[name]\r", "|table>")
        rows = [y for y, line in enumerate(terminal.lines) if line.startswith(("| ", "+-"))]
        cells = [terminal.screen.buffer[y] for y in rows]
        edges = {tuple(x for x in range(60) if row[x].data in ("|", "+")) for row in cells}
        assert len(rows) == 9 and edges == {(0, 15, 30)}


def test_only_a_noticeable_time_is_shown():
    with Terminal() as terminal:
        terminal.enter("|warm>")
        assert terminal.enter("|a>") == ["|a>"]
        shows(terminal, "sleep[0.15] |b>\r", " s)")


def test_ctrl_c_again_and_again_keeps_the_console_and_undo():
    Path("rules.sw").write_text(RULES)
    Path("slow.sw").write_text("early |bird> => |worm>\nsink |3000>\n")
    with Terminal("-qi", "rules.sw") as terminal:
        terminal.press("load slow.sw\r")
        terminal.wait_until(lambda: "ready" in terminal.lines)
        shows(terminal, CTRL_C * 5, "is taken back")
        shows(terminal, "how-many early |bird>\r", "|number: 0>")
        shows(terminal, "undo\r", "undid load rules.sw")
