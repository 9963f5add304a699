"""Mistyped commands, built-ins, files, operators and labels are met with the likely name."""

import pytest

from processes import outcome, sdb
from semantic_db import SemanticDB
from transcript import Transcript

RULES = """
friends |Fred> => |Sam> + |Fret>
friends |Tom> => |Fred>
age |Mary> => |30>
age |node: 1> => |1>
mother |Tom> => |Mary>
wikivec |WP: Richard_Feynman> => |a> + |b>
circle |*> #=> friends^2 |_self>
granny |*> #=> mother mohter |_self>
"""


@pytest.fixture
def console(folder):
    transcript = Transcript()
    transcript.enter(RULES)
    return transcript


@pytest.mark.parametrize(
    ("typed", "offered"),
    [
        ("laod x.sw", "load x.sw?"),
        ("LOAD x", "load x?"),
        ("dmup", "dump?"),
        ("dmup |Fred>", "dump |Fred>?"),
        ("hlep", "help?"),
        ("quti", "quit?"),
        ("create invers", "create inverse?"),
        ("quiet", "quiet on or quiet off"),
        ("select |Fred>", "select[first, last]"),
        ("revrese |Fred>", "reverse?"),
        ("freinds |Fred>", "friends?"),
        ("aeg |Mary>", "age?"),
        ("rel-kets[freinds]", "friends?"),
        ("apply(|op: freinds>, |Fred>)", "friends?"),
        ("granny |Tom>", "mother?"),
        ("friends |fred>", "|Fred>?"),
        ("friends |Ferd>", "|Fred>?"),
        ("friends(|Ferd>)", "|Fred>?"),
        ("age friends |Ferd>", "|Fred>?"),
        ("circle |tom>", "|Tom>?"),
        ("self-similar[wikivec] |feynman>", "|WP: Richard_Feynman>?"),
        ("wikivec |Richard Feynmann>", "|WP: Richard_Feynman>?"),
    ],
)
def test_one_message_names_the_typo(console, typed, offered):
    assert console.enter(typed) == (["|>"], "")
    (note,) = console.output.messages
    assert note.startswith(("note: ", "warning: ")) and note.endswith(offered)


@pytest.mark.parametrize(
    "typed",
    [
        "age |Fred>",
        "friends |Zoe>",
        "friends |Tim>",
        "friends |Fret>",
        "age |node: 2>",
        "drop 0|fred>",
        "|>",
        "friends (|fred> + |Tom>)",
    ],
)
def test_no_note_without_a_likely_typo_or_with_an_answer(console, typed):
    console.enter(typed)
    assert console.output.messages == []


@pytest.mark.parametrize(
    ("typed", "offered"),
    [
        ("laod ../my/x.sw", "load ../my/x.sw"),
        ("selcet[1,2] |a>", "select[first, last]"),
        ("unoin(|a>, |b>)", "union"),
        ("usage selcet", "select"),
        ("help selcet", "select"),
        ("example famly", "family"),
        ("save[freinds] out.sw", "friends"),
        ("load people", "people.sw"),
        ("load People.SW", "people.sw"),
        ("load poeple.sw", "people.sw"),
        ("load poeple", "people.sw"),
        ("load dtaa/x.sw", "data"),
    ],
)
def test_an_error_names_the_typo(console, folder, typed, offered):
    (folder / "people.sw").touch()
    (folder / "data").mkdir()
    assert f"did you mean {offered}" in console.enter(typed)[1]


def test_an_unlike_file_is_not_offered(console, folder):
    (folder / "a.sw").touch()
    assert "no such file or directory\n" in console.enter("load b.sw")[1]


@pytest.mark.parametrize("arguments", [["people"], ["run", "people"], ["similar", "people", "x"]])
def test_the_command_line_offers_a_file(folder, arguments):
    (folder / "people.sw").touch()
    assert "did you mean people.sw?" in sdb(*arguments).stderr


def test_notes_reach_a_pipe_but_not_a_file_or_python(folder, capsys):
    text = "friends |Fred> => |Sam>\nfriends |fred>\n"
    note = "note: nothing is known about |fred>; did you mean |Fred>?\n"
    assert outcome(sdb(stdin=text)) == (0, "|>\n", note)
    (folder / "a.sw").write_text(text)
    assert outcome(sdb("a.sw")) == (0, "|>\n", "")
    SemanticDB().run(text)
    assert capsys.readouterr().err == ""


def test_a_pipe_stops_searching_after_many_unknown_names(console):
    console.enter("friends |fred>\n" * 100)
    assert len(console.output.messages) == 20
