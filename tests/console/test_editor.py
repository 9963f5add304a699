"""Completion, editing, colours and the bar, through a pseudo-terminal."""

import sys
from pathlib import Path

import pytest

if sys.platform == "win32":
    pytest.skip("needs a pseudo-terminal", allow_module_level=True)

from terminal import ALT_ENTER, CTRL_C, CTRL_D, CTRL_R, LEFT, RIGHT, UP, Terminal


@pytest.fixture(autouse=True)
def family(folder, monkeypatch):
    monkeypatch.setenv("XDG_STATE_HOME", str(folder / "state"))
    Path("family.sw").write_text("mother |Sally> => |Trude>\nmother |Sam> => |Ann>\n")


def test_tab_completes_and_enter_runs_only_what_is_typed_or_chosen():
    with Terminal("-q") as terminal:
        terminal.enter("load fam\t")
        assert terminal.enter("moth\t |sal\t") == ["|Trude>"]
        assert terminal.enter("mother |Sa\t") == ["|Ann>"]
        assert terminal.enter("mother |Sa\t\t") == ["|Trude>"]
        terminal.press(f"|Sa>{LEFT}{LEFT}\x7fS")
        terminal.press(f"{RIGHT}\x7fa")
        terminal.wait_for(" Sally ")
        assert terminal.enter("") == ["|Sa>"]


def test_a_body_is_edited_and_recalled_as_one_entry():
    with Terminal("-q") as terminal:
        terminal.enter("f |*> #=>\r\t|a>\r\t2|_self>\r")
        assert terminal.enter("f |x>") == ["2|x>"]
    with Terminal("-q") as terminal:
        assert terminal.enter(UP + UP) == [":     |a>", ":     2|_self>", ":"]
        terminal.enter(f"{UP}{UP}{ALT_ENTER}|last>")
        assert terminal.enter("f |x>") == ["|last>"]
        terminal.type(f"g |*> #=>\r|b>\r{CTRL_D}")
        terminal.type(f"g |*> #=>\r|dropped>\r{CTRL_C}")
        assert terminal.enter("g |x>") == ["|b>"]


def test_a_program_is_one_entry_and_its_keywords_complete():
    with Terminal("-q") as terminal:
        typed = "$\rif( |1> > |2> ):\r|more>\rels\t\r|less>\rend:\r"
        assert terminal.enter(typed)[-1] == "|less>"
        assert terminal.enter(UP)[-1] == "|less>"


def test_pasted_lines_search_and_suggestions():
    pasted = "f |*> #=>\r\n\t3|_self>\r\n\r\nf |one>\r\nf |two>"
    with Terminal("-q") as terminal:
        assert terminal.enter(f"\x1b[200~{pasted}\x1b[201~")[-2:] == ["3|one>", "3|two>"]
        terminal.enter("|needle> + |needle>")
        terminal.enter("|hay>")
        assert terminal.enter(f"{CTRL_R}need\r") == ["2|needle>"]
        terminal.press("|h")
        terminal.wait_until(
            lambda: terminal.screen.display[terminal.screen.cursor.y][4:9] == "|hay>"
        )
        assert terminal.enter(RIGHT) == ["|hay>"]


def test_the_bar_shows_the_context_its_rules_and_unsaved_work():
    with Terminal("-q", bar=True) as terminal:
        terminal.wait_for("sw console | 0 rules | Tab")
        terminal.press("age |yew> => |900>\r")
        terminal.wait_for("sw console | 1 rule | unsaved |")
        terminal.press("save yew.sw\r")
        terminal.wait_for("sw console | 1 rule | Tab")
        terminal.press("table[")
        terminal.wait_for("1 rule | table[")


@pytest.mark.parametrize(("no_color", "colours"), [("", 4), ("1", 1)])
def test_colours_and_matching_brackets(no_color, colours):
    with Terminal("-q", NO_COLOR=no_color) as terminal:
        terminal.press("how-many (mother 7|Bo>)")
        terminal.wait_for("|Bo>)")
        cells = map(terminal.cell_of, ["how-many (", "mother 7", "7|", "|Bo>"])
        assert len({cell.fg for cell in cells}) == colours
        terminal.wait_until(lambda: terminal.cell_of("(mother").underscore)


def test_a_dumb_terminal_reads_lines_and_bodies():
    with Terminal("-q", TERM="dumb") as terminal:
        terminal.enter("f |*> #=>", prompt=":")
        terminal.enter("2|_self>", prompt=":")
        terminal.enter("")
        assert terminal.enter("f |x>") == ["2|x>"]
        terminal.press(CTRL_D)
        assert terminal.exit_status() == 0
