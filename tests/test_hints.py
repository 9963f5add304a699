"""Mistyped commands, built-ins, files, operators and labels are met with the likely name."""

import random
import string

import pytest

from processes import outcome, sdb
from semantic_db import SemanticDB
from semantic_db.store import near_labels, thresholds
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
def test_one_message_names_the_slip(console, typed, offered):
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
def test_no_note_without_a_likely_slip_or_with_an_answer(console, typed):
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
def test_an_error_names_the_slip(console, folder, typed, offered):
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


def test_the_scan_of_a_table_agrees_with_looking_at_every_label(folder, monkeypatch):
    rng = random.Random(1)
    words = ["".join(rng.choices(string.ascii_lowercase, k=rng.randint(4, 8))) for _ in range(400)]
    names = [*words[:200], *map("_".join, zip(words[200:300], words[300:], strict=True))]
    db = SemanticDB()
    for name in names:
        db.learn("f", rng.choice(["", "WP: "]) + name.title(), "x")
    plain = db.session.machine.context.operators["f"]
    db.save("all.sw")
    monkeypatch.setattr(thresholds, "BULK_BYTES", 1)
    monkeypatch.setattr(thresholds, "PACKED_KETS", 1)
    loaded = SemanticDB()
    loaded.load("all.sw")
    packed = loaded.session.machine.context.operators["f"]
    assert packed.table is not None and plain.table is None
    for word in words[::3]:
        at = rng.randrange(len(word) - 1)
        swapped = word[:at] + word[at + 1] + word[at] + word[at + 2 :]
        for typed in (word, swapped, word[:at] + word[at + 1 :], word[:at] + "q" + word[at:]):
            expected = near_labels.near_label([plain], typed)
            assert expected or word not in names
            assert near_labels.near_label([packed], typed) == expected, typed
